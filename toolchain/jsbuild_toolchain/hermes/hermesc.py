"""The action that compiles a bundle to bytecode with the app's own hermesc."""

from __future__ import annotations

import os
import subprocess
import sys

from jsbuild_engine.errors import BuildError, SettingError
from jsbuild_engine.file_system import FileSystem
from jsbuild_engine.job import Job
from jsbuild_toolchain.hermes.bytecode import bytecode_version, is_bytecode
from jsbuild_toolchain.hermes.request import BASE, BUNDLE, COMPILER_MAP, HermesRequest
from jsbuild_toolchain.resolve.packages import Packages

_PROGRAMS = {"linux": "linux64-bin/hermesc", "darwin": "osx-bin/hermesc"}
# React Native's own, from its Gradle plugin and its Xcode script.
_FLAGS = ("-w", "-emit-binary", "-max-diagnostic-width=80", "-output-source-map")
_OPTIMISATION = {"production": "-O", "development": "-Og"}
_LEVELS = ("-O", "-O0", "-Og", "-OFixedPoint")
_LINES_SHOWN = 20


def compile_bundle(job: Job, request: HermesRequest) -> None:
    folder = _find(job.files, request)
    programs = _programs(job.files, folder)
    if sys.platform not in programs:
        raise BuildError(
            f"{request.label}: {job.files.relative(folder)} has no hermesc for {sys.platform}. "
            "Install the app's packages again."
        )
    # Every system's program is an input: the key is the same everywhere, and covers the one run.
    for program in programs.values():
        job.files.read(program)
    # hermesc writes its input's path into the bytecode, so that path is a bare name.
    source, output = f"{request.name}.bundle", f"{request.name}.hbc"
    os.symlink(job.inputs[BUNDLE], f"{job.scratch}/{source}")
    flags = [*_FLAGS, *request.flags]
    if not any(flag in _LEVELS for flag in flags):
        flags.append(_OPTIMISATION[request.mode])
    if request.base:
        bytecode_version(job.read_input(BASE), f"{request.label}: hermes_base: {request.base}")
        flags.append(f"-base-bytecode={job.inputs[BASE]}")
    # It refuses a flag that is given twice.
    _run(
        job,
        request,
        programs[sys.platform],
        [*dict.fromkeys(flags), f"-out={output}", "--", source],
    )
    job.files.read(programs[sys.platform])  # Raises if an install has replaced it meanwhile.
    bytecode, source_map = (_written(f"{job.scratch}/{name}") for name in (output, f"{output}.map"))
    if not (is_bytecode(bytecode) and source_map):
        raise BuildError(f"{request.label}: hermesc wrote no bytecode and map. Check hermes_flags.")
    job.write(output, bytecode)
    job.write(COMPILER_MAP, source_map)


def _find(files: FileSystem, request: HermesRequest) -> str:
    """React Native's own folder up to 0.82, and since then the package that it depends on."""
    packages = Packages(files)

    def installed(name: str, start: str) -> str | None:
        found = (packages.at(f"{folder}/{name}") for folder in packages.node_modules(start))
        return next((package.folder for package in found if package), None)

    app = os.path.normpath(f"{files.root}/{request.project}")
    react_native = installed("react-native", app)
    if react_native and _programs(files, f"{react_native}/sdks/hermesc"):
        return f"{react_native}/sdks/hermesc"
    for start in filter(None, (react_native, app)):
        if compiler := installed("hermes-compiler", start):
            return f"{compiler}/hermesc"
    raise SettingError(
        "hermes",
        f"hermes is on, but the app has no hermesc\n"
        f"  looked in the node_modules folders from //{request.project} up, for "
        "react-native/sdks/hermesc and hermes-compiler\n"
        "  install the app's packages, or set `hermes: false`",
    )


def _programs(files: FileSystem, folder: str) -> dict[str, str]:
    found = {system: files.lookup(f"{folder}/{name}") for system, name in _PROGRAMS.items()}
    return {system: file.path for system, file in found.items() if file and file.is_file}


def _run(job: Job, request: HermesRequest, program: str, arguments: list[str]) -> None:
    try:
        done = subprocess.run(
            ["hermesc", *arguments],
            executable=program,
            cwd=job.scratch,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except OSError as error:
        cure = (
            "make it executable with `chmod +x`, or install the app's packages again"
            if isinstance(error, PermissionError)
            else "React Native ships it for macOS and for x86-64 Linux: build on one of those"
        )
        shown = job.files.relative(program)
        raise BuildError(
            f"{request.label}: cannot run {shown}: {error.strerror}\n  {cure}"
        ) from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").splitlines()[:_LINES_SHOWN]
        if request.base and any("base bytecode" in line for line in said):
            said.append(f"hermes_base, {request.base}, must come from the same release of Hermes")
        lines = "".join(f"\n  {line[:200]}" for line in said)
        raise BuildError(f"{request.label}: hermesc failed with status {done.returncode}{lines}")


def _written(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read()
