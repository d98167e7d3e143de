"""Rewrites a stack trace that crosses bundles, each frame with its own bundle's map."""

from __future__ import annotations

from typing import NamedTuple

from jsbuild_toolchain.maps.map_file import MapFile
from jsbuild_toolchain.maps.mappings import Utf16Columns
from jsbuild_toolchain.stacks.function_names import original_name
from jsbuild_toolchain.stacks.map_choice import Maps, Script
from jsbuild_toolchain.stacks.stack import Frame, is_from_hermes, parse_frame


class Symbolicated(NamedTuple):
    text: str
    notes: list[str]


def symbolicate(stack: str, maps: Maps) -> Symbolicated:
    """Lines that are no frames, and frames that no map covers, stay as they are."""
    lines = stack.split("\n")
    by_file: dict[str, dict[int, Frame]] = {}
    for index, line in enumerate(lines):
        if frame := parse_frame(line):
            by_file.setdefault(frame.file, {})[index] = frame
    choices = maps.choose([_script(file, [*found.values()]) for file, found in by_file.items()])
    counts_bytes = is_from_hermes(stack)
    for file, choice in choices.items():
        if choice.map is None:
            continue
        columns = Utf16Columns((counts_bytes and choice.map.code) or b"")
        known: dict[Frame, str | None] = {}  # A recursion repeats its frames.
        for index, frame in by_file[file].items():
            if frame not in known:
                known[frame] = _rewritten(frame, choice.map, columns)
            lines[index] = known[frame] or lines[index]
    notes = [choice.note for choice in choices.values() if choice.note]
    if not choices:
        notes.append("no frame names a file that one of the maps is for")
    return Symbolicated("\n".join(lines), notes)


def _script(file: str, frames: list[Frame]) -> Script:
    is_bytecode: bool | None = file.endswith(".hbc") or any(frame.is_address for frame in frames)
    # React Native's crash reports and Sentry's events leave out "address at".
    if not is_bytecode and all(frame.line == 1 for frame in frames):
        is_bytecode = None
    return Script(file, is_bytecode)


def _rewritten(frame: Frame, source_map: MapFile, columns: Utf16Columns) -> str | None:
    line = frame.line - 1
    column = (
        frame.column if source_map.is_for_bytecode else columns.of(line, max(frame.column - 1, 0))
    )
    place = source_map.find(line, column)
    if place is None:
        return None
    function = original_name(source_map, frame.function, line, column) or frame.function
    return frame.moved(function, f"{place.path}:{place.origin.line + 1}:{place.origin.column + 1}")
