import hashlib
import json
import shutil

import pytest

from support import hermes
from support.npm import REFERENCE_APP, installed
from support.project import Project

LABEL = "//:app"


def declare(project, **attributes):
    target = {"rule": "base_bundle", "entry": "app.js", "platform": "ios", "hermes": True}
    return project.write({"BUILD.yaml": {"targets": {"app": target | attributes}}})


def actions(project):
    """The names of the actions that a build runs."""
    trace = project.root.parent / "trace.json"
    project.build(LABEL, "--profile", trace)
    events = json.loads(trace.read_text())["traceEvents"]
    return {event["name"] for event in events} & {"bundle", "hermesc", "compose"}


@pytest.fixture
def app(project):
    return declare(project).write({"app.js": "print('hello', [1, 2].map(n => n * 2));"})


def test_bytecode_runs_and_is_the_same_in_any_folder(app, tmp_path):
    hermes.install_hermesc(app)
    app.build(LABEL)
    assert hermes.run(app.output(LABEL, ".hbc")) == "hello 2,4\n"
    manifest = json.loads(app.output(LABEL, "manifest.json").read_text())
    assert manifest["hermes"] == {"bytecode_version": hermes.BYTECODE_VERSION}
    assert manifest["outputs"] == {
        f"app{name}": hashlib.sha256(app.output(LABEL, name).read_bytes()).hexdigest()
        for name in (".bundle", ".bundle.map", ".hbc", ".hbc.map")
    }
    other = Project(shutil.copytree(app.root, tmp_path / "other"), tmp_path / "other-cache")
    assert other.statuses(LABEL) == {LABEL: "built"}
    assert other.outputs() == app.outputs()


def test_hermesc_runs_again_only_for_new_code_flags_or_compiler(app):
    compiler = hermes.install_hermesc(app)
    assert actions(app) == {"bundle", "hermesc", "compose"}
    first = app.outputs()
    assert actions(app) == set()

    app.write({"app.js": "// A comment.\n" + (app.root / "app.js").read_text()})
    assert actions(app) == {"bundle", "compose"}
    assert app.outputs()["app/app.hbc.map"] != first["app/app.hbc.map"]

    with open(compiler, "ab") as file:
        file.write(b"\0")
    assert actions(app) == {"hermesc"}
    # Another system's program is in the key too, so that all systems have one key.
    app.write({compiler.parents[1] / hermes.OTHER_SYSTEM / "hermesc": "new"})
    assert actions(app) == {"hermesc"}

    assert "hermesc" in actions(declare(app, hermes_flags=["-O0", "-w"]))
    assert app.outputs()["app/app.hbc"] != first["app/app.hbc"]

    app.write({"app.js": "print('new')"})
    assert actions(app) == {"bundle", "hermesc", "compose"}
    ids = [json.loads(files["app/app.hbc.map"])["debugId"] for files in (first, app.outputs())]
    assert ids[0] != ids[1]

    declare(app, hermes=False).build(LABEL)
    assert not [name for name in app.outputs() if ".hbc" in name]


def test_a_business_bundle_inherits_flags_but_no_hermes_base(app):
    hermes.install_hermesc(app)
    app.build(LABEL)
    shutil.copy(app.output(LABEL, ".hbc"), app.root / "ios.hbc")
    base = {"rule": "base_bundle", "entry": "app.js", "platform": "ios", "hermes": True}
    shop = {"rule": "business_bundle", "entry": "shop.js", "base": ":app"}
    built = []
    for own, inherited in (
        ({}, {}),
        ({}, {"hermes_base": "{platform}.hbc"}),
        ({}, {"hermes_flags": "-O0"}),
        ({"hermes_flags": "-O0"}, {}),
    ):
        targets = {"app": base | inherited, "shop": shop | own}
        app.write({"BUILD.yaml": {"targets": targets}, "shop.js": "print(1)"}).build("//:shop")
        built.append(app.output("//:shop", ".hbc").read_bytes())
    assert built[0] == built[1] != built[2] == built[3]


