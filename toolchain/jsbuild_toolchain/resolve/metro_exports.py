"""`exports` and `imports` as Metro reads them: a map with one bad entry counts as empty."""

from __future__ import annotations

from collections.abc import Mapping

from jsbuild_toolchain.resolve.subpaths import SubpathMap, by_subpath

_EMPTY = SubpathMap({})


def exports_map(exports: object, conditions: frozenset[str]) -> SubpathMap:
    if isinstance(exports, list):
        if all(isinstance(item, str) for item in exports):
            exports = [item for item in exports if item.startswith("./")]
        exports = exports[0] if exports else None
    if isinstance(exports, dict):
        if any(_is_nested_or_empty_list(value) for value in exports.values()):
            return _EMPTY
        # Of a list of fallbacks, Metro takes the first, and only at the top level.
        exports = {key: v[0] if isinstance(v, list) else v for key, v in exports.items()}
    return _under_conditions(by_subpath(exports) or {}, conditions)


def imports_map(imports: object, conditions: frozenset[str]) -> SubpathMap:
    if isinstance(imports, dict) and all(key.startswith("#") for key in imports):
        return _under_conditions(imports, conditions)
    return _EMPTY


def find_target(subpaths: SubpathMap, subpath: str, *, is_export: bool) -> str | None:
    """The path, from the package's folder, that a subpath leads to."""
    target, star = subpaths.targets.get(subpath), "*"
    if target is None:
        target, star = subpaths.match(subpath, allow_empty=True) or (None, "")
    if not isinstance(target, str):
        return None
    segments = target[2:].replace("\\", "/").split("/")
    if is_export and not {"", ".", "..", "node_modules"}.isdisjoint(segments):
        return None
    return target.replace("*", star)


def _is_nested_or_empty_list(value: object) -> bool:
    return isinstance(value, list) and (not value or isinstance(value[0], list))


def _under_conditions(targets: Mapping[str, object], conditions: frozenset[str]) -> SubpathMap:
    chosen = {}
    for subpath, target in targets.items():
        # Unlike Node, Metro does not turn back when the first matching branch leads nowhere.
        while isinstance(target, dict):
            target = next((value for key, value in target.items() if key in conditions), None)
        if isinstance(target, str) and not target.startswith("./"):
            return _EMPTY
        chosen[subpath] = target if isinstance(target, str) else None
    return SubpathMap(chosen)
