"""Runs a `Command` in a folder that holds its declared inputs and nothing else."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Callable, Mapping

from jsbuild_engine.action import Command, Result
from jsbuild_engine.blob_store import BlobStore
from jsbuild_engine.errors import BuildError
from jsbuild_engine.folders import temporary_folder
from jsbuild_engine.observation import OUTPUT_FOLDER
from jsbuild_engine.sandbox import Confinement, Sandbox, kill
from jsbuild_engine.worker_process import clean_environment
from jsbuild_engine.workspace import Workspace

_LOG_BYTES = 16_000  # Of what a command prints, the end is shown.


def run_command(
    command: Command,
    inputs: Result,
    env: Mapping[str, str],
    workspace: Workspace,
    store: BlobStore,
    sandbox: Sandbox,
    on_spawn: Callable[[subprocess.Popen[bytes]], None],
) -> tuple[Result, str]:
    """Its outputs, and what it printed."""
    with temporary_folder(workspace.cache.staging) as top:
        stage, temporary = f"{top}/workspace", f"{top}/tmp"
        start = os.path.normpath(f"{stage}/{command.folder}")
        made = [f"{start}/{name}" for name in command.outputs]
        for folder in {
            temporary,
            *map(os.path.dirname, [*made, *(f"{stage}/{n}" for n in inputs)]),
        }:
            os.makedirs(folder, exist_ok=True)
        for name, blob in inputs.items():
            store.copy_out(blob, f"{stage}/{name}")

        search_path, installed = _programs(workspace.root)
        confinement = Confinement(
            readable=(
                *installed,
                *(f for f in workspace.roots if not _holds_packages(f, workspace)),
            ),
            writable=top,
            cwd=start,
            env={**clean_environment(temporary, search_path), **env},
            hidden=(workspace.root, workspace.cache.root),
        )
        with open(f"{top}/log", "w+b") as log:
            process = sandbox.spawn(
                command.argv, confinement, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
            on_spawn(process)
            status = process.wait()
            kill(process)  # Whatever it left running could still change the outputs.
            log.seek(max(0, os.fstat(log.fileno()).st_size - _LOG_BYTES))
            printed = log.read().decode(errors="replace").replace(f"{stage}/", "").rstrip()

        missing = [name for name in command.outputs if not os.path.exists(f"{start}/{name}")]
        if status or missing:
            problem = f"exited with status {status}" if status else f"did not make {missing[0]}"
            hints = _undeclared(printed, command.folder, inputs, workspace.root)
            raise BuildError("\n  ".join([f"the command {problem}", *printed.splitlines(), *hints]))
        return store.collect(start, command.outputs, top), printed


def _holds_packages(folder: str, workspace: Workspace) -> bool:
    return os.path.basename(workspace.roots[folder]) == workspace.catalog.packages_folder


def _programs(root: str) -> tuple[tuple[str, ...], list[str]]:
    """The user's PATH outside the workspace, and the folders that its programs are installed in."""
    home = os.path.expanduser("~")
    folders = [
        os.path.normpath(folder)
        for folder in [*os.get_exec_path(), os.path.dirname(sys.executable)]
        if os.path.isabs(folder) and not f"{folder}/".startswith(f"{root}/")
    ]
    # A version manager's shims need the manager and the user's settings, which stay out of sight.
    folders = [folder for folder in folders if os.path.basename(folder) != "shims"]
    installed = []
    for folder in folders:
        prefix = os.path.dirname(folder)
        if not f"{root}/".startswith(f"{folder}/") and folder != home:
            installed.append(folder)
        if prefix != home:
            installed += [f"{prefix}/{name}" for name in ("lib", "lib64", "libexec", "pyvenv.cfg")]
    return tuple(folders), installed


def _undeclared(printed: str, folder: str, inputs: Result, root: str) -> list[str]:
    """Hints for the workspace's files that a failed command names and could not see."""
    hints = []
    for word in dict.fromkeys(re.findall(r"[^\s:'\"`‘’(),]+", printed)):  # noqa: RUF001
        for start in (f"{root}/{folder}", root):
            path = os.path.relpath(os.path.join(start, word), root)
            outside = path.startswith(("..", OUTPUT_FOLDER))
            if not outside and os.path.isfile(f"{root}/{path}"):
                if path not in inputs:
                    written = os.path.relpath(path, folder or ".")
                    hints.append(f'{path} is not an input. Add "{written}" to srcs.')
                break
    return hints or ["A command sees only its srcs and deps, its env, and no network."]
