"""What a confined program may touch, whichever mechanism enforces it."""

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any, Literal, NamedTuple, Protocol

from jsbuild_engine.places import is_within

Level = Literal["bubblewrap", "landlock", "none"]
Stream = int | IO[Any] | None

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/gnu/store"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/passwd", "/etc/group"),
    "/etc/ssl/openssl.cnf",  # Node stops when this exists and cannot be read.
    f"/etc/python3.{sys.version_info.minor}",  # Debian's Python links to files in here.
)
# Not a whole prefix, which may be a home folder or the workspace.
_PYTHON_PARTS = ("bin", "lib", "lib64", "pyvenv.cfg")


class Confinement(NamedTuple):
    """Paths are absolute, and the program sees each at its own place. Missing ones are skipped."""

    readable: tuple[str, ...]  # Folders or files, besides the system's and Python's own.
    writable: str  # One folder, which may lie inside a readable one.
    cwd: str
    env: Mapping[str, str]  # The whole environment.
    hidden: tuple[str, ...] = ()  # Folders that do not count as the system's, wherever they lie.


class Sandbox(Protocol):
    @property
    def level(self) -> Level: ...

    def spawn(
        self,
        argv: Sequence[str],
        confinement: Confinement,
        *,
        stdin: Stream,
        stdout: Stream,
        stderr: Stream,
    ) -> subprocess.Popen[bytes]:
        """Starts a program. Its descendants end with it, and it ends with this process."""


def system_paths() -> list[str]:
    """What every program may read. Some are links, and some are missing."""
    prefixes = {sys.prefix, sys.exec_prefix, sys.base_prefix, sys.base_exec_prefix}
    python = [os.path.join(prefix, part) for prefix in sorted(prefixes) for part in _PYTHON_PARTS]
    return [*_SYSTEM, *python, sys.executable]


def outermost(paths: Iterable[str]) -> list[str]:
    """The paths that lie in no other."""
    kept: list[str] = []
    for path in sorted(paths, key=lambda path: path.split("/")):
        if not is_within(path, *kept[-1:]):
            kept.append(path)
    return kept
