"""Finds the strongest sandbox that works on this machine."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

from jsbuild_engine.errors import BuildError, UsageError, did_you_mean
from jsbuild_engine.sandbox.bubblewrap import Bubblewrap
from jsbuild_engine.sandbox.confinement import Confinement, Level, Sandbox, Stream
from jsbuild_engine.sandbox.process import start

_LEVEL_VARIABLE = "JSBUILD_SANDBOX"
_KERNEL_FACTS = (
    "/proc/sys/kernel/random/boot_id",
    "/proc/sys/kernel/apparmor_restrict_unprivileged_userns",
    "/proc/sys/kernel/unprivileged_userns_clone",
    "/proc/sys/user/max_user_namespaces",
    "/proc/self/attr/current",
    "/proc/self/status",
)
_PRIVILEGE_LINES = (b"Uid", b"Cap", b"NoNewPrivs", b"Seccomp")


class Unconfined:
    """Only the environment is clean."""

    level: Level = "none"

    def spawn(
        self,
        argv: Sequence[str],
        confinement: Confinement,
        *,
        stdin: Stream,
        stdout: Stream,
        stderr: Stream,
    ) -> subprocess.Popen[bytes]:
        return start(
            argv,
            cwd=confinement.cwd,
            env=confinement.env,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
        )


def choose_sandbox(required: bool, state_folder: str) -> Sandbox:
    """Bubblewrap, else Landlock, else none. `state_folder` notes that bubblewrap works."""
    cap = os.environ.get(_LEVEL_VARIABLE) or "bubblewrap"
    if cap not in get_args(Level):
        raise UsageError(
            f'{_LEVEL_VARIABLE} is "{cap}", but must be bubblewrap, landlock or none.'
            + did_you_mean(cap, get_args(Level))
        )
    if sys.platform == "linux" and cap != "none":
        if cap == "bubblewrap" and (bubblewrap := _working_bubblewrap(state_folder)):
            return bubblewrap
        from jsbuild_engine.sandbox.landlock import Landlock, landlock_version

        if version := landlock_version():
            return Landlock(version)
    if required:
        remedy = (
            "build on Linux, with bubblewrap installed or with Landlock (kernel 5.13 or later)"
            if cap == "bubblewrap"
            else f"unset {_LEVEL_VARIABLE}, which is {cap}"
        )
        raise BuildError(
            f"WORKSPACE: a sandbox is required, but none is available\n"
            f"  {remedy}, or remove the requirement"
        )
    return Unconfined()


def _working_bubblewrap(state_folder: str) -> Bubblewrap | None:
    programs = (os.path.join(folder, "bwrap") for folder in os.get_exec_path())
    program = next((p for p in programs if os.path.isabs(p) and os.access(p, os.X_OK)), None)
    if program is None:
        return None
    bubblewrap = Bubblewrap(program)
    # Only success is kept: a passing failure must not weaken later builds.
    record, circumstances = os.path.join(state_folder, "bubblewrap-works"), _circumstances(program)
    if _read(record) != circumstances:
        if not bubblewrap.works():
            return None
        with suppress(OSError):
            os.makedirs(state_folder, exist_ok=True)
            with open(record, "wb") as file:
                file.write(circumstances)
    return bubblewrap


def _circumstances(program: str) -> bytes:
    """All that decides whether bubblewrap may make its namespaces."""
    *settings, status = map(_read, _KERNEL_FACTS)
    privileges = [line for line in status.splitlines() if line.startswith(_PRIVILEGE_LINES)]
    namespaces = [os.path.realpath(f"/proc/self/ns/{kind}") for kind in ("user", "mnt")]
    binary = os.stat(program)
    identity = (program, binary.st_ino, binary.st_ctime_ns, *map(os.path.basename, namespaces))
    return ascii((settings, privileges, identity)).encode()


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""
