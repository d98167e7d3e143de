"""Compares the modules of jsbuild's bundles with those that a source map of Metro's lists."""

from __future__ import annotations

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from jsbuild_engine.errors import UsageError
from jsbuild_toolchain.module import HELPER_PREFIX

# Each bundler brings its own prelude, runtime and compiler helpers.
_BUNDLERS_OWN = re.compile(
    rf"^{re.escape(HELPER_PREFIX)}|\0|(^|/)__prelude__$|\?ctx=|/@babel/runtime/"
    r"|/flow-enums-runtime/"
    r"|/metro-runtime/src/|/@expo/cli/build/metro-require/|/expo/(src|build)/async-require/"
)
# Older Expo puts a module of its own in the place of this one.
_REGISTRY = "/@react-native/assets-registry/registry.js"
_VIRTUAL_REGISTRY = "\0polyfill:assets-registry"


class Difference(NamedTuple):
    """Paths start at the workspace."""

    shared: int
    only_metro: list[str]
    only_ours: list[str]


def sources_of(data: bytes, name: str) -> list[str]:
    def listed(document: Any) -> list[str]:
        inner = (listed(section["map"]) for section in document.get("sections", ()))
        own = document.get("sources", ())
        return [*(s.replace("\\", "/") for s in own if s), *(s for part in inner for s in part)]

    try:
        sources = listed(json.loads(data))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        sources = []
    if not sources:
        raise UsageError(
            f"{name}: this is no source map. Make one with Metro's --sourcemap-output."
        )
    return sources


def compare(ours: Iterable[str], metro: Iterable[str]) -> Difference:
    metro = list(metro)
    if _VIRTUAL_REGISTRY in metro:
        ours = (path for path in ours if not path.endswith(_REGISTRY))
    mine, theirs = ({s for s in paths if not _BUNDLERS_OWN.search(s)} for paths in (ours, metro))
    old, new = _starts(mine, theirs)
    top = posixpath.join("/", old)
    theirs = {posixpath.normpath(new + posixpath.relpath(f"/{s.lstrip('/')}", top)) for s in theirs}
    return Difference(len(mine & theirs), sorted(theirs - mine), sorted(mine - theirs))


def _starts(mine: set[str], theirs: set[str]) -> tuple[str, str]:
    """What to take off Metro's paths, and put in its place: they may be of another machine."""
    by_name: dict[str, list[list[str]]] = {}
    for path in sorted(mine):
        by_name.setdefault(posixpath.basename(path), []).append(path.split("/"))
    votes: Counter[tuple[str, str]] = Counter()
    for path in sorted(theirs):
        parts = path.split("/")
        for other in by_name.get(parts[-1], [])[:8]:  # Enough to vote, and linear in time.
            common = len(posixpath.commonprefix([parts[::-1], other[::-1]]))
            rest = (names[: len(names) - common] for names in (parts, other))
            old, new = ("".join(f"{name}/" for name in names) for names in rest)
            votes[old, new] += common
    return votes.most_common(1)[0][0] if votes else ("", "")
