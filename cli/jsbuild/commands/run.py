"""The words after `--` are the program's arguments.

examples:
jsbuild run //examples/hello:business_ios
jsbuild run //server:api -- --port 8080
jsbuild run //app:shop //app:wallet
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from typing import NamedTuple

from jsbuild.arguments import add_build_arguments, make_builder, select, workspace_root
from jsbuild.progress import Progress
from jsbuild.summary import as_text
from jsbuild_engine.errors import UsageError
from jsbuild_engine.labels import Label
from jsbuild_engine.report import BuildReport
from jsbuild_engine.target import Target
from jsbuild_engine.target_graph import TargetGraph
from jsbuild_rules.providers import BaseInfo, BundleInfo
from jsbuild_toolchain.node import find_node

_LOADER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "run.cjs")
_PREFERRED = ("node", "ios", "android")


class _Bundle(NamedTuple):
    target: Target
    info: BaseInfo | BundleInfo


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "jsbuild run LABEL... [OPTIONS] [-- ARGUMENT...]"
    parser.add_argument("labels", nargs="+", metavar="LABEL", help="a base or business bundle")
    add_build_arguments(parser)


def run(options: argparse.Namespace) -> int:
    """Node takes this process over, and with it the input, the signals and the exit code."""
    with Progress() as progress, make_builder(options, progress) as builder:

        def requested(graph: TargetGraph) -> list[Target]:
            named = [_bundles(select(graph, [label]), label) for label in options.labels]
            platform = _platform(named, options.labels)
            if any(one.info.platform != platform for bundles in named for one in bundles):
                progress.notice(f"running the bundles for {platform}")
            chosen = [one for bundles in named for one in bundles if one.info.platform == platform]
            _require_one_base(chosen)
            return list(dict.fromkeys(one.target for one in chosen))

        report = builder.build(requested)
    if any(target.status != "cached" for target in report.targets.values()):
        sys.stderr.write(as_text(report))
    if not report.succeeded:
        return 1
    root, node = workspace_root(), find_node()[0]
    bundles = _bundles(report.requested, "")
    files = [f"{root}/{_file(report, label)}" for label in _load_order(bundles)]
    program = {"root": root, "platform": bundles[0].info.platform, "bundles": files}
    environment = {**os.environ, "JSBUILD_RUN": json.dumps(program)}
    sys.stderr.flush()
    return os.execve(node, [node, _LOADER, *options.passed_on], environment)


def _bundles(targets: list[Target], pattern: str) -> list[_Bundle]:
    found = [_Bundle(t, t.info) for t in targets if isinstance(t.info, BaseInfo | BundleInfo)]
    if not found:
        raise UsageError(
            f"{pattern} names no base or business bundle, so there is nothing to run\n"
            "  arguments for the program go after `--`"
        )
    return found


def _platform(named: list[list[_Bundle]], patterns: list[str]) -> str:
    offered = [{one.info.platform for one in bundles} for bundles in named]
    for platform in _PREFERRED:
        if all(platform in platforms for platforms in offered):
            return platform
    lines = (
        f"\n  {pattern} is for {' and '.join(sorted(platforms))}"
        for pattern, platforms in zip(patterns, offered, strict=True)
    )
    raise UsageError(f"these bundles have no platform in common:{''.join(lines)}")


def _require_one_base(bundles: list[_Bundle]) -> None:
    first = bundles[0]
    for other in bundles:
        if other.info.load_order[0] != first.info.load_order[0]:
            raise UsageError(
                f"{first.target.label} runs on {first.info.load_order[0]}, and "
                f"{other.target.label} on {other.info.load_order[0]}\n"
                "  a program has one base: run them one at a time"
            )


def _load_order(bundles: list[_Bundle]) -> list[Label]:
    business = [one.target.label for one in bundles if isinstance(one.info, BundleInfo)]
    labels = dict.fromkeys(label for one in bundles for label in one.info.load_order)
    return sorted(labels, key=business.__contains__)


def _file(report: BuildReport, label: Label) -> str:
    for path in report.targets[label].outputs:
        if path.endswith(f"/{label.name}/{label.name}.bundle"):
            return path
    raise UsageError(
        f"{label} is only the manifest of a shipped base, so there is no code to run\n"
        "  load the shipped file yourself: node -r ./base.bundle ./business.bundle"
    )
