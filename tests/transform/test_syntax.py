"""Compiled code does on Hermes and in Node what the source means."""

import shutil
from pathlib import Path

import pytest

from support.npm import packages
from support.project import node

SYNTAX = Path(__file__).with_name("fixtures") / "syntax.js"
LOG = "globalThis.log = (...v) => console.log(v.map(x => JSON.stringify(x)).join(' '));"


@pytest.mark.parametrize("name", ["a.js", "a.ts"])
@pytest.mark.parametrize(
    "options", [{}, {"minify": False, "mode": "development"}, {"platform": "node"}], ids=str
)
def test_modern_syntax_behaves_as_node_runs_it(compiler, name, options):
    expected = node("-e", LOG + SYNTAX.read_text()).splitlines()
    assert compiler.write({name: SYNTAX.read_bytes()}).run(name, **options) == expected


def test_typescript(compiler):
    compiler.write(
        {
            "a.ts": """
                import Unused, {type Shape} from './missing';
                import type {Other} from './missing';
                import old from './old.ts';
                import {Colour, Space} from './b.ts';
                abstract class A<T> { declare x: T; y!: number; constructor(private z: T) {} }
                class B extends A<number> {}
                const cast = <number>(1 as unknown) satisfies number;
                log(new B(2), cast, Colour.Red, Colour[1], Space.inner, old);
            """,
            "b.ts": """
                export enum Colour {Red, Green}
                export namespace Space { export const inner = 1 }
            """,
            "old.ts": "0; import b = require('./b.ts'); export = b.Colour.Green",
        }
    )
    assert compiler.run("a.ts") == ['{"z":2} 1 0 "Green" 1 1']


@pytest.mark.parametrize(
    "source",
    [
        "import {User} from './c.ts'; type User = typeof User; export {User as default}",
        "import User from './c.ts'; export interface User<T> {} export default User",
        "import {User} from './c.ts'; declare namespace User { type Id = 1 } export default User",
    ],
)
def test_an_imported_value_is_exported_though_a_type_has_its_name(compiler, source):
    compiler.write(
        {
            "a.ts": "import User from './b.ts'; log(User)",
            "b.ts": source,
            "c.ts": "export const User = 1; export default 1",
        }
    )
    assert compiler.run("a.ts") == ["1"]


def test_a_commonjs_file_may_import_flow_types_and_need_helpers(compiler):
    compiler.write(
        {
            "a.js": "import B from './b.js'; log(new B().size, require('./b.js') === B);",
            "b.js": "import type {T} from './missing'; module.exports = class { size: T = 2 };",
        }
    )
    assert compiler.run("a.js") == ["2 true"]


def test_flow(compiler):
    runtime = "node_modules/flow-enums-runtime"
    shutil.copytree(packages("transform") / "flow-enums-runtime", compiler.project.root / runtime)
    compiler.write(
        {
            "a.js": """
                /** @flow strict */
                import Unused from './effect.js';
                import {type T} from './missing';
                import typeof U from './missing';
                import Flag, {Size} from './enums.js';
                import plain from './plain.js';
                import unmarked from './unmarked.js';
                enum Mode {On, Off}
                component Title(text: string) { return text; }
                const id = <V>(value: V): V => value;
                log(Mode.cast('On'), Mode.isValid('x'), Size.getName(-2), [...Size.members()]);
                log(Flag.Yes, Title({text: 'hi'}), id<number>(1) as number, plain, unmarked);
            """,
            "enums.js": """
                // @flow
                export enum Size {Small = 1, Odd = -2}
                export default enum Flag {Yes = true}
            """,
            "effect.js": "log('effect')",
            "plain.js": "var a = 1, b = 2, c = 0; module.exports = a<b>(c);",
            "unmarked.js": "export type A = 1; const n: number = 4; module.exports = n;",
        }
    )
    assert compiler.run("a.js") == ['"effect"', '"On" false "Odd" [1,-2]', 'true "hi" 1 true 4']


