"""examples:
jsbuild watch //app:business_ios
jsbuild watch //app:all --json      one line of JSON for each build
"""

from __future__ import annotations

import argparse
import sys

from jsbuild.arguments import add_build_arguments, make_builder, select, workspace_root
from jsbuild.errors_text import print_error
from jsbuild.progress import Progress
from jsbuild.summary import as_json, as_text
from jsbuild_engine.errors import JsbuildError
from jsbuild_engine.observation import Observations
from jsbuild_engine.watcher import Watcher


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", nargs="+", metavar="LABEL", help="a label or a pattern")
    add_build_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print a report on standard output")


def run(options: argparse.Namespace) -> int:
    watcher, progress = Watcher(workspace_root()), Progress()
    problem = None
    unchanged: Observations = {}
    with make_builder(options, progress) as builder:
        while True:
            presumed, unchanged = unchanged, {}
            try:
                with progress:
                    report = builder.build(lambda g: select(g, options.labels), presumed=presumed)
            except JsbuildError as error:
                # Loading stopped short, so what it depends on is unknown: keep trying.
                if str(error) != problem:
                    print_error(problem := str(error), options.json)
                watcher.wait_for_events()
                continue
            problem = None
            if options.json:
                print(as_json(report), end="", flush=True)
            print(f"{as_text(report)}watching for changes", file=sys.stderr)
            if report.consistent:
                unchanged = watcher.wait_for_change(report.observations)
