"""Starts the worker that the last build needed while this one is still loading.

The spare is only a guess: it is used if it is exactly the worker that the build then asks for.
"""

from __future__ import annotations

from contextlib import suppress

from jsbuild_engine.errors import JsbuildError
from jsbuild_engine.observation import sha256
from jsbuild_engine.places import CacheLayout
from jsbuild_engine.records import Records
from jsbuild_engine.sandbox import Sandbox, choose_sandbox
from jsbuild_engine.worker_process import WorkerPlan, WorkerProcess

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


def worker_for(sandbox: Sandbox, plan: WorkerPlan, cache: CacheLayout) -> WorkerProcess:
    if _spares and _spares[0].plan == plan and _spares[0].alive:
        return _spares.pop()
    if plan.warm_up:
        Records(cache.state).put(_key(plan.root), tuple(plan))
    return WorkerProcess(sandbox, plan, cache)


def stop_spare() -> None:
    while _spares:
        _spares.pop().close()
