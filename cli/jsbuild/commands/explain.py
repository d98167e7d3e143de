"""examples:
jsbuild explain //app:business_ios
"""

from __future__ import annotations

import argparse

from jsbuild.arguments import add_workspace_arguments, load_graph, select
from jsbuild_engine.explain import explain

_SHOWN = 20
_HOW = {
    "built": "was last built",
    "cached": "was last taken from the local cache",
    "remote": "was last taken from the remote cache",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", nargs="+", metavar="LABEL", help="a label or a pattern")
    add_workspace_arguments(parser)


def run(options: argparse.Namespace) -> int:
    graph = load_graph(options)
    targets = select(graph, options.labels)
    for action, status, reasons, changes, awaits in explain(graph.workspace, targets):
        print(f"{action.owner} ({action.name})")
        if status is None:
            print("  has not been built in this checkout")
            continue
        _print_list(f"{_HOW[status]} because", reasons)
        if changes:
            _print_list("is out of date because", changes)
        elif awaits:
            _print_list("may be out of date because", [f"{one} is to be built" for one in awaits])
        else:
            print("  is up to date")
    return 0


def _print_list(heading: str, items: list[str]) -> None:
    more = [f"and {len(items) - _SHOWN} more"] if len(items) > _SHOWN else []
    print(f"  {heading}", *items[:_SHOWN], *more, sep="\n    ")
