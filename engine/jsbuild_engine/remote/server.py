"""A cache server of either protocol, with every download verified and every wait bounded."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

from google.protobuf.message import DecodeError

from jsbuild_engine.errors import UsageError
from jsbuild_engine.remote.endpoint import Endpoint
from jsbuild_engine.remote.messages import decode
from jsbuild_engine.remote.transport import (
    DamageError,
    Digest,
    Key,
    OutputFile,
    Progress,
    ServerError,
    Transport,
)
from jsbuild_engine.remote.watchdog import Item, Outcome, Watchdog


class Server:
    """Calls block, may come from many threads, and raise RemoteError."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._watchdog = Watchdog(endpoint.timeout)
        self._transport = _open(endpoint, self._watchdog.moved)
        self._damaged: set[Digest] = set()  # A server that claims to have these is not believed.
        self.downloaded: list[int] = []  # Sizes; appending is safe from any thread.
        self.uploaded: list[int] = []

    def entries(self, keys: Sequence[Key]) -> list[list[OutputFile] | None]:
        return self._each(self._entry, keys)

    def put_entries(self, entries: Mapping[Key, Sequence[OutputFile]]) -> None:
        self._each(lambda key: self._transport.put_entry(key, entries[key]), list(entries))

    def ensure_entry(self, key: Key, files: Sequence[OutputFile]) -> bool:
        """Whether it had to be written."""
        with suppress(DamageError):
            if sorted(self.entries([key])[0] or ()) == sorted(files):
                return False
        self.put_entries({key: files})
        return True

    def download(self, digests: Iterable[Digest], keep: Callable[[Digest, bytes], object]) -> bool:
        """Hands each sound blob to `keep`, on some thread. False if one is missing or wrong."""
        wanted = set(digests)
        empty = Digest.of(b"")
        if empty in wanted:  # Servers need not store it.
            keep(empty, b"")

        def read(batch: list[Digest]) -> None:
            blobs = self._transport.read(batch)
            for digest in batch:
                if digest in blobs and Digest.of(blobs[digest]) == digest:
                    self.downloaded.append(digest.size_bytes)
                    keep(digest, blobs[digest])
                else:
                    failed.append(digest)

        failed: list[Digest] = []
        self._each(read, self._transport.batches(list(wanted - {empty})))
        self._damaged.update(failed)
        return not failed

    def upload(self, blobs: Mapping[Digest, Callable[[], bytes]]) -> None:
        """Sends the blobs that the server lacks, loading each only then."""

        def write(batch: list[Digest]) -> None:
            needed = {*self._transport.missing(batch), *self._damaged.intersection(batch)}
            if needed:
                self._transport.write({digest: blobs[digest]() for digest in needed})
                self.uploaded.append(sum(digest.size_bytes for digest in needed))

        self._each(write, self._transport.batches([d for d in blobs if d.size_bytes]))

    @property
    def is_stopped(self) -> bool:
        return self._watchdog.failure is not None

    def stop(self, failure: ServerError) -> None:
        self._watchdog.stop(failure)
        self._transport.close()

    def _entry(self, key: Key) -> list[OutputFile] | None:
        data = self._transport.get_entry(key)
        if data is None:
            return None
        self.downloaded.append(len(data))
        return [
            OutputFile(file.path, Digest.from_message(file.digest), file.is_executable)
            for file in decode("ActionResult", data).output_files
        ]

    def _each(self, request: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        try:
            return self._watchdog.each(request, items)
        except DecodeError:
            raise DamageError("sent an answer that is no cache entry") from None


def _open(endpoint: Endpoint, progress: Progress) -> Transport:
    if not endpoint.url.startswith("grpc"):
        from jsbuild_engine.remote.over_http import HttpTransport

        return HttpTransport(endpoint, progress)
    try:
        from jsbuild_engine.remote.over_grpc import GrpcTransport
    except ModuleNotFoundError:
        raise UsageError(
            f"the remote cache {endpoint.url} needs gRPC, which is not installed\n"
            f'  install jsbuild with its "grpc" extra, or add grpcio to its environment'
        ) from None
    return GrpcTransport(endpoint, progress)
