import json
import re

import pytest

from support.apps import BUILD, HELLO, base, business, genrule, targets


def test_platforms_pass_from_the_base(project):
    project.write(HELLO).write(
        {
            "app/BUILD.yaml": targets(
                base=base(platforms=["ios", "android"]),
                both=business(),
                some=business(platforms=["android"]),
                pinned=business(base=":base_ios"),
                single=base(),
                over_single=business(base=":single"),
                layer=base("index.js", base=":base"),
            )
        }
    )
    listed = json.loads(project.run("list", "--json").stdout)["targets"]
    assert {label[6:]: target["dependencies"] for label, target in listed.items()} == {
        "base_ios": [],
        "base_android": [],
        "both_ios": ["//app:base_ios"],
        "both_android": ["//app:base_android"],
        "some_android": ["//app:base_android"],
        "pinned": ["//app:base_ios"],
        "single": [],
        "over_single": ["//app:single"],
        "layer_ios": ["//app:base_ios"],
        "layer_android": ["//app:base_android"],
    }


def test_a_bundle_takes_from_its_base_what_it_does_not_set(project):
    shared = {
        "mode": "development",
        "define": {"A": "'base'", "B": "'base'"},
        "env": ["SEEN"],
        "alias": {"@lib": "./lib", "other": "//other.js"},
    }
    project.write(
        {
            "app/BUILD.yaml": targets(base=base(**shared)),
            "app/base.js": "",
            "app/lib/name.js": "export default 'aliased';",
            "other.js": "export default 'other';",
            "shop/BUILD.yaml": targets(shop=business(base="//app:base", define={"B": 1.5})),
            "shop/index.js": """
                import name from '@lib/name';
                import other from 'other';
                const keepsItsName = [__DEV__, A, B, process.env.SEEN, process.env.UNSEEN];
                console.log(keepsItsName.join(), name, other);
            """,
        }
    )
    project.build("//shop", env={"SEEN": "'\"</script>\n", "UNSEEN": "secret"})
    assert project.execute("//app:base", "//shop:shop") == (
        "true,base,1.5,'\"</script>\n, aliased other\n"
    )
    assert "keepsItsName" in project.output("//shop:shop").read_text()


def test_a_layer_leaves_out_its_base_and_hands_both_on(project):
    project.write(
        {
            "BUILD.yaml": targets(
                base=base("low.js"),
                layer=base("middle.js", base=":base"),
                top=business(base=":layer"),
            ),
            "low.js": "console.log('low'); export const low = 1;",
            "middle.js": "import {low} from './low'; console.log('middle'); export const two = low + 1;",
            "index.js": "import {low} from './low'; import {two} from './middle'; console.log(low + two);",
        }
    )
    project.build("//:top")
    assert project.execute("//:base", "//:layer", "//:top") == "low\nmiddle\n3\n"
    assert [
        project.output(f"//:{name}").read_text().count("__d(") for name in ("layer", "top")
    ] == [1, 1]


def test_a_bundle_imports_what_a_genrule_makes(project):
    project.write(
        {
            "BUILD.yaml": targets(
                version=genrule(
                    'echo "export default $(cat $SRCS)" > $OUTS', "gen/v.js", srcs="v.txt"
                ),
                base=base(deps=[":version"]),
            ),
            "base.js": "import version from './gen/v'; console.log(version);",
        }
    )
    for version in "12":
        project.write({"v.txt": version}).build("//:base")
        assert project.execute("//:base") == f"{version}\n"
    assert not (project.root / "gen").exists()


def test_colliding_path_ids_name_both_files(project):
    project.write(
        {
            "BUILD.yaml": targets(base=base(module_ids="path")),
            "base.js": "import './a/b_c'; import './a_b/c';",
            "a/b_c.js": "",
            "a_b/c.js": "",
        }
    )
    message = project.error("//:base")
    assert "a/b_c.js" in message and "a_b/c.js" in message


def test_an_import_chain_20000_deep_builds(project):
    depth = 20_000
    # Identical content would be compiled once; only the names differ, as in generated code.
    project.write(
        {f"m/{n}.js": f"exports.next = () => require('./{n + 1}');" for n in range(depth)}
    )
    project.write(
        {
            "BUILD.yaml": targets(base=base(), business=business()),
            f"m/{depth}.js": "",
            "base.js": "",
            "index.js": "let n = 0; for (let m = require('./m/0'); m.next; m = m.next()) n++; console.log(n);",
        }
    )
    project.build("//:business")
    assert project.execute("//:base", "//:business") == f"{depth}\n"


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        (business(base=":bsae"), 'no target ":bsae" in //app. Did you mean ":base"?'),
        (business(base=":business"), "cycle: //app:business -> //app:business"),
        (business(base=":text"), "//app:text is a genrule, but base takes a base_bundle"),
        (business(mode="development"), "mode is development here, but production in //app:base"),
        (business(platforms=["android"]), "its base is not built for android"),
        (business("../../index.js"), "outside the workspace"),
        ({"rule": "base_bundle", "entry": "base.js"}, "no platform"),
    ],
)
def test_a_wrong_declaration_is_refused_with_its_position(project, declared, expected):
    project.write({"app/BUILD.yaml": targets(base=base(), text=genrule(""), business=declared)})
    message = project.error("//app:business", exit_code=2)
    assert message.startswith("app/BUILD.yaml:1:")
    assert expected in message


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("entry: absent.js", 'entry: cannot resolve "./absent.js"'),
        ("entry: index.js\n    define: {A: two words}", "define: the value of A is not"),
        ("entry: index.js\n    define: {A-B: 1}", 'define: "A-B" is not a name'),
        ("entry: index.js\n    hermes: true", "hermes is on, but the app has no hermesc"),
    ],
)
def test_a_fault_that_only_bundling_finds_has_its_attributes_line(project, line, expected):
    project.write(HELLO).write({"app/BUILD.yaml": BUILD.replace("entry: index.js", line)})
    said = project.error("//app:business")
    number = 8 + line.count("\n")
    assert re.search(rf"BUILD.yaml:{number}:\d+: //app:business: {expected}", said)
