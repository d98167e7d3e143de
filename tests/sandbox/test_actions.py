"""The same offences through `jsbuild`: by a genrule, and by a Babel plugin during bundling."""

import json
import select

import pytest

from support.npm import REFERENCE_APP, installed

# Tries each offence, and names those that worked.
OFFENDER = """
const fs = require('fs'), {execFileSync} = require('child_process');
const offences = {
  read: () => fs.readFileSync(PLACES.secret),
  write: () => fs.writeFileSync(PLACES.outside, ''),
  edit: () => fs.writeFileSync(PLACES.inside, ''),
  connect: () => execFileSync(process.execPath,
    ['-e', `net.connect(${PLACES.port}, '127.0.0.1', () => process.exit())`], {stdio: 'ignore'}),
  variable: () => process.env.LEAKED.length,
  declared: () => process.env.DECLARED.length,
};
const worked = Object.keys(offences).filter((name) => {
  try { offences[name](); return true; } catch { return false; }
}).join(' ');
"""


@pytest.fixture
def offend(sandbox, project, server, tmp_path):
    """Builds //:target, and checks the traces that the offender left."""
    (tmp_path / "secret").write_text("")
    written = {"outside": tmp_path / "written", "inside": project.root / "out" / "written"}
    places = {"secret": tmp_path / "secret", **written, "port": server.getsockname()[1]}
    is_confined = sandbox.level != "none"

    def offend(target, script, said):
        project.write(
            {
                "WORKSPACE": "sandbox: required" if is_confined else "",
                "BUILD.yaml": {"targets": {"target": {**target, "env": ["DECLARED"]}}},
                "offender.js": f"const PLACES = {json.dumps(places, default=str)};"
                + OFFENDER
                + script,
                "out/kept": "",
            }
        )
        report = project.build("//:target", env={"LEAKED": "yes", "DECLARED": "yes"})
        assert report["stats"]["sandbox"] == sandbox.level
        assert said() == ("declared\n" if is_confined else "read write edit connect declared\n")
        assert [path.exists() for path in written.values()] == [not is_confined] * 2
        assert bool(select.select([server], [], [], 0)[0]) != is_confined

    return offend


def test_a_genrule(offend, project):
    target = {"rule": "genrule", "srcs": ["offender.js"], "outs": ["said"]}
    said = project.output("//:target", "said")
    offend(target | {"cmd": "node $SRCS > $OUTS"}, "console.log(worked);", said.read_text)


def test_a_babel_plugin(offend, project):
    (project.root / "node_modules").symlink_to(installed(REFERENCE_APP) / "node_modules")
    project.write(
        {
            "babel.config.js": "module.exports = {plugins: ['./offender.js']};",
            "index.js": "console.log('untouched');",
        }
    )
    plugin = """module.exports = () => ({visitor: {StringLiteral({node}) {
      if (node.value === 'untouched') node.value = worked;
    }}});"""
    target = {"rule": "base_bundle", "entry": "index.js", "platform": "node"}
    offend(target, plugin, lambda: project.execute("//:target"))


def test_an_undeclared_source_is_denied_with_what_to_declare(sandbox, project):
    target = {"rule": "genrule", "outs": ["copy"], "cmd": "cat notes.txt > $OUTS"}
    project.write({"a/BUILD.yaml": {"targets": {"copy": target}}, "a/notes.txt": ""})
    assert 'Add "notes.txt" to srcs' in project.error("//a:copy")


def test_required_refuses_to_build_unconfined(project):
    target = {"rule": "genrule", "outs": ["a"], "cmd": ": > a"}
    project.write({"WORKSPACE": "sandbox: required", "BUILD.yaml": {"targets": {"a": target}}})
    assert "a sandbox is required" in project.error("//:a", env={"JSBUILD_SANDBOX": "none"})
    assert project.outputs() == {}
