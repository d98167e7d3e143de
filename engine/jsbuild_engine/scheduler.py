"""Runs a graph of steps on threads, each after those that it needs."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from graphlib import TopologicalSorter
from queue import SimpleQueue
from typing import TypeVar

Step = TypeVar("Step", bound=Hashable)


def run_steps(
    needs: Mapping[Step, Iterable[Step]],
    run: Callable[[Step], None],
    *,
    threads: int,
    keep_going: bool,
    is_quick: Callable[[Step], bool],
) -> dict[Step, Exception]:
    """The failures. Steps that need a failed one never run.

    Quick steps go first, and still run after a failure, so that finished work is not lost.
    """
    graph = TopologicalSorter(needs)
    graph.prepare()
    ready: deque[Step] = deque()
    finished: SimpleQueue[tuple[Step, Exception | None]] = SimpleQueue()
    failures: dict[Step, Exception] = {}
    running = 0

    def attempt(step: Step) -> None:
        try:
            run(step)
            finished.put((step, None))
        except Exception as error:
            finished.put((step, error))

    while True:
        for step in graph.get_ready():
            (ready.appendleft if is_quick(step) else ready.append)(step)
        while ready and (
            is_quick(ready[0]) or (running < threads and (keep_going or not failures))
        ):
            running += 1
            # A daemon, so that Ctrl-C need not wait for it.
            threading.Thread(target=attempt, args=[ready.popleft()], daemon=True).start()
        if not running:
            return failures
        step, error = finished.get()
        running -= 1
        if error is None:
            graph.done(step)
        else:
            failures[step] = error
