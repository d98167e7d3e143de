"""An SVG's size by Metro's arithmetic, from a root tag that need not be well-formed XML."""

from __future__ import annotations

import math
import re

_HEADER_BYTES = 64 * 1024
_ROOT_START = re.compile(r"<svg(?=[\s>])")
_TAG_BODY = re.compile(r"""(?:[^>"']|"[^"]*"|'[^']*')*+>""")
# Metro's pattern takes `stroke-width` for `width`, and a later attribute wins. Layouts that were
# tuned under Metro depend on the size that results.
_ATTRIBUTE = re.compile(r"""\b(width|height|viewbox)\s*=\s*("[^"]*"|'[^']*')""", re.IGNORECASE)
_LENGTH = re.compile(r"(\+?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)([a-z]*)")
_PIXELS = {
    "": 1,
    "px": 1,
    "em": 16,
    "ex": 8,
    "in": 96,
    "cm": 96 / 2.54,
    "mm": 96 / 2.54 / 10,
    "pt": 96 / 72,
    "pc": 96 / 72 * 12,
}


def svg_size(data: bytes) -> tuple[float, float] | None:
    text = data[:_HEADER_BYTES].decode("utf-8", "replace")
    start = _ROOT_START.search(text)
    tag = start and _TAG_BODY.match(text, start.end())
    if not tag:
        return None
    attributes = {name.lower(): value[1:-1] for name, value in _ATTRIBUTE.findall(tag[0])}
    try:
        width, height = (_length(attributes.get(name, "")) for name in ("width", "height"))
        if width is not None and height is not None:
            return width, height
        _, _, box_width, box_height = map(float, attributes["viewbox"].replace(",", " ").split())
        ratio = box_width / box_height
        if width is not None:
            return width, math.floor(width / ratio)
        if height is not None:
            return math.floor(height * ratio), height
    except (KeyError, ValueError, ArithmeticError):
        return None
    return box_width, box_height


def _length(text: str) -> int | None:
    length = _LENGTH.fullmatch(text.strip().lower())
    if length is None or length[2] not in _PIXELS:
        return None
    return math.floor(float(length[1]) * _PIXELS[length[2]] + 0.5)
