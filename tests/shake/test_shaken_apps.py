"""Real apps, shaken, render what Metro's builds of them render."""

from support.npm import REFERENCE_APP, REPOSITORY, copy_app
from support.project import Project

METRO_BUSINESS_BYTES = 1_290_801


def shaken(source, package, bundles, platform, folder):
    """The built app, and the labels of its bundles in the order of loading."""
    project = Project(copy_app(source, folder / "workspace"), folder / "cache")
    build = project.root / package / "BUILD.yaml"
    build.write_text(
        build.read_text().replace('base: ":base"', 'base: ":base"\n    tree_shake: true')
    )
    labels = [f"//{package}:{name}_{platform}" for name in ("base", *bundles)]
    project.build(*labels)
    assert all(
        ".shaken.js" in project.output(one, "manifest.json").read_text() for one in labels[1:]
    )
    return project, labels


def test_the_reference_app_takes_a_fifth_of_metros_bytes(tmp_path):
    project, labels = shaken(REFERENCE_APP, "app", ["business", "wallet"], "ios", tmp_path)
    expected = (REFERENCE_APP / "expected/ios.txt").read_text()
    assert project.render(labels, ["Shop", "Wallet"]) == expected
    assert (
        sum(project.output(one).stat().st_size for one in labels[1:]) <= METRO_BUSINESS_BYTES // 5
    )


def test_the_second_app_with_its_babel_plugins_and_native_views(tmp_path):
    app = REPOSITORY / "tests/apps/second"
    project, labels = shaken(app, "apps/mobile", ["trips", "account"], "android", tmp_path)
    expected = (app / "expected/android.txt").read_text()
    assert project.render(labels, ["Trips", "Account"], "android") == expected
