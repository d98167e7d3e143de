"""Options that several commands share, and what they stand for."""

from __future__ import annotations

import argparse
import os
import re

from jsbuild_engine.builder import Builder, BuildOptions
from jsbuild_engine.errors import UsageError
from jsbuild_engine.observation import Disk
from jsbuild_engine.places import WORKSPACE_FILE, CacheLayout, find_root
from jsbuild_engine.report import Listener
from jsbuild_engine.target import Target
from jsbuild_engine.target_graph import TargetGraph
from jsbuild_engine.workspace import Workspace
from jsbuild_rules.catalog import CATALOG


def add_workspace_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="NAME", help="apply one of WORKSPACE's configs")
    parser.add_argument("--cache-dir", metavar="DIR", help="the local cache (JSBUILD_CACHE_DIR)")


def add_build_arguments(parser: argparse.ArgumentParser) -> None:
    add_workspace_arguments(parser)
    parser.add_argument(
        "-j", "--jobs", type=_positive, metavar="N", help="how many cores to use (default: all)"
    )
    parser.add_argument(
        "-k", "--keep-going", action="store_true", help="build all that a failure does not block"
    )
    parser.add_argument(
        "--remote-cache", metavar="URL", help="http(s):// or grpc(s)://; an empty URL turns it off"
    )
    parser.add_argument("--remote-upload", action="store_true", help="write to the remote cache")


def _positive(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,3}", text):
        raise argparse.ArgumentTypeError(f'"{text}" is not a number from 1 to 9999')
    return int(text)


def workspace_root() -> str:
    root = find_root(os.getcwd())
    if root is None:
        raise UsageError(
            f"no {WORKSPACE_FILE} file in {os.getcwd()} or above it. "
            "Run `jsbuild init` in your app, or add an empty one at the top of your repository."
        )
    return root


def select(graph: TargetGraph, patterns: list[str]) -> list[Target]:
    """The targets that patterns, as typed in the current folder, stand for."""
    package = os.getcwd()[len(graph.workspace.root) :].lstrip("/")
    return graph.select(patterns, package)


def load_graph(options: argparse.Namespace) -> TargetGraph:
    cache = CacheLayout(options.cache_dir)
    return TargetGraph(Workspace(Disk(workspace_root()), CATALOG, cache, options.config))


def make_builder(options: argparse.Namespace, listener: Listener, root: str = "") -> Builder:
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    chosen = BuildOptions(
        jobs=options.jobs or cores,
        keep_going=options.keep_going,
        config=options.config,
        remote_url=options.remote_cache,
        remote_upload=options.remote_upload,
    )
    cache = CacheLayout(options.cache_dir)
    return Builder(root or workspace_root(), CATALOG, cache, chosen, listener)
