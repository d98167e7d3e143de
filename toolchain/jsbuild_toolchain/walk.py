"""Finds a bundle's modules: compiles each file, resolves its imports, and stops at the bases."""

from __future__ import annotations

import os

from jsbuild_engine.errors import BuildError, TransientError
from jsbuild_engine.job import Job
from jsbuild_toolchain.app_config import AppConfig
from jsbuild_toolchain.assets import asset_metadata, asset_source, load_asset
from jsbuild_toolchain.bases import Bases
from jsbuild_toolchain.graph import Absent, Graph, Module, Provided, depth_first, import_chain
from jsbuild_toolchain.module import HELPER_PREFIX, Dependency
from jsbuild_toolchain.request import BundleRequest
from jsbuild_toolchain.resolve import Package, Resolution, ResolveError
from jsbuild_toolchain.source_map import Original
from jsbuild_toolchain.transform import Transformer

_EMPTY = f"{HELPER_PREFIX}empty.js"
_ERRORS_SHOWN = 5


def runtime_source(name: str) -> bytes:
    with open(os.path.join(os.path.dirname(__file__), "runtime", name), "rb") as file:
        return file.read()


class Walk:
    def __init__(self, job: Job, request: BundleRequest, app: AppConfig, bases: Bases) -> None:
        self._files = job.files
        self._request = request
        self._app = app
        self._bases = bases
        self._transformer = Transformer(job, request.compile, app.project)
        self._found: dict[str, Module | Provided] = {}
        self._scripts: dict[str, Module] = {}
        self._react_native: Package | None = None
        self._weak: list[tuple[Module, int, Resolution]] = []
        self._errors: list[tuple[Module, Dependency | None, BuildError]] = []

    def graph(self) -> Graph:
        if not self._request.bases:
            runtime = runtime_source("require.js")
            self._add_script(f"{HELPER_PREFIX}runtime/require.js", runtime)
        entries = [self._add_entry(entry) for entry in self._request.entries]
        self._drain()
        before_main: list[Module | Provided] = []
        if self._react_native and not self._bases.has_package("react-native"):
            for path in self._app.polyfills(self._react_native):
                self._add_script(path)
            paths = self._app.before_main(self._react_native)
            before_main = [self._add(Resolution("source", path)) for path in paths]
            self._drain()
        roots = [*entries, *before_main]
        if self._errors:
            raise BuildError(self._report(roots))
        modules = depth_first(roots)
        for module, index, resolution in self._weak:
            module.imports[index] = self._known(resolution) or Absent(self._new(resolution.path))
        return Graph(list(self._scripts.values()), modules, before_main, entries)

    def _add_entry(self, entry: str) -> Module | Provided:
        path = f"{self._files.root}/{entry}"
        found = self._files.lookup(path)
        if found and found.is_file:
            return self._add(Resolution("source", found.path))
        try:
            return self._add(self._app.resolver.resolve(f"./{os.path.basename(path)}", path, False))
        except ResolveError as error:
            raise BuildError(f"{self._request.label}: entry: {error.explain()}") from None

    def _add_script(self, path: str, source: bytes | None = None) -> None:
        self._scripts[path] = self._new(path)
        self._transformer.submit(path, "script", source)

    def _new(self, path: str) -> Module:
        if path.startswith(HELPER_PREFIX):
            return Module(path, path, None)
        return Module(path, self._files.relative(path), self._app.resolver.package_of(path))

    def _known(self, resolution: Resolution) -> Module | Provided | None:
        kind, path = resolution
        if kind == "builtin":
            name = "node:" + path.removeprefix("node:")
            return Provided(name, name, name, None)
        if path not in self._found and not path.startswith(HELPER_PREFIX) and self._request.bases:
            provided = self._bases.find(path, self._app.resolver.package_of(path))
            if provided:
                self._found[path] = provided
        return self._found.get(path)

    def _add(self, resolution: Resolution) -> Module | Provided:
        kind, path = resolution
        path = _EMPTY if kind == "empty" else path
        if known := self._found.get(path) or self._known(Resolution(kind, path)):
            return known
        module = self._new(path)
        source = b"" if kind == "empty" else None
        if kind == "asset":
            platform = self._request.compile.platform
            module.asset = load_asset(self._files, path, platform, self._app.project)
            source = asset_source(asset_metadata(module.asset), self._app.asset_registry)
        if module.package and module.package.name == "react-native":
            self._react_native = self._react_native or module.package
        self._transformer.submit(path, "module", source)
        self._found[path] = module
        return module

    def _drain(self) -> None:
        while finished := self._transformer.next():
            path, source, compiled = finished
            module = self._scripts.get(path) or self._found[path]
            assert isinstance(module, Module)
            if isinstance(compiled, BuildError):
                self._fail(module, None, compiled)
                continue
            module.compiled = compiled
            module.originals = (Original(module.relative, source),)
            for dependency in compiled.dependencies:
                module.imports.append(self._follow(module, dependency))

    def _follow(self, module: Module, dependency: Dependency) -> Module | Provided | None:
        specifier, kind = dependency.specifier, dependency.kind
        try:
            if kind == "helper":
                return self._add(Resolution("source", specifier))
            resolution = self._resolve(module, specifier, kind)
            if kind != "weak":
                return self._add(resolution)
            self._weak.append((module, len(module.imports), resolution))
        except BuildError as error:
            if not (dependency.optional and isinstance(error, ResolveError)):
                self._fail(module, dependency, error)
        return None

    def _resolve(self, module: Module, specifier: str, kind: str) -> Resolution:
        origin = module.path
        if module.asset:  # Its folder need not see React Native, as in a pnpm workspace.
            origin = f"{self._files.root}/{self._request.entries[0]}"
        return self._app.resolver.resolve(specifier, origin, kind == "import")

    def _fail(self, module: Module, dependency: Dependency | None, error: BuildError) -> None:
        if isinstance(error, TransientError):
            raise error
        self._errors.append((module, dependency, error))

    def _report(self, roots: list[Module | Provided]) -> str:
        """The same message whichever file happened to be compiled first."""
        self._errors.sort(key=lambda failure: (failure[0].package is not None, failure[0].path))
        messages = []
        for module, dependency, error in self._errors[:_ERRORS_SHOWN]:
            where = (
                f"{module.relative}:{dependency.line}:{dependency.column}: " if dependency else ""
            )
            problem = error.explain() if isinstance(error, ResolveError) else str(error)
            messages.append(where + problem + import_chain(roots, module))
        if len(self._errors) > _ERRORS_SHOWN:
            messages.append(f"and {len(self._errors) - _ERRORS_SHOWN} more errors")
        return "\n\n".join(messages)
