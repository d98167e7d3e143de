"""Code that one phone would download more than once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from jsbuild_toolchain.reading.contents import Contents
from jsbuild_toolchain.reading.package_sizes import UNKNOWN, installation


class Duplicate(NamedTuple):
    package: str
    platform: str | None
    files: tuple[str, ...]  # Those that occur more than once, by their paths in the package.
    wasted: int  # The bytes of all but each file's largest copy.
    bundles: tuple[str, ...]
    folders: tuple[str, ...]  # Where the package is installed. Several mean several versions.


class _Copy(NamedTuple):
    size: int
    bundle: str
    folder: str


def find_duplicates(bundles: Sequence[Contents]) -> list[Duplicate]:
    """Most wasteful first. Bundles for different platforms never meet."""
    packages: dict[tuple[str, str | None], dict[str, list[_Copy]]] = {}
    for bundle in bundles:
        for part in bundle.parts:
            if part.package != UNKNOWN:
                _, folder = installation(part.path) or ("", "")
                files = packages.setdefault((part.package, bundle.platform), defaultdict(list))
                inner = part.path[len(folder) :].lstrip("/")
                files[inner].append(_Copy(part.size, bundle.name, folder))
    found = []
    for (package, platform), files in packages.items():
        repeated = {file: copies for file, copies in files.items() if len(copies) > 1}
        copies = [copy for group in repeated.values() for copy in group]
        if copies:
            needed = sum(max(group).size for group in repeated.values())
            found.append(
                Duplicate(
                    package,
                    platform,
                    files=tuple(sorted(repeated)),
                    wasted=sum(copy.size for copy in copies) - needed,
                    bundles=tuple(dict.fromkeys(copy.bundle for copy in copies)),
                    folders=tuple(sorted({copy.folder for copy in copies} - {""})),
                )
            )
    return sorted(found, key=lambda duplicate: (-duplicate.wasted, duplicate.package))
