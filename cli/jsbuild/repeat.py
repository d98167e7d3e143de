"""Finds the snapshot of a command line without parsing it."""

from __future__ import annotations

import os

from jsbuild import colour
from jsbuild_engine.places import CacheLayout, find_root
from jsbuild_engine.snapshot import Snapshot


def snapshot_of(arguments: list[str]) -> Snapshot | None:
    """Only a build that succeeded saves one, so any other command finds it empty."""
    folder = os.getcwd()
    root = find_root(folder)
    if root is None or "_ARGCOMPLETE" in os.environ:
        return None
    chosen = None
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=False):
        name, equals, value = argument.partition("=")
        if name == "--cache-dir":
            chosen = value if equals else following
    command = ascii((folder, arguments, os.environ.get("JSBUILD_SANDBOX"), colour.is_wanted()))
    return Snapshot(root, CacheLayout(chosen), command)
