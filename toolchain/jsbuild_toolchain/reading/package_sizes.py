"""Adds up the sizes of a bundle's files by package."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from jsbuild_toolchain.module import HELPER_PREFIX

UNKNOWN = "(unknown)"

_OWN_FOLDER_DEPTH = 2


class Part(NamedTuple):
    """A source file's share of a bundle."""

    path: str
    package: str
    size: int


def installation(path: str) -> tuple[str, str] | None:
    """The name and the folder of the npm package that a file is in."""
    # Yarn's pnpm linker has only an id in the path: the name, with "-" for "/", and a digest.
    stored = r"(?:.*/)?node_modules/\.store/([^/]+)-(?:npm|virtual|patch|file)-[^/]+/package(?=/)"
    plain = r"(?:.*/)?node_modules/((?:@[^/]+/)?[^/]+)(?=/)"
    found = re.match(stored, path) or re.match(plain, path)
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
