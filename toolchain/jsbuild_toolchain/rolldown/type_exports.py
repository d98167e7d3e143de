"""TypeScript lets `export {T} from` name a type, which a compiler of single files cannot know.

Rolldown finds such a name missing. It is then blanked out, and the library is built again.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
_MISSING = re.compile(r'"([\w$]+)" is not exported by')
_TYPE = re.compile(r"\b(?:interface|type|namespace|as)\s+([\w$]+)")
_OWN_EXPORTS = re.compile(r"\bexport\s*\{[^}]*\}(?!\s*from\b)")
_ENTRY = re.compile(r"([\w$]+)(?:\s+as\s+([\w$]+))?\s*,?")
_CLAUSE = re.compile(r"\b(import|export)\s*(?:[\w$]+\s*,\s*)?\{[^}]*\}\s*from\b")


def without_types(errors: list[dict[str, Any]], texts: Mapping[str, str]) -> dict[str, str]:
    """The files in which an error was about a type's re-export, with every column where it was."""
    sources = {path: text for path, text in texts.items() if path.endswith(_TYPESCRIPT)}
    types = {name for text in sources.values() for name in _TYPE.findall(text)}
    changed: dict[str, str] = {}
    for error in errors:
        path, missing = error.get("id") or "", _MISSING.match(error["message"])
        if path in sources and missing and missing[1] in types and error.get("position"):
            text = changed.get(path, sources[path])
            if (blanked := _blank_export(text, missing[1], error["position"][0])) != text:
                changed[path] = blanked
    return changed


def _blank_export(text: str, name: str, line: int) -> str:
    for clause in _CLAUSE.finditer(text):
        for entry in _entries(clause, name):
            if text.count("\n", 0, entry.start()) + 1 != line:
                continue
            doomed = [entry]
            if clause[1] == "import":
                local = entry[2] or name
                doomed += [e for own in _OWN_EXPORTS.finditer(text) for e in _entries(own, local)]
                if len(doomed) == 1:  # It is used as a value.
                    return text
            for match in doomed:
                text = text[: match.start()] + re.sub(r"\S", " ", match[0]) + text[match.end() :]
            return text
    return text


def _entries(clause: re.Match[str], name: str) -> list[re.Match[str]]:
    text = clause.string
    start, end = text.index("{", clause.start()), text.index("}", clause.start())
    return [entry for entry in _ENTRY.finditer(text, start, end) if entry[1] == name]
