"""Finds a bundle's modules: compiles each file, resolves its imports, and stops at the bases."""

import os
from collections.abc import Callable
from typing import NamedTuple

from jsbuild_engine.errors import BuildError, SettingError, TransientError
from jsbuild_engine.job import Job
from jsbuild_toolchain.app_config import AppConfig
from jsbuild_toolchain.bases import Bases
from jsbuild_toolchain.context_module import context_module
from jsbuild_toolchain.graph import Absent, Graph, Module, Provided, depth_first, import_chain
from jsbuild_toolchain.maps.joined import Original
from jsbuild_toolchain.module import HELPER_PREFIX, Dependency
from jsbuild_toolchain.request import BundleRequest
from jsbuild_toolchain.resolve import Package, Resolution, ResolveError
from jsbuild_toolchain.transform.babel_config import BabelConfigError
from jsbuild_toolchain.transform.calls import Scheduler, Work
from jsbuild_toolchain.transform.transformer import Kind

_EMPTY = f"{HELPER_PREFIX}empty.js"
_ERRORS_SHOWN = 5


def runtime_source(name: str) -> bytes:
    with open(os.path.join(os.path.dirname(__file__), "runtime", name), "rb") as file:
        return file.read()


class _Loaded(NamedTuple):
    module: Module
    # Where each of its imports leads, by specifier and whether it is an `import`; or why it failed.
    resolutions: dict[tuple[str, bool], Resolution | BuildError] | BuildError


def _wants(module: Module) -> list[object]:
    """What the walk makes of a module's code. A warning may point at an optional import."""
    needs = module.compiled.dependencies
    return [(d.specifier, d.kind, d.optional and (d.line, d.column)) for d in needs]


def _of_one_file(error: BuildError) -> BuildError:
    """Raises those that end the whole walk."""
    if isinstance(error, TransientError | BabelConfigError):
        raise error
    return error


