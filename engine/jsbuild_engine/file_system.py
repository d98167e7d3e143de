"""The one way to read the workspace during a build. It records all that a result depends on."""

import os
from collections.abc import Mapping
from typing import NamedTuple, Protocol

from jsbuild_engine.errors import BuildError, InputChangedError
from jsbuild_engine.observation import (
    CONTENT,
    ENTRIES,
    FILE,
    FOLDER,
    LISTING,
    LOCATION,
    Answer,
    Disk,
    Observations,
    Question,
    listed,
    sha256,
)
from jsbuild_engine.places import is_within

_MAX_LINK_HOPS = 40


class Found(NamedTuple):
    path: str  # With every link followed.
    is_file: bool


class FileSystem(Protocol):
    """Paths are absolute and normalised. Names match by exact letter case on every system."""

    @property
    def root(self) -> str:
        """The workspace's folder."""

    def lookup(self, path: str) -> Found | None:
        """The file or folder at a path. None where there is none, or outside the workspace."""

    def read(self, path: str) -> bytes:
        """A file's bytes. Raises BuildError when there is no such file."""

    def names(self, folder: str, prefix: str = "", suffix: str | tuple[str, ...] = "") -> list[str]:
        """A folder's entries that start and end so, sorted. Only those become inputs."""

    def relative(self, path: str) -> str:
        """A path as messages and outputs show it: from the workspace's folder."""

    def is_visible(self, path: str) -> bool:
        """Whether a path lies in the workspace, or in a folder that the workspace may read."""


