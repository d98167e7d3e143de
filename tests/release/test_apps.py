"""Separate releases with the real React Native, and over bases that Metro built."""

import json
import os
import re

import pytest

from support.apps import base, business
from support.images import png
from support.npm import REFERENCE_APP, REPOSITORY, copy_app
from support.project import HOST, Project, node
from support.releases import Release, guard_of, load, prebuilt, targets

SECOND_APP = REPOSITORY / "tests" / "apps" / "second"
CHART = """
    import {AppRegistry, Image} from 'react-native';
    import Svg, {Circle} from 'react-native-svg';
    const icon = require('./icon.png');
    const App = () => <><Svg><Circle r={RADIUS} /></Svg><Image source={icon} /></>;
    AppRegistry.registerComponent('NAME', () => App);
"""


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    return Project(copy_app(REFERENCE_APP, folder / "app"), folder / "cache")


@pytest.mark.parametrize("ids", ["hash", "path"])
def test_the_guard_is_small_in_the_reference_app(reference, ids):
    declared = targets(
        base=base("app/base.js", module_ids=ids),
        shop=business("app/shop/index.tsx"),
        wallet=business("app/wallet/index.tsx"),
    )
    built = Release(reference.write(declared), ids)
    for name in ("shop", "wallet"):
        assert len(guard_of(built[name]).encode()) < 2000
    rendered = reference.render(["//:base", "//:shop", "//:wallet"], ["Shop", "Wallet"])
    assert rendered == (REFERENCE_APP / "expected" / "ios.txt").read_text()


def test_on_a_base_that_metro_built(reference):
    reference.write(
        {
            "utils.js": "import 'react'; export const log = text => console.log('Metro', text);",
            "index.js": "import {log} from './utils'; import {version} from 'react'; log(version);",
        }
    )
    recipe = REPOSITORY / "benchmarks" / "peers" / "metro-split.js"
    environment = {"METRO_CACHE": str(reference.cache / "metro"), "METRO_WORKERS": "1"}
    arguments = recipe, "base", "utils.js", "metro/base.bundle", "ios"
    node(*arguments, cwd=reference.root, env=os.environ | environment | {"MINIFY": "0"})
    listed = (reference.root / "metro/manifest_ios.txt").read_text()
    on_windows = listed.replace(str(reference.root), "C:/ci/app").replace("/", "\\")
    reference.write({"metro/windows.txt": on_windows.replace("\n", "\r\n").encode()})
    shipped = {"rule": "prebuilt_base", "platform": "ios"}
    bases = {
        "listed": shipped | {"manifest": "metro/manifest_ios.txt", "root": str(reference.root)},
        "windows": shipped | {"manifest": "metro/windows.txt", "root": "C:\\ci\\app\\"},
        "bundled": shipped | {"bundle": "metro/base.bundle"},
    }
    over = {f"on_{name}": business("index.js", f":{name}") for name in bases}
    reference.write(targets(**bases, **over)).build("//:all")
    react = json.loads((reference.root / "node_modules/react/package.json").read_text())
    for name in over:
        bundle = reference.output(f"//:{name}")
        assert bundle.read_text().count("__d(") == 1
        (imports,) = re.findall(r'"index.js",(\[.*\])\);', bundle.read_text())
        assert set(json.loads(imports)) == {"utils.js", "node_modules_react_index.js"}
        printed = load(reference.root / "metro/base.bundle", bundle)
        assert printed == [f"Metro {react['version']}"]

    reference.write(targets(wrong=bases["listed"] | {"root": "/elsewhere"}))
    assert 'no path starts with the root "/elsewhere"' in reference.error(":wrong")
    reference.write(targets(wrong=shipped | {"manifest": "metro/windows.txt"}))
    assert "needs `root`" in reference.error(":wrong", exit_code=2)
    reference.write(
        targets(b=bases["bundled"], shop=business("index.js", ":b", mode="development"))
    )
    assert "but production in //:b" in reference.error(":shop", exit_code=2)


@pytest.mark.parametrize(
    ("platform", "downloaded", "packaged"),
    [
        ("ios", "file:///data/shop/assets/shop/icon.png", "file:///app/assets/wallet/icon.png"),
        ("android", "file:///data/shop/drawable-mdpi/shop_icon.png", "wallet_icon"),
    ],
)
def test_two_bundles_carry_svg_and_one_has_an_asset_folder(project, platform, downloaded, packaged):
    copy_app(SECOND_APP, project.root)
    project.write(
        {
            **targets(base=base(platform=platform), shop=business("shop/index.js")),
            "package.json": {"dependencies": {"react-native-svg": "*"}},
            "base.js": "import 'react'; import 'react/jsx-runtime'; import 'react-native';",
            "folder.js": "__jsbuild.setAssetFolder('//:shop', '/data/shop');",
        }
    )
    for name, radius in {"shop": "11", "wallet": "22"}.items():
        code = CHART.replace("NAME", name).replace("RADIUS", radius)
        project.write({f"{name}/index.js": code, f"{name}/icon.png": png(2, 2)})
    old = Release(project, "1")
    # Another team, later and with other settings, so that none of its code is the same.
    wallet = business("wallet/index.js", ":shipped", minify=False)
    new = Release(
        project.write(targets(shipped=prebuilt("1", platform=platform), wallet=wallet)), "2"
    )
    scripts = old["base"], project.root / "folder.js", old["shop"], new["wallet"]
    trees = node(HOST, "--platform", platform, "--run", "shop", "--run", "wallet", *scripts)
    assert re.findall(r'RNSVGCircle .*"r":(\d+)', trees) == ["11", "22"]
    assert re.findall(r'"source":\[.*?"uri":"(.*?)"', trees) == [downloaded, packaged]
    inner = downloaded.removeprefix("file:///data/shop/")
    assert (old.folder / "shop" / "assets" / inner).is_file()
