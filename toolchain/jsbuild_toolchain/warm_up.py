"""What a worker does first. Node loads its libraries while Python loads the rest."""

from __future__ import annotations

from jsbuild_toolchain.node_process import start_spare


def for_bundles(tool: dict[str, str]) -> None:
    start_spare(tool, "compile")
    __import__("jsbuild_toolchain.bundle")


def for_libraries(tool: dict[str, str]) -> None:
    start_spare(tool, "library")
    __import__("jsbuild_toolchain.rolldown.library")
