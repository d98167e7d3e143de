"""How an entry reaches a module."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from jsbuild_toolchain.manifest import Manifest, ModuleId

Node = TypeVar("Node", bound=Hashable)

_SHOWN = 12


def nearest_importers(
    roots: Iterable[Node], imports: Callable[[Node], Iterable[Node]]
) -> dict[Node, Node | None]:
    """All that the roots reach, nearest first, each with its importer on a shortest way."""
    importers: dict[Node, Node | None] = dict.fromkeys(roots)
    pending = list(importers)
    for node in pending:
        for imported in imports(node):
            if imported not in importers:
                importers[imported] = node
                pending.append(imported)
    return importers


def shortest_chain(
    roots: Iterable[Node], imports: Callable[[Node], Iterable[Node]], goal: Callable[[Node], bool]
) -> list[Node]:
    """The nearest goal, then its importer, and so on up to a root. Empty if none is reached."""
    importers = nearest_importers(roots, imports)
    node, chain = next(filter(goal, importers), None), []
    while node is not None:
        chain.append(node)
        node = importers[node]
    return chain


def manifest_chain(manifest: Manifest, goal: Callable[[ModuleId], bool]) -> list[ModuleId]:
    imports = {module.id: module.dependencies for module in manifest.modules}
    return shortest_chain(
        (*manifest.entries, *manifest.before_main),
        lambda module: (used for used in imports.get(module, ()) if used is not None),
        goal,
    )


def imported_from(importers: Iterable[str]) -> str:
    """Lines for a message, each after a line break."""
    lines = [f"\n  imported from {path}" for path in importers]
    if len(lines) > _SHOWN:
        lines[_SHOWN - 2 : -1] = [f"\n  ... {len(lines) - _SHOWN + 1} more"]
    return "".join(lines)
