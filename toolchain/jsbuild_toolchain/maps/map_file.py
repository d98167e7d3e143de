"""A source map on disk, ours or Metro's. Each part is read only when it is asked for."""

from __future__ import annotations

import json
import os
import re
from functools import cached_property
from typing import Any, NamedTuple

from jsbuild_engine.errors import BuildError
from jsbuild_toolchain.maps import debug_id
from jsbuild_toolchain.maps.compose import FUNCTION_OFFSETS
from jsbuild_toolchain.maps.mappings import Mappings, Origin

# Inside `sourcesContent` every quote is escaped, so these find the map's own fields.
_DEBUG_ID = re.compile(rf'"debug(?:Id|_id)":\s*"({debug_id.PATTERN})"'.encode())
_FUNCTION_OFFSETS = f'"{FUNCTION_OFFSETS}":'.encode()


class Place(NamedTuple):
    path: str
    origin: Origin
    name: str | None


class MapFile:
    def __init__(self, path: str) -> None:
        self.path = path

    @cached_property
    def data(self) -> bytes:
        with open(self.path, "rb") as file:
            return file.read()

    @cached_property
    def debug_id(self) -> str | None:
        found = _DEBUG_ID.search(self.data)
        return found[1].decode() if found else None

    @cached_property
    def is_for_bytecode(self) -> bool:
        return self.path.endswith(".hbc.map") or _FUNCTION_OFFSETS in self.data

    @cached_property
    def code(self) -> bytes | None:
        """The bundle beside the map, unless it is known to be of another build."""
        path = self.path.removesuffix(".map")
        if self.is_for_bytecode or path == self.path or not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            code = file.read()
        return None if self.debug_id and self.debug_id.encode() not in code else code

    @cached_property
    def fields(self) -> dict[str, Any]:
        try:
            fields = json.loads(self.data)
        except (ValueError, RecursionError):
            raise self._error("it is truncated, or not JSON") from None
        if isinstance(fields, dict) and "sections" in fields:
            raise self._error("it is made of sections. Give the flat map of one bundle")
        if not isinstance(fields, dict) or not isinstance(fields.get("mappings"), str):
            raise self._error("it has no mappings")
        return fields

    @cached_property
    def mappings(self) -> Mappings:
        return Mappings(self.fields["mappings"])

    def find(self, line: int, column: int, exact: bool = False) -> Place | None:
        """The line and the column count from 0."""
        try:
            origin = self.mappings.find(line, column, exact)
            if origin is None:
                return None
            path = self.fields["sources"][origin.source]
            name = None if origin.name is None else self.fields["names"][origin.name]
        except (ValueError, LookupError, TypeError):
            raise self._error("its mappings are damaged") from None
        if root := self.fields.get("sourceRoot"):
            path = f"{str(root).removesuffix('/')}/{path}"
        return Place(str(path), origin, name)

    def _error(self, problem: str) -> BuildError:
        return BuildError(f"{self.path}: cannot read this source map: {problem}.")
