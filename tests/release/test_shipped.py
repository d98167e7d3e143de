"""Building against bases that have shipped."""

import json
import shutil

from support.apps import base, business
from support.releases import (
    Release,
    load,
    package,
    pnpm_install,
    prebuilt,
    targets,
)

PODSPEC = {"node_modules/camera/camera.podspec": ""}


def errors(project):
    """The error of each target that fails."""
    done = project.run("//:all", "--keep-going", "--json")
    assert "Traceback" not in done.stderr
    report = json.loads(done.stdout)["targets"]
    return {label[3:]: target["error"] for label, target in report.items() if "error" in target}


def hot_updates(project, entries, **more):
    """A business bundle over release 1 for each piece of code."""
    declared = {name: business(f"{name}.js", ":shipped") for name in entries}
    files = {f"{name}.js": code for name, code in entries.items()}
    return project.write({**targets(shipped=prebuilt("1"), **declared, **more), **files})


def test_a_name_that_the_shipped_module_lacks(project):
    shared = {
        "money.js": "export const round = 1;",
        "barrel.js": "export * from './money'; export * from './loop'; export default 1;",
        "loop.js": "export * from './barrel';",
        "common.js": "exports['any' + 'thing'] = 1;",
        "open.js": "export * from './common';",
        "types.ts": "export type Kind = 1; export enum Size {Big}",
        **package("kit", "1.0.0", "export const old = 1;"),
    }
    imports = "import './barrel'; import './open'; import './types'; import 'kit';"
    Release(project.write({**targets(base=base()), **shared, "base.js": imports}), "1")
    project.write(
        {
            "money.js": "export const round = 1, floor = 2;",
            "deep.js": "import {floor} from './money';\nconsole.log(floor);",
            "renames.ts": "export {floor as down, round} from './money'; export {Kind} from './types';",
            "outer.ts": "export * from './renames';",
            "own_barrel.js": "export * from './barrel'; export const mine = 1;",
            "typed.ts": "import {Kind, Size} from './types'; export {Kind} from './types'; f(Size);",
            **package("prober", "1.0.0", "import {newer} from 'kit'; if (newer) newer();"),
        }
    )
    hot_updates(
        project,
        {
            "direct": "import './deep';",
            "starred": "import {floor} from './barrel'; f(floor);",
            "own_star": "import {floor} from './own_barrel'; f(floor);",
            "renamed": "import {down} from './outer'; f(down);",
            "no_default": "import money from './money'; f(money);",
            "fine": """
                import value, {round} from './barrel';
                import {mine, round as again} from './own_barrel';
                import {anything} from './open';
                import common from './common';
                import * as money from './money';
                import {floor as unused} from './money';
                import './typed';
                import 'prober';
                import {round as renamed} from './outer';
                f(renamed, value, round, mine, again, anything, common, money.floor);
            """,
        },
    )
    failed = errors(project)
    assert set(failed) == {"direct", "starred", "own_star", "renamed", "no_default"}
    assert 'money.js does not export "floor"' in failed["renamed"]
    assert 'deep.js:1:21: in //:shipped, money.js does not export "floor"' in failed["direct"]
    assert "imported from direct.js" in failed["direct"]
    assert 'barrel.js does not export "floor"' in failed["starred"]
    assert 'barrel.js does not export "floor"' in failed["own_star"]
    assert 'does not export "default"' in failed["no_default"]


def test_a_missing_name_only_warns_against_a_base_from_the_same_sources(project):
    files = {"base.js": "export const a = 1;", "shop.js": "import {b} from './base'; f(b);"}
    done = project.write({**targets(base=base(), shop=business("shop.js")), **files}).run(":shop")
    assert done.returncode == 0
    assert 'does not export "b"' in done.stderr


