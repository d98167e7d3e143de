"""Makes a bundle's manifest from its graph."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeGuard

from jsbuild_engine.job import Job
from jsbuild_toolchain.bases import Bases
from jsbuild_toolchain.graph import Graph, Module, Provided
from jsbuild_toolchain.ids import Ids
from jsbuild_toolchain.manifest import (
    AssetEntry,
    Inherited,
    Manifest,
    ModuleEntry,
    ModuleId,
    NamedImport,
    Need,
    PackageEntry,
    Part,
    PassedOn,
)
from jsbuild_toolchain.names import Names
from jsbuild_toolchain.release.singletons import Singletons
from jsbuild_toolchain.request import BundleRequest
from jsbuild_toolchain.resolve import Package

_DIGEST_LENGTH = 16


class Description:
    """Gives a graph's modules their names and ids. The manifest lacks only sizes and outputs."""

    def __init__(
        self, job: Job, request: BundleRequest, bases: Bases, graph: Graph, walked: Graph
    ) -> None:
        self._files = job.files
        self._bases = bases
        self._graph = graph
        self._singletons = Singletons(request, bases, walked.modules)
        self._names = Names(walked.modules, bases)
        is_business = request.role == "business"
        by_name = self._singletons.covers if is_business else lambda _: True
        self.ids = Ids(graph, self._names, request.module_ids, by_name)
        provided = self._provided()
        self._lead_to_base = {*provided, *_barrels(graph, provided)}
        self._with_ids = set(graph.modules) if graph is not walked else set()
        users: list[Module | Provided] = [*graph.modules, *provided]
        users += [part for module in graph.modules for part in module.parts]
        packages = list(dict.fromkeys(user.package for user in users if user.package))
        required = _required(walked) if bases.each else []
        required_packages = {module.package for module in required}
        entries = [self._package(package, package in required_packages) for package in packages]
        entries += self._linked_libraries(required)
        options = request.compile
        self.manifest = Manifest(
            label=request.label,
            role="business" if is_business else "layer" if bases.each else "base",
            origin="jsbuild",
            platform=options.platform,
            mode=options.mode,
            module_ids=request.module_ids,
            settings=Inherited(
                options.minify,
                options.inline_requires if request.states_inline_requires else None,
                options.transformer,
                dict(options.define),
                request.env,
                dict(request.alias),
                tuple(sorted(set(request.singletons))),
                request.project,
                request.metro_config or None,
            ),
            entries=tuple(map(self._id, graph.entries)),
            before_main=tuple(map(self._id, graph.before_main)),
            modules=tuple(map(self._module, graph.modules)),
            needs=tuple(Need(used.name, used.id, self._key(used.package)) for used in provided),
            packages=tuple(sorted(entries)),
            native_packages=None if bases.each else bases.installed.native_packages(packages),
            assets=tuple(
                AssetEntry(module.relative, module.asset.hash, module.asset.scales)
                for module in graph.modules
                if module.asset
            ),
            hermes=None,
            outputs={},
        )

    def _id(self, module: Module | Provided) -> ModuleId:
        return self.ids[module] if isinstance(module, Module) else module.id

    def _key(self, package: Package | None) -> str | None:
        return self._names.key(package) if package else None

    def _provided(self) -> list[Provided]:
        graph = self._graph
        used = [*graph.entries, *graph.before_main, *(i for m in graph.modules for i in m.imports)]
        return list(filter(_is_in_base, dict.fromkeys(used)))

    def _package(self, package: Package, is_required: bool) -> PackageEntry:
        in_base = bool(self._bases.each) and all(self._bases.copies_of(package))
        is_checked = is_required and not in_base
        return PackageEntry(
            key=self._names.key(package),
            name=package.name,
            version=package.version,
            folder=self._files.relative(package.folder),
            in_base=in_base,
            singleton=self._singletons.has(package),
            native=is_checked and self._bases.installed.is_native(package.folder),
        )

    def _linked_libraries(self, modules: list[Module]) -> Iterator[PackageEntry]:
        """Their files are the workspace's, but their native code ships with the app."""
        paths = [m.path for m in modules if not m.package and m.path.startswith("/")]
        for name, version, folder in self._bases.installed.linked_libraries(paths):
            relative = self._files.relative(folder)
            yield PackageEntry(f"workspace:{name}", name, version, relative, native=True)

    def _module(self, module: Module) -> ModuleEntry:
        compiled = module.compiled
        dependencies = self.ids.imported_by(module)
        entry = ModuleEntry(
            name=self._names.of(module),
            path=module.relative,
            id=self.ids[module],
            digest=compiled.digest[:_DIGEST_LENGTH],
            package=self._key(module.package),
            dependencies=dependencies,
            exports=compiled.exports,
            star_exports=tuple([i for at in compiled.star_exports if (i := dependencies[at])]),
        )
        if module.parts:
            parts = tuple(self._part(part, *joined) for part, joined in module.parts.items())
            entry = entry._replace(parts=parts)
        if self._lead_to_base.isdisjoint(module.imports):
            return entry
        listed = zip(module.imports, dependencies, compiled.dependencies, strict=True)
        shared = [(i, d) for used, i, d in listed if i is not None and used in self._lead_to_base]
        return entry._replace(
            imports=tuple(NamedImport(i, d.names, d.line, d.column) for i, d in shared if d.names),
            passed_on=tuple(PassedOn(new, i, old) for i, d in shared for new, old in d.passed_on),
        )

    def _part(self, part: Module, size: int, importer: Module | None) -> Part:
        through = importer.relative if importer else None
        imports: list[NamedImport] = []
        for used, d in zip(part.imports, part.compiled.dependencies, strict=True):
            names: dict[ModuleId, list[str]] = {}
            for name in d.names:
                if (source := self._beyond_joined(used, name)) and source[0] in self._lead_to_base:
                    names.setdefault(self._id(source[0]), []).append(source[1])
            imports += [NamedImport(i, tuple(n), d.line, d.column) for i, n in names.items()]
        package = self._key(part.package)
        return Part(self._names.of(part), part.relative, size, package, through, tuple(imports))

    def _beyond_joined(self, start: object, wanted: str) -> tuple[Module | Provided, str] | None:
        """The one module with an id that joined files can pass a name on from, and as what."""
        pending, seen, found = [(start, wanted)], {(start, wanted)}, []
        for module, name in pending:
            if isinstance(module, Provided) or (
                isinstance(module, Module) and module in self._with_ids
            ):
                found.append((module, name))
                continue
            if not isinstance(module, Module) or module.compiled.exports is None:
                return None
            listed = zip(module.imports, module.compiled.dependencies, strict=True)
            onward = [(used, old) for used, d in listed for new, old in d.passed_on if new == name]
            if not onward:
                if name in module.compiled.exports:
                    return None
                onward = [(module.imports[at], name) for at in module.compiled.star_exports]
            pending += [sought for sought in dict.fromkeys(onward) if sought not in seen]
            seen.update(onward)
        return found[0] if len(found) == 1 else None


