"""Where an app, and the repository around it, lie."""

from __future__ import annotations

import glob
import json
import os
import re
from collections.abc import Iterator
from typing import Any

from jsbuild_engine.errors import UsageError
from jsbuild_engine.places import is_within

_PNPM_FILE = "pnpm-workspace.yaml"
_MONOREPO_FILES = (_PNPM_FILE, "lerna.json", "nx.json", "rush.json")
_UPWARD_PATH = re.compile(r"""["'`}]/?(\.\.[^"'`\n]*(?:["'`]\s*,\s*["'`][^"'`\n]*)*)["'`]""")


def upwards(folder: str) -> Iterator[str]:
    """A folder and those above it, nearest first. The home folder and `/` hold no one project."""
    home = os.path.realpath(os.path.expanduser("~"))
    yield folder
    while folder != home and (folder := os.path.dirname(folder)) not in (home, "/"):
        yield folder


def read_text(path: str) -> str:
    """Empty when there is no such file."""
    if not os.path.isfile(path):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read()


def package_field(folder: str, name: str, kind: type) -> Any:
    """A field of the folder's package.json; an empty value when it is missing or not of `kind`."""
    path = f"{folder}/package.json"
    try:
        fields = json.loads(read_text(path) or "{}")
    except json.JSONDecodeError as error:
        where = f"{os.path.relpath(path)}:{error.lineno}:{error.colno}"
        raise UsageError(f"{where}: this is not valid JSON: {error.msg}") from None
    value = fields.get(name) if isinstance(fields, dict) else None
    return value if isinstance(value, kind) else kind()


def app_folder(start: str) -> str:
    """The nearest folder with a package.json, as React Native's command line finds it."""
    return next((f for f in upwards(start) if os.path.isfile(f"{f}/package.json")), start)


def monorepo_root(app: str) -> str:
    """The top of the npm, Yarn or pnpm workspace that holds the app; else the app's folder."""
    for folder in upwards(app):
        if _npm_workspaces(folder) or any(os.path.isfile(f"{folder}/{n}") for n in _MONOREPO_FILES):
            return folder
    return app


def members(root: str) -> list[str]:
    """The folders of a monorepo's packages."""
    patterns = _npm_workspaces(root) or _pnpm_workspaces(root)

    def named(chosen: list[str]) -> set[str]:
        # `**` stops a few folders down, and so short of the depths of node_modules and Pods.
        forms = (p.replace("**", "/".join("*" * depth)) for p in chosen for depth in (1, 2, 3))
        files = (glob.glob(f"{form}/package.json", root_dir=root) for form in set(forms))
        paths = (path for found in files for path in found if "node_modules/" not in path)
        return {os.path.normpath(f"{root}/{os.path.dirname(path)}") for path in paths}

    excluded = named([pattern[1:] for pattern in patterns if pattern.startswith("!")])
    return sorted(named(patterns) - excluded)


def _npm_workspaces(folder: str) -> list[str]:
    listed = package_field(folder, "workspaces", list)
    listed = listed or package_field(folder, "workspaces", dict).get("packages", [])
    return [pattern for pattern in listed if isinstance(pattern, str)]


def _pnpm_workspaces(folder: str) -> list[str]:
    from jsbuild_engine.yaml_file import parse

    top = parse(read_text(f"{folder}/{_PNPM_FILE}").encode(), _PNPM_FILE).value
    listed = top["packages"].value if isinstance(top, dict) and "packages" in top else []
    nodes = listed if isinstance(listed, list) else []
    return [node.value for node in nodes if isinstance(node.value, str)]


def outside_folders(app: str, root: str) -> list[str]:
    """The real folders outside `root` that the app uses: by links, or in its Metro config."""
    kinds = ("dependencies", "devDependencies")
    names = [name for kind in kinds for name in package_field(app, kind, dict)]
    links = (f"{folder}/node_modules/{name}" for folder in {app, root} for name in names)
    used = [*filter(os.path.islink, links), *_watched(app)]
    stores = [os.path.realpath(f"{folder}/node_modules") for folder in upwards(root)]
    return sorted(
        real
        for real in set(map(os.path.realpath, used))
        if os.path.isdir(real) and not is_within(real, root, *stores)
    )


def _watched(app: str) -> list[str]:
    """Paths that a config with `watchFolders` spells upwards, as in `resolve(here, '..', 'ui')`."""
    configs = (read_text(f"{app}/{name}") for name in glob.glob("metro.config.*", root_dir=app))
    runs = (run for text in configs if "watchFolders" in text for run in _UPWARD_PATH.findall(text))
    # In a list, each path starts with its own dots; in a call, later parts go on from the first.
    joined = (re.sub(r"""["'`]\s*,\s*["'`]""", "/", run) for run in runs)
    paths = (path for run in joined for path in re.split(r"(?<!\.\.)/(?=\.\./)", run))
    return [f"{app}/{path}" for path in paths]


def workspace_for(app: str) -> str:
    """Where a new WORKSPACE belongs."""
    root = monorepo_root(app)
    return min({root, *outside_folders(app, root)}.intersection(upwards(root)), key=len)


def implied_root(app: str) -> str:
    """The workspace of an app that has no WORKSPACE: wide enough for all that Metro may read."""
    root = monorepo_root(app)
    folders = list(upwards(root))
    checkout = next((folder for folder in folders if os.path.exists(f"{folder}/.git")), root)
    holders = (
        next((folder for folder in folders if is_within(used, folder)), root)
        for used in outside_folders(app, root)
    )
    return min([checkout, *holders], key=len)
