"""What people see: on a terminal, in a log, in `--help`, and at the Tab key."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from jsbuild.commands import COMMANDS
from jsbuild.dispatch import parser_of
from support.apps import HELLO
from support.project import JSBUILD

COLOUR = re.compile(r"\x1b\[(?:\d+;)*3\dm")
LIVE = b"0/1 targets"
BUILD = """
targets:
  quick: {rule: genrule, outs: a.txt, cmd: printf %1500s x > $OUTS}
  slow: {rule: genrule, outs: a.txt, cmd: sleep 20}
"""


def on_terminal(project, *arguments, **env):
    """What the terminal gets. Once the live lines are there, the command is interrupted."""
    ours, theirs = pty.openpty()
    plain = {"TERM": "xterm", "CI": "", "NO_COLOR": "", "FORCE_COLOR": ""}
    environment = project.environment(plain | env)
    command = [JSBUILD, *arguments]
    with subprocess.Popen(command, cwd=project.root, env=environment, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # Linux says so when the last writer has gone.
            while piece := os.read(ours, 65536):
                if LIVE in shown + piece and LIVE not in shown:
                    process.terminate()
                shown += piece
    os.close(ours)
    return shown.decode()


def test_a_terminal_gets_live_lines_and_a_coloured_table(project):
    shown = on_terminal(project.write({"BUILD.yaml": BUILD}), "//:slow")
    assert "0/1 targets" in shown
    assert "//:slow" in shown
    assert shown.rindex("\x1b[?25h") > shown.rindex("\x1b[?25l"), "the cursor is back"
    assert re.search(r"\x1b\[32mbuilt +\x1b\[0m//:quick", on_terminal(project, "//:quick"))


def test_no_color_and_ci_on_a_terminal(project):
    project.write({"BUILD.yaml": BUILD})
    shown = on_terminal(project, "//:slow", NO_COLOR="1")
    assert "0/1 targets" in shown
    assert not COLOUR.search(shown)
    shown = on_terminal(project, "//:quick", NO_COLOR="1", CI="true")
    assert "[0/1] //:quick: command" in shown
    assert "\x1b" not in shown


def test_a_log_gets_plain_lines_even_after_a_terminal_did_not(project):
    project.write({"BUILD.yaml": BUILD})
    said = project.run("//:quick").stderr
    assert re.search(r"^built +//:quick +1\.5 KB +\d+\.\d s$", said, re.MULTILINE)
    assert "outputs are in jsbuild-out/quick/" in said
    assert "\x1b" in on_terminal(project, "//:quick")
    assert project.run("//:quick").stderr.splitlines()[:2] == [
        "cached  //:quick    1.5 KB",
        "1 cached",
    ]


def test_an_error_shows_its_line_but_never_one_of_workspace(project):
    project.write({"app/BUILD.yaml": "targets:\n  a:\n    rule: genrul\n"})
    said = project.error("//app:a", exit_code=2)
    assert 'Did you mean "genrule"?\n' in said
    assert said.endswith("  3 |     rule: genrul\n    |           ^\n")
    assert COLOUR.search(on_terminal(project, "//app:a"))
    project.write({"WORKSPACE": "remote: https://me:secret@cache.example.com"})
    assert "secret" not in project.error("//app:a", exit_code=2)


def test_did_you_mean(project):
    assert 'Did you mean "doctor"?' in project.error("docter", exit_code=2)
    assert 'no command "test"' in project.error("test", "//...", exit_code=2)
    assert 'no command "nothing"' in project.error("help", "nothing", exit_code=2)
    assert '"list" must come first' in project.error("--json", "list", exit_code=2)
    assert 'Did you mean "--keep-going"?' in project.error("//:a", "--keepgoing", exit_code=2)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_examples(name):
    assert re.search(r"\nexamples:\n  .*jsbuild ", parser_of(name).format_help())


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("jsbuild bu", {"build", "bundle"}),
        ("jsbuild //a", {"//app:all", "//app:a", "//app:a_ios", "//app:a_android"}),
        ("jsbuild //", {"//...", "//:", "//app:"}),
        ("jsbuild watch //app:a_i", {"//app:a_ios"}),
        ("jsbuild :quick :s", {":slow"}),
        ("jsbuild bundle --asset", {"--assets-dest", "--asset-catalog-dest"}),
        ("jsbuild :quick --config ", {"staging"}),
    ],
)
def test_bash_completes(project, line, offered):
    app = "targets: {a: {rule: base_bundle, entry: a.js, platforms: [ios, android]}}"
    project.write({"BUILD.yaml": BUILD, "app/BUILD.yaml": app, "WORKSPACE": "configs: {staging: }"})
    script = """
        eval "$(jsbuild completion bash)"
        COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDBREAKS=' '
        $(complete -p jsbuild | sed -E 's/.* -F ([^ ]+) .*/\\1/') jsbuild
        printf '%s\\n' "${COMPREPLY[@]}"
    """
    path = {"PATH": f"{os.path.dirname(JSBUILD)}:{os.environ['PATH']}"}
    printed = subprocess.check_output(
        ["bash", "-c", script, "-", line],
        cwd=project.root,
        env=project.environment(path),
        text=True,
    )
    assert set(printed.replace("\\", "").split()) == offered


def test_plug_n_play_is_named_when_a_build_fails(project):
    project.write({**HELLO, "app/base.js": "import 'left-pad';"})
    assert "nodeLinker" not in project.error("//app:base")
    assert "nodeLinker: node-modules" in project.write({".pnp.cjs": ""}).error("//app:base")
