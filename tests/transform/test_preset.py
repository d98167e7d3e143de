"""Where React Native's Babel preset does more than the language asks. Metro gave these results."""

import json

import pytest

JSX_RUNTIME = {"node_modules/react/jsx-runtime.js": "exports.jsx = exports.jsxs = (_, p) => p"}


@pytest.mark.parametrize("name", ["a.js", "a.tsx"])
def test_white_space_in_jsx(compiler, name):
    source = """
        log(<a lines="x
              y" tab="x\ty" code={"x\\n  y"}>one\ttwo{"\\t"}
          three\tfour
        </a>, {children: "\\t"});
    """
    children = ["one two", "\t", "three four"]
    props = {"lines": "x y", "tab": "x\ty", "code": "x\n  y", "children": children}
    expected = json.dumps(props, separators=(",", ":")) + ' {"children":"\\t"}'
    assert compiler.write({**JSX_RUNTIME, name: source}).run(name) == [expected]


def test_assigning_to_a_constant_throws(compiler):
    source = """
        const one = 1, {two} = {two: 2}, Made = class { static field = 3 };
        let free = 4;
        for (const write of [() => one++, () => ({two} = {}), () => one ||= 0, () => free++]) {
          try { log(write()) } catch (error) { log(error.name) }
        }
        log(one, two, Made.field);
    """
    lines = compiler.write({"a.js": source}).run("a.js")
    assert lines == ['"TypeError"', '"TypeError"', "1", "4", "1 2 3"]


def test_private_members_are_reached_through_a_proxy(compiler):
    source = """
        class Store {
          #count = 1;
          #read() { return this.#count }
          next() { return this.#read() + 1 }
        }
        log(new Proxy(new Store(), {}).next(), Object.keys(new Store()));
    """
    assert compiler.write({"a.js": source}).run("a.js") == ["2 []"]


def test_create_react_class_gets_a_display_name(compiler):
    source = """
        const createReactClass = members => members.displayName;
        const Plain = createReactClass({}), Own = createReactClass({displayName: 'mine'});
        log(Plain, Own, {Key: createReactClass({a: 1})});
    """
    assert compiler.write({"a.js": source}).run("a.js") == ['"Plain" "mine" {"Key":"Key"}']
