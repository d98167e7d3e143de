"""Bundles that were built at different times, loaded together."""

import pytest

from support.apps import base, business
from support.releases import (
    Release,
    guard_of,
    load,
    package,
    pnpm_install,
    targets,
)

both_schemes = pytest.mark.parametrize("ids", ["hash", "path"])
COUNT_DEFINITIONS = "var defined = __r.getModules().size"
PRINT_NEW_DEFINITIONS = "console.log(__r.getModules().size - defined)"
REGISTERS = """
    const requireNativeComponent = name => {
      if (globalThis[name]) throw new Error('registered twice');
      return (globalThis[name] = name);
    };
    export const View = requireNativeComponent('Chart');
"""


@both_schemes
def test_an_old_bundle_on_newer_bases(project, ids):
    project.write(
        {
            **targets(base=base(module_ids=ids), shop=business("shop.js")),
            "base.js": "import './log'; import 'dates';",
            "log.js": "export const log = text => console.log('old', text);",
            "shop.js": "import {log} from './log'; import {day} from 'dates'; log(day);",
            **package("dates", "1.2.0", "exports.day = 'Monday';"),
        }
    )
    old = Release(project, "1")

    def on_base(name, files):
        newer = Release(project.write(files), name, ":base")
        return load(newer["base"], COUNT_DEFINITIONS, old["shop"], PRINT_NEW_DEFINITIONS)

    compatible = {
        "base.js": "import './added'; import 'dates'; import './log';",
        "added.js": "",
        "log.js": "export const log = text => console.log('new', text);",
        **package("dates", "1.3.0", "exports.day = 'Tuesday';"),
    }
    assert on_base("2", compatible) == ["new Tuesday", "1"]
    assert on_base("3", {"base.js": "import 'dates';"}) == [
        "threw Cannot load //:shop: the base lacks log.js",
        "0",
    ]
    assert on_base("4", compatible | package("dates", "2.0.0", "")) == [
        "threw Cannot load //:shop: it is built with dates 1.2.0, but //:base has 2.0.0",
        "0",
    ]
    other = on_base("5", targets(base=base(module_ids=ids, mode="development")))
    assert f'built for "ios production {ids}", and its base for "ios development' in other[0]


@both_schemes
def test_updates_and_rollbacks(project, ids):
    project.write(
        {
            **targets(base=base(module_ids=ids), shop=business("shop.js"), fix=business("shop.js")),
            "base.js": "",
            "shop.js": """
                import {next} from './counter';
                import {total} from 'totals';
                import {text} from './between';
                globalThis.later = (globalThis.later || []).concat(() => require('./lazy').text);
                console.log(text, next(), total());
            """,
            "counter.js": "let count = 0; export const next = () => ++count;",
            "between.js": "export {text} from './cycle';",
            "cycle.js": "import './between'; console.log('runs A'); export const text = 'A';",
            "lazy.js": "export const text = 'lazy A';",
            **package("totals", "1.0.0", "let n = 0; exports.total = () => (n += 10);"),
        }
    )
    a = Release(project, "a")
    edited = ("cycle.js", "lazy.js")
    project.write({name: (project.root / name).read_text().replace("A'", "B'") for name in edited})
    b = Release(project, "b")

    a_b_a = ["runs A", "A 1 10", "runs B", "B 2 20", "runs A", "A 3 30"]
    assert load(a["base"], a["shop"], b["shop"], a["shop"]) == a_b_a
    assert load(a["base"], a["shop"], b["fix"], a["shop"]) == a_b_a
    assert load(a["base"], a["shop"], a["shop"], b["shop"], b["shop"]) == a_b_a[:4]
    # A screen of the replaced build may still be open.
    lazily = "console.log(later.map(get => get()).join())"
    assert load(a["base"], a["shop"], b["shop"], lazily)[-1] == "lazy A,lazy B"


