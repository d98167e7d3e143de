"""What both protocols offer: blobs under their digests, and entries that name blobs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from jsbuild_engine.observation import sha256
from jsbuild_engine.remote.messages import Message, encode

MAX_ENTRY_BYTES = 4 << 20  # The most that gRPC servers accept in one message.
CHUNK_BYTES = 64 << 10

Progress = Callable[[int], None]  # Told the size of each piece that is moved.


class RemoteError(Exception):
    """Its text continues "the remote cache", and never quotes the server, which knows secrets."""


class ServerError(RemoteError):
    """The server cannot be used."""


class PassingError(ServerError):
    """Another try may work."""


class DamageError(RemoteError):
    """One entry or blob cannot be used."""


class Digest(NamedTuple):
    hash: str
    size_bytes: int

    @classmethod
    def of(cls, data: bytes) -> Digest:
        return cls(sha256(data), len(data))

    @classmethod
    def from_message(cls, message: Message) -> Digest:
        if not re.fullmatch("[0-9a-f]{64}", message.hash) or message.size_bytes < 0:
            raise DamageError("holds an entry with a malformed digest")
        return cls(message.hash, message.size_bytes)


class Key(NamedTuple):
    """An `Action`, whose digest names an entry, and its `Command`."""

    action: bytes
    command: bytes

    @classmethod
    def of(cls, *words: str) -> Key:
        command = encode("Command", arguments=["jsbuild", *words])
        action = encode(
            "Action",
            command_digest=Digest.of(command)._asdict(),
            input_root_digest=Digest.of(b"")._asdict(),
        )
        return cls(action, command)

    @property
    def digest(self) -> Digest:
        return Digest.of(self.action)


class OutputFile(NamedTuple):
    path: str
    digest: Digest
    is_executable: bool = False


def result_fields(files: Iterable[OutputFile]) -> dict[str, Any]:
    """The fields of an `ActionResult`."""
    ordered = sorted(files)
    return {
        "output_files": [file._asdict() | {"digest": file.digest._asdict()} for file in ordered]
    }


class Transport(Protocol):
    """Calls block, come from many threads, and raise RemoteError. Nothing is verified here."""

    def get_entry(self, key: Key) -> bytes | None:
        """An encoded `ActionResult`."""

    def put_entry(self, key: Key, files: Sequence[OutputFile]) -> None: ...

    def batches(self, digests: Sequence[Digest]) -> list[list[Digest]]:
        """The groups in which the calls below take blobs."""

    def read(self, batch: Sequence[Digest]) -> dict[Digest, bytes]:
        """The blobs that the server has. Reading stops soon after a blob's stated size."""

    def missing(self, batch: Sequence[Digest]) -> list[Digest]: ...

    def write(self, batch: Mapping[Digest, bytes]) -> None: ...

    def close(self) -> None: ...


def receive(chunks: Iterable[bytes], limit: int, progress: Progress) -> bytes:
    """A stream's bytes. More than `limit` of them means that it was cut short."""
    parts = []
    for chunk in chunks:
        parts.append(chunk)
        progress(len(chunk))
        limit -= len(chunk)
        if limit < 0:
            break
    return b"".join(parts)


def send(data: bytes, progress: Progress) -> Iterable[tuple[int, bytes]]:
    """Offsets and chunks."""
    for offset in range(0, len(data), CHUNK_BYTES):
        chunk = data[offset : offset + CHUNK_BYTES]
        yield offset, chunk
        progress(len(chunk))
