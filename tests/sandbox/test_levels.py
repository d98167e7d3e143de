"""Each offence is tried at every level. It succeeds under `none`, which shows that it is real."""

import fcntl
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading

import pytest

from jsbuild_engine.errors import BuildError, UsageError
from jsbuild_engine.sandbox import Confinement, choose_sandbox, confinement, kill
from support.debian import program

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}


@pytest.fixture
def box(tmp_path):
    (tmp_path / "inputs/out").mkdir(parents=True)
    (tmp_path / "inputs/declared").write_text("declared")
    (tmp_path / "undeclared").write_text("undeclared")
    inputs = str(tmp_path / "inputs")
    return Confinement((inputs,), f"{inputs}/out", inputs, {"PATH": "/usr/bin:/bin"})


def run(sandbox, box, *argv):
    process = sandbox.spawn(argv, box, **PIPES)
    output = process.communicate(timeout=60)[0].decode()
    return process.returncode, output


def shell(sandbox, box, line):
    return run(sandbox, box, "/bin/sh", "-c", line)


def is_readable(stream, seconds=0):
    return bool(select.select([stream], [], [], seconds)[0])


def test_declared_reads_and_writes_work(sandbox, box, tmp_path):
    line = "mkdir out/a out/b && cat declared > out/a/x && mv out/a/x out/b && : >/dev/null; exit 7"
    assert shell(sandbox, box, line) == (7, "")
    assert (tmp_path / "inputs/out/b/x").read_text() == "declared"


@pytest.mark.parametrize(
    "line",
    [
        "cat ../undeclared",
        "ls .. | grep undeclared",
        "ln -s ../../undeclared out/link && cat out/link",
        "ln ../undeclared out/link && cat out/link",
        "echo changed > declared",
        "echo new > new",
        "echo new > ../new",
        "rm declared",
        "ln declared out/link && echo changed > out/link",
    ],
)
def test_other_reads_and_writes_fail(sandbox, box, line):
    assert (shell(sandbox, box, line)[0] == 0) == (sandbox.level == "none")


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM], ids=["stream", "dgram"])
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX], ids=["ip", "unix"])
def test_no_server_can_be_reached(sandbox, box, family, kind):
    # A socket's path must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket(family, kind) as server:
        server.bind(("127.0.0.1", 0) if family == socket.AF_INET else f"{folder}/socket")
        address = server.getsockname()
        if kind == socket.SOCK_STREAM:
            server.listen()
        use = (
            f"connect({address!r})" if kind == socket.SOCK_STREAM else f"sendto(b'x', {address!r})"
        )
        code = f"import _socket; print('started'); _socket.socket({family:d}, {kind:d}).{use}"
        box = box._replace(readable=(*box.readable, folder))
        assert "started\n" in run(sandbox, box, sys.executable, "-Suc", code)[1]
        assert is_readable(server) == (sandbox.level == "none")


def test_only_declared_variables_are_seen(sandbox, box, monkeypatch):
    monkeypatch.setenv("LEAKED", "yes")
    lines = run(sandbox, box._replace(env={"DECLARED": "a b"}), "/usr/bin/env")[1].splitlines()
    assert [line for line in lines if not line.startswith("PWD=")] == ["DECLARED=a b"]


def start_parent(box, line, **env):
    """A process that stands for jsbuild: it spawns a shell line and waits."""
    code = f"""
from jsbuild_engine.sandbox import *
sandbox = choose_sandbox(False, {box.writable!r})
sandbox.spawn(["/bin/sh", "-c", {line!r}], {box!r}, stdin=None, stdout=None, stderr=None).wait()
"""
    return subprocess.Popen([sys.executable, "-c", code], env={**os.environ, **env}, **PIPES)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /proc")
def test_the_parents_variables_cannot_be_read_through_proc(sandbox, box):
    line = "cat /proc/$PPID/environ /proc/$PPID/task/*/environ; echo ran"
    output = start_parent(box, line, LEAKED="yes").communicate()[0]
    assert output.endswith(b"ran\n")
    assert (b"LEAKED=yes" in output) == (sandbox.level == "none")


def test_node_and_python_work(sandbox, box):
    node = os.path.realpath(shutil.which("node"))
    box = box._replace(readable=(*box.readable, node))
    script = """
      os.cpus(), os.networkInterfaces(), process.memoryUsage(), crypto.randomUUID();
      new worker_threads.Worker('console.log(require("child_process").execSync("echo a") + "b")',
                                {eval: true})"""
    assert run(sandbox, box, node, "-e", script) == (0, "a\nb\n")
    code = "import hashlib, threading, yaml; threading.Thread(target=print, args=[1]).start()"
    yaml = os.path.dirname(__import__("yaml").__file__)
    assert run(sandbox, box._replace(readable=(yaml,)), sys.executable, "-c", code) == (0, "1\n")


def test_readable_paths_may_be_links_files_or_missing(sandbox, box, tmp_path):
    (tmp_path / "store/v1/package").mkdir(parents=True)
    (tmp_path / "store/v1/package/file").write_text("linked ")
    (tmp_path / "store/v1/beside").write_text("beside")
    (tmp_path / "store/current").symlink_to("v1")
    (tmp_path / "inputs/modules").symlink_to(tmp_path / "store/current/package")
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "alias").symlink_to("inputs")
    names = ("alias", "inputs/modules", "undeclared", "missing", "loop")
    box = box._replace(
        readable=tuple(str(tmp_path / name) for name in names),
        writable=str(tmp_path / "alias/out"),
        cwd=str(tmp_path / "alias"),
    )
    line = f"cat modules/file ../undeclared > {box.writable}/copy; cat out/copy"
    assert shell(sandbox, box, line) == (0, "linked undeclared")
    assert (shell(sandbox, box, "cat ../store/v1/beside")[0] == 0) == (sandbox.level == "none")


