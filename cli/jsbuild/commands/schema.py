"""examples:
jsbuild schema > BUILD.schema.json
jsbuild schema workspace > WORKSPACE.schema.json
"""

from __future__ import annotations

import argparse
import json
import os

from jsbuild.arguments import add_workspace_arguments, load_graph
from jsbuild_engine.places import find_root
from jsbuild_rules.catalog import CATALOG


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        choices=("build", "workspace"),
        type=str.lower,
        default="build",
        help="the file that it describes (default: build)",
    )
    add_workspace_arguments(parser)


def run(options: argparse.Namespace) -> int:
    from jsbuild_engine.editor_schema import build_schema, workspace_schema

    if options.file == "workspace":
        schema = workspace_schema()
    else:
        in_workspace = find_root(os.getcwd()) is not None
        schema = build_schema(
            load_graph(options).workspace.rules if in_workspace else CATALOG.rules
        )
    print(json.dumps(schema, indent=2))
    return 0
