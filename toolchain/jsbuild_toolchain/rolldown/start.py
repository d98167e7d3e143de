"""Starts Node first, so that it loads Rolldown while Python loads the rest and reads ahead."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module

from jsbuild_engine.job import Job
from jsbuild_toolchain.rolldown.request import LibraryRequest
from jsbuild_toolchain.rolldown.session import start_spare


def warm_up(tool: Mapping[str, str]) -> None:
    start_spare(tool)
    import_module("jsbuild_toolchain.rolldown.library")


def build_library(job: Job, request: LibraryRequest) -> None:
    start_spare(job.tool)
    import_module("jsbuild_toolchain.rolldown.library").build(job, request)
