"""What runs before an app's entry: polyfills, and React Native's and Expo's set-up."""

from __future__ import annotations

import re

from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.app_settings import AppSettings
from jsbuild_toolchain.resolve import Package, ResolveError, Resolver
from jsbuild_toolchain.resolve.packages import Packages

_POLYFILLS = "@react-native/js-polyfills"


class Startup:
    def __init__(
        self, files: FileSystem, packages: Packages, resolver: Resolver, app: AppSettings
    ) -> None:
        self._files = files
        self._packages = packages
        self._resolver = resolver
        self._folder = app.folder
        self._settings = app.metro
        self._expo = app.expo

    def polyfills(self, react_native: Package | None, is_first_layer: bool) -> list[str]:
        """The scripts that run before any module. React Native's own come only with it."""
        listed = self._settings.polyfills
        if listed is None:
            listed = self._stock_polyfills(react_native) if react_native else ()
        paths = [
            path
            for path in (*listed, *self._settings.added_polyfills)
            if (react_native if f"/{_POLYFILLS}/" in path else is_first_layer)
        ]
        return paths + (self._expo.polyfills() if self._expo and react_native else [])

    def _stock_polyfills(self, react_native: Package) -> tuple[str, ...]:
        # Up to 0.86 React Native depends on them; after that, only its Metro config does.
        config = self._packages.seen_from(self._folder, "@react-native/metro-config")
        own = self._packages.seen_from(react_native.folder, _POLYFILLS)
        folder = config.folder if config and not own else react_native.folder
        index = self._resolver.resolve(_POLYFILLS, f"{folder}/index.js", False).path
        listed = re.findall(r"require\.resolve\('(.+?)'\)", self._files.read(index).decode())
        return tuple(self._resolver.resolve(specifier, index, False).path for specifier in listed)

    def before_main(self, react_native: Package | None) -> list[str]:
        """The modules that run before the entry. As in Metro, something must import them."""
        if self._settings.before_main is not None:
            return [self._real(path) for path in self._settings.before_main]
        paths = []
        if react_native:
            names = ("src/setup-env.js", "Libraries/Core/InitializeCore.js")
            present = (self._files.lookup(f"{react_native.folder}/{name}") for name in names)
            paths += [found.path for found in present if found][:1]
        for specifier, origin in self._expo.runtimes() if self._expo else ():
            try:
                paths.append(self._resolver.resolve(specifier, origin, False).path)
            except ResolveError:
                continue
        return list(dict.fromkeys(paths))

    def _real(self, path: str) -> str:
        found = self._files.lookup(path)
        return found.path if found else path
