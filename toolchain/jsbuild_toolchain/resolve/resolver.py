"""The resolver: aliases, then the platform's search, each question asked once."""

from __future__ import annotations

from collections.abc import Callable

from jsbuild_engine.errors import BuildError
from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.resolve.metro import MetroSearch
from jsbuild_toolchain.resolve.options import ResolveOptions
from jsbuild_toolchain.resolve.packages import Package, PackageJson, Packages
from jsbuild_toolchain.resolve.search import DeadEnd, Resolution, Search
from jsbuild_toolchain.resolve.specifier import parent

__all__ = ["Resolution", "ResolveError", "Resolver"]

_MAX_SEGMENTS = 128


class ResolveError(BuildError):
    """An import leads nowhere. Optional imports often do, so the reasons are sought on demand."""

    def __init__(self, explain: Callable[[], str]) -> None:
        super().__init__()
        self._explain = explain

    def explain(self) -> str:
        """What was tried and what may be wrong. This lists folders, which become inputs."""
        return self._explain()

    def __str__(self) -> str:
        return self.explain()


class Resolver:
    """Serves one build: it assumes that the files do not change."""

    def __init__(self, files: FileSystem, options: ResolveOptions) -> None:
        self._files = files
        self._options = options
        self._alias = {key.rstrip("/"): value.rstrip("/") for key, value in options.alias}
        self._packages = Packages(files)
        self._search = self._new_search()
        self.endings = self._search.endings
        self._known: dict[tuple[str, str, bool], Resolution | None] = {}

    def resolve(self, specifier: str, origin: str, is_import: bool) -> Resolution:
        """Where an `import` or a `require` in the file at the real path `origin` leads."""
        folder = parent(origin)
        key = (folder, specifier, is_import)
        if key in self._known:
            found = self._known[key]
        elif specifier.count("/") >= _MAX_SEGMENTS:
            refusal = f'cannot resolve "{specifier[:40]}...": it has over {_MAX_SEGMENTS} segments'
            raise ResolveError(lambda: refusal)
        else:
            try:
                found = self._search.find(self._aliased(specifier), folder, is_import)
            except DeadEnd:
                found = None
            self._known[key] = found
        if found is None:
            raise ResolveError(lambda: self._explain(specifier, folder, is_import))
        return found

    def package_of(self, path: str) -> Package | None:
        """The installed package that holds a real path. None for the workspace's own files."""
        return self._packages.installed(path)

    def package_json(self, path: str) -> PackageJson | None:
        """The package.json nearest to a real path: the one whose `type` and `sideEffects` hold."""
        return self._packages.nearest(parent(path))

    def has_alias(self, specifier: str) -> bool:
        return self._aliased(specifier) != specifier

    def is_hidden(self, path: str) -> bool:
        """Whether a file is one that nothing can import."""
        return bool(self._search.exclusion(path))

    def _aliased(self, specifier: str) -> str:
        head = specifier if self._alias else ""
        while head:
            if head in self._alias:
                return self._alias[head] + specifier[len(head) :]
            head = parent(head)
        return specifier

    def _new_search(self) -> Search:
        if self._options.platform in ("node", "library"):
            from jsbuild_toolchain.resolve.node import NodeSearch

            return NodeSearch(self._files, self._options, self._packages)
        return MetroSearch(self._files, self._options, self._packages)

    def _explain(self, specifier: str, folder: str, is_import: bool) -> str:
        from jsbuild_toolchain.resolve.explain import Explanation

        explanation = Explanation(self._files, self._options, self._packages, self._new_search())
        return explanation.message(specifier, self._aliased(specifier), folder, is_import)
