"""Small values on disk. A damaged or half-written file reads as absent."""

from __future__ import annotations

import marshal
import os
import zlib

TYPE_CHECKING = False  # A build with nothing to do cannot afford to import `typing`.
if TYPE_CHECKING:
    from typing import Any

_kept: dict[str, Any] = {}


def write_atomically(path: str, data: bytes) -> None:
    """Readers see the old file or the new one, never a part."""
    partial = f"{path}.{os.urandom(6).hex()}.partial"
    try:
        with open(partial, "wb") as file:
            file.write(data)
        os.replace(partial, path)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        write_atomically(path, data)
    except OSError:
        if os.path.exists(partial):
            os.unlink(partial)
        raise


class Records:
    """A folder of values made of built-in types, under hexadecimal keys."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def path(self, key: str) -> str:
        return f"{self.folder}/{key[:2]}/{key}"

    def get(self, key: str) -> Any:
        """The value, or None."""
        try:
            with open(self.path(key), "rb", buffering=0) as file:
                data = memoryview(file.readall())
        except OSError:
            return None
        return marshal.loads(data[4:]) if data[:4] == _checksum(key, data[4:]) else None

    def put(self, key: str, value: Any) -> None:
        data = marshal.dumps(value)
        write_atomically(self.path(key), _checksum(key, data) + data)


class KeptRecords(Records):
    """Also keeps the latest values in memory, for the next build of a process that stays.

    Each value must say by itself whether it still holds, and nobody may change one.
    """

    def get(self, key: str) -> Any:
        path = self.path(key)
        if _kept.get(path) is None:
            _kept[path] = super().get(key)
        return _kept[path]

    def put(self, key: str, value: Any) -> None:
        super().put(key, value)
        _kept[self.path(key)] = value


def _checksum(key: str, data: bytes | memoryview) -> bytes:
    return zlib.crc32(data, zlib.crc32(f"{marshal.version}{key}".encode())).to_bytes(4)
