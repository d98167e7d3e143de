"""The engine's end of a worker."""

from __future__ import annotations

import itertools
import os
import subprocess
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue

from jsbuild_engine.channel import Channel
from jsbuild_engine.errors import BuildError
from jsbuild_engine.folders import new_folder, remove
from jsbuild_engine.sandbox import Confinement, Sandbox, kill
from jsbuild_engine.tool import ToolSetup
from jsbuild_engine.worker import Reply, Request
from jsbuild_engine.workspace import Workspace

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")

_START = "import sys; sys.path[:] = sys.argv[1:]; from jsbuild_engine.worker import main; main()"


def clean_environment(temporary: str, search_path: tuple[str, ...]) -> dict[str, str]:
    return {
        "PATH": os.pathsep.join(dict.fromkeys([*search_path, *SYSTEM_PATH])),
        "HOME": temporary,
        "TMPDIR": temporary,
        "LANG": "C.UTF-8",
        "TZ": "UTC",
    }


class WorkerProcess:
    def __init__(self, sandbox: Sandbox, workspace: Workspace, setup: ToolSetup) -> None:
        cache = workspace.cache
        self.setup = setup
        self.folder = new_folder(cache.jobs)
        self.alive = True
        # The first entry is the script's folder or the current one, which holds no library.
        libraries = [os.path.dirname(folder) for folder in workspace.catalog.code_folders]
        libraries = list(dict.fromkeys([*filter(os.path.isabs, sys.path[1:]), *libraries]))
        readable = (workspace.root, *workspace.roots, cache.blobs, *libraries, *setup.readable)
        confinement = Confinement(
            readable=readable,
            writable=cache.work,
            cwd=workspace.root,
            env=clean_environment(self.folder, setup.search_path),
        )
        argv = [sys.executable, "-I", "-S", "-B", "-X", "utf8", "-c", _START, *libraries]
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

    def call(self, request: Request) -> Reply:
        number = next(self._numbers)
        waiting = self._waiting[number] = SimpleQueue()
        with suppress(BrokenPipeError):
            self._channel.send((number, tuple(request)))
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
