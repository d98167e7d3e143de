"""The keys of package.json's `exports` and `imports`, which Metro and Node match alike."""

from __future__ import annotations

from collections.abc import Mapping


class SubpathMap:
    """An index in which a look-up costs one step for each pattern, however many keys there are."""

    def __init__(self, targets: Mapping[str, object]) -> None:
        self.targets = targets
        keys = [key for key in targets if key.count("*") == 1]
        keys.sort(key=lambda key: (-key.index("*"), -len(key)))
        self._patterns = [(key, *key.split("*")) for key in keys]

    def match(self, subpath: str, *, allow_empty: bool = False) -> tuple[object, str] | None:
        """The most specific pattern's target, and the text that its star stands for."""
        for key, head, tail in self._patterns:
            long_enough = len(subpath) >= len(key) or (allow_empty and not tail)
            if long_enough and subpath.startswith(head) and subpath.endswith(tail):
                return self.targets[key], subpath[len(head) : len(subpath) - len(tail)]
        return None


def by_subpath(exports: object) -> Mapping[str, object] | None:
    """`exports` with its shorthand written out. None when it mixes subpaths and conditions."""
    if isinstance(exports, dict):
        subpaths = sum(key.startswith(".") for key in exports)
        if subpaths == len(exports):
            return exports
        if subpaths:
            return None
    return {".": exports}
