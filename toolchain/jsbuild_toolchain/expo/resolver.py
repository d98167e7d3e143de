"""The steps that Expo's command line puts around Metro's resolver, in its order."""

from __future__ import annotations

from collections.abc import Iterator

from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.expo.app import ExpoApp
from jsbuild_toolchain.resolve import Resolution, ResolveError, ResolveOptions, Resolver
from jsbuild_toolchain.resolve.specifier import is_path, split_package

_ICONS = "react-native-vector-icons"
_REGISTRY = "@react-native/assets-registry/registry"
_HOT_RELOADER = "/react-native/Libraries/Utilities/HMRClient.js"
_SINGLE = frozenset(("react", "react-dom", "@react-navigation/core", "@react-navigation/native"))
_NO_FALLBACK = frozenset(("@expo/config", "@expo/config-plugins", "schema-utils", "semver"))


class ExpoResolver(Resolver):
    def __init__(self, files: FileSystem, options: ResolveOptions, app: ExpoApp) -> None:
        super().__init__(files, options)
        self._app = app
        self._home = f"{app.project}/package.json"

    def resolve(self, specifier: str, origin: str, is_import: bool) -> Resolution:
        if not is_path(specifier) and not self.has_alias(specifier):
            for attempt in self._before(specifier, origin):
                if found := self._attempt(*attempt, is_import):
                    return found
        try:
            found = super().resolve(specifier, origin, is_import)
        except ResolveError:
            for attempt in self._fallbacks(specifier, origin):
                if found := self._attempt(*attempt, is_import):
                    return found
            raise
        if found.path.endswith(_HOT_RELOADER):
            return self._attempt("expo/src/async-require/hmr.ts", self._home, is_import) or found
        return found

    def _attempt(self, specifier: str, origin: str, is_import: bool) -> Resolution | None:
        try:
            return super().resolve(specifier, origin, is_import)
        except ResolveError:
            return None

    def _before(self, specifier: str, origin: str) -> Iterator[tuple[str, str]]:
        """Specifiers and origins that go before the plain search."""
        app = self._app
        name, rest = split_package(specifier)
        if "/node_modules/" not in origin[len(self._files.root) :]:
            yield from ((path, origin) for path in app.mapped_paths(specifier))
        if name == _ICONS and app.package("@expo/vector-icons"):
            yield f"@expo/vector-icons{rest}", origin
        if specifier.removesuffix(".js") == _REGISTRY and (host := app.package("react-native")):
            yield _REGISTRY, f"{host.folder}/index.js"
        if specifier == "@react-navigation/core":  # From SDK 56, the router has its own copy.
            yield "expo-router/react-navigation", self._home
        if app.shares_native_modules and self._is_single(name):
            yield specifier, self._home

    def _is_single(self, name: str) -> bool:
        """Whether the app's copy of a package serves every importer, as its native code does."""
        package = self._app.package(name)
        return package is not None and (
            name in _SINGLE
            or "codegenConfig" in package.fields
            or bool(self._files.names(package.folder, suffix=".podspec"))
            or bool(self._files.lookup(f"{package.folder}/expo-module.config.json"))
        )

    def _fallbacks(self, specifier: str, origin: str) -> Iterator[tuple[str, str]]:
        if specifier == "../../App" and origin.endswith("/node_modules/expo/AppEntry.js"):
            yield "./App", self._home
        if is_path(specifier):
            return
        name, rest = split_package(specifier)
        for owner in filter(None, map(self._app.package, ("expo", "expo-router"))):
            lists = (owner.fields.get(key) for key in ("dependencies", "peerDependenciesMeta"))
            if name not in _NO_FALLBACK and any(isinstance(d, dict) and name in d for d in lists):
                yield specifier, f"{owner.folder}/index.js"
        own = self.package_json(origin)
        if own and own.text("name") == name:
            yield own.folder + rest, origin
