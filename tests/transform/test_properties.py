"""Random inputs, with Node and Python's own JSON reader as the oracles."""

import json
import random

from hypothesis import given
from hypothesis import strategies as st

from jsbuild_toolchain.transform.json_module import compile_json
from support.project import node

LOG = "globalThis.log = (...v) => console.log(v.map(x => JSON.stringify(x)).join(' '));"
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(VALUES, st.sampled_from([None, 2, "\t"]), st.booleans())
def test_json_keeps_its_value(value, indent, ensure_ascii):
    text = json.dumps(value, indent=indent, ensure_ascii=ensure_ascii)
    code = compile_json("a.json", text.encode()).code
    assert code.isascii() and "\n" not in code
    literal = code.partition("=")[2][:-1].replace('["__proto__"]:', '"__proto__":')
    assert json.loads(literal) == value


def random_module(chance, number):
    """Exports default, v<number> and bump<number>, and uses earlier modules in every way."""
    v, bump = f"v{number}", f"bump{number}"
    lines = [f"log('run {number}');"]
    for use, other in enumerate(chance.sample(range(number), min(number, 3))):
        source, w, b = f"'./{other}.mjs'", f"v{other}", f"bump{other}"
        forms = [
            f"import {{{w}, {b}}} from {source}; log({w}, {b}(), {{{w}}});",
            f"import d{use}, {{{w} as a{use}}} from {source}; log(typeof d{use}, a{use});",
            f"import * as n{use} from {source}; n{use}.{b}(); log(Object.keys(n{use}).sort());",
            f"import {{{w}}} from {source}; export {{{w} as via{number}_{use}}};",
            f"import {{{w}}} from {source}; {{ let {w} = 'own'; log({w}); }} log([{w}]);",
            f"export * from {source};",
            f"export * as all{number}_{use} from {source};",
            f"export {{default as of{number}_{use}}} from {source};",
            f"import {source};",
        ]
        lines.append(chance.choice(forms))
    variables = [
        f"export let {v} = 0;",
        f"var {v} = 0; export {{{v}}};",
        f"export let [{v}] = [0];",
    ]
    changes = [f"{v}++", f"{v} += 2", f"[{v}] = [{v} + 3]", f"({{{v}}} = {{{v}: 9}})", "0"]
    defaults = ["1 + 1", "function () {}", "class {}", "class Named {}", "async function f() {}"]
    lines.append(chance.choice(variables))
    lines.append(f"export function {bump}() {{ {chance.choice(changes)}; return {v}; }}")
    lines.append(f"export default {chance.choice(defaults)};")
    chance.shuffle(lines)
    return "\n".join(lines)


def test_random_module_graphs_run_as_node_runs_them(compiler):
    chance = random.Random(1)
    compiler.write({f"{n}.mjs": random_module(chance, n) for n in range(150)})
    order = chance.sample(range(150), 150)
    compiler.write({"main.mjs": "".join(f"import './{n}.mjs';\n" for n in order)})
    expected = node("-e", f"{LOG} import('./main.mjs')", cwd=compiler.project.root).splitlines()
    assert len(expected) > 300
    assert compiler.run("main.mjs", inline_requires=False) == expected
    assert compiler.run("main.mjs", inline_requires=False, platform="node") == expected
