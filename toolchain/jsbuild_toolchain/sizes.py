"""Sizes in bytes: reading them, writing them, and adding them up by package."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from jsbuild_toolchain.module import HELPER_PREFIX

UNKNOWN = "(unknown)"

_UNITS = {"": 1, "b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9}
_UNITS |= {"kib": 2**10, "mib": 2**20, "gib": 2**30}
_OWN_FOLDER_DEPTH = 2


class Part(NamedTuple):
    """A source file's share of a bundle."""

    path: str
    package: str
    size: int


def parse_size(text: str) -> int | None:
    """None for text that is no positive size, such as `500 KB` or `1.5 MiB`."""
    found = re.fullmatch(r"([0-9]{1,12})(?:\.([0-9]{1,6}))? ?([a-z]*)", text.strip().lower())
    if not found or found[3] not in _UNITS or (found[2] and _UNITS[found[3]] == 1):
        return None
    fraction = found[2] or ""
    return int(int(found[1] + fraction) * _UNITS[found[3]] // 10 ** len(fraction)) or None


def format_size(size: int) -> str:
    if abs(size) < 10**3:
        return f"{size} B"
    return f"{size / 10**3:.1f} KB" if abs(size) < 999_950 else f"{size / 10**6:.2f} MB"


def installation(path: str) -> tuple[str, str] | None:
    """The name and the folder of the npm package that a file is in."""
    found = re.match(r"(?:.*/)?node_modules/((?:@[^/]+/)?[^/]+)(?=/)", path)
    return (found[1], found[0]) if found else None


def package_of(path: str) -> str:
    """An npm package's name or, for the app's own code, a folder such as `./app/shop`."""
    if installed := installation(path):
        return installed[0]
    if path.startswith(HELPER_PREFIX):
        return HELPER_PREFIX.rstrip("/")
    return "./" + "/".join(path.lstrip("/").split("/")[:-1][:_OWN_FOLDER_DEPTH])


def by_package(parts: Iterable[Part]) -> dict[str, int]:
    """Largest first."""
    sizes: Counter[str] = Counter()
    for part in parts:
        sizes[part.package] += part.size
    return dict(sorted(sizes.items(), key=lambda pair: (-pair[1], pair[0])))
