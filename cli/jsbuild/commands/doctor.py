"""examples:
jsbuild doctor
jsbuild doctor //:app_ios --metro-map /tmp/metro/main.jsbundle.map
"""

from __future__ import annotations

import argparse
import dataclasses
import os
import platform
import subprocess
import sys
from collections.abc import Callable
from functools import cached_property
from typing import Literal

from jsbuild import colour
from jsbuild.arguments import add_build_arguments, load_graph, make_builder, select
from jsbuild.progress import Progress
from jsbuild.summary import as_text
from jsbuild_engine.blob_store import BlobStore
from jsbuild_engine.errors import BuildError, JsbuildError, UsageError
from jsbuild_engine.places import WORKSPACE_FILE, CacheLayout, find_root
from jsbuild_engine.records import write_atomically
from jsbuild_engine.sandbox import choose_sandbox
from jsbuild_engine.target_graph import TargetGraph
from jsbuild_engine.workspace_file import WorkspaceSettings
from jsbuild_toolchain import node

Finding = tuple[Literal["ok", "note", "fault"], str]
_COLOURS = {"ok": colour.GREEN, "note": colour.YELLOW, "fault": colour.RED}
_MOST_LISTED = 40
_NO_SUCH_KEY = "0" * 64


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "labels", nargs="*", metavar="LABEL", help="bundles to compare with Metro's"
    )
    parser.add_argument(
        "--metro-map",
        action="append",
        metavar="FILE",
        help="a source map of Metro's build of the same entries; may be repeated",
    )
    add_build_arguments(parser)


def run(options: argparse.Namespace) -> int:
    if bool(options.labels) != bool(options.metro_map):
        raise UsageError("jsbuild doctor: to compare with Metro, give both LABEL and --metro-map")
    doctor = _Doctor(options)
    checks: dict[str, Callable[[], Finding]] = {
        "system": doctor.system,
        "node": doctor.node,
        "toolchain": doctor.toolchain,
        "cache": doctor.cache,
        "workspace": doctor.workspace,
        "sandbox": doctor.sandbox,
        "remote cache": doctor.remote_cache,
    } | ({"modules": doctor.modules} if options.labels else {})
    is_well = True
    for name, check in checks.items():
        try:
            verdict, text = check()
        except JsbuildError as error:
            verdict, text = "fault", str(error)
        except OSError as error:
            verdict, text = "fault", str(BuildError.from_os(error))
        is_well &= verdict != "fault"
        word = f"{verdict:<7}"
        shown = colour.paint(word, _COLOURS[verdict]) if sys.stdout.isatty() else word
        print(f"{shown}{name:<14}{text}".replace("\n", "\n" + " " * 21), flush=True)
    return 0 if is_well else 1


class _Doctor:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._cache = CacheLayout(options.cache_dir)
        self._settings = WorkspaceSettings()  # Until `workspace` has read them.
        self._root = find_root(os.getcwd())

    @cached_property
    def _graph(self) -> TargetGraph:
        return load_graph(self._options)

    def system(self) -> Finding:
        said = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
        if sys.platform == "linux":
            return "ok", said
        return "note", f"{said}: expected to work, but only Linux is tested"

    def node(self) -> Finding:
        program, _ = node.find_node()
        version = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
        return "ok", f"{version.strip()} at {program}"

    def toolchain(self) -> Finding:
        folder = node.toolchain_folder()
        if not node.is_installed(folder):
            return "note", "not installed yet: the first build, or `jsbuild fetch`, installs it"
        try:
            command = [node.find_node()[0], "-e", node.LOAD_BINARIES]
        except BuildError:
            return "note", f"{folder}, which cannot be tried without Node"
        if subprocess.run(command, cwd=folder, capture_output=True).returncode:
            return "fault", f"its compilers do not load. Remove {folder} and run `jsbuild fetch`."
        return "ok", folder

    def cache(self) -> Finding:
        self._cache.create()
        write_atomically(probe := f"{self._cache.state}/doctor-{os.getpid()}", b"")
        os.unlink(probe)
        status = os.statvfs(self._cache.root)
        free = status.f_bavail * status.f_frsize / 1e9
        return "ok" if free >= 1 else "note", f"{self._cache.root}, with {free:.1f} GB free"

    def workspace(self) -> Finding:
        if self._root is None:
            return "note", f"no {WORKSPACE_FILE} here or above: `jsbuild init` writes one"
        self._settings = self._graph.workspace.settings
        has_packages = self._graph.workspace.packages_below("")
        count = len(self._graph.select(["//..."])) if has_packages else 0
        return "ok", f"{self._root}, with {count} target{'s' * (count != 1)}"

    def sandbox(self) -> Finding:
        level = choose_sandbox(self._settings.sandbox.level == "required", self._cache.state).level
        if level == "none":
            return "note", "none: reads are recorded, but nothing confines an action"
        return "ok", level

    def remote_cache(self) -> Finding:
        settings, given = self._settings.remote_cache, self._options.remote_cache
        if given is not None:
            settings = dataclasses.replace(settings, url=given)
        if not settings.url:
            return "ok", "none is set"
        from jsbuild_engine.file_system import RecordingFileSystem
        from jsbuild_engine.observation import Disk
        from jsbuild_engine.remote import connect

        warnings: list[str] = []
        files = RecordingFileSystem(Disk(self._root or os.getcwd()))
        remote = connect(settings, files, BlobStore(self._cache.blobs), warnings.append)
        remote.find(_NO_SUCH_KEY, False, lambda _: _NO_SUCH_KEY)
        remote.close()
        if warnings:
            return "fault", warnings[0].removeprefix("warning: ").rpartition(". ")[0]
        return "ok", f"it answers; uploads are {'on' if settings.upload else 'off'}"

    def modules(self) -> Finding:
        from jsbuild.adoption.comparison import compare, sources_of

        options, theirs = self._options, []
        for name in options.metro_map:
            with open(name, "rb") as file:
                theirs += sources_of(file.read(), name)
        with Progress() as progress, make_builder(options, progress) as builder:
            report = builder.build(lambda graph: select(graph, options.labels), publish=False)
        if not report.succeeded:
            return "fault", as_text(report, published=False).rstrip()
        store = BlobStore(self._cache.blobs)
        ours = [
            source
            for target in report.requested
            for path, blob in report.targets[target.label].outputs.items()
            if path.endswith(".bundle.map")
            for source in sources_of(store.read(blob), path)
        ]
        shared, only_metro, only_ours = compare(ours, theirs)
        if not (only_metro or only_ours):
            return "ok", f"the same {shared:,} as Metro's, apart from each bundler's own"
        lines = [f"{shared:,} in both. Check that the platform and the mode are the same."]
        for side, paths in (("Metro's", only_metro), ("jsbuild's", only_ours)):
            lines += [f"only in {side}: {path}" for path in paths[:_MOST_LISTED]]
            if len(paths) > _MOST_LISTED:
                lines.append(f"and {len(paths) - _MOST_LISTED:,} more")
        return "fault", "\n".join(lines)