@pytest.mark.parametrize("mode", ["production", "development"])
def test_jsx(compiler, mode):
    compiler.write(
        {
            "node_modules/react/jsx-runtime.js": """
                exports.jsx = exports.jsxs = (type, props, key) => [type, props, key];
                exports.Fragment = 'Fragment';
            """,
            "a.tsx": "import './b.js';\nimport './c.js';\nlog(<><a key='k' {...{}} b />&amp;</>)",
            "b.js": "/** @jsxRuntime classic */\n/** @jsx h */\nconst h = t => t;\nlog(<i />)",
            "c.js": "module.exports = log(<u />)",
        }
    )
    lines = compiler.run("a.tsx", mode=mode)
    assert lines == [
        '"i"',
        '["u",{},null]',
        '["Fragment",{"children":[["a",{"b":true},"k"],"&"]},null]',
    ]
    assert str(compiler.project.root) not in compiler.program("a.tsx", mode=mode).read_text()


def test_jsx_pragmas_in_line_comments(compiler):
    compiler.write(
        {
            "node_modules/styled/jsx-runtime.js": "exports.jsx = type => `styled ${type}`",
            "a.js": "// @jsxImportSource styled\nimport './b.tsx';\nlog(<a />)",
            "b.tsx": "// @jsxRuntime classic\n// @jsx h\n// @jsxFrag F\n"
            "import {h, F} from './c.js';\nlog(<></>)",
            "c.js": "export const h = type => type, F = 'fragment'",
        }
    )
    assert compiler.run("a.js") == ['"fragment"', '"styled a"']


def test_a_script_sees_global_and_needs_no_helper(compiler):
    source = "// @flow\nexport type T = 1;\nclass A {}\nglobal.made = new A() instanceof A"
    script = compiler.compile(source, kind="script")
    assert script.dependencies == ()
    assert node("-p", f"{script.code}made") == "true\n"


def test_json(compiler):
    data = '\ufeff{"__proto__": {"a": 1}, "b" : "x \u2028é😀\\"", "2": [1e400, -0, 1.10]}\r\n'
    source = "const v = require('./v.json'); log(Object.keys(v), v.a, escape(v.b), String(v[2]))"
    compiler.write({"v.json": data.encode(), "a.js": source})
    expected = '["2","__proto__","b"]  "x%20%u2028%E9%uD83D%uDE00%22" "Infinity,0,1.1"'
    assert compiler.run("a.js") == [expected]


def test_node_keeps_what_commonjs_allows(compiler):
    compiler.write(
        {
            "a.js": """
                sloppy = 010;
                with ({w: 1}) log(w, sloppy, this === exports, typeof arguments[1]);
                log(__filename, __dirname, typeof require, require.resolve('./b.js'));
                const name = ['b', 'js'].join('.');
                log(require(name).url, require('./b.js').strict, typeof process.env.NODE_ENV);
                import(name).then(b => log(b.strict));
                if (name) return;
                log('unreachable');
            """,
            "b.js": """
                export const url = import.meta.url;
                export const strict = (function () { return !this })();
            """,
        }
    )
    assert compiler.run("a.js", platform="node", inline_requires=False) == [
        '1 8 true "function"',
        '"/app/a.js" "/app" "function" "resolved b.js"',
        '"file:///app/b.js" true "undefined"',
        "true",
    ]


@pytest.mark.parametrize("source", ["", "// only this", "'use strict'", "export {}", "#!node"])
@pytest.mark.parametrize("name", ["a.js", "a.ts"])
def test_a_file_with_no_code(compiler, name, source):
    assert compiler.write({name: source}).run(name) == []


@pytest.mark.parametrize(
    "expression",
    [
        "this.#next.#value",
        "this.#next.#next.#read()",
        "(Link.#last).#self.#value",
        "++this.#next.#value - 1",
        "new this.#next.#Made(2).length",
        "this.#next /* unseen in the text */.#value",
        "new class { #link = Link.#last; run() { return this.#link.#value } }().run()",
        "this?.#next.#read()",
        "this.#none?.next\n.#next.#value ?? 2",
    ],
)
def test_a_private_member_of_a_private_member(compiler, expression):
    source = f"""
        class Link {{
          static #last = new Link();
          #next = this; #value = 2; #Made = Array; #none;
          get #self() {{ return this }}
          #read() {{ return this.#value }}
          run() {{ return {expression} }}
        }}
        log(new Link().run());
    """
    assert compiler.write({"a.js": source}).run("a.js") == ["2"]


