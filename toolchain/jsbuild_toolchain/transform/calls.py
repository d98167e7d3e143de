"""Requests to Node, remembered in the memo with whatever else their answers depend on."""

from __future__ import annotations

import json
import time
from collections import deque
from collections.abc import Callable, Generator, Mapping
from functools import partial
from hashlib import sha256
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from jsbuild_engine.errors import InputChangedError
from jsbuild_engine.job import Job
from jsbuild_toolchain.transform.pool import POOL, Context, Reply, Task
from jsbuild_toolchain.transform.reads import NO_READS, Reads

T = TypeVar("T")

# Work that may wait for Node: it yields a task, and is sent that task's finished twin.
Work = Generator[Task, Task, T]


class Scheduler(Generic[T]):
    """Runs one job's pieces of work on its thread, each until it has to wait."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._results: deque[T] = deque()
        self._resumable: SimpleQueue[tuple[Work[T], Task]] = SimpleQueue()
        self._waiting = 0

    def start(self, work: Work[T], finished: Task | None = None) -> None:
        try:
            task = next(work) if finished is None else work.send(finished)
        except StopIteration as stop:
            self._results.append(stop.value)
        else:
            self._waiting += 1
            POOL.run(task, partial(self._wake, work), self._job.tool, self._job.jobs)

    def _wake(self, work: Work[T], task: Task) -> None:
        self._resumable.put((work, task))

    def next(self) -> T | None:
        while self._waiting and not self._results:
            self._waiting -= 1
            self.start(*self._resumable.get())
        return self._results.popleft() if self._results else None


class Calls:
    def __init__(self, job: Job, context: Context, common: Mapping[str, Any]) -> None:
        """`common` is part of every request that runs the app's code."""
        self._job = job
        self._common = common
        self._context = context
        self._reads = Reads(job)
        self._started = time.monotonic()
        self._context_key = ascii((job.files.relative(context.project), context.env))

    def plain(
        self, request: str, source: bytes, keep: Callable[[Reply], Any], counted: bool
    ) -> Work[Any]:
        """`keep` of the reply to a request that depends on nothing but itself."""
        key = request + sha256(source).hexdigest()
        if not POOL.has(key) and (value := self._job.memo.get(key)) is not None:
            return value
        task = yield Task(key, request.encode(), source, None)
        return self._settle(task, keep, counted, lambda value: self._job.memo.put(key, value))

    def in_project(
        self,
        request: dict[str, Any],
        path: str,
        source: bytes,
        keep: Callable[[Reply], Any],
        counted: bool,
        aside: Mapping[str, Any] | None = None,
    ) -> Work[Any]:
        """The same for a request about a file, which runs the app's own code.

        `aside` is sent too, and must make no difference to the reply.
        """
        job, context = self._job, self._context
        root = job.files.root
        request = {**request, **self._common}
        about = json.dumps([request, job.files.relative(path)])
        key = f"{self._context_key}{about}{sha256(source).hexdigest()}"
        known = None if POOL.has(root + key) else job.memo.get(key)
        if known is not None:
            record, location, value = known
            if location in (None, root) and self._reads.adopt(record):
                if location:
                    job.files.depend_on_location()
                return value
        message = json.dumps(
            {
                **(aside or {}),
                **request,
                "file": path,
                "project": context.project,
                "env": dict(context.env),
            }
        )
        while True:
            task = yield Task(root + key, message.encode(), source, context)
            try:
                record = self._reads.record(task.step) if task.step else NO_READS
                break
            except InputChangedError:
                POOL.forget(task)
                POOL.retire(task.worker)
                # A worker from an earlier build may hold old code. A new one saw a live edit.
                if task.worker is None or task.worker.entered > self._started:
                    raise
        location = root if json.dumps(root)[1:-1] in json.dumps(task.reply) else None
        if location:
            job.files.depend_on_location()
        return self._settle(
            task, keep, counted, lambda value: job.memo.put(key, (record, location, value))
        )

    def _settle(
        self, task: Task, keep: Callable[[Reply], Any], counted: bool, put: Callable[[Any], None]
    ) -> Any:
        """A reply with an error is returned as it is, and never remembered."""
        reply = task.reply
        assert reply is not None
        if "error" in reply:
            POOL.forget(task)
            return reply
        value = keep(reply)
        if POOL.has(task.key):
            put(value)
        if POOL.forget(task) and counted:
            self._job.count("modules_transformed")
            if reply.get("usedBabel"):
                self._job.count("modules_through_babel")
        return value
