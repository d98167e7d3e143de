import itertools
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsbuild.inspection.tiling import tile
from jsbuild_toolchain.reading.package_sizes import package_of
from support.debian import program
from support.npm import packages
from support.project import Project, node

ODD = "<img src=x onerror=alert(1)>&amp;\"'`|"
BUILD = """
    targets:
      base: {rule: base_bundle, entry: base.js, platforms: [ios, android]}
      shop: {rule: business_bundle, entry: shop.js, base: ":base"}
      wallet: {rule: business_bundle, entry: wallet.js, base: ":base"}
"""


def text(size):
    return f"globalThis.text = '{'x' * size}';"


def package(folder, version, code):
    return {f"{folder}/package.json": {"version": version}, f"{folder}/index.js": code}


FILES = {
    "WORKSPACE": "",
    "BUILD.yaml": BUILD,
    "base.js": "require('big');",
    "shop.js": f"require('big'); require('@team/shared'); require({json.dumps(f'./{ODD}/a.js')});",
    "wallet.js": "require('@team/shared'); require('twice'); require('holder');",
    f"{ODD}/a.js": text(9000),
    **package("node_modules/big", "1.0.0", text(40000)),
    **package("node_modules/@team/shared", "1.0.0", text(20000)),
    **package("node_modules/twice", "2.0.0", text(3000)),
    **package("node_modules/holder", "1.0.0", "require('twice');"),
    **package("node_modules/holder/node_modules/twice", "1.0.0", text(2000)),
}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sizes")
    app = Project(folder / "workspace", folder / "cache").write(FILES)
    app.build("//:all")
    return app


