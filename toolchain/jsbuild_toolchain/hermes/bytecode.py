"""The header of a Hermes bytecode file: a magic number, then the format's version."""

from __future__ import annotations

from jsbuild_engine.errors import BuildError

_MAGIC = (0x1F1903C103BC1FC6).to_bytes(8, "little")
_VERSION = slice(8, 12)


def is_bytecode(data: bytes) -> bool:
    return data.startswith(_MAGIC)


def bytecode_version(data: bytes, where: str) -> int:
    """A VM runs bytecode of one version only."""
    if not is_bytecode(data) or len(data) < _VERSION.stop:
        raise BuildError(f"{where} is not Hermes bytecode. Give a .hbc file that hermesc wrote.")
    return int.from_bytes(data[_VERSION], "little")
