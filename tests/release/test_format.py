"""fixtures/v1 stands for apps in the field. Never regenerate it: a new format gets a new folder.

It was built from SOURCES. Today's bundles must work with it, in both directions.
"""

import json
import shutil
from pathlib import Path

import pytest

from support import hermes
from support.apps import base, business
from support.releases import Release, load, package, prebuilt, targets

FIXTURES = Path(__file__).with_name("fixtures") / "v1"
SOURCES = {
    "base.js": "import './lib/log'; import 'dates'; import 'legacy';",
    "lib/log.js": "export * from './levels'; export const log = text => console.log(text);",
    "lib/levels.js": "export const info = 'info';",
    "shop.js": """
        import {log, info} from './lib/log';
        import {day} from 'dates';
        import {View} from 'charts';
        import {next} from './counter';
        log([info, day, View, 'A', next()].join(' '));
    """,
    "counter.js": "let count = 0; export const next = () => ++count;",
    **package("dates", "1.2.0", "exports.day = 'Monday';"),
    **package("legacy", "1.0.0", "require('dates');"),
    **package("dates", "0.9.0", "", "node_modules/legacy/node_modules/dates"),
    **package(
        "charts",
        "3.0.0",
        """
        const requireNativeComponent = name => (console.log('registers'), name);
        exports.View = requireNativeComponent('Chart');
        """,
    ),
}


def declared(ids):
    return targets(base=base(module_ids=ids), shop=business("shop.js"))


def printed(*builds):
    return ["registers", *(f"info Monday Chart {b} {n}" for n, b in enumerate(builds, 1))]


@pytest.mark.parametrize("ids", ["hash", "path"])
def test_today_s_bundles_work_with_format_1(project, ids):
    old = FIXTURES / ids
    new = Release(project.write(SOURCES | declared(ids)), "new")

    def ids_by_name(manifest):
        modules = json.loads(manifest.read_text())["modules"]
        return {m["name"]: m["id"] for m in modules if not m["name"].startswith("@jsbuild/")}

    assert ids_by_name(new.manifest("base")) == ids_by_name(old / "base.json")
    assert load(new["base"], old / "shop.bundle") == printed("A")
    assert project.run("check", new.manifest("base"), old / "shop.json").returncode == 0

    shutil.copy(old / "base.json", project.root)
    project.write(targets(base=prebuilt("", manifest="base.json"), shop=business("shop.js")))
    project.write({"shop.js": SOURCES["shop.js"].replace("'A'", "'B'")}).build(":shop")
    bundles = (
        old / "base.bundle",
        old / "shop.bundle",
        project.output("//:shop"),
        old / "shop.bundle",
    )
    lines = load(*bundles)
    # The counter keeps its state only while the compiler gives the same code for it.
    assert [line[:19] for line in lines] == [line[:19] for line in printed("A", "B", "A")]


@pytest.mark.parametrize("ids", ["hash", "path"])
def test_updates_and_refusals_on_hermes(project, ids):
    first = Release(project.write(SOURCES | declared(ids)), "1")
    second = Release(project.write({"shop.js": SOURCES["shop.js"].replace("'A'", "'B'")}), "2")
    third = Release(project.write(package("dates", "2.0.0", "")), "3")
    bundles = first["base"], first["shop"], second["shop"], first["shop"]
    script = [
        "var console = {log: print};",
        *(bundle.read_text() for bundle in bundles),
        f"try {{ {third['shop'].read_text()} }} catch (error) {{ print(error.message); }}",
    ]
    project.write({"phone.js": "\n".join(script)})
    assert hermes.run(project.root / "phone.js").splitlines() == [
        *printed("A", "B", "A"),
        "Cannot load //:shop: it is built with dates 2.0.0, but //:base has 1.2.0",
    ]


def test_bytecode_for_another_vm_than_the_shipped_app_s(project):
    hermes.install_hermesc(project.write(SOURCES))
    manifest = json.loads((FIXTURES / "hash" / "base.json").read_text())
    for name, version in {"same": hermes.BYTECODE_VERSION, "other": 96}.items():
        project.write({f"{name}.json": manifest | {"hermes": {"bytecode_version": version}}})
        project.write(targets(base=prebuilt("", manifest=f"{name}.json"), shop=business("shop.js")))
        if name == "same":
            project.build(":shop")
            assert project.output("//:shop", ".hbc").exists()
    assert f"version is {hermes.BYTECODE_VERSION}, but //:base runs 96" in project.error(":shop")
