"""examples:
jsbuild fetch
XDG_CACHE_HOME=/opt/cache jsbuild fetch
"""

from __future__ import annotations

import argparse
import os
import sys

from jsbuild_toolchain.node import node_tool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(options: argparse.Namespace) -> int:
    folder = os.path.dirname(node_tool().paths["packages"])
    print(f"The toolchain is in {folder}. Builds need no network.", file=sys.stderr)
    return 0
