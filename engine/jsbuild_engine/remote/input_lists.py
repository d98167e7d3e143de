"""Input lists as blobs, and the check that a list from a server asks only what a build could."""

from __future__ import annotations

import json
import os
import stat
import zlib
from functools import cache

from jsbuild_engine.file_system import FileSystem
from jsbuild_engine.observation import CONTENT, ENTRIES, EXECUTABLE, LISTING, LOOKUP, Question
from jsbuild_engine.remote.transport import DamageError
from jsbuild_engine.remote_cache import InputList

MAX_PACKED_BYTES = 8 << 20
_MAX_TEXT_BYTES = 64 << 20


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
        self._real_folder = cache(os.path.realpath)
        self._allows = cache(self._judge)

    def allow(self, inputs: InputList) -> bool:
        return all(map(self._allows, inputs))

    def _judge(self, question: Question) -> bool:
        kind, relative, _ = question
        if kind == LOOKUP:
            return True
        path = os.path.normpath(os.path.join(self._files.root, relative))
        real = path
        try:
            if kind in (ENTRIES, LISTING):
                return self._files.is_visible(self._real_folder(path))
            if kind not in (CONTENT, EXECUTABLE):
                return False
            if os.path.islink(path):
                real = os.path.realpath(path)
            else:
                folder, name = os.path.split(path)
                real = os.path.join(self._real_folder(folder), name)
            mode = os.stat(real).st_mode
        except ValueError:  # No file can have such a name.
            return False
        except OSError:  # That a file is absent is an answer too.
            mode = stat.S_IFREG
        return self._files.is_visible(real) and (stat.S_ISREG(mode) or stat.S_ISDIR(mode))
