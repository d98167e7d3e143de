"""The name that a frame's function had before it was minified, where that can be known."""

from __future__ import annotations

import re
from bisect import bisect_right

from jsbuild_toolchain.maps.compose import FUNCTION_OFFSETS
from jsbuild_toolchain.maps.map_file import MapFile, Place
from jsbuild_toolchain.maps.mappings import decode

_NAME = r"[\w$]+"
_DECLARED = re.compile(rf"(?:export\s+(?:default\s+)?)?(?:async\s+)?function\b[\s*]*({_NAME})")
_LITERAL = rf"(?:async\s*)?(?:function\b|(?:{_NAME}|\([^()]*\))\s*(?::[^=;,]+)?=>)"
_ASSIGNED = re.compile(rf"(?:const|let|var)\s+({_NAME})\s*(?::[^=]+)?=\s*(?:<[^=]+>)?({_LITERAL})")
_NEARBY = 200  # Characters.
_LINE_BREAK = re.compile("\r\n|[\n\r\u2028\u2029]")
_STRUCTURE = re.compile(r"""(["'`])(?:\\.|(?!\1)[^\\])*+\1|[()\[\]{},;]""")


def original_name(source_map: MapFile, function: str, line: int, column: int) -> str | None:
    """`function` is the engine's name for the frame at that position, which counts from 0."""
    try:
        place = source_map.find(line, column)
        if place and (name := _from_metadata(source_map, place)):
            return name
        if source_map.is_for_bytecode:
            return _from_function_start(source_map, line, column)
    except (LookupError, TypeError, ValueError):  # These fields are optional, and may be anything.
        return None
    receiver, dot, own = function.rpartition(" " if function.startswith("new ") else ".")
    name = _from_code(source_map, own, line, column)
    return name and f"{receiver}{dot}{name}"


def _from_metadata(source_map: MapFile, place: Place) -> str | None:
    """Metro lists, for each source, the positions at which the innermost function changes."""
    metadata = source_map.fields.get("x_facebook_sources")
    if not metadata:
        return None
    functions = metadata[place.origin.source][0]
    line = index = 0
    name = None
    for group in functions["mappings"].split(";"):
        column = 0
        for segment in group.split(","):
            column_step, index_step, line_step = [*decode(segment), 0][:3]
            line, column, index = line + line_step, column + column_step, index + index_step
            if (line, column) > (place.origin.line, place.origin.column):
                return name
            name = str(functions["names"][index])
    return name


def _from_function_start(source_map: MapFile, line: int, address: int) -> str | None:
    """A function's first instruction maps to the start of its text."""
    starts = sorted(source_map.fields[FUNCTION_OFFSETS][str(line)])
    place = source_map.find(line, starts[bisect_right(starts, address) - 1], exact=True)
    if place is None:
        return None
    content = source_map.fields["sourcesContent"][place.origin.source]
    text = _LINE_BREAK.split(content, place.origin.line + 1)[place.origin.line]
    at = _index(text, place.origin.column)
    if declared := _DECLARED.match(text, at):
        return declared[1]
    assignments = _ASSIGNED.finditer(text, max(at - _NEARBY, 0), at + _NEARBY)
    return next((found[1] for found in assignments if found.start(2) <= at < found.end(2)), None)


def _from_code(source_map: MapFile, name: str, line: int, column: int) -> str | None:
    """The map's name for the nearest declaration of `name` that the position lies in."""
    if not re.fullmatch(_NAME, name) or source_map.code is None:
        return None
    text = b"".join(source_map.code.split(b"\n", line + 1)[line : line + 1]).decode(
        errors="replace"
    )
    text = text[: _index(text, column)]
    word = re.escape(name)
    declarations = rf"(?:function[ *]|class )({word})[( {{]|(?<![\w$.])({word})=(?={_LITERAL})"
    for found in reversed(list(re.finditer(declarations, text))):
        group = 1 if found[1] else 2
        if _is_open(text, found.end(group), ends_at="}" if found[1] else ",;"):
            start = len(text[: found.start(group)].encode("utf-16-le")) // 2
            place = source_map.find(line, start, exact=True)
            return place.name if place else None
    return None


def _is_open(text: str, start: int, ends_at: str) -> bool:
    """Whether the function that begins at `start` goes on past the end of the text."""
    depth = 0
    for token in _STRUCTURE.finditer(text, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0 or (depth == 0 and token[0] in ends_at):
            return False
    return True


def _index(text: str, column: int) -> int:
    """Of the character at a column in UTF-16 units."""
    units = text.encode("utf-16-le", "replace")[: column * 2]
    return len(units.decode("utf-16-le", "replace"))
