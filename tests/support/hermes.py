"""A real Hermes VM, and the hermesc whose bytecode it runs."""

import shutil
import subprocess
import sys

from support.npm import packages

SYSTEM = "osx-bin" if sys.platform == "darwin" else "linux64-bin"
OTHER_SYSTEM = "linux64-bin" if sys.platform == "darwin" else "osx-bin"
BYTECODE_VERSION = 89


def program(name):
    return packages("debug") / "hermes-engine-cli" / SYSTEM / name


def install_hermesc(project, package="node_modules/hermes-compiler", folder="hermesc"):
    """Lays hermesc out as an app's packages do, and gives its path."""
    project.write({f"{package}/package.json": {"version": "1.0.0"}})
    path = project.root / package / folder / SYSTEM / "hermesc"
    path.parent.mkdir(parents=True)
    shutil.copy(program("hermesc"), path)
    return path


def run(file):
    """What a script or a bytecode file prints."""
    done = subprocess.run(
        [program("hermes"), "-w", file.name], cwd=file.parent, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
