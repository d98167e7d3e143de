"""A Node process of one job's own, for work that takes several turns or runs a library's tools."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from queue import SimpleQueue
from typing import Any

from jsbuild_engine.job import Job
from jsbuild_toolchain.transform.pool import Pool, Reply, Step, Task
from jsbuild_toolchain.transform.reads import Reads


class Session:
    def __init__(self, job: Job, endings: tuple[str, ...]) -> None:
        self._job = job
        self._pool = Pool()
        self._reads = Reads(job, endings)
        self._keys = map(str, count())
        self._finished: SimpleQueue[Task] = SimpleQueue()
        self._last: Task | None = None
        self._unanswered = 0

    def send(self, request: dict[str, Any], payload: object = None) -> None:
        """Never waits for Node. With "project" in a request, what Node reads is recorded."""
        message = json.dumps(request).encode()
        task = Task(next(self._keys), message, json.dumps(payload).encode(), None)
        self._unanswered += 1
        self._pool.run(task, self._finished.put, self._job.tool, 1)

    def receive(self) -> Reply:
        """The next reply. What Node read for it is an input of the job by now."""
        self._last = task = self._finished.get()
        self._unanswered -= 1
        self._reads.record(task.step)
        assert task.reply is not None
        return task.reply

    def files_read(self) -> Iterator[str]:
        step: Step | None = self._last.step if self._last else None
        while step:
            yield from (path for asked, path, answer in step.reads if asked == "read" and answer)
            step = step.earlier

    def close(self) -> None:
        for _ in range(self._unanswered):
            self._last = self._finished.get()
        self._pool.retire(self._last.worker if self._last else None)


@contextmanager
def open_session(job: Job, endings: tuple[str, ...] = ("",)) -> Iterator[Session]:
    session = Session(job, endings)
    try:
        yield session
    finally:
        session.close()
