"""Builds do this by themselves too, when the cache passes its limit.

examples:
jsbuild gc
jsbuild gc --max-size 2GB
"""

from __future__ import annotations

import argparse
import sys

from jsbuild_engine.garbage import DEFAULT_LIMIT, LIMIT_VARIABLE, collect, size_limit
from jsbuild_engine.places import CacheLayout
from jsbuild_engine.sizes import format_size


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--max-size", metavar="SIZE", help=f"by default {LIMIT_VARIABLE}, or {DEFAULT_LIMIT}"
    )
    parser.add_argument("--cache-dir", metavar="DIR", help="the local cache (JSBUILD_CACHE_DIR)")


def run(options: argparse.Namespace) -> int:
    cache = CacheLayout(options.cache_dir)
    cache.create()
    freed, kept = collect(
        cache,
        size_limit(options.max_size),
        lambda: print("waiting for builds that use the cache", file=sys.stderr),
    )
    print(f"freed {format_size(freed)}; {cache.root} holds {format_size(kept)}", file=sys.stderr)
    return 0
