"""Finds Rollup plugins, and makes the way to their code an input."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from jsbuild_engine.errors import SettingError
from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.resolve import ResolveError, ResolveOptions, Resolver
from jsbuild_toolchain.rolldown.imports import guess_imports
from jsbuild_toolchain.rolldown.request import LibrarySources, PluginRequest


class Plugins:
    def __init__(self, files: FileSystem, sources: LibrarySources) -> None:
        self._files = files
        self._origin = os.path.normpath(f"{files.root}/{sources.package}/BUILD.yaml")
        self._resolver = Resolver(files, ResolveOptions("node"))
        self._followed: set[str] = set()

    def locate(self, plugin: PluginRequest) -> dict[str, Any]:
        """The plugin as Node is told of it."""
        specifier = plugin.specifier
        if specifier.startswith("//"):
            specifier = self._files.root + specifier[1:]
        try:
            path = self._resolver.resolve(specifier, self._origin, True).path
        except ResolveError as error:
            problem = error.explain().replace(f"{self._files.root}/", "")
            raise SettingError("plugins", f"plugins: {problem}") from None
        self.follow_imports([path])
        return {**plugin._asdict(), "file": path}

    def follow_imports(self, loaded: Iterable[str]) -> None:
        """Repeats the look-ups of `import`, which unlike those of `require` cannot be watched."""
        pending = list(loaded)
        while pending:
            path = pending.pop()
            if path in self._followed or not path.endswith((".js", ".mjs", ".cjs")):
                continue
            self._followed.add(path)
            if not self._files.lookup(path):
                continue
            self._resolver.package_json(path)
            package = self._resolver.package_of(path)
            text = self._files.read(path).decode(errors="replace")
            asked = {(name, path) for name, is_import in guess_imports(text) if is_import}
            # A plugin may compute the name of a package that it loads from the project.
            for name, origin in asked | ({(package.name, self._origin)} if package else set()):
                with suppress(ResolveError):
                    found = self._resolver.resolve(name, origin, True)
                    pending += [found.path] if origin == path and found.kind == "source" else []
