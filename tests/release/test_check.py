"""`jsbuild check`, and manifests that cannot be read."""

import json

from support.apps import base, business
from support.releases import Release, package, prebuilt, targets


def test_check_tells_safe_from_unsafe_and_what_could_be_shared(project):
    views = "exports.View = requireNativeComponent('Chart');"
    project.write(
        {
            **targets(base=base(), shop=business("shop.js"), wallet=business("wallet.js")),
            "base.js": "import './log'; import './money'; import 'dates';",
            "log.js": "export const log = 1;",
            "money.js": "export const round = 1;",
            "format.js": "",
            "session.js": "",
            "screen.js": "import './log'; import {round} from './money'; import 'dates'; f(round);",
            "shop.js": "import './screen'; import './format'; import './session'; import 'charts';",
            "wallet.js": "import './session'; import 'charts';",
            **package("dates", "1.0.0", ""),
            **package("charts", "1.0.0", views),
        }
    )
    old = Release(project, "1")
    bundles = old.manifest("shop"), old.manifest("wallet")
    project.write(
        {"base.js": "import './log'; import './money'; import 'dates'; import './format';"}
    )
    grown = Release(project, "2", ":base")
    done = project.run("check", grown.manifest("base"), *bundles)
    assert done.returncode == 0
    assert "format.js" in done.stdout
    assert "session.js (one instance) in //:shop, //:wallet" in done.stdout
    report = json.loads(project.run("check", grown.manifest("base"), *bundles, "--json").stdout)
    assert [(one["bundle"], one["name"]) for one in report["moved"]] == [("//:shop", "format.js")]

    project.write({"base.js": "import './money'; import 'dates';", "money.js": "export let a;"})
    project.write(package("dates", "2.0.0", "") | package("charts", "2.0.0", views))
    new = Release(project, "3")
    message = project.error("check", new.manifest("base"), bundles[0], new.manifest("wallet"))
    assert "//:shop needs log.js, which //:base lacks" in message
    assert "through screen.js\n  imported from shop.js" in message
    assert 'money.js does not export "round"' in message
    assert "dates 1.0.0, but //:base has 2.0.0" in message
    assert "charts is a singleton, but //:shop carries 1.0.0" in message
    assert "is no base" in project.error("check", *bundles, exit_code=2)

    def check_edited(base_fields, shop_fields):
        for name, fields in (("base", base_fields), ("shop", shop_fields)):
            project.write({f"{name}.json": json.loads(old.manifest(name).read_text()) | fields})
        return project.error("check", "base.json", "shop.json")

    assert "platform is ios in //:shop, but android" in check_edited({"platform": "android"}, {})
    bytecode = ({"hermes": {"bytecode_version": version}} for version in (96, 98))
    assert "bytecode version is 98, but //:base runs 96" in check_edited(*bytecode)


def test_check_sees_the_files_of_a_tree_shaken_bundle(project):
    project.write(
        {
            **targets(base=base(), shop=business("shop.js", tree_shake=True)),
            "base.js": "import './money'; import 'dates';",
            "money.js": "export const round = 1, floor = 2, ceil = 3;",
            "shop.js": "import './screen'; import 'prober';",
            "screen.js": """import {floor, down, mine} from './barrel';
                import {round} from './money'; f(round, floor, down, mine);""",
            "barrel.ts": """export * from './money'; export const mine = 0;
                export {ceil as down} from './money';""",
            **package("dates", "1.0.0", "export const old = 1;"),
            **package("prober", "1.0.0", "import {next} from 'dates'; f(next);"),
        }
    )
    old = Release(project, "1")
    # One package may probe another for a name.
    assert project.run("check", old.manifest("base"), old.manifest("shop")).returncode == 0
    new = Release(project.write({"money.js": "export let other;"}), "2", ":base")
    message = project.error("check", new.manifest("base"), old.manifest("shop"))
    for place, name in (("2:37", "round"), ("1:33", "floor"), ("1:33", "ceil")):
        assert f'screen.js:{place}: in //:base, money.js does not export "{name}"' in message
    assert message.count("imported from shop.js") == 3
    assert "shaken" not in message


def test_a_bad_manifest_is_refused(project):
    files = {"base.js": "", "shop.js": ""}
    built = Release(project.write({**targets(base=base(), shop=business("shop.js")), **files}), "1")
    text = built.manifest("base").read_text()
    whole = json.loads(text)
    cases = {
        "cut": (text[: len(text) // 2], "truncated"),
        "empty": ("", "truncated"),
        "newer": ({"format_version": 2}, "from a newer jsbuild"),
        "other": ([1], "no jsbuild manifest"),
        "typed": (
            whole | {"modules": [{"name": 1, "path": "", "id": 1}]},
            "modules.0.name must be",
        ),
        "emptied": (whole | {"modules": []}, "not among its modules"),
    }
    project.write({f"{name}.json": content for name, (content, _) in cases.items()})
    declared = {name: prebuilt("", manifest=f"{name}.json") for name in cases}
    project.write(targets(**declared, shop=business("shop.js", ":cut")))
    report = json.loads(project.run("//:all", "--keep-going", "--json").stdout)["targets"]
    assert report["//:shop"]["status"] == "skipped"
    for name, (_, expected) in cases.items():
        assert f"{name}.json: " in report[f"//:{name}"]["error"]
        assert expected in report[f"//:{name}"]["error"]
        assert expected in project.error("check", f"{name}.json", built.manifest("shop"))
