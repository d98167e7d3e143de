"""The Node workers of this process, which all jobs share."""

import json
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from jsbuild_toolchain.node_process import NodeProcess, take_node

_MAX_WORKERS = 8
_BACKLOG_PER_WORKER = 6  # Fewer files are compiled sooner than another Node starts.
_FILES_AHEAD = 24
_BYTES_AHEAD = 300_000  # So that files do not wait behind a large one while a worker is idle.

Reply = dict[str, Any]


class Context(NamedTuple):
    """What the app's own code can see of its process. A worker keeps the first that it is given."""

    project: str
    env: tuple[tuple[str, str], ...]


class Step:
    """What a worker read for one request. Loaded code remembers, so earlier steps count too."""

    def __init__(self, earlier: "Step | None", reads: list[list[str]]) -> None:
        self.earlier = earlier
        self.reads = reads
        self.record: str | None = None  # Its key in the memo, once a job has checked it.


class Task:
    """One request, however many jobs wait for it."""

    def __init__(self, key: str, request: bytes, source: bytes, context: Context | None) -> None:
        self.key = key
        self.message = len(request).to_bytes(4) + len(source).to_bytes(4) + request + source
        self.context = context
        self.waiters: list[Callable[[Task], object]] = []
        self.reply: Reply | None = None
        self.step: Step | None = None
        self.worker: Worker | None = None


class Worker:
    """A Node process, with a thread that writes to it and one that reads from it."""

    def __init__(self, pool: "Pool", tool: Mapping[str, str]) -> None:
        self.pool = pool
        self.context: Context | None = None
        self.entered = 0.0  # When it was given its context.
        self.step: Step | None = None
        self.sent: deque[Task] = deque()
        self.retired = False
        self._unwritten: deque[bytes] = deque()
        self._wake = threading.Condition(pool.lock)
        threading.Thread(target=self._run, args=(tool,), daemon=True).start()

    def has_room(self) -> bool:
        sent = self.sent
        return len(sent) < _FILES_AHEAD and sum(len(t.message) for t in sent) < _BYTES_AHEAD

    def send(self, task: Task) -> None:
        if task.context and not self.context:
            self.context, self.entered = task.context, time.monotonic()
        self.sent.append(task)
        self._unwritten.append(task.message)
        self._wake.notify()

    def retire(self) -> None:
        """It answers what it has been sent, and exits."""
        self.retired = True
        self._wake.notify()

    def _write(self, descriptor: int) -> None:
        with suppress(BrokenPipeError), open(descriptor, "wb") as requests:
            while True:
                with self._wake:
                    self._wake.wait_for(lambda: self._unwritten or self.retired)
                    batch = b"".join(self._unwritten)
                    self._unwritten.clear()
                if not batch:
                    return
                requests.write(batch)
                requests.flush()

    def _run(self, tool: Mapping[str, str]) -> None:
        try:
            ending = self._serve(take_node(dict(tool), self.pool.preload))
        except (OSError, ValueError) as error:
            ending = f"cannot run {tool['node']}: {error}"
        self.pool.on_exit(self, ending)

    def _serve(self, node: NodeProcess) -> str:
        """Passes on replies until the process ends, and says how it did."""
        threading.Thread(target=self._write, args=(node.requests,), daemon=True).start()
        printed: deque[bytes] = deque(maxlen=12)

        def drain() -> None:
            with open(node.printed, "rb") as output:
                printed.extend(output)

        draining = threading.Thread(target=drain, daemon=True)
        draining.start()
        with open(node.replies, "rb", buffering=1 << 18) as replies:
            for line in replies:
                if line.endswith(b"\n"):
                    self.pool.on_reply(self, json.loads(line))
        status = os.waitstatus_to_exitcode(os.waitpid(node.pid, 0)[1])
        draining.join(1)
        how = f"signal {-status}" if status < 0 else f"exit code {status}"
        said = "".join(f"\n  {line.decode(errors='replace').rstrip()[:200]}" for line in [*printed])
        return f"Node stopped with {how} while compiling this file{said}"


class Pool:
    def __init__(self, preload: str = "") -> None:
        self.preload = preload  # See NodeProcess.
        self.lock = threading.RLock()
        self._workers: list[Worker] = []
        self._queues: dict[Context | None, deque[Task]] = {}
        self._tasks: dict[str, Task] = {}
        self._tool: Mapping[str, str] = {}
        self._size = 1

    def has(self, key: str) -> bool:
        return key in self._tasks

    def run(
        self, task: Task, waiter: Callable[[Task], object], tool: Mapping[str, str], jobs: int
    ) -> None:
        """Calls `waiter`, on any thread, with this task or a running one that has its key."""
        with self.lock:
            self._tool, self._size = tool, max(1, min(jobs, _MAX_WORKERS))
            known = self._tasks.setdefault(task.key, task)
            if known.reply is not None:
                waiter(known)
                return
            known.waiters.append(waiter)
            if known is task:
                self._queues.setdefault(task.context, deque()).append(task)
                self._dispatch()

    def forget(self, task: Task) -> bool:
        """Ends the sharing of a finished task. True for the first caller only."""
        with self.lock:
            return self._tasks.get(task.key) is task and self._tasks.pop(task.key) is task

    def retire(self, worker: Worker | None) -> None:
        """Replaces a worker, as when it holds code or data that has changed on disk."""
        with self.lock:
            if worker in self._workers:
                self._workers.remove(worker)
                worker.retire()
                self._dispatch()

    def on_reply(self, worker: Worker, reply: Reply) -> None:
        with self.lock:
            task = worker.sent.popleft()
            if reads := reply.pop("reads", None):
                worker.step = Step(worker.step, reads)
            task.step, task.worker = worker.step, worker
            self._finish(task, reply)
            self._dispatch()

    def on_exit(self, worker: Worker, ending: str) -> None:
        with self.lock:
            if worker.sent:
                culprit = worker.sent.popleft()
                self.forget(culprit)
                self._finish(culprit, {"error": ending, "crashed": True})
            while worker.sent:
                task = worker.sent.pop()
                self._queues.setdefault(task.context, deque()).appendleft(task)
            self.retire(worker)
            self._dispatch()

    def _finish(self, task: Task, reply: Reply) -> None:
        task.reply, task.message = reply, b""
        while task.waiters:
            task.waiters.pop()(task)

    def _dispatch(self) -> None:
        # The app's own code goes first: few workers can run it, and every file may wait for it.
        for context in sorted(self._queues, key=lambda context: context is None):
            queue = self._queues[context]
            while queue and (worker := self._worker_for(context)):
                is_loading = context and not worker.context
                worker.send(queue.popleft())
                # Files pile up while it loads the app's code: another can get ready for them.
                if is_loading and len(self._workers) < min(self._size, 2):
                    self._workers.append(Worker(self, self._tool))
            if not queue:
                del self._queues[context]

    def _worker_for(self, context: Context | None) -> Worker | None:
        workers = self._workers
        able = [w for w in workers if context is None or w.context in (None, context)]
        if not able and len(workers) >= self._size:
            idle = next((w for w in workers if not w.sent), None)
            if idle is None:
                return None
            workers.remove(idle)
            idle.retire()
        if len(workers) < self._size and all(
            len(w.sent) >= _BACKLOG_PER_WORKER or not w.has_room() for w in able
        ):
            workers.append(Worker(self, self._tool))
            return workers[-1]
        # Loading the app's Babel or codegen is slow, so a worker that has done so is preferred.
        return min(
            (w for w in able if w.has_room()),
            key=lambda w: (context is not None and w.context is None, len(w.sent)),
            default=None,
        )


POOL = Pool("compile")
