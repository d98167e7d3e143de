"""An action's result as the output files of an `ActionResult`, and back."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence

from jsbuild_engine.action import Blob, Result
from jsbuild_engine.observation import sha256
from jsbuild_engine.remote.transport import MAX_ENTRY_BYTES, DamageError, Digest, OutputFile

MAX_FILES = 20_000
MAX_FILE_BYTES = 256 << 20
MAX_RESULT_BYTES = 1 << 30
_MAX_PATH_BYTES, _MAX_NAME_BYTES = 1024, 255
_FRAMING_BYTES = 100  # At most, for each file of an entry.
_FOLDER = "out/"


def to_files(key: str, result: Result) -> list[OutputFile]:
    files = sorted(
        OutputFile(_FOLDER + path, Digest(blob.digest, blob.size), blob.executable)
        for path, blob in result.items()
    )
    return [*files, _seal(key, files)]


def from_files(key: str, files: Sequence[OutputFile]) -> Result:
    result = {
        file.path.removeprefix(_FOLDER): Blob(*file.digest, file.is_executable)
        for file in files
        if not file.path.startswith("seal-")
    }
    if flaw := find_flaw(result):
        raise DamageError(f"holds a result that is refused: {flaw}")
    if sorted(files) != to_files(key, result):
        raise DamageError("holds a result that is incomplete, altered or another action's")
    return result


def find_flaw(result: Result) -> str | None:
    """Why a result may not be shared."""
    sizes = [blob.size for blob in result.values()]
    if len(sizes) > MAX_FILES:
        return f"it is past the limit of {MAX_FILES:,} files"
    if max(sizes, default=0) > MAX_FILE_BYTES:
        return f"a file is past the size limit of {MAX_FILE_BYTES >> 20} MiB"
    if sum(sizes) > MAX_RESULT_BYTES:
        return f"it is past the size limit of {MAX_RESULT_BYTES >> 30} GiB"
    if sum(len(os.fsencode(path)) + _FRAMING_BYTES for path in result) > MAX_ENTRY_BYTES:
        return f"its list of files is past the limit of {MAX_ENTRY_BYTES >> 20} MiB"
    for path in result:
        names = path.split("/")
        if not {"", ".", ".."}.isdisjoint(names):
            return "an output's path leaves its folder"
        if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in path):
            return "an output's path is not text"
        longest = max(len(name.encode()) for name in names)
        if len(path.encode()) > _MAX_PATH_BYTES or longest > _MAX_NAME_BYTES:
            return "an output's path is too long"
        if any("/".join(names[:depth]) in result for depth in range(1, len(names))):
            return "one path is both a file and a folder"
    return None


def _seal(key: str, files: list[OutputFile]) -> OutputFile:
    """An empty file whose name vouches for the others, as entries have no checksum.

    An empty answer, or an upload that was cut between two files, is a valid `ActionResult` too.
    """
    return OutputFile(f"seal-{sha256(json.dumps([key, files]).encode())}", Digest.of(b""))
