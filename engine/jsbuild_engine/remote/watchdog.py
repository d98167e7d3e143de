"""Runs requests in parallel, and gives up on a server that holds the build back.

Time-outs on sockets would not do: they miss name look-ups and a server that drips bytes, and they
add up. Here all requests share one allowance, and run on threads that nobody has to wait for.
"""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

from jsbuild_engine.remote.endpoint import MAX_CONNECTIONS
from jsbuild_engine.remote.transport import PassingError, ServerError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# A wait is free when it is no longer than a sound server needs for what it then delivers.
_SECONDS_PER_ANSWER = 0.3
_BYTES_PER_SECOND = 512 << 10
_RETRY_PAUSES = (0.05, 0.3)


class Watchdog:
    def __init__(self, allowance: float) -> None:
        """`allowance` is in seconds, for the whole build."""
        self._stalled = f"is too slow or does not answer (waited {allowance:g} s)"
        self._allowance = allowance
        self._lock = threading.Lock()
        self._connections = threading.Semaphore(MAX_CONNECTIONS)
        self._waiting: set[threading.Event] = set()
        self._since = 0.0  # When the allowance was last charged, while anyone waits.
        self.failure: ServerError | None = None

    def moved(self, size: int) -> None:
        with self._lock:
            self._charge(size / _BYTES_PER_SECOND)

    def stop(self, failure: ServerError) -> None:
        """Makes every call to `each`, running or to come, raise `failure`."""
        with self._lock:
            self.failure = self.failure or failure
            for event in self._waiting:
                event.set()

    def each(self, request: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        """`request` of every item, in order; or the first error."""
        if not items:
            return []
        pending = deque(enumerate(items))
        outcomes: dict[int, Outcome] = {}
        errors: list[Exception] = []
        done = threading.Event()

        def work() -> None:
            while True:
                with self._connections:
                    with self._lock:
                        if not pending or done.is_set():
                            return
                        position, item = pending.popleft()
                    try:
                        outcomes[position] = self._with_retries(request, item)
                    except Exception as error:
                        errors.append(error)
                with self._lock:
                    self._charge(_SECONDS_PER_ANSWER)
                if errors or len(outcomes) == len(items):
                    done.set()

        with self._lock:
            if self.failure:
                raise self.failure
            if not self._waiting:
                self._since = time.monotonic()
            self._waiting.add(done)
        try:
            for _ in items[:MAX_CONNECTIONS]:
                threading.Thread(target=work, daemon=True).start()
            while not done.wait(max(0, self._left())):
                if self._left() <= 0:
                    self.stop(ServerError(self._stalled))
        finally:
            done.set()
            with self._lock:
                self._waiting.remove(done)
        if len(outcomes) < len(items):
            raise self.failure or errors[0]
        return [outcomes[position] for position in range(len(items))]

    def _with_retries(self, request: Callable[[Item], Outcome], item: Item) -> Outcome:
        for pause in _RETRY_PAUSES:
            try:
                return request(item)
            except PassingError:
                time.sleep(pause)
        return request(item)

    def _charge(self, free_seconds: float) -> None:
        if self._waiting:
            now = time.monotonic()
            self._allowance -= max(0, now - self._since - free_seconds)
            self._since = now

    def _left(self) -> float:
        with self._lock:
            return self._allowance - (time.monotonic() - self._since)
