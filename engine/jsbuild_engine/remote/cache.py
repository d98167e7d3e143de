"""One build's use of the remote cache. A fault costs a miss and, once, a warning."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from jsbuild_engine.action import Blob, Result
from jsbuild_engine.blob_store import BlobStore
from jsbuild_engine.errors import TransientError
from jsbuild_engine.file_system import FileSystem
from jsbuild_engine.remote import index, input_lists, results
from jsbuild_engine.remote.endpoint import read_endpoint
from jsbuild_engine.remote.server import Server
from jsbuild_engine.remote.transport import DamageError, Digest, Key, RemoteError, ServerError
from jsbuild_engine.remote_cache import InputList, RemoteCache, RemoteSettings

_PARALLEL_UPLOADS = 32

Found = tuple[InputList, Result]


def connect(
    settings: RemoteSettings, files: FileSystem, store: BlobStore, warn: Callable[[str], None]
) -> RemoteCache:
    """Raises UsageError for wrong settings. Nothing is sent until something is asked for."""
    return _Cache(settings, files, store, warn)


class _Cache:
    def __init__(
        self,
        settings: RemoteSettings,
        files: FileSystem,
        store: BlobStore,
        warn: Callable[[str], None],
    ) -> None:
        self._endpoint = read_endpoint(settings, files.root)
        self._server = Server(self._endpoint)
        self._bounds = input_lists.Bounds(files)
        self._store = store
        self._warn = warn
        self._is_uploading = settings.upload
        self._uploads: list[threading.Thread] = []
        self._upload_slots = threading.Semaphore(_PARALLEL_UPLOADS)
        self._lock = threading.Lock()
        self._counts = Counter(remote_hits=0, remote_misses=0, remote_uploads=0)
        self._has_warned = False
        self.has_failed = False

    def find(
        self, key: str, discovers: bool, result_key: Callable[[InputList], str]
    ) -> Found | None:
        found: Found | None = None
        try:
            if discovers:
                found = self._search(key, result_key)
            elif only := self._first_result([result_key(())]):
                found = (), only[1]
        except DamageError as error:
            self._report(error, "That part is built here.")
        except ServerError as error:
            self._report(error, "Building without it.")
            self._server.stop(error)
        self._count("remote_hits" if found else "remote_misses")
        return found

    def upload(self, key: str, inputs: InputList | None, result_key: str, result: Result) -> None:
        if self._is_uploading:
            arguments = (key, inputs, result_key, result)
            thread = threading.Thread(target=self._try_upload, args=arguments, daemon=True)
            thread.start()
            self._uploads.append(thread)

    def close(self) -> Mapping[str, int]:
        for thread in self._uploads:
            thread.join()
        self.has_failed = self._server.is_stopped
        self._server.stop(ServerError("is closed"))
        return {
            **self._counts,
            "remote_bytes_downloaded": sum(self._server.downloaded),
            "remote_bytes_uploaded": sum(self._server.uploaded),
        }

    def _search(self, key: str, result_key: Callable[[InputList], str]) -> Found | None:
        """The newest list usually fits. The others are tried together, in as few round trips."""
        recent = index.recent_lists(self._server, key)
        if any(digest.size_bytes > input_lists.MAX_PACKED_BYTES for digest in recent):
            raise DamageError("holds an input list that is too large")
        for digests in (recent[:1], recent[1:]):
            packed: dict[Digest, bytes] = {}
            self._download(digests, packed.__setitem__)
            candidates = {}
            for data in packed.values():
                if self._bounds.allow(inputs := input_lists.unpack(data)):
                    candidates[result_key(inputs)] = data
            if found := self._first_result(list(candidates)):
                return input_lists.unpack(candidates[found[0]]), found[1]
        return None

    def _first_result(self, keys: Sequence[str]) -> tuple[str, Result] | None:
        entries = self._server.entries([Key.of("result", key) for key in keys])
        for key, files in zip(keys, entries, strict=True):
            if files is not None:
                result = results.from_files(key, files)
                absent = [_digest(blob) for blob in result.values() if not self._store.has(blob)]
                if self._download(absent, lambda _, data: self._store.add(data)):
                    return key, result
        return None

    def _download(self, digests: Sequence[Digest], keep: Callable[[Digest, bytes], object]) -> bool:
        is_whole = self._server.download(digests, keep)
        if not is_whole:
            self._report("has lost a file, or sent wrong bytes", "That part is built here.")
        return is_whole

    def _try_upload(
        self, key: str, inputs: InputList | None, result_key: str, result: Result
    ) -> None:
        # A blob that has left the local store cannot be sent, which is only a miss for others.
        with self._upload_slots, suppress(TransientError, OSError):
            try:
                if flaw := results.find_flaw(result):
                    self._report(f"gets no copy of a result: {flaw}", "Others build it too.")
                elif self._is_uploading:
                    self._upload(key, inputs, result_key, result)
            except RemoteError as error:
                self._is_uploading = False  # Credentials may still allow reading.
                self._report(error, "Nothing more is uploaded.")

    def _upload(self, key: str, inputs: InputList | None, result_key: str, result: Result) -> None:
        """Whatever names a thing goes up after it, so an upload may stop at any point."""
        blobs: dict[Digest, Callable[[], bytes]]
        blobs = {_digest(blob): partial(self._store.read, blob) for blob in result.values()}
        packed = None if inputs is None else input_lists.pack(inputs)
        if packed:
            blobs[Digest.of(packed)] = lambda: packed
        self._server.upload(blobs)
        if self._server.ensure_entry(
            Key.of("result", result_key), results.to_files(result_key, result)
        ):
            self._count("remote_uploads")
        if packed:
            index.add_list(self._server, key, Digest.of(packed))

    def _count(self, name: str) -> None:
        with self._lock:
            self._counts[name] += 1

    def _report(self, problem: RemoteError | str, consequence: str) -> None:
        with self._lock:
            is_first, self._has_warned = not self._has_warned, True
        if is_first:
            self._warn(f"warning: the remote cache {self._endpoint.url} {problem}. {consequence}")


def _digest(blob: Blob) -> Digest:
    return Digest(blob.digest, blob.size)
