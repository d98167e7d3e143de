"""Errors that point into a source file."""

from __future__ import annotations

import re
from collections.abc import Sequence

from jsbuild_engine.errors import BuildError

_WIDTH = 100


def source_error(
    path: str, source: bytes, message: str, position: Sequence[int] | None
) -> BuildError:
    """`position` is a line from 1, and a column from 0 in UTF-16 units."""
    if position is None:
        return BuildError(f"{path}: {message}")
    lines = re.split("\r\n|[\r\n\u2028\u2029]", source.decode("utf-8-sig", "replace"))
    line = min(position[0], len(lines))
    before = lines[line - 1].encode("utf-16-le")[: position[1] * 2].decode("utf-16-le", "ignore")
    start = max(0, len(before) - _WIDTH + 20)
    digits = len(str(line))
    frame = [
        f"  {number:>{digits}} | {_printable(lines[number - 1][start : start + _WIDTH])}".rstrip()
        for number in range(max(1, line - 2), line + 1)
    ]
    frame.append(f"  {'':>{digits}} | {' ' * len(_printable(before[start:]))}^")
    return BuildError("\n".join([f"{path}:{line}:{position[1] + 1}: {message}", *frame]))


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text.expandtabs(4))
