"""examples:
jsbuild affected --since origin/main
jsbuild affected --since "$(git merge-base origin/main HEAD)" //apps/... | xargs -r jsbuild
"""

from __future__ import annotations

import argparse
import json

from jsbuild.arguments import add_build_arguments, load_graph, make_builder, select
from jsbuild.progress import Progress
from jsbuild_engine.affected import affected
from jsbuild_engine.revision import PastDisk
from jsbuild_toolchain.lockfiles import ChangedPackages


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("patterns", nargs="*", metavar="PATTERN", help="by default, //...")
    parser.add_argument("--since", required=True, metavar="REV", help="a git revision")
    add_build_arguments(parser)
    parser.add_argument("--json", action="store_true", help="with a reason for each target")


def run(options: argparse.Namespace) -> int:
    graph = load_graph(options)
    workspace = graph.workspace
    past = PastDisk(workspace.root, options.since, [workspace.catalog.packages_folder])
    packages = ChangedPackages(past.changed, past, workspace.disk)
    patterns = options.patterns or ["//..."]
    options.keep_going = True
    with Progress() as progress, make_builder(options, progress) as builder:
        reasons = affected(graph, lambda g: select(g, patterns), past, builder, packages.reach)
    described = {str(label): {"reason": reasons[label]} for label in sorted(reasons)}
    for line in [json.dumps({"targets": described})] if options.json else described:
        print(line)
    return 0
