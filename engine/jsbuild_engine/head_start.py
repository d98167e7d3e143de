"""Starts a worker while the build is still loading: the last build's, or else a likely one.

The spare is only a guess: it is used if it is exactly the worker that the build then asks for.
"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from jsbuild_engine.errors import JsbuildError
from jsbuild_engine.observation import sha256
from jsbuild_engine.places import CacheLayout
from jsbuild_engine.records import Records
from jsbuild_engine.sandbox import Sandbox, choose_sandbox
from jsbuild_engine.worker_process import WorkerPlan, WorkerProcess, plan_worker

if TYPE_CHECKING:
    from jsbuild_engine.workspace import Workspace

_spares: list[WorkerProcess] = []


def _key(root: str) -> str:
    return sha256(ascii(("worker", root, __file__)).encode())


def start_spare(root: str, cache: CacheLayout) -> None:
    with suppress(OSError, JsbuildError):  # The build meets the same fault, and explains it.
        fields = Records(cache.state).get(_key(root))
        if fields and len(fields) == len(WorkerPlan._fields):
            sandbox, plan = choose_sandbox(False, cache.state), WorkerPlan(*fields)
            if sandbox.level == plan.level:
                _spares.append(WorkerProcess(sandbox, plan, cache))


def start_likely(workspace: Workspace, build_file: bytes) -> None:
    catalog, cache = workspace.catalog, workspace.cache
    with suppress(OSError, JsbuildError):
        if not _spares and (setup := catalog.likely_tool(build_file)):
            sandbox = choose_sandbox(False, cache.state)
            _spares.append(WorkerProcess(sandbox, plan_worker(sandbox, workspace, setup), cache))


def worker_for(sandbox: Sandbox, plan: WorkerPlan, cache: CacheLayout) -> WorkerProcess:
    records, key = Records(cache.state), _key(plan.root)
    if plan.warm_up and records.get(key) != plan:
        records.put(key, tuple(plan))
    if _spares and _spares[0].plan == plan and _spares[0].alive:
        return _spares.pop()
    return WorkerProcess(sandbox, plan, cache)


def stop_spare() -> None:
    while _spares:
        _spares.pop().close()
