"""What neither Metro nor Node can judge: aliases, packages, recorded inputs and messages."""

import re

import pytest

from jsbuild_engine.errors import BuildError
from jsbuild_engine.file_system import RecordingFileSystem
from jsbuild_engine.observation import LISTING, Disk
from jsbuild_toolchain.resolve import Package, ResolveError, ResolveOptions, Resolver, stock_options


class Workspace:
    def __init__(self, project, files, platform="ios", **options):
        self.root = project.write(files).root
        self.files = RecordingFileSystem(Disk(str(self.root)))
        self.resolver = Resolver(self.files, ResolveOptions(platform, **options))

    def resolve(self, specifier, origin="app/index.js", is_import=True):
        kind, path = self.resolver.resolve(specifier, str(self.root / origin), is_import)
        return self.files.relative(path) if kind == "source" else kind

    def failure(self, specifier):
        with pytest.raises(ResolveError) as caught:
            self.resolve(specifier)
        return caught.value


def test_the_longest_alias_wins_on_whole_segments(project):
    names = ["src/a.ts", "kit/a.js", "node_modules/@x/a.js", "node_modules/lodash-es/map.js"]
    alias = (
        ("@", f"{project.root}/src"),
        ("@/ui", f"{project.root}/kit"),
        ("lodash", "lodash-es"),
        ("lodash-es", "never-applied-twice"),
    )
    workspace = Workspace(project, dict.fromkeys(names, ""), alias=alias)

    assert list(map(workspace.resolve, ["@/a", "@/ui/a", "@x/a", "lodash/map"])) == names
    assert 'an alias makes it "src/b"' in workspace.failure("@/b").explain()


@pytest.mark.parametrize("folder", ["packages/mine", "node_modules/@scope/theirs"])
def test_a_browser_map_may_replace_a_package_with_a_file(project, folder):
    files = {f"{folder}/package.json": {"browser": {"fs": "./shim"}}, f"{folder}/shim.js": ""}
    assert Workspace(project, files).resolve("fs", f"{folder}/lib/a.js") == f"{folder}/shim.js"


def test_node_takes_sources_only_after_its_own_files(project):
    names = ["app/a.ts", "app/a/index.js", "app/b.tsx", "app/c/index.ts", "app/d.node"]
    exports = {"import": "./a.js", "require": "./b.js"}
    files = {**dict.fromkeys(names, ""), "app/package.json": {"name": "me", "exports": exports}}
    workspace = Workspace(project, files, "node")

    assert workspace.resolve("./a") == "app/a/index.js"
    assert workspace.resolve("./b") == "app/b.tsx"
    assert workspace.resolve("./c") == "app/c/index.ts"
    assert workspace.resolve("./a.js") == workspace.resolve("me") == "app/a.ts"
    assert workspace.resolve("me", is_import=False) == "app/b.tsx"
    assert [workspace.resolve("./d"), workspace.resolve("node:test")] == ["asset", "builtin"]


@pytest.mark.parametrize(
    ("version", "metro", "package_exports"),
    [("0.81.5", (0, 81, 5), False), ("0.88.0-rc.1", (0, 88, 0), True), ("", (0, 84, 0), True)],
)
def test_the_defaults_are_those_of_the_apps_own_metro(project, version, metro, package_exports):
    store = "node_modules/.pnpm/react-native@1/node_modules"
    files = {
        f"{store}/react-native/package.json": {},
        f"{store}/metro-runtime/package.json": {"version": version},
    }
    workspace = Workspace(project, files)
    (project.root / "node_modules/react-native").symlink_to(project.root / store / "react-native")

    options = stock_options(workspace.files, "ios", f"{project.root}/apps/shop")

    assert options == ResolveOptions("ios", metro=metro, package_exports=package_exports)


def test_a_file_knows_its_package(project):
    store = "node_modules/.pnpm/real@2.0.0/node_modules/@scope/renamed"
    files = {
        "package.json": {"version": "9.9.9"},
        f"{store}/package.json": b'\xef\xbb\xbf{"name": "real", "version": "2.0.0"}',
        f"{store}/esm/package.json": {"type": "module", "sideEffects": ["*.css"]},
    }
    resolver, folder = Workspace(project, files).resolver, f"{project.root}/{store}"

    assert resolver.package_of(f"{folder}/esm/a.js") == Package("@scope/renamed", "2.0.0", folder)
    assert resolver.package_of(f"{project.root}/app/a.js") is None
    inner, outer = (resolver.package_json(f"{folder}/{file}") for file in ("esm/a.js", "a.js"))
    assert (inner.type, inner.side_effects) == ("module", ("*.css",))
    assert (outer.type, outer.side_effects) == ("commonjs", True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n  "main": "a.js",\n  oops\n}', ":3:3: this is not valid JSON"),
        ("", ":1:1: this is not valid JSON"),
        ("[]", ":1:1: a package.json must hold an object"),
        ("[" * 100_000, ":1:1: a value is too deeply nested"),
    ],
    ids=["syntax", "empty", "list", "deep"],
)
def test_a_broken_package_json_fails_even_an_optional_import(project, text, message):
    workspace = Workspace(project, {"node_modules/x/package.json": text})
    with pytest.raises(BuildError, match=f"^node_modules/x/package.json{message}") as caught:
        workspace.resolve("x")
    assert not isinstance(caught.value, ResolveError)


