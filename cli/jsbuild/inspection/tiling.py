"""Divides a rectangle into nearly square tiles (Bruls, Huizing and van Wijk's method)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


def tile(sizes: Sequence[int], width: float, height: float) -> list[Box]:
    """A box for each size, in proportion to it. Sizes are positive, the largest first."""
    boxes: list[Box] = []
    left = top = 0.0
    remaining = sum(sizes)
    while len(boxes) < len(sizes):
        start = len(boxes)
        side, scale = min(width, height), width * height / remaining
        end, row = start + 1, sizes[start]
        while end < len(sizes):
            now = _worst(sizes[start], sizes[end - 1], row, side * side / scale)
            if _worst(sizes[start], sizes[end], row + sizes[end], side * side / scale) > now:
                break
            end, row = end + 1, row + sizes[end]
        depth, along = row * scale / side, 0.0
        is_column = width >= height
        for size in sizes[start:end]:
            length = side * size / row
            column_box = Box(left, top + along, depth, length)
            boxes.append(column_box if is_column else Box(left + along, top, length, depth))
            along += length
        if is_column:
            left, width = left + depth, width - depth
        else:
            top, height = top + depth, height - depth
        remaining -= row
    return boxes


def _worst(largest: int, smallest: int, row: int, square: float) -> float:
    """The longest tile's aspect ratio, in a row along a side whose square holds `square`."""
    return max(square * largest / row**2, row**2 / (square * smallest))
