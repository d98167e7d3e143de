from support.apps import BUILD, HELLO, IOS


def test_explain_names_the_file_or_setting_before_and_after_the_build(project):
    def explained():
        return project.run("explain", IOS[1]).stdout.partition(IOS[1])[2]

    project.write(HELLO)
    assert "has not been built" in explained()
    project.build(IOS[1])
    assert "is up to date" in explained()

    project.write({"app/index.js": "import './utils';", "app/BUILD.yaml": BUILD + "    minify: no"})
    changes = ["setting compile.minify changed from true to false", "app/index.js changed"]
    assert all(change in explained().partition("out of date")[2] for change in changes)
    project.build(IOS[1])
    assert all(change in explained().partition("is up to date")[0] for change in changes)

    project.write({"app/base.js": ""})
    assert f"may be out of date because\n    {IOS[0]} is to be built" in explained()

    project.write({"app/utils.ios.js": ""})
    assert "app/utils.ios.js was added" in explained()


def test_graph_draws_dot_and_mermaid(project):
    project.write(HELLO)
    assert f'"{IOS[1]}" -> "{IOS[0]}";' in project.run("graph", IOS[1]).stdout
    assert project.run("graph", IOS[1], "--format", "mermaid").stdout.splitlines() == [
        "flowchart TD",
        f'  t0["{IOS[0]}"]',
        f'  t1["{IOS[1]}"]',
        "  t1 --> t0",
    ]


def test_why_shows_the_shortest_import_chain(project):
    files = {
        "app/index.js": "import './long'; import './short'; import './utils';",
        "app/long.js": "import './longer';",
        "app/longer.js": "import 'pkg';",
        "app/short.js": "import 'pkg';",
        "node_modules/pkg/index.js": "",
    }
    project.write(HELLO).write(files)
    assert project.run("why", IOS[1], "pkg").stdout.splitlines() == [
        f"{IOS[1]}: node_modules/pkg/index.js",
        "  imported from app/short.js",
        "  imported from app/index.js",
    ]
    assert "app/utils.js (taken from the base)" in project.run("why", IOS[1], "utils").stdout
    assert 'Did you mean "app/short.js"?' in project.error("why", IOS[1], "app/shrot.js")


def test_why_knows_a_workspace_package_by_its_name(project):
    project.write({**HELLO, "app/index.js": "import '@acme/ui';", "ui/index.js": ""})
    project.write({"ui/package.json": {"name": "@acme/ui"}})
    (project.root / "node_modules/@acme").mkdir(parents=True)
    (project.root / "node_modules/@acme/ui").symlink_to("../../ui")
    assert "ui/index.js\n  imported from app/" in project.run("why", IOS[1], "@acme/ui").stdout
