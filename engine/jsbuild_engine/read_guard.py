"""Stops a user's rule from reading the workspace unrecorded, which would give stale results."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from jsbuild_engine.file_system import FileSystem
from jsbuild_engine.places import CACHE_FOLDER, is_within

_READS = ("open", "os.listdir", "os.scandir")  # Python's audit events.
# Besides us: imports, and the source lines that Python's warnings show.
_TRUSTED = ("jsbuild_engine.", "importlib.", "tokenize")

_thread = threading.local()


class UnrecordedReadError(Exception):
    pass


@contextmanager
def recorded_reads_only(files: FileSystem) -> Iterator[None]:
    """For this thread. It catches a mistake, and is no sandbox."""
    _install()
    outer, _thread.files = getattr(_thread, "files", None), files
    try:
        yield
    finally:
        _thread.files = outer


@cache
def _install() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    files = getattr(_thread, "files", None) if event in _READS else None
    if files is None or isinstance(arguments[0], int):
        return
    if sys._getframe(1).f_globals.get("__name__", "").startswith(_TRUSTED):
        return
    if event == "open" and arguments[1] is None and not os.path.isabs(arguments[0]):
        return  # `os.open` may start from a descriptor, as in `shutil.rmtree`.
    path = os.path.abspath(os.fsdecode(arguments[0] or "."))
    # The cache, which holds a job's inputs, and Python's libraries may lie in the workspace.
    libraries = [folder for folder in sys.path if not is_within(files.root, folder)]
    if is_within(path, files.root) and not (
        f"/{CACHE_FOLDER}/" in path or is_within(path, *libraries)
    ):
        raise UnrecordedReadError(
            f"a change to {files.relative(path)} would rebuild nothing\n"
            "  read it through `job.files` in an action, or `context.read` in a rule"
        )
