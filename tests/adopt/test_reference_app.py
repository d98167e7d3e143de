"""The reference app as a team adopts it: `init`, then Xcode's script and Gradle's command."""

import json
import shutil
import subprocess
import sys

import pytest

from support.npm import REFERENCE_APP, copy_app
from support.project import HOST, JSBUILD, Project, node

HERMES_MAGIC = bytes.fromhex("c61fbc03c103191f")
SYSTEM = "osx-bin" if sys.platform == "darwin" else "linux64-bin"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    top = tmp_path_factory.mktemp("adopted")
    project = Project(copy_app(REFERENCE_APP, top / "Super App"), top / "cache")
    for name in ("WORKSPACE", "app/BUILD.yaml", "app/base.js"):
        (project.root / name).unlink()
    for platform in ("ios", "android"):
        (project.root / platform).mkdir()
    assert project.run("init").returncode == 0
    return project


def assert_renders(platform, *bundles):
    shown = node(HOST, "--platform", platform, "--run", "Shop", "--run", "Wallet", *bundles)
    assert shown == (REFERENCE_APP / "expected" / f"{platform}.txt").read_text()


def test_react_natives_xcode_script(app, tmp_path):
    """With the lines of docs/migrating.md in .xcode.env, and the bare PATH of Xcode."""
    guide = (REFERENCE_APP.parents[1] / "docs/migrating.md").read_text().splitlines()
    lines = [line for line in guide if line.startswith("export ")]
    node_binary = f"export NODE_BINARY={shutil.which('node')}"
    app.write({"ios/.xcode.env": "\n".join([node_binary, *lines])})
    app.write({"ios/.xcode.env.local": f"export JSBUILD_BINARY={JSBUILD}"})
    (app.root / "ios/Pods").mkdir()
    packages, product = app.root / "node_modules", tmp_path / "Shop.app"
    product.mkdir()
    settings = {
        "PATH": "/usr/bin:/bin",
        "CONFIGURATION": "Release",
        "PLATFORM_NAME": "iphoneos",
        "CONFIGURATION_BUILD_DIR": tmp_path,
        "UNLOCALIZED_RESOURCES_FOLDER_PATH": product.name,
        "PROJECT_DIR": app.root / "ios",
        "PODS_ROOT": app.root / "ios/Pods",
        "HERMES_CLI_PATH": packages / f"hermes-compiler/hermesc/{SYSTEM}/hermesc",
        "SOURCEMAP_FILE": tmp_path / "maps/main.jsbundle.map",
    }
    (tmp_path / "maps").mkdir()
    scripts = packages / "react-native/scripts"
    done = subprocess.run(
        [scripts / "xcode/with-environment.sh", scripts / "react-native-xcode.sh"],
        env=app.environment(settings),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    assert (product / "main.jsbundle").read_bytes().startswith(HERMES_MAGIC)
    assert (product / "assets/app/shop/logo@2x.png").is_file()
    composed = json.loads(settings["SOURCEMAP_FILE"].read_text())
    assert "node_modules/react-native/index.js" in composed["sources"]
    shipped = [product / f"{name}_ios.bundle" for name in ("shop", "wallet")]
    assert_renders("ios", tmp_path / "main.jsbundle", *shipped)


def test_the_arguments_of_gradles_task(app):
    """As BundleHermesCTask.getBundleCommand gives them for a release with Hermes."""
    build = app.root / "android/app/build"
    assets, resources = build / "generated/assets/react/release", build / "generated/res/react"
    source_map = build / "intermediates/sourcemaps/react/index.android.bundle.packager.map"
    node(
        *(app.root / "jsbuild.cjs", "bundle", "--platform", "android", "--dev", "false"),
        *("--reset-cache", "--entry-file", app.root / "base.js"),
        *("--bundle-output", assets / "index.android.bundle", "--assets-dest", resources),
        *("--sourcemap-output", source_map, "--minify", "false"),
        *("--ship", ":shop", "--ship", ":wallet", "--verbose"),
        cwd=app.root,
        env=app.environment({"JSBUILD_BINARY": JSBUILD}),
    )
    assert "base.js" in json.loads(source_map.read_text())["sources"]
    assert (resources / "drawable-xhdpi/app_shop_logo.png").is_file()
    assert not (app.root / "jsbuild-out").exists()
    shipped = [assets / f"{name}_android.bundle" for name in ("shop", "wallet")]
    assert_renders("android", assets / "index.android.bundle", *shipped)
