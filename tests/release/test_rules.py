"""Properties of versions, ids and the manifest's reader."""

import json
from itertools import product
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

import jsbuild_toolchain
from jsbuild_engine.errors import BuildError
from jsbuild_toolchain.graph import Graph, Module
from jsbuild_toolchain.ids import Ids
from jsbuild_toolchain.manifest import decode_manifest, encode_manifest
from jsbuild_toolchain.release.audit import audit
from jsbuild_toolchain.release.versions import is_compatible
from support.npm import packages
from support.project import node

FIXTURES = Path(__file__).with_name("fixtures") / "v1" / "hash"
GUARD = Path(jsbuild_toolchain.__file__).with_name("runtime") / "guard.js"


def test_the_build_and_the_guard_agree_with_npm_s_caret_but_for_patches():
    releases = [".".join(parts) for parts in product(["0", "1", "10"], ["0", "2", "10"], "03")]
    pairs = list(product([*releases, "1.2.0-rc.1", "1.2.0+7", "next", ""], repeat=2))
    script = """
        global.__r = () => {};
        const [guard, semver] = process.argv.slice(1), fs = require('fs');
        const isCompatible = Function(fs.readFileSync(guard) + ';return isCompatible')();
        const caret = v => '^' + (v.startsWith('0.0.') ? v : v.replace(/\\d+$/, 0));
        console.log(JSON.stringify(JSON.parse(fs.readFileSync(0)).map(([has, wants]) =>
          [isCompatible(has, wants), require(semver).satisfies(has, caret(wants))])));
    """
    semver = packages("newer-metro") / "semver"
    answers = json.loads(node("-e", script, GUARD, semver, input=json.dumps(pairs)))
    for pair, (in_guard, in_npm) in zip(pairs, answers, strict=True):
        assert is_compatible(*pair) == in_guard, pair
        assert in_guard == in_npm or not set(pair) <= set(releases), pair


class PathNames:
    def of(self, module):
        return module.relative


def ids_of(edges, edited=None):
    modules = [Module(f"/{n}.js", f"{n}.js", None) for n in range(len(edges))]
    for number, (module, imports) in enumerate(zip(modules, edges, strict=True)):
        module.compiled = module.compiled._replace(digest="new" if number == edited else "old")
        module.imports = [modules[used % len(edges)] for used in imports]
    # An edit may also change the order in which modules are met.
    ordered = modules if edited is None else modules[::-1]
    ids = Ids(Graph([], ordered, [], modules[:1]), PathNames(), "hash", lambda _: False)
    return [ids[module] for module in modules]


@given(st.lists(st.lists(st.integers(0, 8), max_size=3), min_size=1, max_size=9))
def test_an_edit_changes_the_ids_of_just_the_modules_that_reach_it(edges):
    reaching = {0}
    for _ in edges:
        reaching |= {n for n, row in enumerate(edges) if reaching & {u % len(edges) for u in row}}
    pairs = zip(ids_of(edges), ids_of(edges, edited=0), strict=True)
    assert {n for n, (old, new) in enumerate(pairs) if old != new} == reaching


@given(st.sampled_from(["base", "shop"]), st.data())
def test_a_damaged_manifest_is_refused_or_can_be_checked(name, data):
    texts = {one: (FIXTURES / f"{one}.json").read_bytes() for one in ("base", "shop")}
    document = holder = json.loads(texts[name])
    while True:
        key = data.draw(
            st.sampled_from(list(holder if type(holder) is dict else range(len(holder))))
        )
        if not (holder[key] and type(holder[key]) in (dict, list) and data.draw(st.integers(0, 4))):
            break
        holder = holder[key]
    holder[key] = data.draw(st.sampled_from([None, True, 7, 0.5, "", "x", [], [7], {}]))
    texts[name] = json.dumps(document).encode()
    try:
        base, shop = (decode_manifest(text, "file") for text in texts.values())
    except BuildError as error:
        assert str(error).startswith("file: ")
    else:
        assert decode_manifest(encode_manifest(shop), "file") == shop
        audit(base, [shop])
