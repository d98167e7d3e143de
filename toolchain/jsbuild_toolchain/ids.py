"""Module ids. Bundles on phones hold them, so how a name gives an id must never change."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from jsbuild_engine.errors import BuildError
from jsbuild_toolchain.graph import Absent, Graph, Module, ModuleId, Provided
from jsbuild_toolchain.module import HELPER_PREFIX
from jsbuild_toolchain.request import IdScheme
from jsbuild_toolchain.resolve import Package

if TYPE_CHECKING:
    from jsbuild_toolchain.names import Names

_HELPER_DIGITS = 12

_Imports = Callable[[Module], Iterable[object]]


def path_id(relative: str) -> str:
    return relative.replace("/", "_")


def hash_id(text: str, covers_code: bool = False) -> int:
    """48 bits: exact in a JavaScript number. The last keeps the two kinds from colliding."""
    digest = hashlib.sha256(text.encode(errors="surrogatepass")).digest()
    return int.from_bytes(digest[:6]) & ~1 | covers_code


def may_be_in_a_base(module_id: ModuleId) -> bool:
    return isinstance(module_id, str) or module_id % 2 == 0


class Ids:
    def __init__(
        self, graph: Graph, names: Names, scheme: IdScheme, by_name: Callable[[Module], bool]
    ) -> None:
        self._names = names
        self._scheme = scheme
        self._ids: dict[object, ModuleId] = {}
        # For each module that is not `by_name`, a digest of its code and of all that it imports.
        # A hash id covers it. A path id cannot, so the load guard is told.
        self.versions: dict[Module, str] = {}
        versioned = []
        for module in graph.modules:
            is_versioned = not by_name(module)
            if is_versioned:
                versioned.append(module)
            if scheme == "path" or not is_versioned:
                self._ids[module] = self._named(module)
        imports_of = _as_whole_packages(versioned) if scheme == "path" else lambda m: m.imports
        for cycle in _cycles(versioned, imports_of):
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

    def imported_by(self, module: Module) -> tuple[ModuleId | None, ...]:
        return tuple([self._ids.get(used) or self.of(used) for used in module.imports])

    def covers_code(self, module: Module) -> bool:
        """A helper is no file of the recipe's, so its id can differ from that of the base's."""
        is_free = self._scheme == "hash" or module.path.startswith(HELPER_PREFIX)
        return is_free and module in self.versions

    def _named(self, module: Module) -> ModuleId:
        return (
            path_id(module.relative) if self._scheme == "path" else hash_id(self._names.of(module))
        )

    def _hash_together(self, cycle: list[Module]) -> None:
        names = {module: self._names.of(module) for module in cycle}
        ids, versions = self._ids, self.versions
        described = []
        for module, name in names.items():
            words = [name, module.compiled.digest]
            for used in module.imports:
                if not isinstance(used, Module):
                    words.append(f"{self.of(used)}")
                else:
                    words.append(names.get(used) or f"{ids[used]} {versions.get(used)}")
            described.append("\0".join(words))
        text = "\0\0".join(sorted(described))
        digest = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
        for module, name in names.items():
            self.versions[module] = digest
            if self._scheme == "hash":
                self._ids[module] = hash_id(f"{name}\0{digest}", covers_code=True)
            elif self.covers_code(module):
                self._ids[module] = f"{self._ids[module]}#{digest[:_HELPER_DIGITS]}"

    def _check(self, graph: Graph) -> None:
        names = self._names
        owners: dict[ModuleId, Module] = {}
        for module in graph.modules:
            other = owners.setdefault(self._ids[module], module)
            # Two installed copies may both stand for the base's. Their files are then one module.
            is_twin = other.package != module.package and names.of(other) == names.of(module)
            if other is not module and not is_twin:
                message = collision(self._ids[module], module.relative, other.relative)
                raise BuildError(message + graph.chain(module))


def collision(module_id: ModuleId, path: str, other: str) -> str:
    return f"{path} and {other} both get the module id {json.dumps(module_id)}. Rename one of them."


def _as_whole_packages(modules: list[Module]) -> _Imports:
    """Ties each package's modules into one cycle, so that one short version serves them all."""
    members: dict[Package, list[Module]] = {}
    for module in modules:
        if module.package:
            members.setdefault(module.package, []).append(module)
    previous = {m: ring[at - 1] for ring in members.values() for at, m in enumerate(ring)}
    return lambda module: (*module.imports, previous.get(module))


def _cycles(modules: list[Module], imports_of: _Imports) -> Iterator[list[Module]]:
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
                path.append((entering, iter(imports_of(entering)), len(stack)))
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