@both_schemes
def test_two_teams_share_identical_code_and_keep_their_own_where_it_differs(project, ids):
    entry = """
        import {next} from './counter';
        globalThis.NAME = () => console.log(require('./helper').text, require('lib').v, next());
    """
    project.write(
        {
            **targets(
                base=base(module_ids=ids), shop=business("shop.js"), wallet=business("wallet.js")
            ),
            "base.js": "",
            "shop.js": entry.replace("NAME", "shop"),
            "wallet.js": entry.replace("NAME", "wallet"),
            "counter.js": "let count = 0; export const next = () => ++count;",
            "helper.js": "export const text = 'old';",
            **package("lib", "1.0.0", "exports.v = 1;"),
        }
    )
    old = Release(project, "1")
    patched = package("lib", "1.0.0", "exports.v = 'patched';")
    new = Release(project.write({"helper.js": "export const text = 'new';", **patched}), "2")
    calls = "shop(); wallet(); shop()"
    expected = ["old 1 1", "new patched 2", "old 1 3"]
    assert load(old["base"], old["shop"], new["wallet"], calls) == expected
    assert load(old["base"], new["wallet"], old["shop"], calls) == expected


def test_teams_whose_entries_have_one_path_do_not_replace_each_other(project):
    counts = "import {next} from './counter'; console.log(next());"
    project.write({"base.js": "", "counter.js": "let n = 0; export const next = () => ++n;"})
    bundles = []
    for team, code in (
        ("shop", counts),
        ("wallet", ""),
        ("chat", f"{counts} console.log('chat');"),
    ):
        files = {"package.json": {"name": team}, "index.js": code}
        project.write({**targets(base=base(), **{team: business()}), **files})
        release = Release(project, team)
        bundles.append(release[team])
    assert load(release["base"], *bundles) == ["1", "2", "chat"]


def test_pnpm_upgrades_in_the_base(project):
    project.write(
        {
            **targets(base=base(), shop=business("shop.js")),
            "base.js": "import 'dates';",
            "shop.js": "import {v} from 'dates'; import {w} from 'dates/extra'; console.log(v, w);",
        }
    )
    extra = "exports.w = require('./index').v;"
    pnpm_install(project, "dates", "1.0.0", "exports.v = 'first';", extra=extra)
    old = Release(project, "1")
    pnpm_install(project, "dates", "1.0.1", "exports.v = 'patch';", extra=extra)
    new = Release(project, "2")
    assert load(new["base"], old["shop"]) == ["patch patch"]
    assert load(old["base"], new["shop"]) == ["first first"]

    # A second version arrives, in a folder that sorts first.
    store = "node_modules/.pnpm/a@1.0.0/node_modules"
    project.write(
        {
            "base.js": "import 'a'; import 'dates';",
            **package("a", "1.0.0", "require('dates');", f"{store}/a"),
            **package("dates", "0.9.0", "exports.v = 'ancient';", f"{store}/dates"),
        }
    )
    (project.root / "node_modules/a").symlink_to(".pnpm/a@1.0.0/node_modules/a")
    assert load(Release(project, "3")["base"], old["shop"]) == ["patch patch"]


@both_schemes
def test_what_registers_views_runs_once(project, ids):
    entry = (
        "import {View} from 'charts'; import {View as Own} from './own'; console.log(View, Own);"
    )
    project.write(
        {
            **targets(
                base=base(module_ids=ids), shop=business("shop.js"), wallet=business("wallet.js")
            ),
            "base.js": "",
            "shop.js": entry,
            "wallet.js": entry,
            "own.js": REGISTERS.replace("Chart", "Own"),
            **package("charts", "1.0.0", REGISTERS),
        }
    )
    old = Release(project, "1")

    def after_shop(name, files):
        newer = Release(project.write(files), name, ":wallet")
        return load(old["base"], old["shop"], newer["wallet"])[1:]

    assert after_shop("2", package("charts", "1.0.1", REGISTERS + "f = 1;")) == ["Chart Own"]
    assert after_shop("3", package("charts", "2.0.0", REGISTERS)) == [
        "threw Cannot load //:wallet: it is built with charts 2.0.0, but //:shop has 1.0.0"
    ]
    edited = {"own.js": REGISTERS.replace("Chart", "Own") + "f = 1;"}
    assert after_shop("4", edited | package("charts", "1.0.0", REGISTERS)) == [
        "threw Cannot load //:wallet: //:shop has loaded another version of own.js"
    ]