class RecordingFileSystem:
    """A FileSystem that remembers each question. One thread uses it at a time.

    `roots` maps each readable folder outside the workspace to the path that it goes by.
    `generated` maps paths at which other actions' outputs appear to the files that hold them.
    """

    def __init__(
        self,
        disk: Disk,
        roots: Mapping[str, str] | None = None,
        generated: Mapping[str, str] | None = None,
    ) -> None:
        self.root = disk.root
        self._disk = disk
        self._prefix = disk.root.rstrip("/") + "/"
        self._roots = {disk.root: disk.root, **(roots or {})}
        self._generated = generated or {}
        self._influential: set[Question] = set()  # All that was asked, but for `read_source`.
        self._overlay: dict[str, dict[str, str]] = {}
        for path in self._generated:
            kind = FILE
            while path != self.root:
                path, name = os.path.split(path)
                self._overlay.setdefault(path, {})[name] = kind
                kind = FOLDER
        self._observed: Observations = {}
        self._probed: dict[str, set[str]] = {}
        self._folders: dict[str, tuple[str, dict[str, str], set[str]] | None] = {"": None}

    def lookup(self, path: str, _hops: int = 0) -> Found | None:
        if path in self._roots:
            return Found(self._roots[path], False)
        parent, _, name = path.rpartition("/")
        opened = self._folders[parent] if parent in self._folders else self._open(parent, _hops)
        if opened is None:
            return None
        folder, entries, probed = opened
        probed.add(name)
        kind = entries.get(name)
        if kind is None:
            return None
        if kind in (FILE, FOLDER):
            return Found(f"{folder}/{name}", kind == FILE)
        target = os.path.normpath(f"{folder}/{kind[1:]}")
        if not self.is_visible(target):
            raise BuildError(
                f"{self.relative(path)} is a link that leads out of the workspace\n"
                f"  to let builds read it, add this to WORKSPACE:\n"
                f"    sandbox: {{read: [{self.relative(target)}]}}"
            )
        return self.lookup(target, _hops + 1) if _hops < _MAX_LINK_HOPS else None

    def _open(self, path: str, hops: int = 0) -> tuple[str, dict[str, str], set[str]] | None:
        found = self.lookup(path, hops)
        opened = None
        if found is not None and not found.is_file:
            entries = self._disk.entries(found.path)[0]
            if found.path in self._overlay:
                entries = {**entries, **self._overlay[found.path]}
            opened = found.path, entries, self._probed.setdefault(found.path, set())
        self._folders[path] = opened
        return opened

    def read(self, path: str) -> bytes:
        return self.read_hashed(path)[0]

    def read_source(self, path: str) -> bytes:
        """For a reader that can make up for a change to this one file; see `only_sources`."""
        return self.read_hashed(path, is_source=True)[0]

    def only_sources(self) -> set[str]:
        """The relative paths of the files that nothing but `read_source` has read."""
        return {path for _, path, _ in self._observed.keys() - self._influential}

    def view(self) -> str:
        """All but the disk that decides its answers."""
        return ascii((self._roots, self._generated))

    def read_hashed(self, path: str, is_source: bool = False) -> tuple[bytes, str]:
        """A file's bytes and their SHA-256."""
        found = self.lookup(path)
        if found is None or not found.is_file:
            raise BuildError(f"{self.relative(path)}: no such file")
        try:
            data, stamp = self._disk.read(self._generated.get(found.path, found.path))
        except FileNotFoundError:
            raise InputChangedError(self.relative(path)) from None
        except OSError as error:
            raise BuildError(f"{self.relative(path)}: cannot read it: {error.strerror}") from None
        digest = sha256(data)
        if found.path not in self._generated:
            is_source &= found.path == path  # Through a link, the reader does not know the file.
            self._record((CONTENT, self.relative(found.path), ()), (digest, stamp), is_source)
        return data, digest

    def names(self, folder: str, prefix: str = "", suffix: str | tuple[str, ...] = "") -> list[str]:
        opened = self._open(folder)
        if opened is None:
            return []
        endings = (suffix,) if isinstance(suffix, str) else suffix
        question = LISTING, self.relative(opened[0]), (prefix, *endings)
        self._record(question, self._disk.answer(question))  # An adopted answer may be older.
        return listed(opened[1], prefix, *endings)

    def subfolders(self, folder: str) -> list[str]:
        """The names of the folders in a folder, links to folders left out."""
        names, opened = self.names(folder), self._open(folder)
        return [name for name in names if opened and opened[1][name] == FOLDER]

    def relative(self, path: str) -> str:
        if path.startswith(self._prefix):
            return path[len(self._prefix) :]
        return os.path.relpath(path, self.root)

    def is_visible(self, path: str) -> bool:
        return is_within(path, *self._roots)

    def is_generated(self, path: str) -> bool:
        """Whether what `lookup` found is there only as, or for, another action's output."""
        folder, name = os.path.split(path)
        return name not in self._disk.entries(folder)[0]

    def depend_on_location(self) -> None:
        """Says that the result embeds an absolute path, so no other checkout may use it."""
        self.ask((LOCATION, ".", ()))

    def ask(self, question: Question) -> str:
        """Answers and records any kind of question."""
        if question not in self._observed:
            self._record(question, self._disk.answer(question))
        self._influential.add(question)
        return self._observed[question][0]

    def fork(self) -> "RecordingFileSystem":
        """A view of the same files with an empty record, for a step that is remembered alone."""
        return RecordingFileSystem(self._disk, self._roots, self._generated)

    def adopt(self, observations: Observations) -> bool:
        """Takes on an earlier record, such as a fork's, if every answer in it still holds."""
        confirmed = self._disk.confirm(observations)
        self.record(confirmed or {})
        return confirmed is not None

    def refresh(self, observations: Observations) -> Observations:
        """Today's answers to an earlier record's questions. Nothing is recorded."""
        refresh = self._disk.refresh
        return {question: refresh(question, known) for question, known in observations.items()}

    def record(self, observations: Observations) -> None:
        """Takes on answers unchecked: ones that `refresh` gave, or that were already acted on."""
        for question, answer in observations.items():
            self._record(question, answer)

    def observations(self) -> Observations:
        unasked = {self.relative(folder): set(names) for folder, names in self._probed.items()}
        for question, (answer, _) in self._observed.items():
            kind, folder, names = question
            # An adopted answer may be from before the folder was listed. Both then count.
            if kind == ENTRIES and folder in unasked:
                if self._disk.answer(question)[0] == answer:
                    unasked[folder].difference_update(names)
                else:
                    unasked[folder].add("")  # No entry's name: it keeps the two questions apart.
        probes = [(ENTRIES, folder, tuple(sorted(n))) for folder, n in unasked.items() if n]
        return self._observed | {question: self._disk.answer(question) for question in probes}

    def _record(self, question: Question, answer: Answer, is_source: bool = False) -> None:
        if not is_source:
            self._influential.add(question)
        if self._observed.setdefault(question, answer)[0] != answer[0]:
            raise InputChangedError(question[1])