def _barrels(graph: Graph, provided: list[Provided]) -> set[Module]:
    """The modules whose exports may be a base's, by any number of `export ... from`."""
    exporters: dict[object, list[Module]] = {}
    for module in graph.modules if provided else ():
        for at, dependency in enumerate(module.compiled.dependencies):
            if dependency.passed_on:
                exporters.setdefault(module.imports[at], []).append(module)
        for at in module.compiled.star_exports:
            exporters.setdefault(module.imports[at], []).append(module)
    pending = [module for used in provided for module in exporters.get(used, ())]
    barrels: set[Module] = set()
    for module in pending:
        if module not in barrels:
            barrels.add(module)
            pending += exporters.get(module, ())
    return barrels


def _required(graph: Graph) -> list[Module]:
    """The modules that are reached without an import that may fail."""
    pending = [entry for entry in graph.entries if isinstance(entry, Module)]
    reached = set(pending)
    for module in pending:
        for used, dependency in zip(module.imports, module.compiled.dependencies, strict=True):
            if isinstance(used, Module) and not dependency.optional and used not in reached:
                reached.add(used)
                pending.append(used)
    return pending


def _is_in_base(used: object) -> TypeGuard[Provided]:
    """Node's built-in modules are provided too, and have no file."""
    return isinstance(used, Provided) and used.path.startswith("/")
