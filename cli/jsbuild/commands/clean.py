"""No build needs this to be right. The cache stays: `jsbuild gc --max-size 0` empties it.

examples:
jsbuild clean
"""

from __future__ import annotations

import argparse
import sys

from jsbuild.arguments import add_workspace_arguments, load_graph, workspace_root
from jsbuild_engine.folders import remove
from jsbuild_engine.locks import lock_workspace
from jsbuild_engine.observation import OUTPUT_FOLDER


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_workspace_arguments(parser)


def run(options: argparse.Namespace) -> int:
    root = workspace_root()
    folder = load_graph(options).workspace.output_folder if options.config else OUTPUT_FOLDER
    with lock_workspace(root, lambda message: print(message, file=sys.stderr)):
        remove(f"{root}/{folder}")
    return 0
