"""What the engine and a worker say to each other, as built-in values over a pipe."""

import marshal
import threading
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from jsbuild_engine.observation import Observations, Stamps


class Request(NamedTuple):
    build: str  # Jobs of one build share their folder listings.
    root: str
    roots: dict[str, str]
    function: str
    arguments: bytes  # Pickled. A rule file's classes exist only once its function is loaded.
    inputs: dict[str, str]
    tables: dict[str, str]
    generated: dict[str, str]
    env: dict[str, str]
    tool: dict[str, str]
    folder: str
    memo: str
    code_digest: str
    jobs: int
    stamps: Stamps  # That the engine has just checked, so that the job need not.


class Reply(NamedTuple):
    error: str | None
    transient: bool
    attribute: str | None  # The one that the error is about.
    observations: Observations
    warnings: list[str]
    counts: dict[str, int]
    spans: list[tuple[str, float, float]]


class Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._sending = threading.Lock()

    def send(self, message: Any) -> None:
        data = marshal.dumps(message)
        with self._sending:
            self._outgoing.write(len(data).to_bytes(8) + data)
            self._outgoing.flush()

    def __iter__(self) -> Iterator[Any]:
        """Messages, until the other end is gone."""
        while size := int.from_bytes(self._incoming.read(8)):
            data = self._incoming.read(size)
            if len(data) < size:
                return
            yield marshal.loads(data)
