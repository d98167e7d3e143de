"""Input lists as blobs, and the check that a list from a server asks only what a build could."""

from __future__ import annotations

import json
import os
import stat
import zlib
from functools import cache

from jsbuild_engine.file_system import FileSystem
from jsbuild_engine.observation import CONTENT, ENTRIES, EXECUTABLE, LISTING, LOOKUP
from jsbuild_engine.remote.transport import DamageError
from jsbuild_engine.remote_cache import InputList

MAX_PACKED_BYTES = 8 << 20
_MAX_TEXT_BYTES = 64 << 20
_PATH_KINDS = (CONTENT, ENTRIES, EXECUTABLE, LISTING)


def pack(inputs: InputList) -> bytes:
    return zlib.compress(json.dumps(inputs, separators=(",", ":")).encode())


def unpack(data: bytes) -> InputList:
    try:
        rows = json.loads(zlib.decompressobj().decompress(data, _MAX_TEXT_BYTES))
        inputs = tuple((kind, path, tuple(detail)) for kind, path, detail in rows)
        for kind, path, detail in inputs:
            "".join((kind, path, *detail))  # Raises for anything but strings.
    except (zlib.error, ValueError, TypeError, RecursionError):
        raise DamageError("holds an input list that is malformed or too large") from None
    return inputs


class Bounds:
    """Answers go back to the server inside a key, and reading a device would never end."""

    def __init__(self, files: FileSystem) -> None:
        self._files = files
        self._locate = cache(self._follow)

    def allow(self, inputs: InputList) -> bool:
        try:
            return all(kind == LOOKUP or self._allows(kind, path) for kind, path, _ in inputs)
        except (ValueError, RecursionError):  # No file has such a path.
            return False

    def _allows(self, kind: str, relative: str) -> bool:
        real, is_plain = self._locate(os.path.normpath(os.path.join(self._files.root, relative)))
        return kind in _PATH_KINDS and is_plain and self._files.is_visible(real)

    def _follow(self, path: str) -> tuple[str, bool]:
        """Where a path leads, and whether a file, a folder or nothing is there."""
        folder, _, name = path.rpartition("/")
        real = f"{self._locate(folder)[0] if folder else ''}/{name}"
        try:
            mode = os.lstat(real).st_mode
            if stat.S_ISLNK(mode):
                real = os.path.realpath(real)
                mode = os.stat(real).st_mode
        except OSError:
            return real, True
        return real, stat.S_ISREG(mode) or stat.S_ISDIR(mode)
