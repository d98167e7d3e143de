"""examples:
jsbuild init
jsbuild init src/shop/index.tsx src/wallet/index.tsx
"""

from __future__ import annotations

import argparse
import os
import sys

from jsbuild.adoption import layout
from jsbuild.adoption.entries import main_entry
from jsbuild.adoption.proposal import propose, workspace_text
from jsbuild.native import LAUNCHER
from jsbuild_engine.errors import UsageError
from jsbuild_engine.file_system import RecordingFileSystem
from jsbuild_engine.observation import Disk
from jsbuild_engine.places import BUILD_FILE, WORKSPACE_FILE, find_root, is_within


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "entries",
        nargs="*",
        metavar="ENTRY",
        help="the files that bundles start from (default: those that it finds)",
    )


def run(options: argparse.Namespace) -> int:
    here = layout.app_folder(os.getcwd())
    if not is_within(here, root := find_root(os.getcwd()) or layout.workspace_for(here)):
        here = root
    named = [_entry(text, root) for text in dict.fromkeys(options.entries)]
    apps = [here] if named else _apps(here)
    linked = sorted({folder for app in apps for folder in layout.outside_folders(app, root)})
    stores = [f"{folder}/node_modules" for folder in layout.upwards(root)]
    outside = [folder for folder in (*linked, *stores) if os.path.isdir(folder)]
    roots = {path: folder for folder in outside for path in (folder, os.path.realpath(folder))}
    files = RecordingFileSystem(Disk(root), roots)

    proposed = {f"{root}/{WORKSPACE_FILE}": workspace_text(root, linked)}
    for app in apps:
        build_file = f"{app}/{BUILD_FILE}"
        proposed |= {build_file: ""} if os.path.lexists(build_file) else propose(files, app, named)
        if any(os.path.isdir(f"{app}/{platform}") for platform in ("ios", "android")):
            proposed[f"{app}/jsbuild.cjs"] = layout.read_text(LAUNCHER)
    for path, text in proposed.items():
        _create(path, text)
    print("\nNext: jsbuild //...", file=sys.stderr)
    return 0


def _entry(text: str, root: str) -> str:
    path = os.path.realpath(text)
    if not os.path.isfile(path):
        raise UsageError(f"{text}: no such file. Name the files that the bundles start from.")
    if not is_within(path, root):
        raise UsageError(f"{text} is outside the workspace, {root}")
    return path


def _apps(folder: str) -> list[str]:
    """At the top of a monorepo, its apps. A library has React Native only as a peer."""

    def is_app(member: str) -> bool:
        needs = layout.package_field(member, "dependencies", dict)
        marks = ("app.json", "ios/Podfile", "android/app", "metro.config.js", "babel.config.js")
        has_mark = any(os.path.exists(f"{member}/{mark}") for mark in marks)
        return bool({"react-native", "expo"} & needs.keys()) and has_mark

    apps = [member for member in layout.members(folder) if is_app(member)]
    if apps and folder not in apps and is_app(folder) and main_entry(folder):
        apps.insert(0, folder)
    return apps or [folder]


def _create(path: str, text: str) -> None:
    shown = os.path.relpath(path)
    try:
        with open(path, "x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        if os.path.isdir(path):  # On macOS, a folder named `workspace` is enough.
            raise UsageError(f"{shown} is a folder, where a file is needed. Rename it.") from None
        print(f"kept   {shown}", file=sys.stderr)
        return
    print(f"wrote  {shown}", file=sys.stderr)
    if path.endswith(BUILD_FILE):
        print(
            "".join(f"         {line}".rstrip() + "\n" for line in text.splitlines()),
            end="",
            file=sys.stderr,
        )
