"""`jsbuild bundle`: React Native's flags, on small apps."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from jsbuild.native import LAUNCHER
from support.images import png
from support.npm import REFERENCE_APP, installed
from support.project import JSBUILD, Project, node

RELEASE = ("bundle", "--dev", "false", "--entry-file", "index.js", "--bundle-output", "out/a.js")
INDEX = "const aLongName = () => __DEV__; console.log('é', aLongName(), require('./os'));"
APP = {
    "package.json": {},
    "index.js": INDEX,
    "os.ios.js": "module.exports = 'ios';",
    "os.android.js": "module.exports = 'android';",
}
REGISTRY = {
    "node_modules/react-native/package.json": {"name": "react-native", "version": "0.86.0"},
    "node_modules/react-native/Libraries/Image/AssetRegistry.js": "exports.registerAsset = a => a;",
    "node_modules/react-native/Libraries/Core/InitializeCore.js": "",
    "node_modules/@react-native/js-polyfills/index.js": "module.exports = () => [];",
}
SPLIT = {
    "WORKSPACE": "",
    "shared.js": "export const state = {count: 0};",
    "index.js": "import {state} from './shared'; state.count++;",
    "shop/index.js": "import {state} from '../shared'; console.log(state.count, __DEV__);",
    "shop/BUILD.yaml": "targets: {shop: {rule: business_bundle, entry: index.js, base: //defs:base}}",
    "defs/BUILD.yaml": """
        targets:
          base: {rule: base_bundle, entry: ../index, platforms: [ios, android], module_ids: path}
          other: {rule: base_bundle, entry: //shared.js, platform: ios}
    """,
}


@pytest.fixture
def app(tmp_path):
    """It has no WORKSPACE."""
    return Project(tmp_path / "my app", tmp_path / "cache").write(APP)


def bundle(project, *arguments, **options):
    done = project.run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stderr


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def run(project, *paths):
    return node("-", input="\n".join((project.root / path).read_text() for path in paths))


def test_defaults_are_react_natives_and_nothing_is_left_behind(app):
    bundle(app, "bundle", "--entry-file", "index", "--bundle-output", "out/a.js")
    assert run(app, "out/a.js") == "é true ios\n"
    assert "aLongName" in (app.root / "out/a.js").read_text()
    assert {path.name for path in app.root.iterdir()} == {*APP, "out"}
    assert files(app.root / "out") == ["a.js"]


def test_mode_platform_and_minify(app):
    bundle(app, *RELEASE, "--platform", "android")
    assert run(app, "out/a.js") == "é false android\n"
    assert "aLongName" not in (app.root / "out/a.js").read_text()
    bundle(app, *RELEASE, "--minify=false")
    assert "aLongName" in (app.root / "out/a.js").read_text()


def test_reset_cache_keeps_the_cache_and_an_edit_or_damage_is_seen(app):
    bundle(app, *RELEASE)
    assert "1 cached" in bundle(app, *RELEASE, "--reset-cache")
    app.write({"os.ios.js": "module.exports = 'new';"})
    bundle(app, *RELEASE, "--reset-cache")
    for blob in (app.cache / "blobs").glob("*/*"):
        blob.write_bytes(b"x" * blob.stat().st_size)
    bundle(app, *RELEASE)
    assert run(app, "out/a.js") == "é false new\n"


def test_source_map_flags_and_encoding(app):
    out = app.root / "out"
    bundle(app, *RELEASE, "--sourcemap-output", "out/maps/b.map")
    code = (out / "a.js").read_text()
    assert code.endswith("\n//# sourceMappingURL=b.map")
    assert code.count("sourceMappingURL") == 1
    assert "index.js" in json.loads((out / "maps/b.map").read_text())["sources"]
    flags = ("--sourcemap-use-absolute-path", "--sourcemap-sources-root", "..")
    bundle(app, *RELEASE, "--sourcemap-output", out / "b.map", *flags, "--bundle-encoding=utf16le")
    assert (out / "a.js").read_text("utf-16-le") == code.replace("=b.map", f"={out}/b.map")
    assert "my app/index.js" in json.loads((out / "b.map").read_text())["sources"]


def test_every_flag_of_react_natives_command_is_known(app):
    program = (
        "console.log(require('react-native/scripts/bundle').options.map(o => o.long).join(' '))"
    )
    flags = set(
        node(
            "-e",
            program.replace("react-native/", "./node_modules/react-native/"),
            cwd=installed(REFERENCE_APP),
        ).split()
    ) - {"--version"}
    assert len(flags) > 15
    assert flags <= set(app.run("bundle", "--help").stdout.split())


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--transformer", "t.js"), "--transformer is not supported"),
        (("--resolver-option", "a=b"), "--resolver-option is not supported"),
        (("--bundle-encoding", "ascii"), "--bundle-encoding"),
        (("--platform", "macos"), "--platform"),
        (("--dev", "no"), "neither true nor false"),
        (("--config", "staging"), "--workspace-config"),
        (("--assets-dest", "out", "--asset-catalog-dest", "ios"), "no RNAssets.xcassets in ios"),
        (("--ship", ":shop"), "--ship needs a base"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(app, flags, said):
    assert said in app.error(*RELEASE, *flags, exit_code=2)
    assert not (app.root / "out").exists()


def test_a_failed_build_leaves_the_earlier_bundle(app):
    bundle(app, *RELEASE)
    assert "os.ios.js:1:" in app.write({"os.ios.js": "let = = 1"}).error(*RELEASE)
    assert run(app, "out/a.js") == "é false ios\n"


def test_config_names_a_metro_config_which_sees_its_variables(app):
    config = "module.exports = {resolver: {sourceExts: [`${process.env.BRAND}.js`, 'js']}};"
    app.write({"brand.js": config, "os.ios.blue.js": "module.exports = 'blue';"})
    bundle(app, *RELEASE, "--config", "brand.js", env={"BRAND": "blue"})
    assert run(app, "out/a.js") == "é false blue\n"


@pytest.mark.parametrize("top", [{"package.json": {"workspaces": ["*"]}}, {}], ids=["npm", "link"])
def test_a_monorepo_with_no_workspace_file(app, top):
    Project(app.root.parent, app.cache).write(
        {
            **top,
            "node_modules/hoisted/index.js": "module.exports = 1;",
            "ui/index.js": "module.exports = require('hoisted') + 1;",
        }
    )
    app.write({"package.json": {"dependencies": {"ui": "file:../ui"}}})
    app.write({"index.js": "console.log(require('hoisted'), require('ui'));"})
    packages = (app.root.parent if top else app.root) / "node_modules"
    packages.mkdir(exist_ok=True)
    (packages / "ui").symlink_to(os.path.relpath(app.root.parent / "ui", packages))
    bundle(app, *RELEASE)
    assert run(app, "out/a.js") == "1 2\n"
    assert not list(app.root.parent.rglob("jsbuild-out"))


def test_the_entry_of_a_base_gives_that_base(app):
    app.write(SPLIT).build("//shop:shop_ios")
    published = app.outputs()
    bundle(app, *RELEASE)
    assert (app.root / "out/a.js").read_bytes() == app.output("//defs:base_ios").read_bytes()
    bundle(app, *RELEASE, "--minify", "false")
    assert run(app, "out/a.js", app.output("//shop:shop_ios")) == "1 false\n"
    assert app.outputs() == published

    said = bundle(app, *RELEASE, "--dev", "true", "--ship", "//shop:all")
    assert "warning: //defs:base_ios is declared in production mode" in said
    assert run(app, "out/a.js", "out/shop_ios.bundle") == "1 true\n"
    other = ("--target", "//defs:other", "--ship", "//shop")
    assert "runs on //defs:other" in app.error(*RELEASE, *other, exit_code=2)
    app.write({"defs/BUILD.yaml": SPLIT["defs/BUILD.yaml"].replace("//shared.js", "//index.js")})
    assert "//defs:base_ios, //defs:other" in app.error(*RELEASE, exit_code=2)


def test_shipped_bundles_bring_their_assets(app):
    app.write({**SPLIT, **REGISTRY, "a.png": png(1, 1), "shop/b.png": png(2, 2)})
    app.write({"index.js": "require('./a.png');", "shop/index.js": "require('./b.png');"})
    bundle(app, *RELEASE, "--platform", "android", "--assets-dest", "res", "--ship", "//shop")
    assert files(app.root / "out") == ["a.js", "shop_android.bundle"]
    resources = ["drawable-mdpi/a.png", "drawable-mdpi/shop_b.png", "raw/keep.xml"]
    assert files(app.root / "res") == resources
    assert '"@drawable/a,@drawable/shop_b"' in (app.root / "res/raw/keep.xml").read_text()


def test_an_asset_catalog_is_what_react_native_writes(app, tmp_path):
    images = {"Art/My-Logo.png": png(1, 1), "Art/My-Logo@3x.png": png(3, 3), "a.mp3": b"sound"}
    stale = {f"{top}/RNAssets.xcassets/old.imageset/a.png": "" for top in ("ours", "theirs")}
    index = "console.log(JSON.stringify([require('./Art/My-Logo.png'), require('./a.mp3')]));"
    app.write({**REGISTRY, **images, **stale, "index.js": index})
    bundle(app, *RELEASE, "--assets-dest", "ours", "--asset-catalog-dest", "ours")
    assets = json.loads(run(app, "out/a.js"))
    assets[0]["files"], assets[1]["files"] = list(images)[:2], list(images)[2:]
    plugin = installed(REFERENCE_APP) / "node_modules/@react-native/community-cli-plugin"
    save = (
        "require(process.argv[1]).default(JSON.parse(process.argv[2]), 'ios', 'theirs', 'theirs')"
    )
    node(
        "-e", save, plugin / "dist/commands/bundle/saveAssets.js", json.dumps(assets), cwd=app.root
    )
    ours, theirs = app.root / "ours", app.root / "theirs"
    assert files(ours) == files(theirs)
    assert len(files(ours)) == 4
    for name in files(ours):
        assert (ours / name).read_bytes() == (theirs / name).read_bytes()


def test_the_launcher_finds_jsbuild_and_node_with_an_empty_path(app):
    assert app.run("bundle", "--launcher").stdout == f"{LAUNCHER}\n"
    copy = shutil.copy(LAUNCHER, app.root / "jsbuild.cjs")

    def launch(*arguments, **env):
        command = [shutil.which("node"), copy, *arguments]
        environment = app.environment({"PATH": "", **env})
        return subprocess.run(
            command, cwd=app.root, env=environment, capture_output=True, text=True
        )

    assert launch(*RELEASE, JSBUILD_BINARY=JSBUILD).returncode == 0
    assert run(app, "out/a.js") == "é false ios\n"
    missing = launch(*RELEASE, JSBUILD_BINARY="/no/jsbuild")
    assert (missing.returncode, missing.stderr[:30]) == (1, "error: cannot run /no/jsbuild.")
    (app.root / ".venv").symlink_to(sys.prefix)
    refused = launch("export:embed")
    assert (refused.returncode, "--entry-file is missing" in refused.stderr) == (2, True)
