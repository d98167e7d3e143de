"""Confinement by the kernel's Landlock, which needs no privilege and so works inside containers."""

from __future__ import annotations

import ctypes
import os
import stat
import struct
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress

from jsbuild_engine.places import is_within
from jsbuild_engine.sandbox.confinement import Confinement, Level, Stream, system_paths
from jsbuild_engine.sandbox.process import start
from jsbuild_engine.sandbox.seccomp import INSTRUCTION, call_filter

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # The same on every processor.
_ASK_VERSION = _PATH_BENEATH = 1
_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, _PR_SET_NO_NEW_PRIVS = 22, 2, 38
_CAPABILITY_VERSION, _CAP_DAC_OVERRIDE = 0x20080522, 1 << 1

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_TRUNCATE, _IOCTL_DEV = 1 << 14, 1 << 15
_READ = _EXECUTE | _READ_FILE | _READ_DIR
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _IOCTL_DEV
_RIGHT_COUNTS = {1: 13, 2: 14, 3: 15, 4: 15, 5: 16}  # How many file rights each version knows.
_TCP_SINCE, _SCOPES_SINCE = 4, 6
_BIND_AND_CONNECT = _ABSTRACT_SOCKETS_AND_SIGNALS = 0b11

_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
# Landlock itself keeps the environment, memory and open files of outside processes from view.
_KERNEL_VIEWS = ("/proc", "/sys/devices/system/cpu")

_libc = ctypes.CDLL(None, use_errno=True)


def _call(function: str, *arguments: int | bytes | None) -> int:
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    result: int = getattr(_libc, function)(*words)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    return result


def landlock_version() -> int:
    """0 where the kernel lacks Landlock, or a container forbids it."""
    try:
        return _call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0


class Landlock:
    level: Level = "landlock"

    def __init__(self, version: int) -> None:
        self._all_rights = (1 << _RIGHT_COUNTS[min(version, max(_RIGHT_COUNTS))]) - 1
        self._handled = struct.pack(
            "QQQ",
            self._all_rights,
            _BIND_AND_CONNECT if version >= _TCP_SINCE else 0,
            _ABSTRACT_SOCKETS_AND_SIGNALS if version >= _SCOPES_SINCE else 0,
        )
        self._filter = call_filter()
        self._system = {os.path.realpath(path) for path in system_paths()}

    def spawn(
        self,
        argv: Sequence[str],
        confinement: Confinement,
        *,
        stdin: Stream,
        stdout: Stream,
        stderr: Stream,
    ) -> subprocess.Popen[bytes]:
        hidden = [os.path.realpath(path) for path in confinement.hidden]
        system = [part for path in self._system for part in _around(path, hidden)]
        ruleset = _call("syscall", _CREATE_RULESET, self._handled, len(self._handled), 0)
        try:
            for path in (*system, *_KERNEL_VIEWS, *confinement.readable):
                self._allow(ruleset, path, _READ)
            for path in (*_DEVICES, confinement.writable):
                self._allow(ruleset, path, self._all_rights)
            return start(
                argv,
                cwd=confinement.cwd,
                env=confinement.env,
                preexec_fn=lambda: self._enter(ruleset),
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
            )
        finally:
            os.close(ruleset)

    def _allow(self, ruleset: int, path: str, rights: int) -> None:
        try:
            opened = os.open(path, os.O_PATH)
        except OSError:
            return
        try:
            if not stat.S_ISDIR(os.fstat(opened).st_mode):
                rights &= _FILE_RIGHTS
            rule = struct.pack("=Qi", rights, opened)
            _call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
        finally:
            os.close(opened)

    def _enter(self, ruleset: int) -> None:
        """Runs between fork and exec, so it must take no lock and import nothing."""
        _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        _drop_capabilities()
        _call("syscall", _RESTRICT_SELF, ruleset, 0)
        if self._filter:
            address = ctypes.cast(ctypes.c_char_p(self._filter), ctypes.c_void_p).value
            program = struct.pack("HP", len(self._filter) // INSTRUCTION.size, address)
            _call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, program, 0, 0)


def _drop_capabilities() -> None:
    """Root keeps one: in a container it often builds a checkout that another user owns."""
    header = struct.pack("Ii", _CAPABILITY_VERSION, 0)
    held = (ctypes.c_uint32 * 6)()  # Effective, permitted and inheritable; low words, then high.
    _libc.capget(header, held)
    kept = held[1] & _CAP_DAC_OVERRIDE
    _call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))


def _around(path: str, hidden: Sequence[str]) -> Iterator[str]:
    """Paths that cover `path` but for the hidden folders in it. Landlock can only allow."""
    if not any(is_within(folder, path) for folder in hidden):
        yield path
    elif path not in hidden:
        with suppress(OSError), os.scandir(path) as entries:
            for entry in entries:
                if not entry.is_symlink():
                    yield from _around(entry.path, hidden)