def test_a_private_member_that_is_left_as_written_fails_the_build(compiler):
    source = "class A { #a; m(c) { for (const {a = this.#a.#a, b = () => a} of c) log(b) } }"
    assert "cannot compile this here" in compiler.error(source)


# Each has a file of its own, since what else a file holds decides how it is lowered.
@pytest.mark.parametrize(
    "member",
    [
        "run() { return super.read?.() }",
        "run(read = (...given) => this.v) { return read() }",
        "async run() { const inner = async () => super.read(); return await inner() }",
        "async run() { for (let i = 0; i < 3; i++) var last = await (() => i)(); return last }",
        "async run() { for (const i of [0]) var all = await [0].map(() => i + super.read());"
        " return all[0] }",
        "async run() { for (const i of [0]) for await (const j of [() => i + super.read()])"
        " return j() }",
        "run = async () => [{}].map(({v = this.v}) => v)[0]",
        "run = async () => { const read = async (v = this?.read()) => v; return read() }",
        "constructor() { super(); this.run = async () => ((v = this.v) => v)() }",
        "run() { return this.get(2) } get() { return (async () => ({arguments}).arguments[0])() }",
        "run() { return {__proto__: Base.prototype, v: 2, f() { return super.read() }}.f() }",
    ],
)
def test_features_that_are_lowered_together(compiler, member):
    source = f"""
        class Base {{ v = 2; read() {{ return this.v }} }}
        class Derived extends Base {{ {member} }}
        Promise.resolve(new Derived().run()).then(log);
    """
    assert compiler.write({"a.js": source}).run("a.js") == ["2"]


@pytest.mark.parametrize(
    "source",
    [
        "rows()",
        "(async function* () { yield* rows() })()",
        "new (class extends Object { all() { return super.valueOf() && rows() } })().all()",
    ],
)
def test_leaving_an_async_generator_runs_all_of_its_finally(compiler, source):
    program = f"""
        async function* rows() {{
          try {{ yield 1; yield 2 }} finally {{ log(await 'flushed'); log(await 'closed') }}
        }}
        (async () => {{ for await (const row of {source}) break; log('left') }})();
    """
    assert compiler.write({"a.js": program}).run("a.js") == ['"flushed"', '"closed"', '"left"']


def test_leaving_a_labelled_block_in_a_loop_that_has_a_closure(compiler):
    source = """
        const made = [];
        all: for (const n of [1, 2, 3, 4]) {
          one: {
            if (n === 1) break one;
            else if (n === 4) break all;
            inner: if (n) { if (n === 2) break inner; else break one }
            made.push(() => -n);
          }
          made.push(() => n);
        }
        log(made.map(f => f()));
    """
    assert compiler.write({"a.js": source}).run("a.js") == ["[1,-2,2,3]"]


def test_each_object_has_its_own_super(compiler):
    source = """
        'use strict';
        const over = v => ({__proto__: {read: () => v}, read() { return super.read() }});
        const first = over(1), second = over(2);
        const third = {__proto__: first, read() { return super.read() + 2 }};
        function later() { return third }
        log(first.read(), second.read(), later().read());
    """
    assert compiler.write({"a.js": source}).run("a.js") == ["1 2 3"]


def test_a_class_may_decide_what_its_instances_are(compiler):
    source = """
        class Fault extends Error { static [Symbol.hasInstance](it) { return it.isFault } }
        class Timeout extends Fault { isFault = true }
        log(new Timeout() instanceof Fault, new Fault("why").message);
        try { Fault() } catch (error) { log(error.name) }
    """
    assert compiler.write({"a.js": source}).run("a.js") == ['true "why"', '"TypeError"']


def test_a_default_in_the_pattern_of_a_loop_sees_its_own_round(compiler):
    source = """
        const made = [], rows = [{id: 1}, {id: 2}];
        for (const {id, open = () => id} of rows) made.push(open);
        for (let [digit, , read = function () { return digit }] in rows) { made.push(read) }
        for (const {id, open = () => id} of rows) for (var n of [0]) made.push(() => open() + n);
        log(made.map(f => f()));
    """
    assert compiler.write({"a.js": source}).run("a.js") == ['[1,2,"0","1",1,2]']
