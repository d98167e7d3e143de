"""Finding packages and source files by walking folders."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from jsbuild_engine.file_system import RecordingFileSystem
from jsbuild_engine.places import CACHE_TAG, WORKSPACE_FILE

_WILDCARD = re.compile(r"[*?\[]")


def walk(files: RecordingFileSystem, top: str) -> Iterator[str]:
    """A folder and those below it, but for hidden ones, installed packages and other workspaces."""
    pending = [top]
    while pending:
        folder = pending.pop()
        yield folder
        for name in reversed(files.subfolders(folder)):
            child = f"{folder}/{name}"
            if name.startswith(".") or name == "node_modules":
                continue
            marks = (files.lookup(f"{child}/{mark}") for mark in (WORKSPACE_FILE, CACHE_TAG))
            if not any(mark and mark.is_file for mark in marks):
                pending.append(child)


def is_glob(pattern: str) -> bool:
    return _WILDCARD.search(pattern) is not None


def matches(pattern: str, path: str) -> bool:
    """`*` stays within one name, and `**` stands for any number of folders."""
    return pattern == path or _match(pattern.split("/"), path.split("/"))


def _match(pattern: Sequence[str], path: Sequence[str]) -> bool:
    reached = {0}  # How many of the path's names the pattern so far can cover.
    for part in pattern:
        if part == "**":
            reached = set(range(min(reached), len(path) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(path) and fnmatchcase(path[at], part)}
        if not reached:
            return False
    return len(path) in reached


def expand(files: RecordingFileSystem, pattern: str) -> list[str]:
    """The files that a workspace-relative pattern names, relative too, sorted."""
    literal = files.lookup(f"{files.root}/{pattern}")
    if literal and literal.is_file:
        return [pattern]
    if literal:
        pattern += "/**"
    fixed = _WILDCARD.split(pattern)[0].rpartition("/")[0]
    top = f"{files.root}/{fixed}".rstrip("/")
    deep = "**" in pattern or "/" in pattern[len(fixed) + 1 :]
    paths = (
        f"{folder}/{name}"
        for folder in (walk(files, top) if deep else [top])
        for name in files.names(folder)
    )
    return sorted(
        files.relative(path)
        for path in paths
        if matches(pattern, files.relative(path))
        and (found := files.lookup(path))
        and found.is_file
    )
