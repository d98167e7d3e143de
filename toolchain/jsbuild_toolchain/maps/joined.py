"""Joins the maps of a bundle's pieces into one, without decoding them."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from jsbuild_toolchain.module import HELPER_PREFIX, ModuleMap

DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
# The fifth number of a segment. A map's first is always 0, since names are in order of use.
_FIRST_NAME = re.compile(r"[,;](?:[g-z0-9+/]*[A-Za-f]){4}(A)")


class Original(NamedTuple):
    path: str
    literal: bytes  # The file as a JSON string, so that no later link has to escape it again.

    @classmethod
    def of(cls, path: str, content: bytes) -> "Original":
        return cls(path, json.dumps(content.decode("utf-8-sig", "replace")).encode())

    def text(self) -> str:
        text: str = json.loads(self.literal)
        return text


@lru_cache(maxsize=4096)
def vlq(value: int) -> str:
    rest = -value << 1 | 1 if value < 0 else value << 1
    text = ""
    while rest > 31:
        text += DIGITS[rest & 31 | 32]
        rest >>= 5
    return text + DIGITS[rest]


class JoinedMap:
    """Pieces are added in the order of the code, each on lines of its own."""

    def __init__(self) -> None:
        self._mappings: list[str] = []
        self._originals: list[Original] = []
        self._names: list[str] = []
        self._source = self._line = self._column = self._name = 0  # The decoder's state.

    def skip(self, lines: int) -> None:
        """Lines that come from no source."""
        self._mappings.append("A;" * lines)

    def add(
        self, piece: ModuleMap, originals: tuple[Original, ...], lines: int, indent: int
    ) -> None:
        """`indent` is the column at which the piece's first line starts.

        A piece with several originals must end in a segment that points into the last.
        """
        if not originals:
            self.skip(lines)
            return
        rest = piece.mappings[len("AAAA") :]
        if piece.names and (first := _FIRST_NAME.search(rest)):
            jump = vlq(len(self._names) - self._name)
            rest = rest[: first.start(1)] + jump + rest[first.end() :]
            self._name = len(self._names) + piece.end_name
            self._names += piece.names
        start = (indent, len(self._originals) - self._source, -self._line, -self._column)
        self._mappings += [*map(vlq, start), rest, ";" * (lines - rest.count(";"))]
        self._originals += originals
        self._source = len(self._originals) - 1
        self._line, self._column = piece.end_line, piece.end_column

    def encode(self, fields: Mapping[str, str]) -> bytes:
        """The map's file, with these further fields."""
        paths = [original.path for original in self._originals]
        head = {
            "version": 3,
            **fields,
            "sources": paths,
            "names": self._names,
            "x_google_ignoreList": [
                index
                for index, path in enumerate(paths)
                if "node_modules/" in path or path.startswith(HELPER_PREFIX)
            ],
        }
        return b'%b,"mappings":"%b","sourcesContent":[%b]}' % (
            json.dumps(head, separators=(",", ":")).encode()[:-1],
            "".join(self._mappings).encode(),
            b",".join([original.literal for original in self._originals]),
        )