@pytest.mark.parametrize(
    ("change", "matters"),
    [
        ({"app/a.ios.js": ""}, True),
        ({"app/package.json": {"browser": {"./a.js": False}}}, True),
        ({"app/node_modules/x.js": ""}, True),
        ({"node_modules/x/package.json": {"main": "other.js"}}, True),
        ({"node_modules/optional/index.js": ""}, True),
        ({"app/a.android.js": "", "app/a.ts": "", "node_modules/y/index.js": ""}, False),
    ],
)
def test_exactly_what_could_change_an_answer_is_recorded(project, change, matters):
    workspace = Workspace(project, {"app/a.js": "", "node_modules/x/index.js": ""})
    workspace.resolve("./a"), workspace.resolve("x"), workspace.failure("optional")
    observations = workspace.files.observations()
    assert not any(kind == LISTING for kind, _, _ in observations)

    project.write(change)

    assert (Disk(str(project.root)).confirm(observations) is None) == matters


def test_a_whole_message(project):
    assert str(Workspace(project, {"app/price.tsx": ""}).failure("./Price")) == (
        'cannot resolve "./Price" for ios\n'
        "  tried app/Price{.ios,.native,}{.js,.jsx,.json,.ts,.tsx}\n"
        "  app/price.tsx exists: the letter case differs"
    )


@pytest.mark.parametrize(
    ("specifier", "hint"),
    [
        ("./Parts/cart", "app/parts exists: the letter case differs"),
        ("./parts/crat", 'Did you mean "cart"?'),
        ("./map", "app/map.android.js exists, but no file for ios does"),
        ("./logo@2x.png", "import it without the scale"),
        ("./Logo.png", "app/logo@2x.png exists: the letter case differs"),
        ("./only.png", "app/only.ios.png exists, but a variant needs a file without a platform"),
        ("./style.css", "its extension is in neither sourceExts nor assetExts"),
        ("./modern", 'app/modern.mjs exists: write "modern.mjs"'),
        ("./parts/cart.js", 'app/parts/cart.ts exists: write "cart"'),
        ("./parts", "tried app/parts/index{"),
        ("./__tests__/a", "blockList"),
        (
            "../../elsewhere/a",
            "move WORKSPACE up, or add this to it: sandbox: {read: [../elsewhere]}",
        ),
        ("left-pad", '"left-pad" is not installed: add it to package.json'),
        ("@acme/kti", 'Did you mean "@acme/kit"?'),
        ("@acme/kit/buton", 'Did you mean "@acme/kit/button"?'),
        ("unbuilt", 'node_modules/unbuilt/package.json leads to "dist/a.js", which is not there'),
        ("parts/cart", 'write "./parts/cart"'),
        ("@/parts/cart", "name it under `alias` in BUILD.yaml"),
        ("node:fs", "a part of Node"),
        ("#confg", 'Did you mean "#config"?'),
        ("", "the specifier is empty"),
        ("./" + "a/" * 3000 + "b", "it has over 128 segments"),
    ],
    ids=lambda text: re.sub(r"\W+", "-", text)[:20],
)
def test_hints(project, specifier, hint):
    names = ["parts/cart.ts", "map.android.js", "logo@2x.png", "only.ios.png", "style.css"]
    files = {
        **{f"app/{name}": "" for name in [*names, "modern.mjs", "__tests__/a.js"]},
        "package.json": {"imports": {"#config": "./config.js"}},
        "node_modules/@acme/kit/package.json": {"exports": {"./button": "./button.js"}},
        "node_modules/unbuilt/package.json": {"main": "dist/a.js"},
    }
    assert hint in Workspace(project, files).failure(specifier).explain()


def test_a_package_in_the_store_of_yarns_pnpm_linker(project):
    store = "node_modules/.store/@acme-kit-npm-2.0.0-81ff3cfac1/package"
    files = {f"{store}/package.json": {"name": "@acme/kit", "version": "2.0.0"}}
    resolver, folder = Workspace(project, files).resolver, f"{project.root}/{store}"
    assert resolver.package_of(f"{folder}/esm/a.js") == Package("@acme/kit", "2.0.0", folder)
