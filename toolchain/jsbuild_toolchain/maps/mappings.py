"""Finds positions in a source map's `mappings`, decoding as little as it can.

A segment's five numbers are packed into one integer, the generated column highest. Adding such
integers adds each number, so `sum` and `accumulate` run the decoder and `bisect` searches a line.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from jsbuild_toolchain.maps.joined import DIGITS

_BITS = 32
_NUMBER = (1 << _BITS) - 1
_COLUMN = 4 * _BITS
_ORIGIN = (1 << _COLUMN) - 1  # The four numbers that carry over from one line to the next.
_VALUES = {digit: value for value, digit in enumerate(DIGITS)}
_UNFINISHED = str.maketrans("", "", DIGITS[32:])  # Deletes all but each number's last digit.
_WIDE_CHARACTER = re.compile(rb"[\xc0-\xff][\x80-\xbf]+")


class Origin(NamedTuple):
    """Indexes into `sources` and `names`; the line and the column count from 0."""

    source: int
    line: int
    column: int
    name: int | None


class _Packed(dict[str, int]):
    """Each distinct segment is decoded once."""

    steps_back = False  # Some line's segments are out of order.

    def __missing__(self, segment: str) -> int:
        packed, place = 0, _COLUMN
        for number in decode(segment):
            packed += number << place
            place -= _BITS
        if packed < -(1 << _COLUMN - 1):
            self.steps_back = True
        self[segment] = packed
        return packed


def decode(segment: str) -> list[int]:
    """Raises ValueError for text that is no base 64 VLQ."""
    numbers = []
    value = shift = 0
    for digit in segment:
        bits = _VALUES.get(digit, -1)
        if bits >= 32:
            value |= bits - 32 << shift
            shift += 5
            if shift > _BITS:
                raise ValueError(segment)
        elif bits >= 0:
            value |= bits << shift
            numbers.append(-(value >> 1) if value & 1 else value >> 1)
            value = shift = 0
        else:
            raise ValueError(segment)
    return numbers


class Mappings:
    """Lines and columns count from 0. Any method raises ValueError on a malformed text."""

    def __init__(self, text: str) -> None:
        self._texts = text.split(";")
        self._packed = _Packed()
        self._starts = [0]  # The decoder's state at the start of each line, as far as is known.
        self._lines: dict[int, tuple[list[int], list[str]]] = {}

    def __len__(self) -> int:
        return len(self._texts)

    def find(self, line: int, column: int, exact: bool = False) -> Origin | None:
        """Where the code at a position comes from.

        Of several segments at one column, the last counts. If `exact`, the first that starts at
        the very column does: for Hermes that is a function itself, not its first instruction.
        """
        if not 0 <= line < len(self._texts):
            return None
        states, segments = self._lines.get(line) or self._decode(line)
        index = bisect_left(states, column + 1 << _COLUMN) - 1
        if index < 0 or (exact and states[index] >> _COLUMN != column):
            return None
        if exact:
            index = bisect_left(states, column << _COLUMN)
        return _origin(states[index], segments[index])

    def segments(self, line: int) -> Iterator[tuple[int, Origin | None]]:
        """Each generated column at which a segment starts, in order."""
        for state, segment in zip(*self._decode(line), strict=True):
            yield state >> _COLUMN, _origin(state, segment)

    def _decode(self, line: int) -> tuple[list[int], list[str]]:
        packed, starts = self._packed.__getitem__, self._starts
        for text in self._texts[len(starts) - 1 : line]:
            starts.append(sum(map(packed, text.split(",")), starts[-1]) & _ORIGIN)
        segments = self._texts[line].split(",") if self._texts[line] else []
        states = list(accumulate(map(packed, segments), initial=starts[line]))[1:]
        if self._packed.steps_back:
            order = sorted(range(len(states)), key=lambda index: states[index] >> _COLUMN)
            states, segments = [states[at] for at in order], [segments[at] for at in order]
        self._lines[line] = states, segments
        return states, segments


def _origin(state: int, segment: str) -> Origin | None:
    numbers = len(segment.translate(_UNFINISHED))
    if numbers < 4:
        return None
    return Origin(
        state >> 3 * _BITS & _NUMBER,
        state >> 2 * _BITS & _NUMBER,
        state >> _BITS & _NUMBER,
        state & _NUMBER if numbers > 4 else None,
    )


class Utf16Columns:
    """Hermes counts columns in UTF-8 bytes; source maps count them in UTF-16 units."""

    def __init__(self, code: bytes) -> None:
        self._lines = [] if code.isascii() else code.split(b"\n")
        self._wide: dict[int, tuple[list[int], list[int]]] = {}

    def of(self, line: int, column: int) -> int:
        if line >= len(self._lines):
            return column
        if line not in self._wide:
            wide = list(_WIDE_CHARACTER.finditer(self._lines[line]))
            surplus = (min(len(character[0]) - 1, 2) for character in wide)
            self._wide[line] = [c.end() for c in wide], list(accumulate(surplus, initial=0))
        ends, surpluses = self._wide[line]
        return column - surpluses[bisect_left(ends, column + 1)]
