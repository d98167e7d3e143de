"""Which installed packages a change reaches. Git sees the lockfile, and not node_modules."""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import yaml

from jsbuild_engine.observation import ENTRIES, FILE, FOLDER, LISTING, Disk, Question, listed

_PACKAGE = re.compile(r"(?:^|/)node_modules/((?:@[^/]+/)?[^/]+)")
_PACKAGES_FOLDER = re.compile(r"(?:^|/)node_modules(?:/(@[^/]+))?$")
_KINDS = ("dependencies", "devDependencies", "optionalDependencies")

Entries = Iterator[tuple[str, Any]]  # A package's name, and something that is locked about it.


def _npm(text: str) -> Entries:
    for path, entry in json.loads(text)["packages"].items():
        if names := _PACKAGE.findall(path):
            yield names[-1], (path, entry)


def _name(descriptor: str) -> str:
    """Of `"@scope/name@^1.0.0"`, or of `/name@1.0.0`."""
    return re.split(r"(?<=.)@", descriptor.strip("\"' /"))[0]


def _yarn(text: str) -> Entries:
    for block in re.split(r"\n(?=\S)", text):
        if block.strip() and not block.startswith("#"):
            for descriptor in block.partition("\n")[0].split(","):
                yield _name(descriptor), block.strip()


def _pnpm(text: str) -> Entries:
    lock = yaml.load(text, yaml.CSafeLoader)
    for section in ("packages", "snapshots"):
        for key, entry in (lock.get(section) or {}).items():
            yield _name(key), (key, entry)
    for folder, importer in (lock.get("importers") or {".": lock}).items():
        for kind in _KINDS:
            for name, entry in (importer.get(kind) or {}).items():
                yield name, (folder, entry)


_READERS: dict[str, Callable[[str], Entries]] = {
    "package-lock.json": _npm,
    "npm-shrinkwrap.json": _npm,
    "yarn.lock": _yarn,
    "pnpm-lock.yaml": _pnpm,
}
# A change to one of these may reach any package.
_OPAQUE = ("bun.lock", "bun.lockb", ".patch", ".npmrc", ".yarnrc.yml", "pnpm-workspace.yaml")


class ChangedPackages:
    def __init__(self, changed: Iterable[str], past: Disk, now: Disk) -> None:
        self._names: set[str] = set()
        self._all = False
        self._now = now
        self._package_names: dict[str, str] = {}
        # Yarn 1 and pnpm install a `file:` or injected package as a copy, and lock no digest of it.
        self._copied: dict[str, set[str]] = {}  # Packages' names, by a changed path in them.
        self._copied_entries: dict[str, str] = {}  # The last names of those paths.
        for path in changed:
            self._note_copies(path)
            self._all |= path.endswith(_OPAQUE)
            if os.path.basename(path) in ("yarn.lock", "package.json"):
                self._names |= _rehoisted(path, past, now)
            if read := _READERS.get(os.path.basename(path)):
                try:
                    old, new = (_locked(read, disk, path) for disk in (past, now))
                    self._names |= {name for name, _ in old ^ new}
                    self._names |= _scopes(old) ^ _scopes(new)
                    self._all |= old == new  # It changed in a way that is not understood.
                except (OSError, ValueError, LookupError, AttributeError, yaml.YAMLError):
                    self._all = True

    def _note_copies(self, path: str) -> None:
        changed, folder = {path: FILE}, path
        while folder := folder.rpartition("/")[0]:
            if not os.path.isdir(folder):
                changed[folder] = FOLDER
            elif name := self._name_at(folder):
                for inner, kind in changed.items():
                    self._copied.setdefault(inner[len(folder) :], set()).add(name)
                    self._copied_entries[os.path.basename(inner)] = kind

    def reach(self, question: Question) -> bool:
        """Whether the answer may have changed with them."""
        kind, path, detail = question
        if kind == LISTING:
            if (top := _PACKAGES_FOLDER.search(path)) is not None:
                return self._all or any(name.startswith(top[1] or "") for name in self._names)
            detail = ("", *listed(self._copied_entries, *detail))
        # Finding that a package is absent counts too.
        paths = [f"{path}/{name}" for name in detail] if kind in (ENTRIES, LISTING) else [path]
        return any(map(self._reaches, paths))

    def _reaches(self, path: str) -> bool:
        for package in [*_PACKAGE.finditer(path)][-1:]:
            if self._all or package[1] in self._names:
                return True
            if names := self._copied.get(path[package.end() :]):
                return self._name_at(os.path.join(self._now.root, path[: package.end()])) in names
        return False

    def _name_at(self, folder: str) -> str:
        if folder not in self._package_names:
            try:
                name = str(json.loads(self._now.read(f"{folder}/package.json")[0])["name"])
            except (OSError, ValueError, LookupError, TypeError):
                name = ""
            self._package_names[folder] = name
        return self._package_names[folder]


def _locked(read: Callable[[str], Entries], disk: Disk, path: str) -> set[tuple[str, str]]:
    return {(name, repr(entry)) for name, entry in read(disk.read(path)[0].decode("utf-8-sig"))}


def _rehoisted(path: str, past: Disk, now: Disk) -> set[str]:
    """Yarn locks no places, and hoists the version that most packages want."""
    old, new = _wanted(past, path), _wanted(now, path)
    names = {name for name, _ in (old - new) + (new - old)}
    while names and (path := path.rpartition("/")[0]):
        with suppress(OSError, ValueError):
            return names & _in_several_versions(now, f"{path}/yarn.lock")
    return set()


def _wanted(disk: Disk, path: str) -> Counter[tuple[str, str]]:
    """The names and ranges that a package.json, or the packages in a yarn.lock, depend on."""
    try:
        text = disk.read(path)[0].decode("utf-8-sig")
        if path.endswith(".lock"):
            return Counter(re.findall(r'(?m)^ {4}"?([^\s":]+)"?:? (.+)', text))
        fields = json.loads(text)
        return Counter(pair for kind in _KINDS for pair in fields.get(kind, {}).items())
    except (OSError, ValueError, AttributeError, TypeError):
        return Counter()


@cache
def _in_several_versions(disk: Disk, path: str) -> set[str]:
    versions = Counter(name for name, _ in _locked(_yarn, disk, path))
    return {name for name, count in versions.items() if count > 1}


def _scopes(locked: set[tuple[str, str]]) -> set[str]:
    return {name.partition("/")[0] for name, _ in locked}
