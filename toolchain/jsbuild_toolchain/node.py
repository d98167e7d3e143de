"""Finds Node, and installs the pinned packages that the worker loads."""

from __future__ import annotations

import os
from contextlib import suppress

from jsbuild_engine.errors import BuildError
from jsbuild_engine.observation import sha256
from jsbuild_engine.records import Records
from jsbuild_engine.tool import ToolSetup
from jsbuild_toolchain.node_process import WORKER_FOLDER

# The versions whose `require` loads ES modules, as the pinned packages need.
_WANTED = "Node 20.19, or 22.12 or later"
_CURE = "install it from https://nodejs.org or with your version manager, and put it on PATH"
# npm skips an optional package that it cannot download, and the binaries are optional.
LOAD_BINARIES = "['@swc/core/binding.js','oxc-parser','oxc-minify','rolldown'].forEach(require)"
# SWC ships compressed, and would unpack itself at every start in a sandbox that has no home.
_SWC_ADDON = "node_modules/swc.node"


def node_tool() -> ToolSetup:
    """Gives "node" (the program), its "major" version, and "packages" (a node_modules folder)."""
    (node, major), folder = find_node(), toolchain_folder()
    if not is_installed(folder):
        _install(node, folder)
    programs = os.path.dirname(node)
    libraries = os.path.join(os.path.dirname(programs), "lib")
    return ToolSetup(
        paths={"node": node, "major": major, "packages": f"{folder}/node_modules"},
        readable=(folder, programs, *([libraries] if os.path.isdir(libraries) else [])),
        search_path=(programs,),
        warm_up="jsbuild_toolchain.warm_up:for_bundles",
    )


def rolldown_tool() -> ToolSetup:
    return node_tool()._replace(warm_up="jsbuild_toolchain.warm_up:for_libraries")


def is_installed(folder: str) -> bool:
    return os.path.isdir(f"{folder}/node_modules")


def toolchain_folder() -> str:
    with open(f"{WORKER_FOLDER}/package-lock.json", "rb") as file:
        digest = sha256(file.read() + _SWC_ADDON.encode())[:24]
    # A home folder may be shared by machines that need different binaries.
    return f"{toolchain_home()}/{digest}/{os.uname().sysname}-{os.uname().machine}"


def toolchain_home() -> str:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.realpath(os.path.join(cache, "jsbuild", "toolchain"))


def _on_path(name: str) -> str | None:
    candidates = (os.path.join(folder, name) for folder in os.get_exec_path())
    return next((c for c in candidates if os.path.isfile(c) and os.access(c, os.X_OK)), None)


def find_node() -> tuple[str, str]:
    """The program, and its major version."""
    known = Records(f"{toolchain_home()}/node")
    command = _on_path("node")
    if command is None:
        raise BuildError(f"cannot find `node` on PATH: jsbuild needs {_WANTED}\n  {_CURE}")
    program = os.path.realpath(command)
    status = os.stat(program)
    key = sha256(
        ascii((_WANTED, program, status.st_size, status.st_ctime_ns, status.st_ino)).encode()
    )
    if major := known.get(key):
        return program, major
    real, major = _ask_node(command)
    # A version manager's shim may pick another Node tomorrow, so it is asked each time.
    if real == program:
        with suppress(OSError):  # A toolchain that was fetched earlier may be read-only.
            known.put(key, major)
    return real, major


def _ask_node(command: str) -> tuple[str, str]:
    import re
    import subprocess

    question = [command, "-p", "process.version + ' ' + process.execPath"]
    try:
        result = subprocess.run(question, capture_output=True, stdin=subprocess.DEVNULL)
    except OSError as error:
        raise BuildError(f"{command}: cannot run it: {error.strerror}\n  {_CURE}") from None
    answer = re.search(r"^v(\d+)\.(\d+)\S* (.+)$", os.fsdecode(result.stdout), re.MULTILINE)
    if result.returncode or answer is None:
        said = result.stderr.decode(errors="replace").strip()
        raise BuildError(f"{command} does not run: {said}\n  jsbuild needs {_WANTED}: {_CURE}")
    version = int(answer[1]), int(answer[2])
    if not ((20, 19) <= version < (21, 0) or version >= (22, 12)):
        raise BuildError(
            f"{command} is Node {answer[1]}.{answer[2]}: jsbuild needs {_WANTED}\n  {_CURE}"
        )
    return os.path.realpath(answer[3]), answer[1]


def _install(node: str, folder: str) -> None:
    """`folder` appears whole or not at all, however many builds run or are killed."""
    import fcntl
    import shutil
    import sys
    import tempfile

    parent = os.path.dirname(folder)
    try:
        os.makedirs(parent, exist_ok=True)
        with open(f"{parent}/lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if is_installed(folder):
                return
            for name in os.listdir(parent):
                if name.startswith("partial-") or name == os.path.basename(folder):
                    shutil.rmtree(f"{parent}/{name}", ignore_errors=True)
            print(f"Installing jsbuild's compilers into {folder}", file=sys.stderr)
            partial = tempfile.mkdtemp(prefix="partial-", dir=parent)
            os.chmod(partial, 0o755)
            for name in ("package.json", "package-lock.json"):
                shutil.copyfile(f"{WORKER_FOLDER}/{name}", f"{partial}/{name}")
            _run_npm(node, partial)
            os.rename(partial, folder)
    except OSError as error:
        raise BuildError(
            f"{folder}: cannot install jsbuild's compilers: {error.strerror}\n"
            "  set XDG_CACHE_HOME to a folder that you can write to"
        ) from None


def _run_npm(node: str, folder: str) -> None:
    import glob
    import subprocess

    programs = os.path.dirname(node)
    npm = f"{programs}/npm" if os.path.isfile(f"{programs}/npm") else _on_path("npm")
    if npm is None:
        raise BuildError("cannot find `npm` on PATH: jsbuild installs its compilers with it, once")
    flags = ["--ignore-scripts", "--include=optional", "--no-audit", "--no-fund"]
    environment = {**os.environ, "PATH": os.pathsep.join([programs, *os.get_exec_path()])}
    environment["SWC_NATIVE_BINDING_CACHE"] = f"{folder}/unpacked"
    for command in ([npm, "ci", "--prefix", folder, *flags], [node, "-e", LOAD_BINARIES]):
        result = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, stdin=subprocess.DEVNULL
        )
        if result.returncode:
            said = result.stderr.decode(errors="replace").strip().splitlines()[:12]
            raise BuildError(
                "cannot install jsbuild's compilers with npm\n"
                + "".join(f"  {line}\n" for line in said)
                + "  check the network and `npm config get registry`, then run `jsbuild fetch`"
            )
    for unpacked in glob.glob("unpacked/**/*.node", root_dir=folder, recursive=True):
        os.chmod(f"{folder}/{unpacked}", 0o755)
        os.rename(f"{folder}/{unpacked}", f"{folder}/{_SWC_ADDON}")
