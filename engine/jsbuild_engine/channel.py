"""Messages of built-in types between the engine and a worker, over a pipe."""

from __future__ import annotations

import marshal
import threading
from collections.abc import Iterator
from typing import IO, Any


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
