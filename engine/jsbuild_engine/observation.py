"""Questions about the workspace, and their answers: what a result depends on.

A build with nothing to do imports little more than this file, so it holds plain tuples that
`marshal` can store and imports nothing that is slow to load.
"""

from __future__ import annotations

import os
import time
from operator import attrgetter

OUTPUT_FOLDER = "jsbuild-out"

CONTENT = "content"  # A file's SHA-256, or "" when it cannot be read.
ENTRIES = "entries"  # What each name in the detail is, in one folder.
LISTING = "listing"  # Every entry of a folder that `listed` picks, given the detail.
LOCATION = "location"  # The workspace's absolute path, for a result that embeds it.
EXECUTABLE = "executable"  # Whether a file may be run.
PLACE = "place"  # Where a folder really is, or "" when there is none.
VARIABLE = "variable"  # The environment variables that the path names; see `variables`.
LOOKUP = "lookup"  # The detail's keys in another action's table; see `table.py`.

FILE = "f"
FOLDER = "d"
LINK = "l"  # Followed by the link's target, relative to its folder.

SUBFOLDERS = "/"  # As an ending in a listing: folders and links, but for version control's.

Question = tuple[str, str, tuple[str, ...]]  # Kind, workspace-relative path, detail.
Stamp = tuple[int, int, int, int] | None  # While a path's stamp stays the same, so does the answer.
Stamps = dict[str, Stamp]  # By a question's path.
Answer = tuple[str, Stamp]
Observations = dict[Question, Answer]

# File systems round times, some to 2 s: a later write could leave a younger stat unchanged.
_SETTLED_NS = 2_000_000_000

_stamp_of = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns", "st_ino")


def sha256(data: bytes) -> str:
    import hashlib

    return hashlib.sha256(data).hexdigest()


def variables(pattern: str, environment: dict[str, str]) -> dict[str, str]:
    """The variable of that name or, when it ends in `*`, all that start with the rest."""
    if pattern.endswith("*"):
        return {name: value for name, value in environment.items() if name.startswith(pattern[:-1])}
    return {pattern: environment[pattern]} if pattern in environment else {}


def listed(entries: dict[str, str], prefix: str = "", *endings: str) -> list[str]:
    found = {name for name in entries if name.startswith(prefix) and name.endswith(endings)}
    if SUBFOLDERS in endings:
        found |= {name for name, kind in entries.items() if kind != FILE} - {".git", ".hg"}
    return sorted(found)


def stamps_of(observations: Observations) -> list[tuple[str, Stamp]]:
    """A path has two when it changed between two questions."""
    return [(question[1], stamp) for question, (_, stamp) in observations.items() if stamp]


def _stamp(status: os.stat_result) -> Stamp:
    is_settled = time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) > _SETTLED_NS
    return _stamp_of(status) if is_settled else None


class Disk:
    """Answers questions for one build. It lists a folder, and checks a path's stamp, only once."""

    def __init__(self, root: str, presumed: Observations | None = None) -> None:
        """`refresh` repeats the `presumed` answers unchecked: see `confirm_presumed`."""
        self.root = root
        self.presumed = presumed or {}
        self.stamps: Stamps = {}  # As this build found them, settled or not.
        self._have_held: bool | None = None
        self._folders: dict[str, tuple[dict[str, str], Stamp]] = {}

    def read(self, path: str) -> tuple[bytes, Stamp]:
        """A file's bytes, and a stamp from before they were read."""
        with open(path, "rb", buffering=0) as file:
            stamp = _stamp(os.fstat(file.fileno()))
            return file.readall(), stamp

    def is_executable(self, path: str) -> bool:
        return os.access(path, os.X_OK)

    def entries(self, folder: str) -> tuple[dict[str, str], Stamp]:
        """What each name in an absolute folder is: FILE, FOLDER or LINK."""
        return self._folders.get(folder) or self._folders.setdefault(folder, self._scan(folder))

    def _scan(self, folder: str) -> tuple[dict[str, str], Stamp]:
        entries = {}
        try:
            stamp = _stamp(os.stat(folder))
            for entry in os.scandir(folder):
                if entry.is_symlink():
                    target = os.path.join(folder, os.readlink(entry.path))
                    entries[entry.name] = LINK + os.path.relpath(target, folder)
                elif entry.is_file():
                    entries[entry.name] = FILE
                elif entry.is_dir():
                    entries[entry.name] = FOLDER
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return {}, None
        if folder == self.root:
            entries.pop(OUTPUT_FOLDER, None)
        return entries, stamp

    def answer(self, question: Question) -> Answer:
        kind, relative, detail = question
        if kind == LOCATION:
            return self.root, None
        if kind == VARIABLE:
            found = sorted(variables(relative, dict(os.environ)).items())
            return sha256(ascii(found).encode()) if found else "", None
        path = os.path.normpath(os.path.join(self.root, relative))
        if kind == PLACE:
            return os.path.realpath(path) if os.path.isdir(path) else "", None
        if kind == EXECUTABLE:
            return "x" if self.is_executable(path) else "", None
        if kind == CONTENT:
            try:
                data, stamp = self.read(path)
            except OSError:
                return "", None
            return sha256(data), stamp
        entries, stamp = self.entries(path)
        if kind == LISTING:
            detail = tuple(listed(entries, *detail))
        return "\0".join([f"{name}/{entries[name]}" for name in detail if name in entries]), stamp

    def refresh(self, question: Question, known: Answer | None) -> Answer:
        """Today's answer: `known` itself, at the cost of one stat, while its stamp holds."""
        if presumed := self.presumed.get(question):
            return presumed
        if (
            known
            and known[1]
            and known[1] == (self.stamps.get(question[1]) or self._stat(question[1]))
        ):
            return known
        return self.answer(question)

    def _stat(self, path: str) -> Stamp:
        try:
            stamp = self.stamps[path] = _stamp_of(
                os.stat(path if path[:1] == "/" else f"{self.root}/{path}")
            )
        except OSError:
            return None
        return stamp

    def first_changed(self, stamps: list[tuple[str, Stamp]]) -> str | None:
        """A path whose stamp is another now. With no answers to compare, it beats `confirm`."""
        root, stat = os.open(self.root, os.O_RDONLY), os.stat
        try:
            for path, stamp in stamps:
                if stamp != _stamp_of(stat(path, dir_fd=root)):
                    return path
        except OSError:
            return path
        finally:
            os.close(root)
        return None

    def confirm(self, observations: Observations) -> Observations | None:
        """The same answers with today's stamps, or None when one of them has changed."""
        confirmed = {}
        for question, known in observations.items():
            answer = confirmed[question] = self.refresh(question, known)
            if answer[0] != known[0]:
                return None
        return confirmed

    def confirm_presumed(self) -> bool:
        """Whether they all held, when this was first asked."""
        if self._have_held is None:
            try:
                self._have_held = Disk(self.root).confirm(self.presumed) is not None
            except OSError:  # A build that presumes nothing meets the same fault, and explains it.
                self._have_held = False
        return self._have_held
