"""Fresh apps from React Native's and Expo's templates, and the Node that they need.

The templates come from npm. tests/apps/<name> holds only a lockfile and what Metro made of the app.
"""

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from support.npm import DOWNLOADS, REPOSITORY
from support.project import HOST, node

NODE_VERSION = "22.22.3"


class Template(NamedTuple):
    package: str
    folder: str  # Within the package.
    component: str
    metro: tuple[str, ...]  # The command that Gradle and Xcode would run.


TEMPLATES = {
    "template": Template(
        "@react-native-community/template@0.87.2",
        "template",
        "HelloWorld",
        ("react-native", "bundle", "--entry-file", "index.js"),
    ),
    "expo": Template(
        "expo-template-default@57.0.28",
        ".",
        "main",
        ("expo", "export:embed", "--entry-file", "node_modules/expo-router/entry.js"),
    ),
}

# Each bundler has its own helpers and runtime. Expo has an asset registry that is no file, and
# React Native 0.87's preset drops Flow enums, which jsbuild keeps.
_MACHINERY = ("@babel/runtime/", "metro-runtime/", "flow-enums-runtime/", "/assets-registry/")


@contextmanager
def _once(folder):
    """Gives whether `folder` has yet to be filled. Others wait meanwhile."""
    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    done = Path(f"{folder}.done")
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        is_missing = not (done.exists() and folder.exists())
        if is_missing:
            shutil.rmtree(folder, ignore_errors=True)
        yield is_missing
        done.touch()


def node_22():
    """A folder that holds Node 22."""
    if shutil.which("micromamba"):
        folder = DOWNLOADS / f"conda-node-{NODE_VERSION}"
        programs = folder / "bin"
        command = ["micromamba", "create", "-qyp", folder, "-c", "conda-forge"]
        command.append(f"nodejs={NODE_VERSION}")
    else:
        folder = DOWNLOADS / f"npm-node-{NODE_VERSION}"
        programs = folder / "node_modules" / "node" / "bin"
        command = ["npm", "install", "--loglevel=error", "--prefix", folder, f"node@{NODE_VERSION}"]
    with _once(folder) as is_missing:
        if is_missing:
            subprocess.run(command, check=True)
    return programs


def environment():
    """The variables to add when running anything in these apps."""
    path = f"{node_22()}{os.pathsep}{os.environ['PATH']}"
    return {"PATH": path, "EXPO_OFFLINE": "1", "EXPO_NO_TELEMETRY": "1"}


def installed_template(name):
    """The installed app. Tests share it, and must not write to it."""
    template, lockfile = TEMPLATES[name], REPOSITORY / "tests/apps" / name / "package-lock.json"
    digest = hashlib.sha256(template.package.encode() + lockfile.read_bytes()).hexdigest()
    folder = DOWNLOADS / f"{name}-{digest[:16]}"
    run = {"check": True, "env": {**os.environ, **environment()}, "stdout": subprocess.DEVNULL}
    with _once(folder) as is_missing, tempfile.TemporaryDirectory() as scratch:
        if is_missing:
            subprocess.run(["npm", "pack", "-s", template.package], cwd=scratch, **run)
            with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
                archive.extractall(scratch, filter="data")
            shutil.copytree(Path(scratch, "package", template.folder), folder)
            shutil.copy(lockfile, folder)
            flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
            subprocess.run(["npm", "ci", *flags], cwd=folder, **run)
    return folder


def fresh_app(name, destination):
    """An app with files of its own. Those in node_modules are hard links: replace them."""
    source = installed_template(name)
    own = shutil.ignore_patterns("node_modules")
    shutil.copytree(source, destination, ignore=own, dirs_exist_ok=True)
    subprocess.run(["cp", "-al", source / "node_modules", destination], check=True)
    return destination


def metro_command(name, platform, out):
    """Run in the app, it writes out/<platform>.bundle, its map and assets, for a release."""
    program, *arguments = TEMPLATES[name].metro
    outputs = {"bundle-output": ".bundle", "sourcemap-output": ".map", "assets-dest": "-assets"}
    places = [
        word for flag, end in outputs.items() for word in (f"--{flag}", f"{out}/{platform}{end}")
    ]
    return [
        f"node_modules/.bin/{program}",
        *arguments,
        "--platform",
        platform,
        "--dev",
        "false",
        *places,
    ]


def observe(name, platform, app, bundle, source_map, assets):
    """What two builds of an app must agree on, by the name of the file that records it."""
    document = json.loads(source_map.read_text())
    maps = [section["map"] for section in document.get("sections", [])] or [document]
    paths = {path.removeprefix(str(app)).lstrip("/") for part in maps for path in part["sources"]}
    modules = [
        path
        for path in paths
        if not path.startswith(("\0", "__prelude__", "@jsbuild/"))
        and not any(part in path for part in _MACHINERY)
    ]
    files = [str(file.relative_to(assets)) for file in assets.rglob("*") if file.is_file()]
    host = [HOST, "--platform", platform, "--run", TEMPLATES[name].component, bundle]
    return {
        f"{platform}-modules.txt": "".join(f"{path}\n" for path in sorted(modules)),
        f"{platform}-assets.txt": "".join(f"{path}\n" for path in sorted(files)),
        f"{platform}.txt": node(*host, env={**os.environ, **environment()}),
    }


def expected_folder(name):
    return REPOSITORY / "tests/apps" / name / "expected"
