import re
import shutil

from support.apps import HELLO, IOS, base, business, targets
from support.npm import REFERENCE_APP, REPOSITORY, installed
from support.project import node


def test_the_root_workspace_builds_and_its_examples_run(project):
    shutil.copy(REPOSITORY / "WORKSPACE", project.root)
    shutil.copytree(
        REPOSITORY / "examples",
        project.root / "examples",
        ignore=shutil.ignore_patterns("node_modules", "jsbuild-out"),
    )
    built = project.statuses("//...")
    assert not any("react-native" in label for label in built)
    shared = "//examples/hello:base_android"
    printed = project.execute(
        shared, "//examples/hello:business_android", "//examples/custom-rule:greeter_android"
    )
    assert printed == "[Metro Log] hello world\n[Metro Log] bonjour\n"


def test_one_platform_is_built_with_its_base_and_then_cached(project):
    project.write(HELLO)
    report = project.build("//app:business_ios")
    assert list(report["targets"]) == list(IOS)
    assert report["stats"]["modules_transformed"] == 3
    assert report["targets"][IOS[1]] == {
        "status": "built",
        "outputs": [
            f"jsbuild-out/app/business_ios/{name}"
            for name in ("business_ios.bundle", "business_ios.bundle.map", "manifest.json")
        ],
    }
    again = project.build("//app:business_ios")
    assert [target["status"] for target in again["targets"].values()] == ["cached", "cached"]
    assert again["stats"] == {**report["stats"], "modules_transformed": 0}


def test_path_ids_are_the_recipes_and_run_on_a_base_that_metro_built(project):
    project.write(
        {
            "BUILD.yaml": targets(base=base("utils.js", module_ids="path"), business=business()),
            "utils.js": HELLO["app/utils.js"],
            "index.js": HELLO["app/index.js"],
        }
    )
    project.build("//:business")
    code = project.output("//:business").read_text()
    assert code.count("__d(") == 1
    assert re.findall(r'\},("[^"]+"),(\[.*?\])\);', code) == [('"index.js"', '["utils.js"]')]
    assert code.endswith('__r("index.js");')

    (project.root / "node_modules").symlink_to(installed(REFERENCE_APP) / "node_modules")
    node(REPOSITORY / "tests/bundles/metro-base.js", project.output("//:base"), cwd=project.root)
    assert "metroRequire" in project.output("//:base").read_text()
    assert project.execute("//:base", "//:business") == "[Metro Log] hello world\n"


def test_errors_say_where_and_leave_earlier_outputs_whole(project):
    project.write(HELLO).build("//app:business_ios")
    before = project.outputs()

    project.write({"app/index.js": "import './cart';", "app/cart.js": b"\nconst = 1;"})
    message = project.error("//app:business_ios")
    assert re.search(r"^app/cart.js:2:7: ", message, re.M)
    assert "imported from app/index.js" in message

    project.write({"app/cart.js": "import './Price';", "app/price.js": ""})
    message = project.error("//app:business_ios")
    assert 'app/cart.js:1:8: cannot resolve "./Price" for ios' in message
    assert "app/price.js exists: the letter case differs" in message
    assert "imported from app/index.js" in message

    project.write({"app/cart.js": "1;"})
    assert "Node" in project.error("//app:business_ios", env={"PATH": str(project.cache)})
    assert project.outputs() == before
