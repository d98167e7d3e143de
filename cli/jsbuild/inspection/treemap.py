"""One HTML page with no script: a treemap of all bundles, and behind each package its files."""

from __future__ import annotations

import html
import os
import zlib
from collections import defaultdict
from collections.abc import Sequence

from jsbuild.inspection.duplicates import find_duplicates
from jsbuild.inspection.report import counted, printable
from jsbuild.inspection.tiling import Box, tile
from jsbuild_engine.sizes import format_size
from jsbuild_toolchain.reading.contents import Contents
from jsbuild_toolchain.reading.package_sizes import Part, by_package, installation

_SCREEN = Box(0, 0, 16, 9)  # Tiles are placed in percent, and are squarest at this shape.
_LEAST_SHARE = 16  # A bundle gets at least this part of the largest one's room, to stay legible.
_OUTSIDE_MODULES = "(runtime and startup)"


def as_html(bundles: Sequence[Contents]) -> str:
    duplicates = find_duplicates(bundles)
    repeated = {(name, one.package) for one in duplicates for name in one.bundles}
    bundles = sorted(bundles, key=lambda bundle: -bundle.size)
    shares = [max(bundle.size, bundles[0].size // _LEAST_SHARE) for bundle in bundles]
    regions: list[str] = []
    details: list[str] = []
    for bundle, area in zip(bundles, _tiles(shares, _SCREEN), strict=True):
        rest = Part(_OUTSIDE_MODULES, _OUTSIDE_MODULES, bundle.size - bundle.layers.modules)
        parts = [part for part in (*bundle.parts, rest) if part.size > 0]
        files: dict[str, list[Part]] = defaultdict(list)
        for part in sorted(parts, key=lambda part: -part.size):
            files[part.package].append(part)
        packages = by_package(parts)
        links = []
        for (name, size), box in zip(
            packages.items(), _tiles([*packages.values()], area), strict=True
        ):
            anchor = f"p{len(details)}"
            kind = "tile repeated" if (bundle.name, name) in repeated else "tile"
            links.append(
                f'<a href="#{anchor}" class="{kind}" {_tile(name, name, size, box, area)}</a>'
            )
            details.append(_package(anchor, bundle.name, name, files[name]))
        regions.append(
            f'<div class="bundle" style="{_place(area, _SCREEN)}">'
            f"<h2>{_text(bundle.name)} <small>{format_size(bundle.size)}</small></h2>"
            f'<div class="map">{"".join(links)}</div></div>'
        )
    summary = f"{counted(len(bundles), 'bundle')}, {format_size(sum(b.size for b in bundles))}."
    if duplicates:
        wasted = format_size(sum(duplicate.wasted for duplicate in duplicates))
        summary += f" Striped packages have duplicated files: {wasted} in all."
    with open(os.path.join(os.path.dirname(__file__), "treemap.css"), encoding="utf-8") as file:
        style = file.read()
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Bundle sizes</title><style>{style}</style></head><body>
{"".join(details)}<main id="all"><header><h1>Bundle sizes</h1>
<p>{summary} Click a package to see its files.</p></header>
<div class="map">{"".join(regions)}</div></main></body></html>
"""


def _package(anchor: str, bundle: str, package: str, files: Sequence[Part]) -> str:
    tiles = []
    for part, box in zip(files, _tiles([part.size for part in files], _SCREEN), strict=True):
        _, folder = installation(part.path) or ("", "")
        name = part.path.removeprefix(f"{folder}/")
        tiles.append(f'<div class="tile" {_tile(name, package, part.size, box, _SCREEN)}</div>')
    size = format_size(sum(part.size for part in files))
    return (
        f'<section id="{anchor}"><header><h1>{_text(package)}</h1>'
        f"<p>{counted(len(files), 'file')}, {size}, in {_text(bundle)}. "
        f'<a href="#all">Back to all bundles</a></p></header>'
        f'<div class="map">{"".join(tiles)}</div></section>\n'
    )


def _tiles(sizes: Sequence[int], area: Box) -> list[Box]:
    return tile(sizes, area.width, area.height)


def _tile(name: str, package: str, size: int, box: Box, area: Box) -> str:
    """An element's attributes and content. A package has one colour wherever it is."""
    hue = zlib.crc32(ascii(package).encode()) % 360
    label = _text(name).replace("/", "/<wbr>")
    return (
        f'style="{_place(box, area)};--hue:{hue}" title="{_text(name)}: {format_size(size)}">'
        f"<span>{label} <small>{format_size(size)}</small></span>"
    )


def _place(box: Box, area: Box) -> str:
    wholes = (area.width, area.height) * 2
    return ";".join(
        f"{side}:{value / whole:.3%}"
        for side, value, whole in zip(Box._fields, box, wholes, strict=True)
    )


def _text(text: str) -> str:
    return html.escape(printable(text))
