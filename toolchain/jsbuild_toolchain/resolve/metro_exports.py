"""`exports` and `imports` as Metro reads them: what is wrong with them is never an error."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from jsbuild_toolchain.resolve.node_exports import find_target
from jsbuild_toolchain.resolve.search import DeadEnd
from jsbuild_toolchain.resolve.subpaths import SubpathMap, by_subpath

# From a subpath to the path, from the package's folder, that it leads to.
Targets = Callable[[str], str | None]


def standard_targets(field: str, value: object, conditions: frozenset[str]) -> Targets:
    """By Node's rules, except that `imports` cannot name a package."""
    subpaths = SubpathMap((by_subpath(value) or {}) if field == "exports" else _imports(value))

    def find(subpath: str) -> str | None:
        try:
            target = find_target(subpaths, subpath, conditions, "")
        except DeadEnd:
            return None
        return target if target.startswith("./") else None

    return find


def older_targets(field: str, value: object, conditions: frozenset[str]) -> Targets:
    """By the rules of Metro's older releases, in which one bad entry voids a whole map."""
    is_export = field == "exports"
    subpaths = _under_conditions(
        _older_exports(value) if is_export else _imports(value), conditions
    )

    def find(subpath: str) -> str | None:
        target, star = subpaths.targets.get(subpath), "*"
        if target is None:
            target, star = subpaths.match(subpath, allow_empty=True) or (None, "")
        if not isinstance(target, str):
            return None
        segments = target[2:].replace("\\", "/").split("/")
        if is_export and not {"", ".", "..", "node_modules"}.isdisjoint(segments):
            return None
        return target.replace("*", star)

    return find


def _older_exports(exports: object) -> Mapping[str, object]:
    if isinstance(exports, list):
        if all(isinstance(item, str) for item in exports):
            exports = [item for item in exports if item.startswith("./")]
        exports = exports[0] if exports else None
    if isinstance(exports, dict):
        if any(_is_nested_or_empty_list(value) for value in exports.values()):
            return {}
        # Of a list of fallbacks, Metro takes the first, and only at the top level.
        exports = {key: v[0] if isinstance(v, list) else v for key, v in exports.items()}
    return by_subpath(exports) or {}


def _imports(imports: object) -> Mapping[str, object]:
    if isinstance(imports, dict) and all(key.startswith("#") for key in imports):
        return imports
    return {}


def _is_nested_or_empty_list(value: object) -> bool:
    return isinstance(value, list) and (not value or isinstance(value[0], list))


def _under_conditions(targets: Mapping[str, object], conditions: frozenset[str]) -> SubpathMap:
    chosen = {}
    for subpath, target in targets.items():
        # Unlike Node, Metro does not turn back when the first matching branch leads nowhere.
        while isinstance(target, dict):
            target = next((value for key, value in target.items() if key in conditions), None)
        if isinstance(target, str) and not target.startswith("./"):
            return SubpathMap({})
        chosen[subpath] = target if isinstance(target, str) else None
    return SubpathMap(chosen)
