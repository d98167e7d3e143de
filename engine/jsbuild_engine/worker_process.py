"""The engine's end of a worker."""

import itertools
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING, NamedTuple

from jsbuild_engine.errors import BuildError
from jsbuild_engine.folders import new_folder, remove
from jsbuild_engine.places import CacheLayout
from jsbuild_engine.sandbox import Confinement, Sandbox, kill
from jsbuild_engine.worker_protocol import Channel, Reply, Request

if TYPE_CHECKING:
    from jsbuild_engine.tool import ToolSetup
    from jsbuild_engine.workspace import Workspace

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")


def clean_environment(temporary: str, search_path: tuple[str, ...]) -> dict[str, str]:
    return {
        "PATH": os.pathsep.join(dict.fromkeys([*search_path, *SYSTEM_PATH])),
        "HOME": temporary,
        "TMPDIR": temporary,
        "LANG": "C.UTF-8",
        "TZ": "UTC",
    }


class WorkerPlan(NamedTuple):
    """All that sets one worker apart from another."""

    level: str
    root: str
    python: str
    libraries: tuple[str, ...]
    readable: tuple[str, ...]
    search_path: tuple[str, ...]
    tool: dict[str, str]
    warm_up: str

    def script(self) -> str:
        """The tool warms up before anything is imported."""
        lines = [f"import gc, sys; gc.disable(); sys.path[:] = {list(self.libraries)!a}"]
        if self.warm_up:
            module, _, function = self.warm_up.partition(":")
            lines.append(f"from {module} import {function}; {function}({self.tool!a})")
        return "\n".join([*lines, "from jsbuild_engine.worker import main; main()"])


def plan_worker(sandbox: Sandbox, workspace: "Workspace", setup: "ToolSetup") -> WorkerPlan:
    # The first entry is the script's folder or the current one, which holds no library.
    installed = filter(os.path.isabs, sys.path[1:])
    own = map(os.path.dirname, workspace.catalog.code_folders)
    return WorkerPlan(
        level=sandbox.level,
        root=workspace.root,
        python=sys.executable,
        libraries=tuple(dict.fromkeys([*installed, *own])),
        readable=(*workspace.roots, *setup.readable),
        search_path=setup.search_path,
        tool=dict(setup.paths),
        warm_up=setup.warm_up,
    )


class WorkerProcess:
    def __init__(self, sandbox: Sandbox, plan: WorkerPlan, cache: CacheLayout) -> None:
        self.plan = plan
        self.folder = new_folder(cache.jobs)
        self.alive = True
        confinement = Confinement(
            readable=(plan.root, cache.blobs, *plan.libraries, *plan.readable),
            writable=cache.work,
            cwd=plan.root,
            env=clean_environment(self.folder, plan.search_path),
        )
        argv = [plan.python, "-I", "-S", "-B", "-X", "utf8", "-c", plan.script()]
        pipe = subprocess.PIPE
        self._process = sandbox.spawn(argv, confinement, stdin=pipe, stdout=pipe, stderr=None)
        assert self._process.stdout and self._process.stdin
        self._channel = Channel(self._process.stdout, self._process.stdin)
        self._numbers = itertools.count()
        self._waiting: dict[int, SimpleQueue[Reply | None]] = {}
        threading.Thread(target=self._receive, daemon=True).start()

    def _receive(self) -> None:
        for number, fields in self._channel:
            self._waiting.pop(number).put(Reply(*fields))
        self.alive = False
        for waiting in list(self._waiting.values()):
            waiting.put(None)

    def call(self, request: Request, meanwhile: Callable[[], object]) -> Reply:
        number = next(self._numbers)
        waiting = self._waiting[number] = SimpleQueue()
        with suppress(BrokenPipeError):
            self._channel.send((number, tuple(request)))
        meanwhile()
        reply = waiting.get() if self.alive or not waiting.empty() else None
        if reply is None:
            raise BuildError(
                f"the worker process ended with status {self._process.wait()}. "
                "If the machine ran out of memory, try a lower -j."
            )
        return reply

    def close(self) -> None:
        kill(self._process)
        with suppress(OSError):
            remove(self.folder)
