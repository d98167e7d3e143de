"""examples:
jsbuild list
jsbuild list //app/... --json
"""

from __future__ import annotations

import argparse
import json

from jsbuild.arguments import add_workspace_arguments, load_graph, select


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("patterns", nargs="*", metavar="PATTERN", help="by default, //...")
    add_workspace_arguments(parser)
    parser.add_argument("--json", action="store_true", help="with rules and dependencies")


def run(options: argparse.Namespace) -> int:
    targets = select(load_graph(options), options.patterns or ["//..."])
    described = {
        str(target.label): {
            "rule": target.rule,
            "dependencies": [str(used.label) for used in target.dependencies],
        }
        for target in sorted(targets, key=lambda target: target.label)
    }
    for line in [json.dumps({"targets": described})] if options.json else described:
        print(line)
    return 0
