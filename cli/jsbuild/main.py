"""The `jsbuild` command. A build with nothing to do ends here, before anything else is imported."""

from __future__ import annotations

import gc
import os
import sys

from jsbuild.repeat import snapshot_of
from jsbuild_engine.snapshot import Snapshot


def main() -> None:
    # A build makes many small tuples and few cycles: frequent collections would only rescan them.
    gc.set_threshold(200_000, 20, 20)
    arguments = sys.argv[1:]
    try:
        snapshot = snapshot_of(arguments)
        printed = snapshot.replay() if snapshot else None
    except OSError:  # The full build meets the same fault, and explains it.
        snapshot = printed = None
    if printed:
        sys.stdout.write(printed[0])
        sys.stderr.write(printed[1])
    status = 0 if printed else _dispatch(arguments, snapshot)
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)  # Freeing a large build's objects one by one would only cost time.


def _dispatch(arguments: list[str], snapshot: Snapshot | None) -> int:
    from jsbuild_engine.head_start import start_spare, stop_spare

    try:
        if snapshot and snapshot.is_stale:
            start_spare(snapshot.root, snapshot.cache)
        from jsbuild.dispatch import dispatch

        return dispatch(arguments)
    except KeyboardInterrupt:
        return 130
    finally:
        stop_spare()
