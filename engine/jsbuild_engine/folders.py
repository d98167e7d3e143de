"""Temporary folders, without the start-up cost of importing `tempfile` and `shutil`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress


def new_folder(parent: str) -> str:
    path = f"{parent}/{os.urandom(8).hex()}"
    os.makedirs(path)
    return path


def remove(path: str) -> None:
    """Removes a file, a link or a whole folder, read-only parts too. It need not exist."""
    with suppress(FileNotFoundError, NotADirectoryError):
        if os.path.islink(path) or not os.path.isdir(path):
            os.unlink(path)
            return
        os.chmod(path, 0o700)
        for name in os.listdir(path):
            remove(f"{path}/{name}")
        os.rmdir(path)


@contextmanager
def temporary_folder(parent: str) -> Iterator[str]:
    path = new_folder(parent)
    try:
        yield path
    finally:
        with suppress(OSError):  # A child that is being killed may still write; `gc` gets the rest.
            remove(path)
