"""The `jsbuild` command. A build with nothing to do ends here, before anything else is imported."""

from __future__ import annotations

import os
import sys

from jsbuild.repeat import snapshot_of


def main() -> None:
    arguments = sys.argv[1:]
    try:
        snapshot = snapshot_of(arguments)
        printed = snapshot.replay() if snapshot else None
    except OSError:  # The full build meets the same fault, and explains it.
        printed = None
    if printed:
        sys.stdout.write(printed[0])
        sys.stderr.write(printed[1])
        status = 0
    else:
        from jsbuild.dispatch import dispatch

        status = dispatch(arguments)
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)  # Freeing a large build's objects one by one would only cost time.
