"""examples:
jsbuild symbolicate jsbuild-out < crash.txt
jsbuild symbolicate base_ios.hbc.map shop_ios.hbc.map < crash.txt
jsbuild symbolicate main.jsbundle=release/base_ios seg-3.js=release/shop_ios < crash.txt
"""

from __future__ import annotations

import argparse
import sys

from jsbuild_engine.errors import UsageError
from jsbuild_toolchain.stacks.map_choice import Maps
from jsbuild_toolchain.stacks.symbolicate import symbolicate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "maps",
        nargs="+",
        metavar="MAP_OR_DIR",
        help="a source map or a folder of them; NAME=MAP gives the map of the stack's file NAME",
    )


def run(options: argparse.Namespace) -> int:
    maps = Maps(options.maps)
    if sys.stdin.isatty():
        raise UsageError("give the stack on standard input: jsbuild symbolicate DIR < crash.txt")
    result = symbolicate(sys.stdin.buffer.read().decode(errors="replace"), maps)
    sys.stdout.buffer.write(result.text.encode(errors="replace"))
    for note in result.notes:
        print(f"note: {note}", file=sys.stderr)
    return 0
