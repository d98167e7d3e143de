"""`exports` and `imports` as Node reads them: strictly."""

from __future__ import annotations

from jsbuild_toolchain.resolve.search import DeadEnd
from jsbuild_toolchain.resolve.subpaths import SubpathMap

_FORBIDDEN_SEGMENTS = frozenset((".", "..", "node_modules"))


class _InvalidTarget(Exception):
    pass


def find_target(subpaths: SubpathMap, subpath: str, conditions: frozenset[str], folder: str) -> str:
    """A path that starts with "./"; or, from `imports`, perhaps another package's specifier."""
    is_import = subpath.startswith("#")
    field = '"imports"' if is_import else '"exports"'
    target, star = None, None
    if subpath in subpaths.targets and "*" not in subpath and not subpath.endswith("/"):
        target = subpaths.targets[subpath]
    elif matched := subpaths.match(subpath):
        target, star = matched
    try:
        chosen = _choose(target, conditions, is_import)
    except _InvalidTarget as error:
        raise DeadEnd(
            folder, f'has an invalid target in {field} for "{subpath}": {error}'
        ) from None
    if not chosen:
        names = ", ".join(sorted(conditions))
        raise DeadEnd(folder, f'has no "{subpath}" in {field} under the conditions {names}')
    if star is None:
        return chosen
    if chosen.startswith("./") and _leaves_package(star):
        raise DeadEnd(folder, f'cannot match "{star}" with a pattern in {field}')
    return chosen.replace("*", star)


def _choose(target: object, conditions: frozenset[str], allow_bare: bool) -> str | None:
    """None when no condition applies; empty when the package withholds the subpath."""
    if target is None or target == []:
        return ""
    if isinstance(target, dict):
        branches = (value for key, value in target.items() if key in conditions)
        choices = (_choose(branch, conditions, allow_bare) for branch in branches)
        return next((choice for choice in choices if choice is not None), None)
    if isinstance(target, list):
        return _first_valid(target, conditions, allow_bare)
    if isinstance(target, str):
        if target.startswith("./"):
            if not _leaves_package(target[2:]):
                return target
        elif allow_bare and not target.startswith(("../", "/")) and ":" not in target:
            return target
    raise _InvalidTarget(target)


def _first_valid(targets: list[object], conditions: frozenset[str], allow_bare: bool) -> str | None:
    outcome: _InvalidTarget | str | None = None
    for target in targets:
        try:
            choice = _choose(target, conditions, allow_bare)
        except _InvalidTarget as error:
            outcome = error
            continue
        if choice:
            return choice
        if choice is not None:
            outcome = choice
    if isinstance(outcome, _InvalidTarget):
        raise outcome
    return outcome


def _leaves_package(path: str) -> bool:
    return not _FORBIDDEN_SEGMENTS.isdisjoint(path.lower().replace("\\", "/").split("/"))
