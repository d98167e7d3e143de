"""Asset metadata and files equal what React Native's command line makes."""

import itertools
import json

import pytest

from jsbuild_engine.errors import BuildError
from jsbuild_engine.file_system import RecordingFileSystem
from jsbuild_engine.observation import Disk
from jsbuild_toolchain.assets import asset_metadata, asset_outputs, asset_source, load_asset
from jsbuild_toolchain.assets.image_size import image_size
from jsbuild_toolchain.resolve import ResolveOptions, Resolver
from support import metro
from support.images import every_format, jpeg, png
from support.project import node

FILES = {
    "apps/shop/top.png": png(1, 1),
    **{f"apps/shop/art/all@{s}x.png": png(int(4 * s), 12) for s in (0.75, 1.5, 2, 3, 4)},
    "apps/shop/art/all.png": png(4, 3),
    "apps/shop/art/all@1x.png": png(5, 3),
    "apps/shop/art/icon@2x.svg": '<svg viewBox="0 0 48 25"/>',
    "apps/shop/art/all.jpg": jpeg(7, 9),
    "apps/shop/art/allies.png": png(2, 1),
    "apps/shop/art/thirds@3x.png": png(10, 20),
    "apps/shop/art/large@4x.png": png(8, 8),
    "apps/shop/art/small@1.5x.png": png(3, 3),
    "apps/shop/art/split.png": png(5, 5),
    "apps/shop/art/split@3x.png": png(15, 15),
    "apps/shop/art/split@2x.ios.png": png(12, 12),
    "apps/shop/art/split.android.png": png(7, 7),
    "apps/shop/art/split@2x.android.png": png(14, 14),
    "apps/shop/art/really-jpeg.png": jpeg(30, 20),
    'apps/shop/Mixed Case/Été "v1.2".png': png(6, 2),
    "apps/shop/art/icon.svg": '<svg viewBox="0 0 24 12.5"/>',
    "apps/shop/art/shape.xml": "<vector/>",
    "apps/shop/fonts/Inter-Bold.ttf": b"\0\1\0\0",
    "apps/shop/sounds/silence.mp3": b"",
    "apps/shop/node_modules/near/dot.png": png(2, 2),
    "apps/beside.png": png(3, 1),
    "above.png": png(1, 3),
    "node_modules/@far/icons/back@2x.png": png(4, 4),
    "packages/ui/badge.png": png(9, 9),
}
IMPORTS = [
    *(f"./art/{name}.png" for name in ("all", "allies", "thirds", "large", "small", "split")),
    *("./top.png", "./art/all.jpg", "./art/really-jpeg.png", './Mixed Case/Été "v1.2".png'),
    *("./art/icon.svg", "./art/shape.xml", "./fonts/Inter-Bold.ttf", "./sounds/silence.mp3"),
    *("near/dot.png", "../beside.png", "../../above.png", "@far/icons/back.png", "ui/badge.png"),
]
RUN_MODULES = """
const run = code => {
  const module = {};
  Function('module', 'require', code)(module, name => ({registry: {registerAsset: x => x}})[name]);
  return module.exports;
};
console.log(JSON.stringify(JSON.parse(require('fs').readFileSync(0, 'utf8')).map(run)));
"""


def load(project, specifiers, platform, folder=""):
    files = RecordingFileSystem(Disk(str(project.root)))
    resolver, app = Resolver(files, ResolveOptions(platform)), project.root / folder
    paths = [resolver.resolve(name, str(app / "index.js"), False).path for name in specifiers]
    return [load_asset(files, path, platform, str(app)) for path in paths], files


@pytest.mark.parametrize("platform", ["ios", "android"])
def test_metadata_and_files_equal_the_command_lines(project, tmp_path, platform):
    project.write(FILES)
    (project.root / "node_modules/ui").symlink_to("../packages/ui")
    assets, _ = load(project, IMPORTS, platform, "apps/shop")
    out = tmp_path / "out"

    expected = metro.save_assets(
        project.root / "apps/shop", platform, [a.path for a in assets], out
    )

    sources = [asset_source(asset_metadata(asset), "registry").decode() for asset in assets]
    assert json.loads(node("-e", RUN_MODULES, input=json.dumps(sources))) == expected
    written = {str(p.relative_to(out)): p.read_bytes() for p in out.rglob("*") if p.is_file()}
    assert asset_outputs(assets, platform) == written


def test_image_sizes_equal_metros():
    images = [*every_format(3, 5), *every_format(1000, 257)]
    whole = len(images)
    images += [image[:8] for image in images] + [png(0, 4), b"<html>", b"<svg width='1"]
    lengths = ["", "10", "2.5px", "1in", "3cm", "7mm", "12PT", "2em", "50%", "1e2", "0", "auto"]
    boxes = ["", 'viewBox="0 0 30 20"', "viewBox='0,0, 7.5,9'", 'viewBox="0 0 0 1"']
    for width, height, box in itertools.product(lengths, lengths, boxes):
        tag = f'<svg\nid="a>b" width="{width}" height = "{height}" {box}>'
        images.append(f'<?xml version="1.0"?><!-- é -->{tag}</svg>'.encode())
    images.append(b'<svg width="24" height="24" stroke-width="2"/>')

    expected = metro.image_sizes(images)

    assert all(expected[:whole])
    assert [size and list(size) for size in map(image_size, images)] == expected


def test_only_variants_are_inputs(project):
    project.write({"logo.png": png(1, 1)})
    observations = load(project, ["./logo.png"], "ios")[1].observations()

    def is_fresh():
        return Disk(str(project.root)).confirm(observations) is not None

    project.write({"logout.png": png(1, 1), "other@2x.png": png(1, 1)})
    assert is_fresh()
    for variant in ("logo@5x.png", "logo.ios.png"):
        project.write({variant: png(2, 2)})
        assert not is_fresh()
        (project.root / variant).unlink()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.png": b""}, "a.png: this image is an empty file"),
        ({"a.png": png(1, 1), "a@2x.png": b""}, "a@2x.png: this image is an empty file"),
        ({"a.png": png(1, 1)[:20]}, "a.png: cannot read the size of this png image"),
        ({"a.png": "version https://git-lfs.github.com/spec/v1\n"}, "run `git lfs pull`"),
        ({"a.png": png(1, 1), "a@0x.png": png(1, 1)}, "a@0x.png: an image's scale cannot be 0"),
        (
            {"a-b.png": png(1, 1), "ab.png": png(2, 2)},
            "ab.png: on android, this file and a-b.png would both become drawable-mdpi/ab.png",
        ),
    ],
)
def test_a_bad_asset_is_named(project, files, message):
    project.write(files)
    with pytest.raises(BuildError, match=message):
        assets, _ = load(project, [f"./{name}" for name in files if "@" not in name], "android")
        asset_outputs(assets, "android")


def test_identical_files_may_share_a_destination(project):
    project.write({"a-b.png": png(1, 1), "ab.png": png(1, 1)})
    assets, _ = load(project, ["./a-b.png", "./ab.png"], "android")
    assert list(asset_outputs(assets, "android")) == ["drawable-mdpi/ab.png", "raw/keep.xml"]


def test_an_unusual_scale_gets_a_density_of_its_own(project):
    project.write({"a.png": png(2, 2), "a@2.5x.png": png(5, 5)})
    assets, _ = load(project, ["./a.png"], "android")
    assert asset_outputs(assets, "android")["drawable-400dpi/a.png"] == png(5, 5)
