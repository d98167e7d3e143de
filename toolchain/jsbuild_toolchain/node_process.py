"""Starts Node for `worker/main.cjs`. It imports next to nothing, so that Node can start first."""

from __future__ import annotations

import os
import sys

WORKER_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "worker")

_FLAGS = ("--stack-size=3900", "--max-semi-space-size=32", "--no-warnings")
# A worker lives for seconds and has no core to spare, so V8 should optimise later and less.
# Node stops at a flag that its V8 lacks, so only the versions that were measured get these.
_THRIFT = (
    "--max-inlined-bytecode-size-cumulative=150",
    "--no-turbo-loop-peeling",
    "--no-turbo-splitting",
    "--single-threaded-gc",
)
_TUNING = {
    "20": (*_THRIFT, "--interrupt-budget=1000000"),
    "22": (*_THRIFT, "--invocation-count-for-turbofan=15000"),
}
_PIPE_BYTES = 1 << 20

_spares: list[NodeProcess] = []


class NodeProcess:
    """Its owner closes the three descriptors, and waits for `pid`."""

    def __init__(self, tool: dict[str, str], preload: str) -> None:
        """`preload` names the operation whose libraries it loads before any request."""
        (stdin, self.requests), (self.replies, answers) = _pipe(), _pipe()
        self.printed, output = os.pipe()
        moves = ((stdin, 0), (output, 1), (output, 2), (answers, 3))
        script = (f"{WORKER_FOLDER}/main.cjs", tool["packages"], preload)
        try:
            self.pid = os.posix_spawn(
                tool["node"],
                [tool["node"], *_FLAGS, *_TUNING.get(tool["major"], ()), *script],
                {n: os.environ[n] for n in ("PATH", "TMPDIR", "HOME") if n in os.environ},
                file_actions=[(os.POSIX_SPAWN_DUP2, *move) for move in moves],
            )
        finally:
            for theirs in (stdin, output, answers):
                os.close(theirs)


def start_spare(tool: dict[str, str], preload: str) -> None:
    try:  # noqa: SIM105 (contextlib is slow to import)
        _spares.append(NodeProcess(tool, preload))
    except OSError:
        pass  # The job that needs it meets the same fault, and explains it.


def take_node(tool: dict[str, str], preload: str) -> NodeProcess:
    try:
        return _spares.pop()
    except IndexError:
        return NodeProcess(tool, preload)


def _pipe() -> tuple[int, int]:
    """As large as the system allows, so that Node need not wait while Python is busy."""
    ends = os.pipe()
    if sys.platform == "linux":
        import fcntl

        try:  # noqa: SIM105
            fcntl.fcntl(ends[0], fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        except OSError:
            pass
    return ends
