"""An app's config files, skimmed as text. Good for a proposal, not for a build."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from jsbuild.adoption.layout import read_text

_OWN_IMPORT = re.compile(r"""\b(?:from|import|require)\s*\(?\s*["'](\.\.?/[^"'\n]*)["']""")
_ENDINGS = ("", ".js", ".cjs", ".mjs", ".ts", "/index.js", "/index.ts")


def config_text(configs: Iterable[str]) -> str:
    """The text of the configs, and of the app's own files that they load."""
    texts: dict[str, str] = {}
    pending = list(configs)
    for path in map(os.path.realpath, pending):
        if path in texts or "/node_modules/" in path:
            continue
        texts[path] = read_text(path)
        for specifier in _OWN_IMPORT.findall(texts[path]):
            names = (f"{os.path.dirname(path)}/{specifier}{ending}" for ending in _ENDINGS)
            pending += list(filter(os.path.isfile, names))[:1]
    return "\n".join(texts.values())


def filters_modules(metro_config: str) -> bool:
    """The recipe's configs ask for a part of the app, where any other asks for all of it."""
    return "processModuleFilter" in config_text([metro_config])


def changes_modules(metro_config: str) -> bool:
    """A recipe's config that holds only the serializer's hooks has nothing left to say."""
    settings = (
        r"\b(?:resolver|transformer|projectRoot|getPolyfills|polyfillModuleNames"
        r"|getModulesRunBeforeMainModule|customSerializer|(?:wrapW|w)ith[A-Z]\w+)\b"
    )
    return bool(re.search(settings, config_text([metro_config])))
