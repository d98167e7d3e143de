"""package.json's `sideEffects`."""

from __future__ import annotations

from jsbuild_engine import globs
from jsbuild_toolchain.resolve import Resolver


def may_have_side_effects(path: str, resolver: Resolver) -> bool:
    """False when the file's package says that it need not run unless an export of it is used."""
    package = resolver.package_json(path)
    if package is None:
        return True
    if isinstance(package.side_effects, bool):
        return package.side_effects
    inner = path[len(package.folder) + 1 :]
    return any(
        globs.matches(pattern.removeprefix("./") if "/" in pattern else f"**/{pattern}", inner)
        for written in package.side_effects
        for pattern in _widened(written)
    )


def _widened(pattern: str) -> list[str]:
    """Plain globs that cover a pattern. One too many only keeps a file that could have gone."""
    fancy = min((at for at in map(pattern.find, "{(!") if at >= 0), default=None)
    if fancy is None:
        return [pattern]
    head, rest = pattern[:fancy], pattern[fancy + 1 :]
    choices, closed, tail = rest.partition("}")
    if pattern[fancy] == "{" and closed and "{" not in choices + tail:
        return [plain for choice in choices.split(",") for plain in _widened(head + choice + tail)]
    return [f"{head.rpartition('/')[0] or '.'}/**"]
