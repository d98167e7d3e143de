"""examples:
jsbuild inspect jsbuild-out/app/shop_ios/shop_ios.bundle
jsbuild inspect jsbuild-out/app/*_ios --html sizes.html
jsbuild inspect jsbuild-out --compare ../main/jsbuild-out > comment.md
"""

from __future__ import annotations

import argparse
import json
import sys

from jsbuild.inspection.comparison import compare
from jsbuild.inspection.report import as_json, as_text
from jsbuild_toolchain.reading.contents import read_contents


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "bundles",
        nargs="+",
        metavar="BUNDLE",
        help="a bundle, ours or Metro's, or a folder of them",
    )
    parser.add_argument("--html", metavar="FILE", help="also write a treemap, as one page")
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")
    parser.add_argument(
        "--compare",
        action="append",
        metavar="OLD",
        help="print, as Markdown, how sizes differ from an earlier build's bundle or folder",
    )


def run(options: argparse.Namespace) -> int:
    bundles = read_contents(options.bundles)
    comparison = compare(read_contents(options.compare), bundles) if options.compare else None
    if options.html:
        from jsbuild.inspection.treemap import as_html

        page = as_html(bundles)
        with open(options.html, "w", encoding="utf-8") as file:
            file.write(page)
    if options.json:
        changes = {"comparison": comparison.as_json()} if comparison else {}
        print(json.dumps(as_json(bundles) | changes))
    else:
        sys.stdout.write(comparison.as_markdown() if comparison else as_text(bundles))
    return 0
