"""The workspace as it was at a git revision: today's files, with the differences undone."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from jsbuild_engine.errors import UsageError
from jsbuild_engine.observation import FILE, FOLDER, LINK, OUTPUT_FOLDER, Disk, Question, Stamp

_LINK_MODE = "120000"
_FILE_MODES = ("100644", "100755", _LINK_MODE)


class _Old(NamedTuple):
    mode: str
    blob: str


class PastDisk(Disk):
    """Files that git ignores, and untracked folders named in `untracked`, count as unchanged."""

    def __init__(self, root: str, revision: str, untracked: Sequence[str]) -> None:
        super().__init__(root)
        self._top = root
        self._top = os.path.realpath(os.fsdecode(self._git("rev-parse", "--show-toplevel")[:-1]))
        try:
            commit = self._git(
                "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}"
            )
        except UsageError:
            raise UsageError(
                f'git knows no revision "{revision}". In a shallow clone, fetch it first.'
            ) from None
        excluded = [f"--exclude={name}" for name in (OUTPUT_FOLDER, *untracked)]
        added = self._words("ls-files", "-z", "--others", "--exclude-standard", *excluded)
        self.changed: dict[str, _Old | None] = {f"{self._top}/{p.rstrip('/')}": None for p in added}
        raw = self._words(
            *("diff", "--raw", "-z", "--no-renames", "--no-abbrev", "--no-relative"),
            *(commit.decode().strip(), "--"),
        )
        for header, path in zip(raw[::2], raw[1::2], strict=True):
            mode, _, blob, *_ = header[1:].split()
            self.changed[f"{self._top}/{path}"] = _Old(mode, blob) if mode in _FILE_MODES else None
        # Of a submodule that has changed, nothing counts as having been there.
        self._submodules = tuple(f"{path}/" for path in self.changed if os.path.isdir(path))
        self._touched: dict[str, set[str]] = {}  # The names in a folder that lead to a change.
        for path in self.changed:
            while path != self._top:
                path, name = os.path.split(path)
                self._touched.setdefault(path, set()).add(name)

    def _git(self, *arguments: str) -> bytes:
        try:
            done = subprocess.run(["git", *arguments], cwd=self._top, capture_output=True)
        except FileNotFoundError:
            raise UsageError("--since needs git on PATH") from None
        if done.returncode:
            raise UsageError(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def _words(self, *arguments: str) -> list[str]:
        return os.fsdecode(self._git(*arguments)).split("\0")[:-1]

    def may_differ(self, question: Question) -> bool:
        """A quick test, for a question whose path holds no link, such as a discovered one."""
        path = os.path.normpath(f"{self.root}/{question[1]}")
        return path in self.changed or path in self._touched or path.startswith(self._submodules)

    def read(self, path: str) -> tuple[bytes, Stamp]:
        if path not in self.changed:
            path = os.path.realpath(path)
        if path not in self.changed:
            if path.startswith(self._submodules):
                raise FileNotFoundError(path)
            return super().read(path)
        old = self.changed[path]
        if old is None:
            raise FileNotFoundError(path)
        return self._git("cat-file", "blob", old.blob), None

    def is_executable(self, path: str) -> bool:
        old = self.changed.get(path)
        return old.mode == "100755" if old else super().is_executable(path)

    def _scan(self, folder: str) -> tuple[dict[str, str], Stamp]:
        entries = super()._scan(folder)[0]
        for name in self._touched.get(folder, ()):
            path = f"{folder}/{name}"
            if old := self.changed.get(path):
                entries[name] = FILE
                if old.mode == _LINK_MODE:
                    target = os.path.join(folder, os.fsdecode(self.read(path)[0]))
                    entries[name] = LINK + os.path.relpath(target, folder)
            elif path in self._touched and self.entries(path)[0]:
                entries[name] = FOLDER
            else:
                entries.pop(name, None)
        return entries, None
