"""An edit that keeps a module's imports uses the last walk again, and equals a clean build."""

import json
import shutil
import tempfile
from pathlib import Path

import pytest

from jsbuild_engine.places import CacheLayout
from jsbuild_engine.records import Records
from support.apps import base, business, genrule, targets
from support.images import png
from support.npm import REPOSITORY, installed
from support.project import Project

SHOP = """
import {shared} from './shared';
import values from './values.json';
import './made';
import './link';
try { require('./absent'); } catch {}
console.log(shared, values.n, require('./logo.png').width, require.resolveWeak('./weak') > 0);
const pages = require.context('./pages');
pages.keys().forEach(pages);
"""
APP = {
    "BUILD.yaml": targets(
        made=genrule("cp $SRCS $OUTS", "made.js", srcs="made.in"),
        base=base(),
        shop=business("shop.js", deps=":made"),
        shaken=business("shaken.js", tree_shake=True),
        script=base("script.js", platform="node"),
    ),
    "base.js": "import './shared';",
    "shared.js": "export const shared = 'one';",
    "shop.js": SHOP,
    "values.json": {"n": 1},
    "made.in": "console.log('made');",
    "linked.js": "console.log('one');",
    "logo.png": png(1, 1),
    "weak.js": "",
    "pages/a.js": "console.log('one');",
    "shaken.js": "import {a} from './parts'; console.log(a);",
    "parts.js": "export const a = 'one', b = 'unused';",
    "script.js": "try { require('absent'); } catch {}\nconsole.log(require('path').sep, 'one');",
    "node_modules/react-native/Libraries/Image/AssetRegistry.js": "exports.registerAsset = a => a;",
    "node_modules/react-native/package.json": {"name": "react-native", "version": "0.80.0"},
    "metro.config.js": "module.exports = {serializer: {getPolyfills: () => []}};",
}


def walks(project):
    """Builds everything, and names the targets that had to walk."""
    profile = project.root.parent / "profile.json"
    project.build("//...", "--profile", profile)
    events = json.loads(profile.read_text())["traceEvents"]
    tracks = {event["tid"]: event["args"]["name"] for event in events if event["ph"] == "M"}
    return {tracks[event["tid"]] for event in events if event["name"] == "walk"}


def assert_equals_clean(project):
    top = Path(tempfile.mkdtemp(dir=project.root.parent))
    clean = Project(project.root.with_name(f"{top.name}-clean"), top)
    ignore = shutil.ignore_patterns("jsbuild-out")
    shutil.copytree(project.root, clean.root, symlinks=True, ignore=ignore)
    clean.build("//...")
    assert project.outputs() == clean.outputs()


def replace(project, name, old, new):
    project.write({name: (project.root / name).read_text().replace(old, new)})


def input_lists(project):
    records = Records(CacheLayout(str(project.cache)).actions)
    values = (records.get(path.name) for path in Path(records.folder).glob("*/*"))
    return {value for value in values if isinstance(value, tuple)}


@pytest.fixture
def app(project):
    (project.root / "link.js").symlink_to("linked.js")
    assert walks(project.write(APP)) == {"//:base", "//:shop", "//:shaken", "//:script"}
    return project


def test_it_spares_the_walk_and_keeps_the_input_list(app):
    lists, first = input_lists(app), app.outputs()
    for name in ("shared.js", "linked.js", "pages/a.js", "script.js"):
        replace(app, name, "one", "two")
    app.write({"values.json": {"n": 2}})
    replace(app, "shaken.js", "{a}", "{b as a}")
    assert walks(app) == set()
    assert app.execute("//:base", "//:shop") == "made\ntwo\ntwo 2 1 true\ntwo\n"
    assert_equals_clean(app)

    app.write({"linked.js": "console.log(;"})
    assert "linked.js:1:13" in app.error("//...")
    app.write({**APP, "linked.js": "console.log('three');"})
    assert walks(app) == set()
    assert app.execute("//:base", "//:shop") == "made\nthree\none 1 1 true\none\n"
    assert walks(app.write(APP)) == set()
    assert app.outputs() == first
    assert input_lists(app) == lists


def test_any_other_change_beside_an_edit_is_walked(app):
    changes = [
        {"logo.png": png(2, 2)},
        {"pages/b.js": ""},
        {"absent.js": ""},
        {"made.in": "console.log('again');"},
        {"pages/a.js": "import '../weak';"},
        {"base.js": "import './shared'; import './values.json';"},
    ]
    for number, change in enumerate(changes):
        assert "//:shop" in walks(app.write({"linked.js": f"f({number});", **change})), change
    assert_equals_clean(app)


def test_a_module_that_the_config_uses_too_is_no_plain_source(project):
    config = """
        const {resolve} = require('path');
        module.exports = {
          resolver: {extraNodeModules: {brand: resolve(require('./settings').brand)}},
          serializer: {getPolyfills: () => [resolve('polyfill.js')]},
        };
    """
    files = {
        "BUILD.yaml": targets(base=base()),
        "metro.config.js": config,
        "base.js": "require('./settings'); require('brand'); require('./both');",
        "settings.js": "exports.brand = 'red';",
        "both.js": "console.log('one');",
        **{f"{name}/index.js": f"console.log('{name}');" for name in ("red", "blue")},
    }
    (project.root / "polyfill.js").symlink_to("both.js")
    project.write(files).build("//:base")
    project.write({"settings.js": "exports.brand = 'blue';"}).build("//:base")
    assert project.execute("//:base") == "one\nblue\none\n"
    project.write({"both.js": "console.log('two');"}).build("//:base")
    assert project.execute("//:base") == "two\nblue\ntwo\n"


def test_an_edit_that_needs_a_plugin_makes_inputs_of_what_the_plugin_reads(project, tmp_path):
    def printed(files):
        assert walks(project.write(files)) == set()
        return project.execute("//:base")

    second_app = installed(REPOSITORY / "tests" / "apps" / "second")
    (tmp_path / "node_modules").symlink_to(second_app / "node_modules")
    files = {
        "BUILD.yaml": targets(base=base()),
        "babel.config.json": {"plugins": ["module:react-native-dotenv"]},
        "base.js": "console.log('none');",
        ".env": "API=one",
    }
    project.write(files).build("//:base")
    assert printed({"base.js": "import {API} from '@env'; console.log(API);"}) == "one\n"
    project.write({".env": "API=two"}).build("//:base")
    assert project.execute("//:base") == "two\n"
