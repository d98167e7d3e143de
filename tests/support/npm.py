"""Real npm packages for tests, installed once for each lockfile."""

import fcntl
import hashlib
import shutil
import subprocess
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
DOWNLOADS = Path.home() / ".cache" / "jsbuild-tests"
REFERENCE_APP = REPOSITORY / "examples" / "react-native"
_LEFT_OUT = shutil.ignore_patterns("node_modules", "jsbuild-out")


def installed(source):
    """A folder that holds `npm ci` of `source`. Tests share it, and must not write to it."""
    digest = hashlib.sha256((source / "package-lock.json").read_bytes()).hexdigest()
    folder = DOWNLOADS / f"{source.name}-{digest[:16]}"
    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".installed").exists():
            shutil.copytree(source, folder, ignore=_LEFT_OUT, dirs_exist_ok=True)
            subprocess.run(["npm", "ci", "--loglevel=error"], cwd=folder, check=True)
            (folder / ".installed").touch()
    return folder


def packages(name):
    """The node_modules folder of tests/packages/<name>."""
    return installed(REPOSITORY / "tests" / "packages" / name) / "node_modules"


def copy_app(source, destination):
    """An app with real folders of its own. Files in node_modules are hard links: replace them."""
    shutil.copytree(source, destination, ignore=_LEFT_OUT, dirs_exist_ok=True)
    subprocess.run(["cp", "-al", installed(source) / "node_modules", destination], check=True)
    return destination
