"""Module ids. Bundles on phones hold them, so how a name gives an id must never change."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterator

from jsbuild_engine.errors import BuildError
from jsbuild_toolchain.graph import Absent, Graph, Module, ModuleId, Provided
from jsbuild_toolchain.names import Names
from jsbuild_toolchain.request import IdScheme


def path_id(relative: str) -> str:
    return relative.replace("/", "_")


def hash_id(text: str) -> int:
    """48 bits: exact in a JavaScript number."""
    return int.from_bytes(hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:6])


class Ids:
    def __init__(
        self, graph: Graph, names: Names, scheme: IdScheme, by_name: Callable[[Module], bool]
    ) -> None:
        """Under `hash`, a module that is not `by_name` gets an id that covers its code too."""
        self._names = names
        self._scheme = scheme
        self._ids: dict[Module, ModuleId] = {
            module: self._named(module)
            for module in graph.modules
            if scheme == "path" or by_name(module)
        }
        for cycle in _cycles([module for module in graph.modules if module not in self._ids]):
            self._hash_together(cycle)
        self._check(graph)

    def __getitem__(self, module: Module) -> ModuleId:
        return self._ids[module]

    def of(self, module: Module | Provided | Absent | None) -> ModuleId | None:
        if isinstance(module, Module):
            return self._ids[module]
        if isinstance(module, Absent):
            return self._named(module.module)
        return module.id if module else None

    def _named(self, module: Module) -> ModuleId:
        return (
            path_id(module.relative) if self._scheme == "path" else hash_id(self._names.of(module))
        )

    def _hash_together(self, cycle: list[Module]) -> None:
        names = {module: self._names.of(module) for module in cycle}
        described = sorted(
            (
                name,
                module.compiled.code,
                [[names[used]] if used in names else self.of(used) for used in module.imports],
            )
            for module, name in names.items()
        )
        digest = hashlib.sha256(json.dumps(described).encode()).hexdigest()
        self._ids |= {module: hash_id(f"{name}\0{digest}") for module, name in names.items()}

    def _check(self, graph: Graph) -> None:
        owners = {
            used.id: used.name
            for module in graph.modules
            for used in module.imports
            if isinstance(used, Provided)
        }
        for module in graph.modules:
            module_id = self._ids[module]
            if module_id in owners:
                raise collision(module_id, owners[module_id], module, graph)
            owners[module_id] = module.relative


def collision(module_id: ModuleId, other: str, module: Module, graph: Graph) -> BuildError:
    return BuildError(
        f"{module.relative} and {other} both get the module id {json.dumps(module_id)}. "
        f"Rename one of them.{graph.chain(module)}"
    )


def _cycles(modules: list[Module]) -> Iterator[list[Module]]:
    """Tarjan's strongly connected components, each after those it imports, without recursion."""
    waiting = set(modules)
    order: dict[Module, int] = {}
    lowest: dict[Module, int] = {}
    stack: list[Module] = []
    for root in modules:
        path: list[tuple[Module, Iterator[object], int]] = []
        entering = root if root in waiting else None
        while entering or path:
            if entering:
                order[entering] = lowest[entering] = len(order)
                path.append((entering, iter(entering.imports), len(stack)))
                stack.append(entering)
            module, imports, depth = path[-1]
            entering = None
            for used in imports:
                if isinstance(used, Module) and used in waiting:
                    if used not in order:
                        entering = used
                        break
                    lowest[module] = min(lowest[module], order[used])
            if entering:
                continue
            path.pop()
            if lowest[module] == order[module]:
                cycle, stack[depth:] = stack[depth:], []
                waiting.difference_update(cycle)
                yield cycle
            else:
                lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[module])
