"""Answers the shell when it asks how a command line may go on."""

from __future__ import annotations

import argparse
import os
from typing import Any

import argcomplete

from jsbuild.arguments import load_graph, select
from jsbuild.commands import COMMANDS
from jsbuild.dispatch import parser_of
from jsbuild_engine.errors import JsbuildError
from jsbuild_engine.labels import ALL


def complete() -> None:
    """Ends the process."""
    typed = os.environ.get("COMP_LINE", "")[: int(os.environ.get("COMP_POINT", "0"))]
    words = f"{typed}.".split()[1:-1]  # Those after the program that are finished.
    name = words[0] if words and words[0] in COMMANDS else None
    parser: argparse.ArgumentParser = parser_of(name or "build")

    def labels(prefix: str, **_: object) -> list[str]:
        is_label = prefix.startswith(("/", ":"))
        return _labels(prefix) if words or is_label else list(COMMANDS)

    action: Any
    for action in parser._actions:
        if action.metavar in ("LABEL", "PATTERN"):
            action.completer = labels
        elif action.dest == "config":
            action.completer = _configs
    if name:
        outer = argparse.ArgumentParser()
        outer.add_subparsers().add_parser(name, parents=[parser], add_help=False)
        parser = outer
    argcomplete.autocomplete(parser, always_complete_options=False, append_space=False)


def _graph() -> Any:
    return load_graph(argparse.Namespace(cache_dir=None, config=None))


def _configs(**_: object) -> list[str]:
    try:
        return list(_graph().workspace.settings.configs)
    except JsbuildError:
        return []


def _labels(prefix: str) -> list[str]:
    try:
        graph = _graph()
        package, colon, _ = prefix.partition(":")
        if not colon:
            packages = [f"//{name}:" for name in graph.workspace.packages_below("")]
            fitting = [name for name in ["//...", *packages] if name.startswith(prefix)]
            if len(fitting) != 1 or fitting == ["//..."]:
                return fitting
            package = fitting[0].removesuffix(":")
        targets = select(graph, [f"{package}:{ALL}"])
        declared = graph.workspace.package(targets[0].label.package) if targets else {}
    except JsbuildError:
        return []
    names = {ALL, *declared, *(target.label.name for target in targets)}
    return [f"{package}:{name}" for name in sorted(names)]