def test_a_bundle_with_its_own_copy_of_what_has_become_a_singleton(project):
    project.write(
        {
            **targets(base=base(), shop=business("shop.js")),
            "base.js": "",
            "shop.js": "import 'store';",
            **package("store", "1.0.0", "console.log('a store');"),
        }
    )
    old = Release(project, "1")
    project.write({**targets(base=base(singletons=["store"])), "base.js": "import 'store';"})
    new = Release(project, "2")
    assert load(new["base"], old["shop"]) == [
        "a store",
        "threw Cannot load //:shop: it has a second copy of store, beside that of //:base",
    ]
    assert "a second copy of store" in project.error(
        "check", new.manifest("base"), old.manifest("shop")
    )


def test_layers(project):
    project.write(
        {
            **targets(
                base=base(),
                ui=base("ui.js", base=":base"),
                maps=base("maps.js", base=":base"),
                shop=business("shop.js", ":ui"),
            ),
            "base.js": "",
            "ui.js": "import './theme';",
            "maps.js": "import './theme';",
            "theme.js": "export const color = 'red';",
            "shop.js": "import {color} from './theme'; console.log(color);",
        }
    )
    old = Release(project, "1")
    new = Release(project.write({"theme.js": "export const color = 'blue';"}), "2")
    assert load(old["base"], new["ui"], new["maps"], old["shop"]) == ["blue"]
    assert load(old["base"], old["shop"]) == ["threw Cannot load //:shop: the base lacks theme.js"]
    for other in ("ui", "maps"):
        assert load(old["base"], old["ui"], new[other]) == [
            f"threw Cannot load //:{other}: //:ui has loaded another version of theme.js"
        ]


def test_path_ids_keep_the_recipe_s_shape(project):
    project.write(
        {
            **targets(base=base("__d(.js", module_ids="path"), shop=business("index.js")),
            "__d(.js": "export const log = console.log;",
            "index.js": "import {log} from './__d('; log('hello');",
        }
    )
    built = Release(project, "1")
    assert "__d(" not in guard_of(built["shop"])
    assert built["shop"].read_text().splitlines()[-1] == '__r("index.js");'
    assert load(built["base"], built["shop"]) == ["hello"]
    newer = guard_of(built["shop"]).replace('"v":1', '"v":2')
    assert "from a newer jsbuild" in load(built["base"], newer)[0]


@both_schemes
def test_a_tree_shaken_bundle_is_guarded_and_updated(project, ids):
    entry = "import {View} from 'charts'; import {text} from './text'; console.log(View, text);"
    shaken = business("shop.js", tree_shake=True)
    project.write(
        {
            **targets(base=base(module_ids=ids), shop=shaken, hotfix=shaken),
            "base.js": "import './prefix';",
            "prefix.js": "export const prefix = 'is';",
            "shop.js": entry,
            "text.js": "import {prefix} from './prefix'; export const text = prefix + ' A';",
            **package("charts", "1.0.0", REGISTERS),
        }
    )
    a = Release(project, "a")
    edited = (project.root / "text.js").read_text().replace(" A", " B")
    b = Release(project.write({"text.js": edited}), "b")
    for update in (b["shop"], b["hotfix"]):
        assert load(a["base"], a["shop"], update, a["shop"]) == [f"Chart is {x}" for x in "ABA"]

    later = Release(project.write({"prefix.js": "export let other;"}), "c", ":base")
    assert 'not export "prefix"' in project.error(
        "check", later.manifest("base"), a.manifest("shop")
    )