def test_hermes_base_keeps_the_shipped_strings(app):
    hermes.install_hermesc(app)
    app.write({"app.js": "print('only in the shipped build')"}).build(LABEL)
    shutil.copy(app.output(LABEL, ".hbc"), app.root / "ios.hbc")
    declare(app, hermes_base="{platform}.hbc").write({"app.js": "print('new')"}).build(LABEL)
    assert b"only in the shipped build" in app.output(LABEL, ".hbc").read_bytes()
    assert hermes.run(app.output(LABEL, ".hbc")) == "new\n"

    shipped = bytearray((app.root / "ios.hbc").read_bytes())
    shipped[8] += 1
    assert "same release of Hermes" in app.write({"ios.hbc": bytes(shipped)}).error(LABEL)
    assert "ios.hbc is not Hermes bytecode" in app.write({"ios.hbc": "text"}).error(LABEL)
    assert "no file x.hbc" in declare(app, hermes_base="x.hbc").error(LABEL, exit_code=2)


def test_a_shipped_base_with_another_bytecode_version_is_refused(app):
    hermes.install_hermesc(app)
    app.build(LABEL)
    manifest = json.loads(app.output(LABEL, "manifest.json").read_text())
    targets = {
        "shipped": {"rule": "prebuilt_base", "platform": "ios", "manifest": "shipped.json"},
        "shop": {"rule": "business_bundle", "entry": "shop.js", "base": ":shipped"},
    }
    app.write({"BUILD.yaml": {"targets": targets}, "shipped.json": manifest, "shop.js": "print(1)"})
    app.build("//:shop")
    assert app.output("//:shop", ".hbc").exists()
    app.write({"shipped.json": manifest | {"hermes": {"bytecode_version": 96}}})
    said = app.error("//:shop")
    assert "96" in said and str(hermes.BYTECODE_VERSION) in said


def test_hermesc_in_older_releases(app):
    """React Native 0.82 has its own, and also depends on a hermes-compiler that is not for it."""
    hermes.install_hermesc(app).write_text("wrong")
    hermes.install_hermesc(app, "node_modules/react-native", "sdks/hermesc")
    app.build(LABEL)
    assert hermes.run(app.output(LABEL, ".hbc")) == "hello 2,4\n"


def test_hermesc_under_pnpm(app):
    store = "node_modules/.pnpm/react-native@0.86.3/node_modules"
    real = "node_modules/.pnpm/hermes-compiler@1/node_modules/hermes-compiler"
    app.write({f"{store}/react-native/package.json": {"version": "0.86.3"}})
    hermes.install_hermesc(app, real)
    hermes.install_hermesc(app).write_text("not the one that React Native depends on")
    (app.root / store / "hermes-compiler").symlink_to(app.root / real)
    (app.root / "node_modules/react-native").symlink_to(app.root / store / "react-native")
    app.build(LABEL)
    assert hermes.run(app.output(LABEL, ".hbc")) == "hello 2,4\n"


def test_todays_hermesc(app):
    package = "node_modules/hermes-compiler"
    shutil.copytree(installed(REFERENCE_APP) / package, app.root / package)
    for mode in ("production", "development"):
        declare(app, mode=mode).build(LABEL)
        manifest = json.loads(app.output(LABEL, "manifest.json").read_text())
        assert manifest["hermes"] == {"bytecode_version": 98}


def test_failures_are_explained_and_leave_outputs_whole(app):
    assert "the app has no hermesc" in app.error(LABEL)
    compiler = hermes.install_hermesc(app)
    app.build(LABEL)
    before = app.outputs()
    app.write({"app.js": "print(2)"})
    assert "-no-such" in declare(app, hermes_flags="-no-such").error(LABEL)
    compiler.chmod(0o644)
    assert "chmod +x" in declare(app).error(LABEL)
    assert app.outputs() == before
