"""The pages that are made from the code."""

import subprocess
import sys

from support.npm import REPOSITORY


def test_they_are_current(tmp_path):
    subprocess.run(
        [sys.executable, REPOSITORY / "scripts/write_reference.py", tmp_path], check=True
    )
    for name in ("cli.md", "build-reference.md"):
        written, kept = ((folder / name).read_text() for folder in (tmp_path, REPOSITORY / "docs"))
        assert kept == written, "run: .venv/bin/python scripts/write_reference.py"
