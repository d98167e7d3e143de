"""Bundles' layers, packages and duplicates, as text and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from jsbuild.inspection.duplicates import Duplicate, find_duplicates
from jsbuild_engine.sizes import format_size
from jsbuild_toolchain.reading.contents import Contents
from jsbuild_toolchain.reading.package_sizes import by_package

_ROWS = 20
_LAYERS = {
    "prelude": "prelude (var)",
    "scripts": "runtime, polyfills or guard",
    "modules": "modules (__d)",
    "startup": "startup (__r)",
}


def as_json(bundles: Sequence[Contents]) -> dict[str, Any]:
    return {
        "bundles": [
            {
                "name": bundle.name,
                "path": bundle.path,
                "platform": bundle.platform,
                "read_from": bundle.read_from,
                "size": bundle.size,
                "bytecode_size": bundle.bytecode_size,
                "layers": bundle.layers._asdict(),
                "module_count": bundle.module_count,
                "entries": bundle.runs,
                "packages": by_package(bundle.parts),
                "files": [part._asdict() for part in bundle.parts],
            }
            for bundle in bundles
        ],
        "duplicates": [duplicate._asdict() for duplicate in find_duplicates(bundles)],
    }


def as_text(bundles: Sequence[Contents]) -> str:
    sections = [_bundle(bundle) for bundle in bundles]
    if duplicates := find_duplicates(bundles):
        wasted = format_size(sum(duplicate.wasted for duplicate in duplicates))
        sections.append([f"duplicated: {wasted}", *map(_duplicate, duplicates[:_ROWS])])
        if len(duplicates) > _ROWS:
            sections[-1].append(f"  and {len(duplicates) - _ROWS} more packages")
    return "\n".join("".join(f"{printable(line)}\n" for line in lines) for lines in sections)


def printable(text: str) -> str:
    """A file's name may hold line breaks, or a terminal's control codes."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _bundle(bundle: Contents) -> list[str]:
    def row(size: int, text: str) -> str:
        return f"    {format_size(size):>9} {size / bundle.size:6.1%}  {text}"

    bytecode = f", {format_size(bundle.bytecode_size)} as bytecode" if bundle.bytecode_size else ""
    modules = counted(bundle.module_count, "module")
    lines = [f"{bundle.path}: {format_size(bundle.size)}{bytecode}, {modules}", "  layers"]
    lines += [row(size, _LAYERS[name]) for name, size in bundle.layers._asdict().items() if size]
    packages = list(by_package(bundle.parts).items())
    files = Counter(part.package for part in bundle.parts)
    lines.append("  packages")
    lines += [
        row(size, f"{name} ({counted(files[name], 'file')})") for name, size in packages[:_ROWS]
    ]
    if rest := packages[_ROWS:]:
        lines.append(row(sum(size for _, size in rest), f"and {len(rest)} more"))
    return lines


def _duplicate(duplicate: Duplicate) -> str:
    files = duplicate.files[0] if len(duplicate.files) == 1 else f"{len(duplicate.files)} files"
    folders = f", from {' and '.join(duplicate.folders)}" if len(duplicate.folders) > 1 else ""
    where = ", ".join(duplicate.bundles)
    return (
        f"    {format_size(duplicate.wasted):>9}  {duplicate.package} ({files}) in {where}{folders}"
    )