class Walk:
    runtime: tuple[str, ...] = ("require.js",)

    def __init__(self, job: Job, request: BundleRequest, app: AppConfig, bases: Bases) -> None:
        self._job = job
        self._files = job.files
        self._request = request
        self._app = app
        self._bases = bases
        self._scheduler: Scheduler[_Loaded] = Scheduler(job)
        self._found: dict[str, Module | Provided] = {}
        self._scripts: dict[str, Module] = {}
        self._react_native: Package | None = None
        self._weak: list[tuple[Module, int, Resolution]] = []
        self._errors: list[tuple[Module, Dependency | None, BuildError]] = []

    def graph(self) -> Graph:
        if not self._request.bases:
            for name in (*self.runtime, "guard.js"):
                self._add_script(f"{HELPER_PREFIX}runtime/{name}", runtime_source(name))
            if self._app.prelude:
                self._add_script(f"{HELPER_PREFIX}prelude.js", self._app.prelude)
        entries = [self._add_entry(entry) for entry in self._request.entries]
        self._drain()
        react_native = None if self._bases.has_package("react-native") else self._react_native
        for path in self._app.startup.polyfills(react_native, not self._request.bases):
            self._add_script(path)
        before_main = self._before_main(react_native)
        roots = [*entries, *before_main]
        if self._errors:
            raise BuildError(self._report(roots))
        modules = depth_first(roots)
        for module, index, resolution in self._weak:
            module.imports[index] = self._known(resolution) or Absent(self._new(resolution.path))
        return Graph(list(self._scripts.values()), modules, before_main, entries)

    def recompile(self, paths: list[str]) -> Callable[[list[Module]], bool]:
        """Starts on edited files. Gives a function that puts their code into their old modules.

        That changes none, and gives False, if one fails or imports other things now.
        """
        edited = [Module(path, self._files.relative(path), None) for path in paths]
        compiling: Scheduler[Module | BuildError] = Scheduler(self._job)
        for module in edited:
            compiling.start(self._compile(module, "module", None))

        def finish(modules: list[Module]) -> bool:
            if set(iter(compiling.next, None)) != set(edited):
                return False
            pairs = list(zip(modules, edited, strict=True))
            if any(_wants(old) != _wants(new) for old, new in pairs):
                return False
            for old, new in pairs:
                old.compiled, old.originals = new.compiled, new.originals
            return True

        return finish

    def _before_main(self, react_native: Package | None) -> list[Module | Provided]:
        """React Native's own set-up, and those of the app's modules that the bundle carries."""
        paths = self._app.startup.before_main(react_native)
        for path in paths:
            if react_native and path.startswith(f"{react_native.folder}/"):
                self._add(Resolution("source", path))
        self._drain()
        for path in paths:
            if not (path in self._found or self._request.bases or "/node_modules/" in path):
                self._job.warn(
                    f"{self._files.relative(path)} is in getModulesRunBeforeMainModule, but "
                    "nothing imports it, so it is left out, as by Metro\n"
                    "  to run it, list it in `entry`"
                )
        return [module for module in map(self._found.get, paths) if isinstance(module, Module)]

    def _add_entry(self, entry: str) -> Module | Provided:
        path = f"{self._files.root}/{entry}"
        found = self._files.lookup(path)
        if found and found.is_file:
            return self._add(Resolution("source", found.path))
        resolve = self._app.resolver.resolve
        try:
            return self._add(resolve(f"./{os.path.basename(path)}", path, False))
        except ResolveError as error:
            failure = error
        # With no such file, what the BUILD file says may name a package: expo-router/entry.
        package = self._request.label.removeprefix("//").partition(":")[0]
        folder = os.path.normpath(f"{self._files.root}/{package}")
        try:
            return self._add(resolve(os.path.relpath(path, folder), f"{folder}/BUILD.yaml", False))
        except ResolveError:
            raise SettingError("entry", f"entry: {failure.explain()}") from None

    def _add_script(self, path: str, source: bytes | None = None) -> None:
        self._scripts[path] = self._new(path)
        self._scheduler.start(self._load(self._scripts[path], "script", source))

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

    def _add(self, resolution: Resolution, source: bytes | None = None) -> Module | Provided:
        kind, path = resolution
        if kind == "empty":
            path, source = _EMPTY, b""
        if known := self._found.get(path) or self._known(Resolution(kind, path)):
            return known
        module = self._found[path] = self._new(path)
        if module.package and module.package.name == "react-native":
            self._react_native = self._react_native or module.package
        self._scheduler.start(self._load(module, "module", source, kind == "asset"))
        return module

    def _load(
        self, module: Module, kind: Kind, code: bytes | None, is_asset: bool = False
    ) -> Work[_Loaded]:
        """Compiles a module, and resolves its imports."""
        compiled = yield from self._compile(module, kind, code, is_asset)
        if isinstance(compiled, BuildError):
            return _Loaded(module, compiled)
        # An asset's folder need not see React Native, as in a pnpm workspace.
        origin = f"{self._files.root}/{self._request.entries[0]}" if is_asset else module.path
        named = (d for d in module.compiled.dependencies if d.kind not in ("helper", "context"))
        imports = list(dict.fromkeys([(d.specifier, d.kind == "import") for d in named]))
        try:
            found = yield from self._app.resolve(origin, imports)
        except BuildError as error:
            return _Loaded(module, _of_one_file(error))
        return _Loaded(module, dict(zip(imports, found, strict=True)))

    def _compile(
        self, module: Module, kind: Kind, code: bytes | None, is_asset: bool = False
    ) -> Work[Module | BuildError]:
        """Fills a module in from its file, or from the `code` that stands for it."""
        path, original, is_file = module.path, None, False
        try:
            if is_asset:
                module.asset, code = yield from self._app.asset(path)
            elif code is None and not path.startswith(HELPER_PREFIX):
                original, code, is_file = yield from self._app.source(path)
        except BuildError as error:
            return _of_one_file(error)
        _, code, compiled = yield from self._app.transformer.outcome(path, kind, code, is_file)
        if isinstance(compiled, BuildError):
            return compiled
        module.compiled = compiled
        module.originals = (Original.of(module.relative, code if original is None else original),)
        return module

    def _drain(self) -> None:
        while loaded := self._scheduler.next():
            module, resolutions = loaded
            if isinstance(resolutions, BuildError):
                self._fail(module, None, resolutions)
                continue
            for dependency in module.compiled.dependencies:
                found = resolutions.get((dependency.specifier, dependency.kind == "import"))
                module.imports.append(self._follow(module, dependency, found))

    def _follow(
        self, module: Module, dependency: Dependency, found: Resolution | BuildError | None
    ) -> Module | Provided | None:
        specifier, kind = dependency.specifier, dependency.kind
        try:
            if kind == "context":
                resolver = self._app.resolver
                path, source = context_module(self._files, specifier, module.path, resolver)
                return self._add(Resolution("source", path), source)
            if isinstance(found, BuildError):
                raise found
            resolution = found or Resolution("source", specifier)  # A helper goes by its path.
            if kind != "weak":
                return self._add(resolution)
            self._weak.append((module, len(module.imports), resolution))
        except BuildError as error:
            if not (dependency.optional and isinstance(error, ResolveError)):
                self._fail(module, dependency, error)
        return None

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
