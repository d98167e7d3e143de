"""Finds the modules of a bundle for Node, and leaves to Node's loader what is not a file."""

from __future__ import annotations

import os

from jsbuild_engine.errors import BuildError
from jsbuild_toolchain.commonjs.addons import FINDER, FINDERS, addon_source, finder_source
from jsbuild_toolchain.graph import Module, Provided
from jsbuild_toolchain.module import Dependency
from jsbuild_toolchain.resolve import Resolution, ResolveError
from jsbuild_toolchain.walk import Walk

# An id that starts with this is a request for Node's own `require`.
HOST = "require:"


class NodeWalk(Walk):
    runtime = ("commonjs.js", "commonjs-lookup.js")

    def _add(self, resolution: Resolution, source: bytes | None = None) -> Module | Provided:
        kind, path = resolution
        if kind == "builtin":
            return _left_to_node(path)
        if kind == "asset":
            return super()._add(Resolution("source", path), addon_source(self._files, path))
        return super()._add(resolution, source)

    def _follow(
        self, module: Module, dependency: Dependency, found: Resolution | BuildError | None
    ) -> Module | Provided | None:
        specifier = dependency.specifier
        if isinstance(found, ResolveError) and dependency.optional:
            if module.package is None:
                self._job.warn(
                    f"{module.relative}:{dependency.line}:{dependency.column}: "
                    f'cannot resolve "{specifier}", so Node will look for it when this line runs'
                )
            return _left_to_node(specifier)
        is_finder = specifier in FINDERS and isinstance(found, Resolution)
        if is_finder and dependency.kind != "weak" and not module.path.endswith(FINDER):
            package = self._app.resolver.package_json(module.path)
            folder = package.folder if package else os.path.dirname(module.path)
            path = f"{folder}/{specifier}{FINDER}"
            return self._add(Resolution("source", path), finder_source(self._files, path))
        return super()._follow(module, dependency, found)


def _left_to_node(request: str) -> Provided:
    return Provided(HOST + request, request, HOST + request, None)
