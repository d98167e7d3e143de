"""The resolver gives Metro's answer, or Node's, to the same question about the same files."""

import json
import re
from pathlib import Path

import pytest

from jsbuild_engine.file_system import RecordingFileSystem
from jsbuild_engine.observation import Disk
from jsbuild_toolchain.resolve import ResolveError, ResolveOptions, Resolver
from support import metro
from support.npm import REFERENCE_APP, REPOSITORY, installed
from support.project import node
from support.trees import SUFFIXES, Tree

PLATFORMS = ("ios", "android")
# Generous: it finds type imports, both sides of a condition, and examples in comments too.
IMPORT = re.compile(r"""\b(from|import|require)\s*\(?\s*["']([^"'\s]+)["']""")
REQUIRE_RESOLVE = """
const answers = JSON.parse(require('fs').readFileSync(0, 'utf8')).map(([, origin, name]) => {
  try { return require('module').createRequire(origin).resolve(name); } catch { return null; }
});
console.log(JSON.stringify(answers));
"""


class Ours:
    def __init__(self, root, **options):
        files = RecordingFileSystem(Disk(str(root)))
        self.resolvers = {
            platform: Resolver(files, ResolveOptions(platform, **options))
            for platform in (*PLATFORMS, "node")
        }

    def answer(self, platform, origin, specifier, is_import):
        try:
            return self.resolvers[platform].resolve(specifier, origin, is_import).path
        except ResolveError as error:
            assert error.explain().startswith(f'cannot resolve "{specifier}" for {platform}\n  ')
            return None

    def differences(self, imports, expected):
        return [
            (question, {"ours": ours, "theirs": theirs})
            for question, theirs in zip(imports, expected, strict=True)
            if (ours := self.answer(*question)) != theirs
        ]


def random_imports(root, seeds, platforms, **options):
    imports = []
    for seed in seeds:
        tree = Tree(root / str(seed), seed, **options)
        pick = tree.random.choice
        imports += [
            (pick(platforms), pick(tree.origins), tree.specifier(), pick([True, False]))
            for _ in range(150)
        ]
    return imports


def test_every_import_of_the_reference_app():
    root = installed(REFERENCE_APP)
    ours, imports = Ours(root), []
    for platform in PLATFORMS:
        queue = [str(root / "app" / f) for f in ("base.js", "shop/index.tsx", "wallet/index.tsx")]
        seen = set(queue)
        for origin in queue:
            for word, specifier in IMPORT.findall(Path(origin).read_text()):
                imports.append((platform, origin, specifier, word != "require"))
                path = ours.answer(*imports[-1])
                if path and path not in seen and not path.endswith(".png"):
                    seen.add(path)
                    queue.append(path)

    assert len(imports) > 14_000
    assert ours.differences(imports, metro.resolutions(root, imports)) == []


@pytest.mark.parametrize(
    ("app", "version"),
    [(REFERENCE_APP, (0, 84, 6)), (REPOSITORY / "tests/packages/newer-metro", (0, 88, 2))],
    ids=["0.84", "0.88"],
)
def test_random_trees_against_metro(tmp_path, app, version):
    imports = random_imports(tmp_path, range(80), PLATFORMS)
    expected = metro.resolutions(tmp_path, imports, app)

    assert len(imports) / 3 < sum(map(bool, expected)) and "" in expected and None in expected
    assert Ours(tmp_path, metro=version).differences(imports, expected) == []


@pytest.mark.parametrize("is_modern", [True, False])
def test_random_trees_against_a_configured_metro(tmp_path, is_modern):
    imports = random_imports(tmp_path, range(100, 115), PLATFORMS)
    extra = {"absent": str(tmp_path / "100/packages/linked"), "app": str(tmp_path / "101")}
    settings = [
        ("source_exts", "sourceExts", ("tsx", "css", "mjs", "js", "json")),
        ("asset_exts", "assetExts", ("png", "node")),
        ("main_fields", "resolverMainFields", ("browser", "main")),
        ("conditions", "unstable_conditionNames", ("browser", "require")),
        ("node_modules_paths", "nodeModulesPaths", (str(tmp_path / "102/node_modules"),)),
        ("block_list", "blockList", (r"/deep/a\.js$",)),
        ("package_exports", "unstable_enablePackageExports", is_modern),
    ]
    expected = metro.resolutions(
        tmp_path,
        imports,
        extraNodeModules=extra,
        disableHierarchicalLookup=not is_modern,
        **{theirs: value for _, theirs, value in settings},
    )
    ours = Ours(
        tmp_path,
        extra_node_modules=tuple(extra.items()),
        hierarchical_lookup=is_modern,
        **{name: value for name, _, value in settings},
    )

    assert ours.differences(imports, expected) == []


def test_random_trees_against_node(tmp_path):
    plain = [suffix for suffix in SUFFIXES if not suffix.endswith((".ts", ".tsx", ".jsx"))]
    imports = random_imports(tmp_path, range(200, 260), ["node"], suffixes=plain)
    builtins = json.loads(node("-p", "JSON.stringify(require('module').builtinModules)"))
    imports += [("node", imports[0][1], name, False) for name in [*builtins, "node:fs", "test"]]
    imports = [(*question[:3], False) for question in imports]
    expected = json.loads(node("-e", REQUIRE_RESOLVE, input=json.dumps(imports)))

    assert len(imports) / 5 < sum(map(bool, expected))
    assert Ours(tmp_path).differences(imports, expected) == []
