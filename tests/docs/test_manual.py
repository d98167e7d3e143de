"""The manual's own commands run, and its links lead somewhere.

On a page with `console` blocks, a block whose first line is `# path` is written to that file, and
each `$` line is run. Where lines follow it, they are what it prints.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

from jsbuild.commands import COMMANDS
from jsbuild.dispatch import parser_of
from support.npm import REPOSITORY
from support.project import JSBUILD

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)


@pytest.mark.parametrize("name", ["getting-started.md", "monorepos.md"])
def test_a_tutorial_runs_as_written(project, name):
    (project.root / "WORKSPACE").unlink()
    env = project.environment({"PATH": f"{Path(JSBUILD).parent}:{os.environ['PATH']}"})
    checked = 0
    for language, text in BLOCK.findall((REPOSITORY / "docs" / name).read_text()):
        if language == "yaml" and text.startswith("# "):
            project.write({text[2:].partition("\n")[0]: text})
        for step in re.split(r"^\$ ", text, flags=re.M)[1:] if language == "console" else []:
            command, _, expected = step.partition("\n")
            done = subprocess.run(
                ["bash", "-c", command], cwd=project.root, env=env, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            assert expected in ("", done.stdout), command
            checked += bool(expected)
    assert checked


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return [re.sub(r"[^\w-]", "", title.lower().replace(" ", "-")) for title in titles]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_flags_exist(page):
    text = page.read_text()
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        assert not anchor or anchor in anchors_of(linked), f"{target}#{anchor}"
    for _, block in BLOCK.findall(text):
        for line in re.findall(r"(?:^|[$|&] )jsbuild ([^|#&\n]*)", block, re.M):
            command = line.split()[0] if line.split()[0] in COMMANDS else "build"
            for flag in re.findall(r"(?<= )--[a-z-]+", line.partition(" -- ")[0]):
                assert flag in parser_of(command).format_help(), line