def test_packages_that_differ_from_the_shipped_ones(project):
    project.write(
        {
            **targets(base=base(singletons=["store"])),
            "package.json": {"dependencies": {"maps": "*", "video": "*"}},
            "base.js": "import 'react'; import 'store'; import 'dates'; import 'tiny'; import 'up';",
            **package("react", "19.0.0", "", extra="require('./index');"),
            **package("store", "1.0.0", ""),
            **package("dates", "1.4.0", ""),
            **package("tiny", "1.0.0", "exports.v = 1;"),
            **package("maps", "1.0.0", ""),
            **package("video", "1.0.0", ""),
            "node_modules/maps/ios/Maps.podspec": "",
            "node_modules/video/Video.podspec": "",
        }
    )
    pnpm_install(project, "up", "1.0.0", "")
    old = Release(project, "1")
    pnpm_install(project, "up", "2.0.0", "")
    for name in ("react", "store", "tiny"):
        project.write(package(f"with-{name}", "1.0.0", f"module.exports = require('{name}');"))
        nested = f"node_modules/with-{name}/node_modules/{name}"
        project.write(package(name, "3.0.0", "exports.v = 3;", nested))
    project.write(
        {
            **package("dates", "1.5.0", ""),
            **package("video", "2.0.0", ""),
            **package("camera", "1.0.0", ""),
            **package("droid", "1.0.0", ""),
            **PODSPEC,
            "node_modules/droid/android/build.gradle": "",
            "screen.js": "import 'dates';",
            **package("scanner", "1.0.0", "", "libraries/scanner"),
            "libraries/scanner/Scanner.podspec": "",
        }
    )
    (project.root / "node_modules/scanner").symlink_to("../libraries/scanner")
    hot_updates(
        project,
        {
            "minor": "import './screen';",
            "major": "import 'up';",
            "reacts": "import 'with-react';",
            "stores": "import 'store'; import 'with-store';",
            "native": "import 'camera';",
            "linked": "import 'scanner';",
            "native_version": "import 'video';",
            "fine": """
                import 'react/extra'; import 'maps'; import 'droid';
                try { require('camera'); } catch {}
                console.log(require('tiny').v, require('with-tiny').v);
            """,
        },
        listed=prebuilt("1", native_packages=["camera"]),
        allowed=business("native.js", ":listed"),
    )
    failed = errors(project)
    assert "scanner has native code" in failed["linked"]
    assert failed.pop("linked").endswith("imported from linked.js")
    assert set(failed) == {"minor", "major", "reacts", "stores", "native", "native_version"}
    assert "dates 1.5.0, but //:shipped has 1.4.0" in failed["minor"]
    assert failed["minor"].endswith("through screen.js\n  imported from minor.js")
    assert "up 2.0.0, but //:shipped has 1.0.0" in failed["major"]
    assert "a second copy of react" in failed["reacts"]
    assert failed["reacts"].endswith("with-react/index.js\n  imported from reacts.js")
    assert failed["stores"].count("a second copy of store") == 1
    assert "camera has native code, which the app of //:shipped lacks" in failed["native"]
    assert "imported from native.js" in failed["native"]
    assert "video 2.0.0, but //:shipped has 1.0.0" in failed["native_version"]
    assert load(old["base"], project.output("//:fine")) == ["1 3"]


def test_a_base_with_two_copies_of_a_singleton(project):
    project.write(
        {
            **targets(base=base()),
            "base.js": "import 'react'; import 'old';",
            **package("react", "19.0.0", ""),
            **package("old", "1.0.0", "require('react');"),
            **package("react", "18.0.0", "", "node_modules/old/node_modules/react"),
        }
    )
    message = project.error(":base")
    assert "a second copy of react" in message
    assert "imported from node_modules/old/index.js" in message


def test_one_update_for_several_shipped_bases(project):
    files = {name + ".js": f"export const {name} = '{name} 1';" for name in ("both", "late")}
    project.write({**targets(base=base()), **files, "base.js": "import './both';"})
    first = Release(project, "1")
    project.write({"base.js": "import './both'; import './late';"})
    second = Release(project.write({"both.js": "export const both = 'both 2', added = 1;"}), "2")
    bases = [":one", ":two"]
    project.write(
        {
            **targets(
                one=prebuilt("1"),
                two=prebuilt("2"),
                fix=business("fix.js", bases),
                wrong=business("wrong.js", bases),
            ),
            "fix.js": "import {both} from './both'; import {late} from './late'; f(both, late);",
            "wrong.js": "import {added} from './both'; f(added);",
        }
    )
    (error,) = errors(project).values()
    assert 'in //:one, both.js does not export "added"' in error
    assert "//:two" not in error
    update = "f = console.log", project.output("//:fix")
    assert load(first["base"], *update) == ["both 1 late 1"]
    assert load(second["base"], *update) == ["both 2 late 1"]


