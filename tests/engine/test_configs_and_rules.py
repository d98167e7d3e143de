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


RULE = """
import os
from dataclasses import dataclass
from pathlib import Path
from jsbuild_engine.api import rule

@dataclass(frozen=True)
class Copy:
    pass

@rule("copy")
def copy(context, target: Copy):
    {in_rule}
    context.publish(context.call("copy", work, inputs={{"a": context.source("a")}}).output("out"))

def work(job, _):
    {in_action}
    Path(job.out, "out").write_bytes(Path(job.inputs["a"]).read_bytes())
"""


def test_a_users_rule_cannot_read_the_workspace_unrecorded(project):
    def written(in_rule="", in_action=""):
        return project.write({"rule.py": RULE.format(in_rule=in_rule, in_action=in_action)})

    build = targets(a={"rule": "copy"})
    project.write({"WORKSPACE": "rules: [rule.py]", "BUILD.yaml": build, "a": "text"})
    message = written(in_rule="open('a')").error("//:a", exit_code=2)
    assert "rule.py:12: UnrecordedReadError: a change to a would rebuild nothing" in message
    for read in ("Path(job.files.root, 'a').read_text()", "os.listdir()"):
        assert "rule.py:16: UnrecordedReadError" in written(in_action=read).error("//:a")

    allowed = (
        "import shutil, warnings; warnings.warn('old'); job.files.read(f'{job.files.root}/a'); "
        "os.makedirs(f'{job.scratch}/b/c'); shutil.rmtree(f'{job.scratch}/b')"
    )
    written("context.read(context.source('a'))", allowed).build("//:a", "--cache-dir", ".cache")
    assert project.output("//:a", "out").read_text() == "text"


def test_a_config_cannot_change_who_may_import_a_library(project):
    workspace = {"configs": {"strict": {"attributes": {"visibility": "private"}}}}
    project.write({"WORKSPACE": workspace, "BUILD.yaml": targets(a={"rule": "js_library"})})
    message = project.error("//:a", "--config=strict", exit_code=2)
    assert "//:a: a config cannot set a library's visibility" in message
