"""tests/apps/second holds and renders what Metro's build of it does.

support/metro-expected.js writes the files in its expected/ folder.
"""

import json

import pytest

from support.npm import REPOSITORY, copy_app
from support.project import Project

APP = REPOSITORY / "tests/apps/second"
BUNDLES = ("base", "trips", "account")
# Each bundler brings its own runtime and compiler helpers.
BUNDLERS_OWN = tuple(
    f"node_modules/{name}/" for name in ("metro-runtime", "@babel/runtime", "flow-enums-runtime")
)

each_platform = pytest.mark.parametrize("platform", ["ios", "android"])


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("second")
    project = Project(copy_app(APP, folder / "workspace"), folder / "cache")
    project.build("//apps/mobile:all")
    return project


def label(bundle, platform):
    return f"//apps/mobile:{bundle}_{platform}"


@each_platform
def test_it_renders_as_under_metro(app, platform):
    labels = [label(bundle, platform) for bundle in BUNDLES]
    expected = (APP / f"expected/{platform}.txt").read_text()
    assert app.render(labels, ["Trips", "Account"], platform) == expected


@each_platform
def test_each_bundle_holds_the_modules_that_metros_does(app, platform):
    ours = set()
    for bundle in BUNDLES:
        source_map = json.loads(app.output(label(bundle, platform), ".bundle.map").read_text())
        ours |= {(bundle, path) for path in source_map["sources"] if (app.root / path).is_file()}
    lines = (APP / f"expected/{platform}-modules.txt").read_text().splitlines()
    metros = {tuple(line.split(" ", 1)) for line in lines}

    different = sorted(pair for pair in ours ^ metros if not pair[1].startswith(BUNDLERS_OWN))
    assert different == []


def test_images_lie_where_the_rendered_views_look(app):
    badge, plane = "packages/ui/art/badge@2x", "apps/mobile/art/plane@3x"
    for target, output, source in [
        ("base_ios", f"assets/__{badge}.png", f"{badge}.png"),
        ("base_android", "drawable-xhdpi/__packages_ui_art_badge.png", f"{badge}.android.png"),
        ("trips_android", "drawable-xxhdpi/art_plane.png", f"{plane}.png"),
    ]:
        written = app.output(f"//apps/mobile:{target}", f"assets/{output}")
        assert written.read_bytes() == (APP / source).read_bytes()
