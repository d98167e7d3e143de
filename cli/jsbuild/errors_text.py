"""An error as it is shown: with the line that it points at, and in colour."""

from __future__ import annotations

import json
import os
import re
import sys
from contextlib import suppress

from jsbuild import colour
from jsbuild_engine.places import WORKSPACE_FILE, find_root

_POSITION = re.compile(r"([^\s:][^:\n]*):(\d{1,9}):(\d{1,9}): ")
_GUTTER = re.compile(r"(?m)^( +\d* \|)(?: ( *\^+)$)?")
_LARGEST_FRAMED = 2_000_000  # Bytes.


def print_error(message: str, as_json: bool) -> None:
    """For an error that belongs to no target. `as_json` adds a report on standard output."""
    print(shown(message), file=sys.stderr)
    if as_json:
        print(json.dumps({"targets": {}, "stats": {}, "error": message}), flush=True)


def shown(message: str) -> str:
    """A blank line parts one error from the next."""
    return "\n\n".join(_painted(_framed(error)) for error in message.split("\n\n"))


def _framed(error: str) -> str:
    position = _POSITION.match(error)
    # WORKSPACE may be at fault for holding a secret.
    if position is None or position[1] == WORKSPACE_FILE or _GUTTER.search(error):
        return error
    with suppress(OSError):
        path = os.path.join(find_root(os.getcwd()) or "", position[1])
        if os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_FRAMED:
            from jsbuild_toolchain.transform.frames import source_error

            with open(path, "rb") as file:
                place = max(int(position[2]), 1), max(int(position[3]) - 1, 0)
                frame = str(source_error("", file.read(), "", place)).partition("\n")[2]
            return f"{error}\n{frame}"
    return error


def _painted(error: str) -> str:
    if error.startswith(" ") or not colour.is_wanted():
        return error
    first, newline, rest = error.partition("\n")
    where = position[0] if (position := _POSITION.match(first)) else ""

    def gutter(found: re.Match[str]) -> str:
        caret = f" {colour.paint(found[2], colour.BOLD, colour.RED)}" if found[2] else ""
        return colour.paint(found[1], colour.DIM) + caret

    problem = colour.paint(first[len(where) :], colour.RED)
    return colour.paint(where, colour.BOLD) + problem + newline + _GUTTER.sub(gutter, rest)


def plug_n_play_note() -> str:
    """Every import of a package then fails, in configs too, as if nothing were installed."""
    root = find_root(os.getcwd())
    if not root or not any(os.path.isfile(f"{root}/.pnp.{end}") for end in ("cjs", "js")):
        return ""
    return (
        "Yarn installed this workspace with Plug'n'Play, and jsbuild reads only node_modules\n"
        "  put `nodeLinker: node-modules` in .yarnrc.yml, and run `yarn install`\n"
    )
