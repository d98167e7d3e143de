import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsbuild_engine.errors import BuildError
from jsbuild_toolchain.reading.bundle_reader import read_bundle
from support.project import node

# Each would unbalance the brackets, or fake a module, if it were read wrongly.
STATEMENTS = [
    "a?.b?.[0]?.(c) ?? (d ||= a ?.5:1);",
    "x = 1n + 0xFFn + 1_000.5e+3 / 2 + (1) / 1..valueOf() + 1./(2);",
    "x = class { #a = 1; static { this.b = #a in this } #in() { return this.#in / (2) / 3 } };",
    "x = `}${{a: `)${'`'}`}.a}\\`(${/[`}]/.source}` / (2);",
    "x = String.raw`\\1\\x\\u{(`;",
    "x = /[/)](?<n>\\/)\\p{L}\\(/u;",
    "if (a) /\\)/.test(b); else /\\(/.test(b);",
    "x = (a) / (b) / 2; x = a[0] / (2) / 3; i++ / (2) / 3;",
    "for (const y of /\\(/.exec(s)) { x = of / (2) / 3 }",
    "x = a.return / (2) + a.if(b) / (3);",
    "{ } /\\)/.test(a);",
    "x = async function* () { for await (y of z) /\\(/.test(y); await /\\)/; yield /\\]/ };",
    "x = '},1,[]);\\n__d(\u2028日😀' + \"\\\n(\";",
    "/* },1,[]);\n__d( */ // )\n",
    "var 日本, \\u0061b; x = a --> b;",
]
IDS = st.one_of(st.integers(0, 2**48), st.text(max_size=8))
MODULES = st.tuples(
    st.lists(st.sampled_from(STATEMENTS), max_size=4), IDS, st.lists(IDS | st.none(), max_size=3)
)


def definition(statements, module_id, dependencies):
    arguments = f"{json.dumps(module_id)},{json.dumps(dependencies)}"
    return f"__d(function(){{{''.join(statements)}}},{arguments});\n".encode()


def test_the_statements_are_javascript():
    script = "JSON.parse(process.argv[1]).forEach(text => console.log(typeof Function(text)))"
    assert node("-e", script, json.dumps(STATEMENTS)) == "function\n" * len(STATEMENTS)


@given(st.lists(MODULES, min_size=1, max_size=4))
def test_modules_are_found_whatever_their_code(modules):
    pieces = [definition(*module) for module in modules]
    contents = read_bundle(b"".join(pieces) + b"__r(1e3);", "x")
    assert [(m.id, list(m.dependencies), m.size) for m in contents.modules] == [
        (module_id, dependencies, len(piece))
        for (_, module_id, dependencies), piece in zip(modules, pieces, strict=True)
    ]
    assert contents.runs == (1000,)


def test_a_module_that_is_cut_anywhere_is_reported():
    first, second = definition([], 1, []), definition(STATEMENTS, "a", [1, "b"])
    for length in range(1, len(second) - len(";\n")):
        with pytest.raises(BuildError, match="x is truncated"):
            read_bundle(first + second[:length], "x")


def test_a_development_servers_module():
    code = b'p__d(() => {}, 2, {"0": 5, "1": null, "paths": {"5": "/x"}}, "src/a.js");'
    assert read_bundle(code, "x").modules[0][:3] == (2, (5, None), "src/a.js")


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"", "no __d or __r call"),
        (b"<html>Sign in)</html>\n", "x:1:14: not a bundle"),
        (b"\x89PNG\r\n\x1a\n\0", "not a bundle"),
        (bytes.fromhex("c61fbc03c103191f60000000"), "is Hermes bytecode"),
        (b"var __BUNDLE_START_TIME__=0;\n__d(function(){},0,[1]);\n", "truncated"),
    ],
)
def test_other_files_are_refused(data, problem):
    with pytest.raises(BuildError, match=problem):
        read_bundle(data, "x")


def test_metros_bundle_reads_as_it_runs(metro_app):
    path = metro_app.root / "metro" / "base.bundle"
    script = """
        const modules = [], runs = [];
        const code = require('fs').readFileSync(process.argv[1], 'utf8');
        Function('__d', '__r', code.slice(code.indexOf('\\n__d(')))(
          (_, id, dependencies) => modules.push([id, dependencies]), id => runs.push(id));
        console.log(JSON.stringify([modules, runs]));
    """
    layers, modules, runs = read_bundle(path.read_bytes(), "x")
    found = [[[module.id, list(module.dependencies)] for module in modules], list(runs)]
    assert found == json.loads(node("-e", script, path))
    assert min(layers) > 0 and sum(layers) == path.stat().st_size