def test_a_workspace_under_a_system_folder_stays_hidden(sandbox, box, tmp_path, monkeypatch):
    system = tmp_path / "usr"
    (system / "src/app/out").mkdir(parents=True)
    for name in ("src/tool", "src/app/declared", "src/app/undeclared"):
        (system / name).write_text(f"{name} ")
    monkeypatch.setattr(confinement, "_SYSTEM", (*confinement._SYSTEM, str(system)))
    sandbox = choose_sandbox(False, str(tmp_path / "state"))
    app = str(system / "src/app")
    box = Confinement((f"{app}/declared",), f"{app}/out", app, box.env, hidden=(app,))
    line = "cat ../tool declared > out/copy && cat out/copy"
    assert shell(sandbox, box, line) == (0, "src/tool src/app/declared ")
    for offence in ("cat undeclared", ": > new"):
        assert (shell(sandbox, box, offence)[0] == 0) == (sandbox.level == "none")


# Every descendant holds the output pipe, so its end shows that all have gone.
def test_kill_ends_descendants_that_left_the_group(sandbox, box):
    code = "import os, time; os.fork() or os.setsid(); os.write(1, b'up\\n'); time.sleep(90)"
    if sys.platform != "linux":
        code = code.replace("os.setsid()", "0")
    process = sandbox.spawn([sys.executable, "-Sc", code], box, **PIPES)
    assert process.stdout.read(6) == b"up\nup\n"
    kill(process)
    assert process.communicate(timeout=20)[0] == b""
    assert process.returncode == -signal.SIGKILL
    kill(process)


def test_background_processes_end_with_the_program(sandbox, box):
    assert shell(sandbox, box, "sleep 90 & echo done") == (0, "done\n")


def test_children_end_when_the_parent_is_killed(sandbox, box):
    parent = start_parent(box, "sleep 90 & echo up; sleep 90")
    assert parent.stdout.readline() == b"up\n"
    parent.kill()
    assert parent.communicate(timeout=20)[0] == b""


def test_children_outlive_the_thread_that_spawned_them(sandbox, box):
    spawned = []

    def spawn():
        spawned.append(sandbox.spawn(["/bin/sh", "-c", "echo up; cat"], box, **PIPES))
        spawned[0].stdout.readline()

    thread = threading.Thread(target=spawn)
    thread.start()
    thread.join()
    assert not is_readable(spawned[0].stdout, 0.1)
    assert spawned[0].communicate(b"alive")[0] == b"alive"


def test_the_parents_open_files_are_not_inherited(sandbox, box, tmp_path):
    with open(tmp_path / "undeclared") as file:
        inheritable = fcntl.fcntl(file, fcntl.F_DUPFD, 100)
        code, output = run(sandbox, box, sys.executable, "-Sc", f"open({inheritable})")
        os.close(inheritable)
    assert code == 1 and "Bad file descriptor" in output


def test_nothing_can_be_typed_into_a_terminal(sandbox, box):
    code = "import fcntl, termios; fcntl.ioctl(1, termios.TIOCSTI, b'x')"  # Here 1 is a pipe.
    output = run(sandbox, box, sys.executable, "-Sc", code)[1]
    assert ("PermissionError" in output) == (sandbox.level != "none")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can read another user's private files")
def test_root_builds_a_checkout_that_another_user_owns(sandbox, box, tmp_path):
    for path in (tmp_path / "inputs/declared", tmp_path / "inputs", tmp_path):
        path.chmod(0o700)
        os.chown(path, 4321, 4321)
    assert shell(sandbox, box, "cat declared") == (0, "declared")


def test_required_refuses_none(monkeypatch, tmp_path):
    monkeypatch.setenv("JSBUILD_SANDBOX", "none")
    with pytest.raises(BuildError, match="unset JSBUILD_SANDBOX"):
        choose_sandbox(True, str(tmp_path))
    monkeypatch.setenv("JSBUILD_SANDBOX", "landlok")
    with pytest.raises(UsageError, match='Did you mean "landlock"'):
        choose_sandbox(False, str(tmp_path))


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap exists only on Linux")
def test_bubblewrap_is_tried_once_and_again_when_it_changes(monkeypatch, tmp_path):
    wrapper, calls, state = tmp_path / "bwrap", tmp_path / "calls", str(tmp_path / "state")
    real = program("bwrap", "bubblewrap")
    monkeypatch.delenv("JSBUILD_SANDBOX", raising=False)
    if choose_sandbox(False, state).level != "bubblewrap":
        pytest.skip("this kernel or container does not allow bubblewrap")
    wrapper.write_text(f'#!/bin/sh\necho >> {calls}\nexec {real} "$@"')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert [choose_sandbox(False, state).level for _ in range(3)] == ["bubblewrap"] * 3
    assert calls.read_text() == "\n"
    wrapper.write_text("#!/bin/sh\nexit 1")
    assert choose_sandbox(False, state).level != "bubblewrap"
