"""Locks on folders. They need no file of their own, and die with their process."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager


@contextmanager
def locked(
    folder: str, shared: bool = False, on_wait: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """`on_wait` is called when another process is in the way. It may raise, to give up."""
    descriptor = os.open(folder, os.O_RDONLY)
    kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    try:
        try:
            fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(descriptor, kind)
        yield
    finally:
        os.close(descriptor)


def lock_workspace(root: str, notice: Callable[[str], None]) -> AbstractContextManager[None]:
    """One command at a time writes a workspace's outputs."""
    return locked(root, on_wait=lambda: notice("waiting for another jsbuild in this workspace"))
