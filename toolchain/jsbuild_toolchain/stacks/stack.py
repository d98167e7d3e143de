"""The lines of a stack trace, as V8, Hermes, JavaScriptCore and React Native print them."""

from __future__ import annotations

import re
from typing import NamedTuple

_POSITION = re.compile(r"(?<=[:@])([1-9][0-9]{0,8}):([0-9]{1,10})(\)?)((?: \{|,)?\s*)$")
_AT = re.compile(r"(?:^|\s)at (?:async )?")
_ADDRESS = "address at "
_HERMES = re.compile(r"at (?:anonymous|global) \(|\(native\)|\(address at ")


class Frame(NamedTuple):
    before: str  # The indentation, a log's prefix, and any "at ".
    function: str
    file: str  # Empty for the app's own bundle, in React Native's crash reports.
    line: int
    column: int  # From 1, but an address in bytecode is from 0.
    after: str
    has_at: bool  # `at function (file:1:2)`, not `function@file:1:2`.
    is_address: bool

    def moved(self, function: str, place: str) -> str:
        """The frame as its engine would print it, with another name and place."""
        if function:
            place = f"{function} ({place})" if self.has_at else f"{function}@{place}"
        return f"{self.before}{place}{self.after}"


def parse_frame(text: str) -> Frame | None:
    position = _POSITION.search(text)
    if not position:
        return None
    head = text[: position.start()].removesuffix(":")
    at = _AT.search(head)
    if at:
        before, function, file = head[: at.end()], "", head[at.end() :]
        if position[3]:
            function, _, file = file.partition(" (")
    elif position[3]:
        return None
    else:
        function, sign, file = head.partition("@")
        if not sign or "/" in function:  # That "@" is part of a path.
            function, file = "", head
        rest = (function or file).lstrip()
        before = (function or file).removesuffix(rest)
        function, file = (rest, file) if function else ("", rest)
    line, column = int(position[1]), int(position[2])
    is_address = file.startswith(_ADDRESS)
    file = file.removeprefix(_ADDRESS)
    return Frame(before, function, file, line, column, position[4], bool(at), is_address)


def is_from_hermes(stack: str) -> bool:
    return bool(_HERMES.search(stack))
