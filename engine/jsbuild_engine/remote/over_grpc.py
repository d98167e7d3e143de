"""The cache services of the Remote Execution API. The URL's path is the instance name."""

from __future__ import annotations

import os
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from jsbuild_engine.remote.endpoint import CREDENTIALS_HINT, TRUST_HINT, Endpoint
from jsbuild_engine.remote.messages import Message, decode, encode
from jsbuild_engine.remote.transport import (
    Digest,
    Key,
    OutputFile,
    PassingError,
    Progress,
    ServerError,
    receive,
    result_fields,
    send,
)

# Read as the library loads. It must neither log on its own nor wait for calls when we fork.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

import grpc

_ACTION_CACHE = "/build.bazel.remote.execution.v2.ActionCache"
_STORAGE = "/build.bazel.remote.execution.v2.ContentAddressableStorage"
_BYTE_STREAM = "/google.bytestream.ByteStream"

_BATCH_BYTES = 512 << 10  # Far below the 4 MiB of a message, as only a whole batch is progress.
_FRAMING_BYTES = 100  # What each blob adds to a batch.
_OK, _NOT_FOUND = 0, 5
_PASSING = ("UNAVAILABLE", "RESOURCE_EXHAUSTED", "ABORTED", "INTERNAL")


class _NotFoundError(ServerError):
    pass


class GrpcTransport:
    def __init__(self, endpoint: Endpoint, progress: Progress) -> None:
        url = urlsplit(endpoint.url)
        self._instance = url.path.strip("/")
        self._metadata = tuple(endpoint.headers.items())
        self._progress = progress
        self._is_secure = endpoint.is_secure
        address = url.netloc if url.port else f"{url.netloc}:{443 if endpoint.is_secure else 80}"
        if endpoint.is_secure:
            roots = endpoint.certificates.encode() if endpoint.certificates else None
            self._channel = grpc.secure_channel(address, grpc.ssl_channel_credentials(roots))
        else:
            self._channel = grpc.insecure_channel(address)

    def get_entry(self, key: Key) -> bytes | None:
        try:
            return self._call(_ACTION_CACHE, "GetActionResult", action_digest=key.digest._asdict())
        except _NotFoundError:
            return None

    def put_entry(self, key: Key, files: Sequence[OutputFile]) -> None:
        # The API lets a server insist on having the Action and its Command.
        self.write({Digest.of(blob): blob for blob in key})
        self._call(
            _ACTION_CACHE,
            "UpdateActionResult",
            action_digest=key.digest._asdict(),
            action_result=result_fields(files),
        )

    def batches(self, digests: Sequence[Digest]) -> list[list[Digest]]:
        batches: list[list[Digest]] = []
        room = 0
        for digest in sorted(digests, key=lambda digest: digest.size_bytes):
            room -= digest.size_bytes + _FRAMING_BYTES
            if room < 0:
                batches.append([])
                room = _BATCH_BYTES - digest.size_bytes - _FRAMING_BYTES
            batches[-1].append(digest)
        return batches

    def read(self, batch: Sequence[Digest]) -> dict[Digest, bytes]:
        if batch[0].size_bytes > _BATCH_BYTES:
            try:
                return {batch[0]: self._read_stream(batch[0])}
            except _NotFoundError:
                return {}
        answer = self._storage("BatchReadBlobs", digests=[digest._asdict() for digest in batch])
        _check_statuses(answer, (_OK, _NOT_FOUND))
        found = [each for each in answer.responses if each.status.code == _OK]
        self._progress(sum(len(each.data) for each in found))
        return {Digest.from_message(each.digest): each.data for each in found}

    def missing(self, batch: Sequence[Digest]) -> list[Digest]:
        answer = self._storage("FindMissingBlobs", blob_digests=[d._asdict() for d in batch])
        missing = set(map(Digest.from_message, answer.missing_blob_digests))
        return [digest for digest in batch if digest in missing]

    def write(self, batch: Mapping[Digest, bytes]) -> None:
        first = next(iter(batch))
        if first.size_bytes > _BATCH_BYTES:
            self._write_stream(first, batch[first])
            return
        blobs = [{"digest": digest._asdict(), "data": data} for digest, data in batch.items()]
        _check_statuses(self._storage("BatchUpdateBlobs", requests=blobs), (_OK,))
        self._progress(sum(map(len, batch.values())))

    def close(self) -> None:
        self._channel.close()

    def _read_stream(self, digest: Digest) -> bytes:
        request = encode("ReadRequest", resource_name=self._resource("", digest))
        with self._failures("Read"):
            call = self._channel.unary_stream(f"{_BYTE_STREAM}/Read")
            answers = call(request, metadata=self._metadata)
            chunks = (decode("ReadResponse", answer).data for answer in answers)
            try:
                return receive(chunks, digest.size_bytes, self._progress)
            finally:
                answers.cancel()

    def _write_stream(self, digest: Digest, data: bytes) -> None:
        name = self._resource(f"uploads/{uuid.uuid4()}/", digest)
        requests = (
            encode(
                "WriteRequest",
                resource_name=name,
                write_offset=offset,
                finish_write=offset + len(chunk) == len(data),
                data=chunk,
            )
            for offset, chunk in send(data, self._progress)
        )
        with self._failures("Write"):
            call = self._channel.stream_unary(f"{_BYTE_STREAM}/Write")
            answer = decode("WriteResponse", call(requests, metadata=self._metadata))
        if answer.committed_size != len(data):
            raise PassingError("kept only part of a file")

    def _resource(self, upload: str, digest: Digest) -> str:
        return f"{self._instance}/{upload}blobs/{digest.hash}/{digest.size_bytes}".lstrip("/")

    def _storage(self, method: str, **fields: Any) -> Message:
        return decode(f"{method}Response", self._call(_STORAGE, method, **fields))

    def _call(self, service: str, method: str, **fields: Any) -> bytes:
        request = encode(f"{method}Request", instance_name=self._instance, **fields)
        with self._failures(method):
            call = self._channel.unary_unary(f"{service}/{method}")
            answer: bytes = call(request, metadata=self._metadata)
            return answer

    @contextmanager
    def _failures(self, method: str) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            code = error.code().name
            answer = f"answered {method} with {code}"
            if code == "NOT_FOUND":
                raise _NotFoundError(answer) from None
            if code in ("UNAUTHENTICATED", "PERMISSION_DENIED"):
                raise ServerError(f"{answer}. {CREDENTIALS_HINT}") from None
            if code == "INVALID_ARGUMENT":
                raise ServerError(f"{answer}. Check the instance name, the URL's path") from None
            if code == "UNAVAILABLE":
                answer = "cannot be reached" + (f". {TRUST_HINT}" if self._is_secure else "")
            raise (PassingError if code in _PASSING else ServerError)(answer) from None


def _check_statuses(answer: Message, expected: tuple[int, ...]) -> None:
    for each in answer.responses:
        if each.status.code not in expected:
            raise PassingError(f"answered a batch of files with gRPC status {each.status.code}")