def thousands(sizes):
    return {name: size // 1000 for name, size in sizes.items()}


def test_sizes_and_duplicates(app):
    report = app.build("inspect", "jsbuild-out")
    bundles = {bundle["name"]: bundle for bundle in report["bundles"]}
    assert len(bundles) == 6
    for bundle in bundles.values():
        assert bundle["read_from"] == "manifest"
        assert sum(bundle["layers"].values()) == (app.root / bundle["path"]).stat().st_size
    shop = bundles["shop_ios.bundle"]
    assert thousands(shop["packages"]) == {"@team/shared": 20, f"./{ODD}": 9, "./": 0}
    assert shop["layers"]["prelude"] == 0 < bundles["base_ios.bundle"]["layers"]["prelude"]
    assert [
        (one["package"], one["wasted"] // 1000, one["bundles"], len(one["folders"]))
        for one in report["duplicates"]
        if one["platform"] == "ios"
    ] == [
        ("@team/shared", 20, ["shop_ios.bundle", "wallet_ios.bundle"], 1),
        ("twice", 2, ["wallet_ios.bundle"], 2),
    ]
    printed = app.run("inspect", *(app.output(f"//:{n}_ios") for n in ("shop", "wallet"))).stdout
    assert "@team/shared (index.js) in shop_ios.bundle, wallet_ios.bundle" in printed


def test_a_bundle_reads_the_same_without_its_manifest(app, tmp_path):
    for name in ("base_ios", "wallet_ios"):
        folder = shutil.copytree(app.output(f"//:{name}").parent, tmp_path / name)
        (expected,) = app.build("inspect", folder)["bundles"]
        for manifest in (app.output("//:shop_ios", "manifest.json").read_text(), "{"):
            (folder / "manifest.json").write_text(manifest)
            assert app.build("inspect", folder)["bundles"] == [expected | {"read_from": "bundle"}]
    (folder / f"{name}.bundle.map").unlink()
    (bare,) = app.build("inspect", folder)["bundles"]
    assert bare["packages"] == {"(unknown)": expected["layers"]["modules"]}

    bundle = folder / f"{name}.bundle"
    bundle.write_bytes(bundle.read_bytes()[:9000])
    assert "wallet_ios.bundle is truncated" in app.error("inspect", bundle)
    assert "does not exist" in app.error("inspect", "nothing", exit_code=2)


def test_a_tree_shaken_bundle_is_told_apart_by_package(project):
    build = BUILD.replace("shop.js", "shop.js, tree_shake: true")
    shop = f"import '@team/shared'; import 'twice'; {text(5000)}"
    project.write(FILES).write({"BUILD.yaml": build, "shop.js": shop})
    for name in ("node_modules/@team/shared/index.js", "node_modules/twice/index.js"):
        project.write({name: FILES[name] + "export {};"})
    project.build("//:shop_ios")
    (found,) = project.build("inspect", project.output("//:shop_ios"))["bundles"]
    assert sum(found["packages"].values()) == found["layers"]["modules"]
    assert found["module_count"] == 1
    largest = dict(list(found["packages"].items())[:3])
    assert largest == pytest.approx({"@team/shared": 20000, "./": 5000, "twice": 3000}, abs=300)


def test_metros_bundle_with_and_without_its_map(metro_app, tmp_path):
    bundle = metro_app.root / "metro" / "base.bundle"
    for path in (bundle, shutil.copy(bundle, tmp_path)):
        (found,) = metro_app.build("inspect", path)["bundles"]
        assert [file["path"] for file in found["files"]] == ["app/base.js", "app/prices.js"]
        assert found["entries"] == ["app_base.js"]


def test_two_builds_are_compared(app, project):
    project.write(FILES).write({f"{ODD}/a.js": text(14000), "wallet.js": "require('twice')"})
    project.build("//:shop_ios", "//:wallet_ios")
    arguments = ["inspect", "jsbuild-out", "--compare", app.root / "jsbuild-out"]
    lines = project.run(*arguments).stdout.splitlines()
    rows = {line.split(" | ")[0]: line.split(" | ")[-1] for line in lines}
    assert rows["| `base_ios.bundle`"] == "0 B |"
    assert rows["| `shop_ios.bundle`"].startswith("+5.0 KB (+1")
    assert rows["| `shop_android.bundle`"].endswith("(removed) |")
    escaped = ODD.replace("|", "\\|")
    assert any(line.startswith(f"| `` ./{escaped} `` | 9.1 KB | 14.1 KB |") for line in lines)
    changes = {bundle["name"]: bundle for bundle in project.build(*arguments)["comparison"]}
    largest = changes["wallet_ios.bundle"]["packages"][0]
    assert (largest["name"], largest["after"]) == ("@team/shared", None)


def test_the_treemap_in_a_browser(app, tmp_path):
    page = tmp_path / "sizes.html"
    folders = [app.output(f"//:{name}_ios").parent for name in ("base", "shop", "wallet")]
    assert app.run("inspect", *folders, "--html", page).returncode == 0
    script = """
        const [library, executablePath, url] = process.argv.slice(1);
        (async () => {
          const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking'];
          const browser = await require(library).chromium.launch({executablePath, args});
          const page = await browser.newPage({viewport: {width: 1400, height: 800}});
          const requests = [];
          page.on('request', request => requests.push(request.url()));
          const tiles = () => page.locator('.tile:visible').evaluateAll(all => all.map(tile => ({
            title: tile.title, text: tile.innerText, area: tile.offsetWidth * tile.offsetHeight,
            bundle: tile.closest('.bundle')?.querySelector('h2').innerText.split(' ')[0],
          })));
          await page.goto(url);
          const all = await tiles();
          await page.locator('a.tile', {hasText: 'onerror'}).click();
          const files = await tiles();
          await page.locator('a:visible', {hasText: 'Back'}).click();
          const [again, images] = [await tiles(), await page.locator('img').count()];
          console.log(JSON.stringify({all, files, again, images, requests}));
          await browser.close();
        })();
    """
    tools = packages("debug") / "playwright-core", program("chromium", "chromium")
    seen = json.loads(node("-e", script, *tools, page.as_uri()))
    shop = {
        t["text"].split("\n")[0]: t["area"] for t in seen["all"] if t["bundle"] == "shop_ios.bundle"
    }
    assert shop["@team/shared"] / shop[f"./{ODD}"] == pytest.approx(20 / 9, rel=0.03)
    assert [tile["title"] for tile in seen["files"]] == [f"{ODD}/a.js: 9.1 KB"]
    assert seen["again"] == seen["all"]
    assert (seen["images"], seen["requests"]) == (0, [page.as_uri()])


@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=25))
def test_tiles_fill_their_area_in_proportion(sizes):
    sizes.sort(reverse=True)
    boxes = tile(sizes, 16, 9)
    areas = [box.width * box.height for box in boxes]
    assert areas == pytest.approx([144 * size / sum(sizes) for size in sizes], rel=1e-4)
    assert all(box.left + box.width < 16.001 and box.top + box.height < 9.001 for box in boxes)
    for a, b in itertools.combinations(boxes, 2):
        across = min(a.left + a.width, b.left + b.width) - max(a.left, b.left)
        down = min(a.top + a.height, b.top + b.height) - max(a.top, b.top)
        assert min(across, down) < 1e-6


def test_max_size(project):
    def limited(size):
        shop = BUILD.replace("entry: shop.js", f"entry: shop.js, max_size: {size}")
        return project.write({"BUILD.yaml": shop})

    project.write(FILES).write({"BUILD.yaml": BUILD.replace("base.js", "base.js, max_size: 1 MiB")})
    project.build("//:shop_ios")
    before, size = project.outputs(), project.output("//:shop_ios").stat().st_size
    limited(size).build("//:shop_ios")
    assert "1 B over its max_size" in limited(size - 1).error("//:shop_ios")
    said = limited("30 KB").write({f"{ODD}/a.js": text(15000)}).error("//:shop_ios")
    assert said.index("20.1 KB  @team/shared") < said.index(f"15.1 KB  ./{ODD}")
    assert project.outputs() == before
    assert "BUILD.yaml:3:" in limited("lots").error("//:shop_ios", exit_code=2)


def test_max_size_is_not_inherited(project):
    build = BUILD.replace("base.js", "base.js, max_size: 20 KB")
    project.write(FILES).write({"BUILD.yaml": build, "base.js": ""}).build("//:shop_ios")
    assert project.output("//:shop_ios").stat().st_size > 20000


def test_packages_in_the_store_of_yarns_pnpm_linker_are_told_apart():
    ids = ("react-npm-19.0.0-81ff3cfac1", "react-native-virtual-0b5c1a7e21")
    paths = [f"node_modules/.store/{name}/package/index.js" for name in ids]
    assert list(map(package_of, paths)) == ["react", "react-native"]
