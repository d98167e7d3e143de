"""Where the workspace is, and what lies where in the cache."""

from __future__ import annotations

import os

WORKSPACE_FILE = "WORKSPACE"
BUILD_FILE = "BUILD.yaml"
CACHE_FOLDER = "jsbuild-cache"
CACHE_TAG = "CACHEDIR.TAG"  # The convention by which backup tools, and globs here, skip a cache.


def find_root(folder: str) -> str | None:
    """The nearest folder, from this one up, that has a WORKSPACE file."""
    while not os.path.isfile(os.path.join(folder, WORKSPACE_FILE)):
        folder, child = os.path.split(folder)
        if not child:
            return None
    return folder


def is_within(path: str, *folders: str) -> bool:
    """Whether a path is one of the folders, or lies in one."""
    return f"{path}/".startswith(tuple(f"{folder.rstrip('/')}/" for folder in folders))


def user_folder() -> str:
    return os.path.join(
        os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "jsbuild"
    )


class CacheLayout:
    """Any file here may be deleted at any time."""

    def __init__(self, chosen: str | None = None) -> None:
        folder = chosen or os.environ.get("JSBUILD_CACHE_DIR") or user_folder()
        # A folder of its own, since the chosen one may hold other things and `gc` deletes.
        self.root = os.path.realpath(f"{os.path.expanduser(folder)}/{CACHE_FOLDER}")
        self.blobs = f"{self.root}/blobs"  # Outputs, by their SHA-256.
        self.actions = f"{self.root}/actions"  # Input lists and results, by key.
        self.state = f"{self.root}/state"  # What each checkout saw last, and parsed BUILD files.
        self.staging = f"{self.root}/staging"  # A folder for each running command.
        self.work = f"{self.root}/work"  # The one folder that workers may write.
        self.memo = f"{self.work}/memo"
        self.jobs = f"{self.work}/jobs"  # A folder for each running worker.

    def identity(self) -> tuple[int, int] | None:
        """Changes when the whole cache is deleted."""
        try:
            status = os.stat(f"{self.root}/{CACHE_TAG}")
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_mtime_ns

    def create(self) -> None:
        for folder in (self.blobs, self.state, self.staging, self.jobs):
            os.makedirs(folder, exist_ok=True)
        if not os.path.exists(f"{self.root}/{CACHE_TAG}"):
            with open(f"{self.root}/{CACHE_TAG}", "w") as tag:
                tag.write("Signature: 8a477f597d28d172789f06886806bc55\n")
