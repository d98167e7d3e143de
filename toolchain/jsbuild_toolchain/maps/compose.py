"""Makes one map, from bytecode to sources, of hermesc's map and the bundle's."""

from __future__ import annotations

from functools import cache
from typing import Any

from jsbuild_toolchain.maps.joined import vlq
from jsbuild_toolchain.maps.mappings import Mappings, Origin, Utf16Columns

FUNCTION_OFFSETS = "x_hermes_function_offsets"


def compose(
    compiler_map: dict[str, Any], bundle_map: dict[str, Any], code: bytes, file: str
) -> dict[str, Any]:
    """The result has all of the bundle map's other fields, its debug id among them."""
    to_bundle, to_sources = Mappings(compiler_map["mappings"]), Mappings(bundle_map["mappings"])
    columns = Utf16Columns(code)
    number = cache(vlq)
    lines = []
    source = line = column = name = 0
    for row in range(len(to_bundle)):
        segments: list[str] = []
        start = 0
        last: Origin | None = None
        for address, place in to_bundle.segments(row):
            origin = place and to_sources.find(place.line, columns.of(place.line, place.column))
            if segments and origin == last:
                continue
            segment = number(address - start)
            if origin:
                segment += number(origin.source - source) + number(origin.line - line)
                segment += number(origin.column - column)
                source, line, column = origin[:3]
                if origin.name is not None:
                    segment += number(origin.name - name)
                    name = origin.name
            segments.append(segment)
            start, last = address, origin
        lines.append(",".join(segments))
    offsets = compiler_map.get(FUNCTION_OFFSETS, {})
    return bundle_map | {"file": file, "mappings": ";".join(lines), FUNCTION_OFFSETS: offsets}