def test_settings_come_from_the_shipped_manifest_and_must_agree(project):
    settings = {"module_ids": "path", "mode": "development", "define": {"FLAVOR": '"mint"'}}
    settings["env"] = ["SHOP_*"]
    files = {"base.js": "import './a/b_c';", "a/b_c.js": "", "a_b/c.js": ""}
    old = Release(project.write({**targets(base=base(**settings)), **files}), "1")
    entries = {
        "fine": "console.log(FLAVOR, __DEV__, process.env.SHOP_ID);",
        "collides": "import './a_b/c';",
    }
    hot_updates(project, entries, android=prebuilt("1", platform="android"))
    failed = errors(project)
    project.build(":fine", env={"SHOP_ID": "7"})
    assert load(old["base"], project.output("//:fine")) == ["mint true 7"]
    assert "is built for ios, but //:android says android" in failed["android"]
    assert "a_b/c.js and a/b_c.js in //:shipped both get the module id" in failed["collides"]
    assert "imported from collides.js" in failed["collides"]
    for name, value in {"mode": "production", "module_ids": "hash"}.items():
        hot_updates(project, {}, other=business("fine.js", ":shipped", **{name: value}))
        assert f"{name} is {value} here" in project.error(":other", exit_code=2)


def test_a_shipped_layer(project):
    project.write(
        {
            **targets(base=base(), ui=base("ui.js", base=":base")),
            "base.js": "export const a = 'base';",
            "ui.js": "export {a} from './base'; export const b = 'layer';",
            "shop.js": "import {a} from './base'; import {b} from './ui'; console.log(a, b);",
            "empty.js": "",
        }
    )
    old = Release(project, "1")
    project.write(
        {
            **targets(
                root=prebuilt("1"),
                layer=prebuilt("1", "ui", base=":root"),
                shop=business("shop.js", ":layer"),
                alone=prebuilt("1", "ui"),
                empty=base("empty.js"),
                misplaced=prebuilt("1", "ui", base=":empty"),
            ),
            "ui.js": "export const b = 'edited';",
        }
    )
    failed = errors(project)
    assert load(old["base"], old["ui"], project.output("//:shop")) == ["base layer"]
    assert "is a layer\n  Set `base`" in failed["alone"]
    assert "needs base.js, which //:empty lacks" in failed["misplaced"]


def test_a_base_from_another_repository(project):
    project.write({**targets(base=base()), "base.js": "import 'react';"})
    old = Release(project.write(package("react", "19.0.0", "exports.v = 'shipped';")), "1")
    shutil.rmtree(project.root / "node_modules")
    project.write(package("react", "19.0.2", "exports.v = 'local';", "team/node_modules/react"))
    project.write({"team/shop.js": "console.log(require('react').v);"})
    hot_updates(project, {"shop": "import './team/shop';"}).build(":shop")
    assert load(old["base"], project.output("//:shop")) == ["shipped"]


def test_what_a_bundle_does_not_use_of_its_base_does_not_rebuild_it(project):
    project.write(
        {
            **targets(base=base(), shop=business("shop.js")),
            "base.js": "export const a = 1;",
            "shop.js": "import {a} from './base'; f(a);",
            **package("camera", "1.0.0", ""),
            **PODSPEC,
        }
    ).build(":shop")
    project.write(
        {"base.js": "import './b'; import 'camera'; export const a = 2, b = 3;", "b.js": ""}
    )
    assert project.statuses(":shop") == {"//:base": "built", "//:shop": "cached"}
    project.write({"base.js": "export const b = 3;"})
    assert project.statuses(":shop")["//:shop"] == "built"
