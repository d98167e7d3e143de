"""JavaScript's tokens, one at a time, each with the depth of the brackets around it.

esprima's scanner stops at ES2017. The later syntax that changes where a token ends is added here.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from esprima.error_handler import Error, ErrorHandler
from esprima.scanner import Scanner
from esprima.token import Token as Type

Kind = Literal["word", "string", "number", "punctuator", "other"]

_KINDS: dict[int, Kind] = {
    Type.Identifier: "word",
    Type.Keyword: "word",
    Type.NullLiteral: "word",
    Type.BooleanLiteral: "word",
    Type.StringLiteral: "string",
    Type.Punctuator: "punctuator",
}
_NUMBER = re.compile(r"(?=\.?[0-9])[0-9_]*\.?[0-9_]*(?:[eE][+-])?\w*")
_TEMPLATE_PART = re.compile(r"(?:[^`\\$]++|\\.|\$(?!\{))*+(`|\$\{)", re.DOTALL)
_LINE_END = re.compile(r"(?<!\\)\n")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_TEMPLATE = "`"
_STATEMENTS_WITH_HEAD = frozenset({"if", "while", "for", "with"})
_WORDS_BEFORE_VALUE = frozenset(
    {"await", "case", "delete", "do", "else", "extends", "in", "instanceof", "new", "return"}
    | {"throw", "typeof", "void", "yield"}
)


class Token(NamedTuple):
    kind: Kind
    value: str  # A string's is its content.
    start: int
    end: int
    depth: int  # A bracket itself counts as outside.


class MalformedError(Exception):
    def __init__(self, offset: int, *, cut_short: bool) -> None:
        self.offset, self.cut_short = offset, cut_short


def tokens(source: str) -> Iterator[Token]:
    # Since ES2019 a string may hold these two.
    scanner = Scanner(source.replace("\u2028", " ").replace("\u2029", " "), ErrorHandler())
    scanner.isModule = True  # `<!--` starts no comment.
    if source.startswith("#!"):
        scanner.skipSingleLineComment(0)
    brackets: list[tuple[str, str]] = []  # What closes each open one, and the keyword before it.
    expects_value = True  # Then "/" starts a regular expression.
    keyword, after_dot = "", False
    while True:
        try:
            scanner.scanComments()
            if scanner.eof():
                break
            start = scanner.index
            kind, value = _scan(scanner, expects_value, brackets)
        except (Error, IndexError):
            cut_short = bool(brackets) and not _LINE_END.search(source, scanner.index)
            raise MalformedError(scanner.index, cut_short=cut_short) from None
        depth = len(brackets)
        word = value if kind == "word" and not after_dot else ""
        if kind != "punctuator":
            in_loop_head = bool(brackets) and brackets[-1][1] == "for"
            is_of = word == "of" and in_loop_head and not expects_value
            expects_value = is_of or word in _WORDS_BEFORE_VALUE or (kind, value) == ("other", "${")
        elif value in _CLOSERS:
            brackets.append((_CLOSERS[value], keyword if value == "(" else ""))
            expects_value = True
        elif value in (")", "]", "}"):
            closer, head = brackets.pop() if brackets else ("", "")
            if closer != value:
                raise MalformedError(start, cut_short=False)
            depth -= 1
            # Nobody divides an object or a function, so "}" is taken to end a statement.
            expects_value = value == "}" or head in _STATEMENTS_WITH_HEAD
        elif value not in ("++", "--"):
            expects_value = True
        keyword = keyword if (keyword, word) == ("for", "await") else word
        after_dot = kind == "punctuator" and value in (".", "#")
        yield Token(kind, value, start, scanner.index, depth)
    if brackets:
        raise MalformedError(len(source), cut_short=True)


def _scan(scanner: Any, expects_value: bool, brackets: list[tuple[str, str]]) -> tuple[Kind, str]:
    source, start = scanner.source, scanner.index
    first = source[start]
    resumes_template = first == "}" and bool(brackets) and brackets[-1][0] == _TEMPLATE
    if first == _TEMPLATE or resumes_template:
        part = _TEMPLATE_PART.match(source, start + 1)
        if not part:
            raise MalformedError(start, cut_short=True)
        if resumes_template:
            brackets.pop()
        if part[1] == "${":
            brackets.append((_TEMPLATE, ""))
        scanner.index = part.end()
        return "other", part[1]
    if first == "/" and expects_value:
        scanner.scanRegExpBody()
        scanner.scanRegExpFlags()
        return "other", ""
    if first in "#@":
        scanner.index += 1
        return "punctuator", first
    if first in ".0123456789" and (number := _NUMBER.match(source, start)):
        scanner.index = number.end()
        return "number", number[0]
    token = scanner.lex()
    return _KINDS[token.type], token.value
