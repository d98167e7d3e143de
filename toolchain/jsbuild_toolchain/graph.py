"""A bundle's modules, and how they import each other."""

from collections.abc import Iterable
from typing import NamedTuple

from jsbuild_toolchain.assets import Asset
from jsbuild_toolchain.chains import imported_from, shortest_chain
from jsbuild_toolchain.maps.joined import Original
from jsbuild_toolchain.module import NO_MAP, Compiled
from jsbuild_toolchain.resolve import Package

ModuleId = int | str

_NOT_COMPILED = Compiled("", "", NO_MAP, (), None, (), False)


class Provided(NamedTuple):
    """A module that every base has, or that Node has built in."""

    id: ModuleId
    name: str
    path: str
    package: Package | None


class Absent(NamedTuple):
    """A file whose id is wanted, by `require.resolveWeak`, and which nothing imports."""

    module: "Module"


class Module:
    """A file that the bundle carries. The walk fills it in."""

    __slots__ = (
        "asset",
        "compiled",
        "imports",
        "originals",
        "package",
        "parts",
        "path",
        "relative",
    )

    def __init__(self, path: str, relative: str, package: Package | None) -> None:
        self.path = path  # Absolute, or starting with HELPER_PREFIX for jsbuild's own.
        self.relative = relative  # As maps and messages show it.
        self.package = package
        self.asset: Asset | None = None
        self.compiled = _NOT_COMPILED
        self.originals: tuple[Original, ...] = ()  # What `compiled.map` points into.
        # One for each of `compiled.dependencies`; None for an optional one that is missing.
        self.imports: list[Module | Provided | Absent | None] = []
        # The modules that tree shaking joined into this one.
        self.parts: dict[Module, Joined] = {}


class Joined(NamedTuple):
    size: int
    importer: Module | None


class Graph(NamedTuple):
    scripts: list[Module]  # The runtime and polyfills: plain statements, run in this order.
    modules: list[Module]  # Depth first from the entries, as Metro orders them.
    before_main: list[Module | Provided]
    entries: list[Module | Provided]

    def chain(self, module: Module) -> str:
        """How an entry reaches a module: lines for a message, each after a line break."""
        return import_chain([*self.entries, *self.before_main], module)


def depth_first(roots: Iterable[Module | Provided]) -> list[Module]:
    seen: dict[Module, None] = {}
    pending: list[object] = [*reversed(list(roots))]
    while pending:
        module = pending.pop()
        if isinstance(module, Module) and module not in seen:
            seen[module] = None
            pending += module.imports[::-1]
    return list(seen)


def carried(imports: Iterable[object]) -> list[Module]:
    return [used for used in imports if isinstance(used, Module)]


def import_chain(roots: Iterable[Module | Provided], goal: Module) -> str:
    chain = shortest_chain(carried(roots), lambda m: carried(m.imports), lambda m: m is goal)
    return imported_from(importer.relative for importer in chain[1:])
