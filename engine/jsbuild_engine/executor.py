"""Runs actions in sandboxed child processes, and owns those processes."""

from __future__ import annotations

import os
import pickle
import subprocess
import threading
import time
from collections import Counter

from jsbuild_engine.action import Action, Call, Command, Result
from jsbuild_engine.blob_store import BlobStore
from jsbuild_engine.errors import BuildError, TransientError
from jsbuild_engine.folders import temporary_folder
from jsbuild_engine.head_start import worker_for
from jsbuild_engine.keys import Inputs
from jsbuild_engine.observation import Observations, Stamps
from jsbuild_engine.report import Listener, Span
from jsbuild_engine.sandbox import Sandbox, kill
from jsbuild_engine.tool import Tool, ToolSetup
from jsbuild_engine.worker_process import WorkerProcess, plan_worker
from jsbuild_engine.worker_protocol import Request
from jsbuild_engine.workspace import Workspace


class Executor:
    """Workers stay warm from one build to the next, until `close`."""

    def __init__(self, sandbox: Sandbox, jobs: int, listener: Listener) -> None:
        self.sandbox = sandbox
        self._jobs = jobs
        self._listener = listener
        self._slots = threading.Semaphore(jobs)
        self._starting = threading.Lock()
        self._workers: dict[Tool | None, WorkerProcess] = {}
        self._commands: set[subprocess.Popen[bytes]] = set()
        self._closed = False
        self.begin_build()

    def begin_build(self) -> None:
        self._build = os.urandom(8).hex()
        self._warned: set[str] = set()
        self.counts: Counter[str] = Counter()
        self.spans: list[Span] = []
        self.read_by_failures: Observations = {}

    def execute(
        self,
        action: Action,
        inputs: Inputs,
        stamps: Stamps,
        workspace: Workspace,
        store: BlobStore,
    ) -> tuple[Result, Observations]:
        """`stamps` are today's, of paths that the action is likely to ask about."""
        with self._slots:
            self._listener.started(action)
            start = time.time()
            try:
                if isinstance(action.step, Command):
                    return self._run(action, action.step, inputs, workspace, store), {}
                return self._call(action, action.step, inputs, stamps, workspace, store)
            finally:
                self.spans.append(Span(str(action.owner), action.name, start, time.time()))

    def _run(
        self, action: Action, step: Command, inputs: Inputs, workspace: Workspace, store: BlobStore
    ) -> Result:
        from jsbuild_engine.command import run_command

        try:
            result, printed = run_command(
                step, inputs.files, action.env, workspace, store, self.sandbox, self._adopt
            )
        except TransientError:
            raise
        except BuildError as error:
            raise BuildError(f"{action.owner}: {error}") from None
        if printed:
            self._listener.notice(f"{action.owner}: {printed}")
        return result

    def _adopt(self, process: subprocess.Popen[bytes]) -> None:
        self._commands.add(process)
        if self._closed:
            kill(process)

    def _call(
        self,
        action: Action,
        step: Call,
        inputs: Inputs,
        stamps: Stamps,
        workspace: Workspace,
        store: BlobStore,
    ) -> tuple[Result, Observations]:
        def paths(blobs: Result, prefix: str = "") -> dict[str, str]:
            return {prefix + name: store.verified_path(blob) for name, blob in blobs.items()}

        worker = self._worker(step.tool, workspace)
        with temporary_folder(worker.folder) as folder:
            os.mkdir(f"{folder}/out")
            os.mkdir(f"{folder}/scratch")
            request = Request(
                build=self._build,
                root=workspace.root,
                roots=workspace.roots,
                function=step.function,
                arguments=pickle.dumps(step.arguments),
                inputs=paths(inputs.files),
                tables=paths(inputs.tables),
                generated=paths(inputs.generated, f"{workspace.root}/"),
                env=dict(action.env),
                tool=worker.plan.tool,
                folder=folder,
                memo=workspace.cache.memo,
                code_digest=workspace.code_digest,
                jobs=self._jobs,
                stamps=stamps,
            )
            reply = worker.call(request, meanwhile=workspace.disk.confirm_presumed)
            self.counts.update(reply.counts)
            self.spans += [Span(str(action.owner), *span) for span in reply.spans]
            for warning in reply.warnings:
                if warning not in self._warned:
                    self._warned.add(warning)
                    self._listener.notice(f"warning: {warning}")
            if reply.error is not None:
                self.read_by_failures.update(reply.observations)
                where = f"{action.where(reply.attribute)}: " if reply.attribute else ""
                raise (TransientError if reply.transient else BuildError)(where + reply.error)
            return store.collect(f"{folder}/out", ("",), folder), reply.observations

    def _worker(self, tool: Tool | None, workspace: Workspace) -> WorkerProcess:
        with self._starting:
            worker = self._workers.get(tool)
            if worker is None or not worker.alive or not os.path.isdir(worker.folder):
                if worker:
                    worker.close()
                plan = plan_worker(self.sandbox, workspace, tool() if tool else ToolSetup({}))
                worker = self._workers[tool] = worker_for(self.sandbox, plan, workspace.cache)
            return worker

    def close(self) -> None:
        """Stops every child at once."""
        self._closed = True
        for process in list(self._commands):
            if process.returncode is None:
                kill(process)
        for worker in list(self._workers.values()):
            worker.close()
