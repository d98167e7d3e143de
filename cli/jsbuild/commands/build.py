"""examples:
jsbuild //app:business_ios
jsbuild //app:business --config staging
jsbuild //... --remote-cache https://cache.example.com --shard 2/4 --json
"""

from __future__ import annotations

import argparse
import re
import sys
from contextlib import suppress

from jsbuild.arguments import add_build_arguments, make_builder, select
from jsbuild.progress import Progress
from jsbuild.repeat import snapshot_of
from jsbuild.summary import as_json, as_text
from jsbuild_engine.report import BuildReport
from jsbuild_engine.shards import shard
from jsbuild_engine.target import Target
from jsbuild_engine.target_graph import TargetGraph


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", nargs="+", metavar="LABEL", help="a label or a pattern")
    add_build_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print a report on standard output")
    parser.add_argument("--shard", type=_shard, metavar="I/N", help="build part I of N, from 1")
    parser.add_argument("--profile", metavar="FILE", help="write a Chrome trace of the build")


def _shard(text: str) -> tuple[int, int]:
    parts = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise argparse.ArgumentTypeError(f'"{text}" is not I/N with I from 1 to N, such as 2/4')
    return int(parts[1]), int(parts[2])


def run(options: argparse.Namespace) -> int:
    def requested(graph: TargetGraph) -> list[Target]:
        targets = select(graph, options.labels)
        return shard(targets, *options.shard) if options.shard else targets

    def printed(report: BuildReport) -> tuple[str, str]:
        return as_json(report) if options.json else "", as_text(report)

    with Progress() as progress, make_builder(options, progress) as builder:
        report = builder.build(requested)
        # Before the workers are stopped: their ending would take processor time from this.
        if options.profile:
            from jsbuild.trace import write_trace

            write_trace(report.spans, options.profile)
        elif report.repeatable and (snapshot := snapshot_of(options.command_line)):
            with suppress(OSError):  # Without it, the next build is only slower.
                snapshot.save(report.observations, printed(report.repeated()))
    output, messages = printed(report)
    sys.stderr.write(messages)
    sys.stdout.write(output)
    return 0 if report.succeeded else 1
