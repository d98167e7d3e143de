"""Numbers of bytes, as people write and read them."""

from __future__ import annotations

import re

SIZE_FORMS = 'a number of bytes, or a size such as "500 KB" or "1.5 MiB"'


def parse_size(text: str) -> int | None:
    parts = re.fullmatch(r"(\d{1,15}(?:\.\d+)?)\s*(?:([kmgt])(i)?)?b?", text.strip().lower())
    if parts is None:
        return None
    power = " kmgt".index(parts[2] or " ")
    return round(float(parts[1]) * float(1024 if parts[3] else 1000) ** power)


def format_size(size: int) -> str:
    for unit, factor in (("GB", 1e9), ("MB", 1e6), ("KB", 1e3)):
        if abs(size) >= factor:
            return f"{size / factor:.1f} {unit}"
    return f"{size} B"
