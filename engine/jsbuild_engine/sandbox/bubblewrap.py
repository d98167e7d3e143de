"""Confinement by namespaces: the program sees a file system that holds only what it may read."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable, Sequence

from jsbuild_engine.places import is_within
from jsbuild_engine.sandbox.confinement import Confinement, Level, Stream, outermost, system_paths
from jsbuild_engine.sandbox.process import start
from jsbuild_engine.sandbox.seccomp import call_filter

_ISOLATION = (
    *(
        "--unshare-pid",
        "--unshare-net",
        "--unshare-ipc",
        "--unshare-uts",
        "--hostname",
        "localhost",
    ),
    *("--proc", "/proc", "--dev", "/dev"),
    *("--dev-bind", "/dev/null", "/dev/tty"),  # A prompt must fail, not stop the build.
)
# Root gets no user namespace and keeps one capability, to build a checkout that another user owns.
_AS_ROOT = ("--cap-drop", "ALL", "--cap-add", "CAP_DAC_OVERRIDE")


class Bubblewrap:
    level: Level = "bubblewrap"

    def __init__(self, program: str) -> None:
        self._command = (program, *_ISOLATION, *(_AS_ROOT if os.geteuid() == 0 else ()))
        self._filter = call_filter()
        self._system_links: dict[str, str] = {}
        self._system = _resolve(system_paths(), self._system_links)

    def spawn(
        self,
        argv: Sequence[str],
        confinement: Confinement,
        *,
        stdin: Stream,
        stdout: Stream,
        stderr: Stream,
    ) -> subprocess.Popen[bytes]:
        reader, writer = os.pipe()
        try:
            with open(writer, "wb") as pipe:
                pipe.write(self._filter)
            filtering = ("--seccomp", str(reader)) if self._filter else ()
            return start(
                [*self._command, *filtering, *self._mounts(confinement), "--", *argv],
                env=confinement.env,
                pass_fds=(reader,) if self._filter else (),
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
            )
        finally:
            os.close(reader)

    def works(self) -> bool:
        """Many containers and some distributions have the program but forbid what it does."""
        import tempfile

        quiet = subprocess.DEVNULL
        try:
            with tempfile.TemporaryDirectory() as folder:
                trial = Confinement((), folder, folder, {})
                argv = ["/bin/sh", "-c", ":"]
                return self.spawn(argv, trial, stdin=quiet, stdout=quiet, stderr=quiet).wait() == 0
        except OSError:
            return False

    def _mounts(self, confinement: Confinement) -> list[str]:
        """Later mounts cover earlier ones: the system, blanks over what is hidden, the rest."""
        links = dict(self._system_links)
        writable = _follow(confinement.writable, links)
        cwd = _follow(confinement.cwd, links)
        hidden = outermost(_resolve(confinement.hidden, {}))
        system = outermost(path for path in self._system if not is_within(path, *hidden))
        readable = outermost(
            [
                *_resolve(confinement.readable, links),
                *(path for path in self._system if is_within(path, *hidden)),
            ]
        )
        blanks = [
            path for path in hidden if is_within(path, *system) and not is_within(path, *readable)
        ]

        def is_mounted(path: str) -> bool:
            return is_within(path, *readable, writable) or (
                is_within(path, *system) and not is_within(path, *blanks)
            )

        options = [
            *(("--ro-bind", path, path) for path in system),
            *(("--tmpfs", path) for path in blanks),
            *(("--ro-bind", path, path) for path in readable),
            ("--bind", writable, writable),
            *(("--symlink", to, path) for path, to in links.items() if not is_mounted(path)),
            () if is_mounted(cwd) else ("--dir", cwd),
            *(("--remount-ro", path) for path in (*blanks, "/dev", "/proc", "/")),
            ("--chdir", cwd),
        ]
        return [word for option in options for word in option]


def _resolve(paths: Iterable[str], links: dict[str, str]) -> list[str]:
    return [_follow(path, links) for path in paths if os.path.exists(path)]


def _follow(path: str, links: dict[str, str]) -> str:
    """The real place of a path that exists. Adds each link on the way to `links`."""
    real = "/"
    for name in path.split("/"):
        step = os.path.normpath(os.path.join(real, name))
        if os.path.islink(step):
            links[step] = os.readlink(step)
            step = _follow(os.path.join(real, links[step]), links)
        real = step
    return real
