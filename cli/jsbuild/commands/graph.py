"""examples:
jsbuild graph //app:business_ios | dot -Tsvg > graph.svg
jsbuild graph //... --format mermaid
"""

from __future__ import annotations

import argparse
import json
import re

from jsbuild.arguments import add_workspace_arguments, load_graph, select
from jsbuild_engine.target import Target, with_dependencies


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", nargs="+", metavar="LABEL", help="a label or a pattern")
    parser.add_argument("--format", choices=_FORMATS, default="dot", help="by default, dot")
    add_workspace_arguments(parser)


def run(options: argparse.Namespace) -> int:
    targets = with_dependencies(select(load_graph(options), options.labels))
    print("\n".join(_FORMATS[options.format](targets)))
    return 0


def _dot(targets: list[Target]) -> list[str]:
    def name(target: Target) -> str:
        return json.dumps(str(target.label), ensure_ascii=False)

    nodes = [f"  {name(target)};" for target in targets]
    edges = [f"  {name(one)} -> {name(used)};" for one in targets for used in one.dependencies]
    return ["digraph jsbuild {", "  node [shape=box];", *nodes, *edges, "}"]


def _mermaid(targets: list[Target]) -> list[str]:
    def text(target: Target) -> str:
        return re.sub(r"[^\w/:.@ -]", lambda odd: f"#{ord(odd[0])};", str(target.label))

    ids = {target: f"t{number}" for number, target in enumerate(targets)}
    nodes = [f'  {ids[target]}["{text(target)}"]' for target in targets]
    edges = [f"  {ids[one]} --> {ids[used]}" for one in targets for used in one.dependencies]
    return ["flowchart TD", *nodes, *edges]


_FORMATS = {"dot": _dot, "mermaid": _mermaid}
