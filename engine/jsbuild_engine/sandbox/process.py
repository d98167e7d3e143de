"""Starts a program so that neither it nor its descendants outlive their use."""

from __future__ import annotations

import os
import signal
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

# The guard leads the program's process group, and ends it when its input closes: the kernel does
# that even after kill -9. A parent-death signal follows the starting thread, and reaches one child.
_GUARD = ("/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0")

# A group's number cannot pass to a stranger while its guard is here, not yet waited for.
_guards: dict[subprocess.Popen[bytes], subprocess.Popen[bytes]] = {}
_lock = threading.RLock()  # Re-entrant, as `kill` may run in a signal handler.


def start(argv: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """`subprocess.Popen`, in a guarded process group."""
    guard = subprocess.Popen(
        _GUARD,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env={},
        process_group=0,
    )
    try:
        process = subprocess.Popen(argv, process_group=guard.pid, **options)
    except BaseException:
        guard.communicate()
        raise
    _guards[process] = guard
    threading.Thread(target=_end_leftovers, args=(process,), daemon=True).start()
    return process


def kill(process: subprocess.Popen[bytes]) -> None:
    """Ends a spawned program and its descendants at once. Harmless when they have ended."""
    with _lock:
        guard = _guards.get(process)
        if guard is None:
            return
        _signal(-guard.pid, signal.SIGSTOP)  # So that the family stays as it is found.
        for pid in _family(process.pid) if process.returncode is None else ():
            _signal(pid, signal.SIGKILL)
        _signal(-guard.pid, signal.SIGKILL)
        process.kill()


def _end_leftovers(process: subprocess.Popen[bytes]) -> None:
    """A background process would hold the program's pipes open, and could alter its outputs."""
    process.wait()
    with _lock:
        guard = _guards.pop(process)
        _signal(-guard.pid, signal.SIGKILL)
    guard.communicate()


def _family(ancestor: int) -> list[int]:
    """A process and its descendants, with those that left its group, as far as /proc tells."""
    family = [ancestor]
    for pid in family:
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):
                with open(f"/proc/{pid}/task/{thread}/children", "rb") as children:
                    family += map(int, children.read().split())
    return family


def _signal(target: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(target, number)
