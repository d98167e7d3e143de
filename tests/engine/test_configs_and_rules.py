import shutil

from support.apps import base, business, genrule, targets
from support.npm import REPOSITORY

WORKSPACE = """
configs:
  staging:
    env: {API: staging.example}
    attributes:
      define: {LEVEL: 2}
    targets:
      //:business: {entry: staging.js}
  typo:
    attributes: {minfy: false}
"""


def test_a_config_overlays_attributes_and_environment_with_outputs_of_its_own(project):
    show = "console.log(LEVEL, KEPT, process.env.API, %r);"
    project.write(
        {
            "WORKSPACE": WORKSPACE,
            "BUILD.yaml": targets(
                base=base(define={"LEVEL": "1", "KEPT": "7"}, env=["API"]),
                business=business(),
                api=genrule("echo $API > $OUTS", env=["API"]),
            ),
            "base.js": "",
            "index.js": show % "plain",
            "staging.js": show % "staged",
        }
    )
    project.build("//:all", env={"API": "real"})
    project.build("//:all", "--config", "staging", env={"API": "real"})
    assert project.execute("//:base", "//:business") == "1 7 real plain\n"
    assert (
        project.execute("//@staging:base", "//@staging:business") == "2 7 staging.example staged\n"
    )
    assert project.output("//@staging:api", "out.txt").read_text() == "staging.example\n"
    assert 'Did you mean "staging"?' in project.error("//:all", "--config", "stagin", exit_code=2)
    assert 'WORKSPACE:9:18: no rule has "minfy"' in project.error(
        "//:all", "--config=typo", exit_code=2
    )


def test_a_users_rule_is_cached_by_what_it_reads_and_by_its_own_code(project):
    rule = project.root / "rule.py"
    shutil.copy(REPOSITORY / "examples/custom-rule/translations.py", rule)
    project.write(
        {
            "WORKSPACE": "rules: [rule.py]",
            "BUILD.yaml": targets(text={"rule": "translations", "folder": "l"}),
            "l/en.json": {"a": 1},
        }
    )
    assert project.statuses("//:text") == {"//:text": "built"}
    assert project.statuses("//:text") == {"//:text": "cached"}
    assert "l/fr.json: add a" in project.write({"l/fr.json": {}}).error("//:text")
    project.write({"l/fr.json": {"a": 2}}).build("//:text")
    rule.write_text(rule.read_text().replace("json.dumps(languages)", "str(len(languages))"))
    project.build("//:text")
    assert project.output("//:text", ".json").read_text() == "2"

    assert "rule.py:29: JSONDecodeError" in project.write({"l/fr.json": "{"}).error("//:text")
    assert "rule.py:1: SyntaxError" in project.write({"rule.py": "def"}).error(
        "//:text", exit_code=2
    )
