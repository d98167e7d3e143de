"""Asks Node to run the app's configs. No answer holds the workspace's own path."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, TypeVar

from jsbuild_engine.errors import BuildError
from jsbuild_engine.job import Job
from jsbuild_toolchain.options import Mode
from jsbuild_toolchain.transform.calls import Calls, Scheduler, Work
from jsbuild_toolchain.transform.pool import Reply
from jsbuild_toolchain.transform.transformer import app_context

T = TypeVar("T")

ROOT = "\0"  # Stands for the workspace's folder, in both directions.


class NodeCalls:
    def __init__(self, job: Job, mode: Mode, project: str, env: Mapping[str, str]) -> None:
        self.files = job.files
        self._job = job
        common = {"root": os.path.relpath(job.files.root, project)}
        self._calls = Calls(job, app_context(job, mode, project, env), common)

    def ask(
        self, request: dict[str, Any], path: str, failure: str, source: bytes = b""
    ) -> Work[Reply]:
        """The reply to a request about a file. `failure` says what an error in it means."""
        reply: Reply = yield from self._calls.in_project(request, path, source, dict, counted=False)
        if "error" in reply:
            said = reply["error"].replace(f"{self.files.root}/", "").split("\nRequire stack:")[0]
            lines = "".join(f"\n  {line}" for line in said.splitlines() if line.strip())
            raise BuildError(f"{self.files.relative(path)}: {failure}{lines}")
        return reply

    def wait(self, work: Work[Reply]) -> Reply:
        scheduler: Scheduler[Reply] = Scheduler(self._job)
        scheduler.start(work)
        return scheduler.next() or {}

    def absolute(self, text: str) -> str:
        if not text.startswith(ROOT):
            return text
        return os.path.normpath(self.files.root + text[1:]) + "/" * text.endswith("/")

    def portable(self, path: str) -> str:
        return f"{ROOT}/{self.files.relative(path)}" if path.startswith("/") else path
