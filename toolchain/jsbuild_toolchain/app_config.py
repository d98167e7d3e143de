"""How an app wants to be bundled: its framework's defaults, under its Metro config."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from jsbuild_engine.errors import BuildError, TransientError
from jsbuild_engine.job import Job
from jsbuild_toolchain.assets import Asset, asset_metadata, asset_source, load_asset
from jsbuild_toolchain.metro_config import file_hooks
from jsbuild_toolchain.metro_config.evaluation import applied, evaluate
from jsbuild_toolchain.metro_config.location import find_config, stock_framework
from jsbuild_toolchain.metro_config.node_calls import NodeCalls
from jsbuild_toolchain.metro_config.resolve_request import ResolveRequest
from jsbuild_toolchain.metro_config.settings import MetroSettings
from jsbuild_toolchain.request import BundleRequest
from jsbuild_toolchain.resolve import (
    Package,
    Resolution,
    ResolveError,
    ResolveOptions,
    Resolver,
    stock_options,
)
from jsbuild_toolchain.resolve.packages import Packages
from jsbuild_toolchain.transform import Dialect, Transformer
from jsbuild_toolchain.transform.calls import Work

if TYPE_CHECKING:
    from jsbuild_toolchain.expo.app import ExpoApp

_POLYFILLS = "@react-native/js-polyfills"


class AppConfig:
    def __init__(self, job: Job, request: BundleRequest) -> None:
        self._job = job
        self._files = job.files
        self._request = request
        self._packages = Packages(job.files)
        self._folder = self._absolute(request.project)  # Where Metro would be started.
        self._env: dict[str, str] = {}  # What the app's own code sees, beside the bundle's `env`.
        self._expo: ExpoApp | None = None
        config = None if request.compile.platform == "node" else self._find_config()
        self._settings = settings = self._load(config)
        self._env |= settings.env
        self._node = self._new_node()
        self.project = settings.project
        self.prelude = settings.prelude.encode()
        alias = tuple(
            (name, self._absolute(to[2:]) if to.startswith("//") else to)
            for name, to in request.alias
        )
        self.resolver = self._new_resolver(settings.resolve._replace(alias=alias))
        self._hook = None
        if config and settings.resolves:
            self._hook = ResolveRequest(self._node, config, settings.resolve, self._new_resolver)
        self.transformer = self._new_transformer()

    def _absolute(self, path: str) -> str:
        return os.path.normpath(f"{self._files.root}/{path}")

    def _find_config(self) -> str | None:
        if self._request.metro_config:
            return self._absolute(self._request.metro_config)
        return find_config(self._files, self._packages, self._folder)

    def _new_node(self) -> NodeCalls:
        return NodeCalls(self._job, self._request.compile.mode, self._folder, self._env)

    def _load(self, config: str | None) -> MetroSettings:
        platform = self._request.compile.platform
        stock = MetroSettings(self._folder, stock_options(self._files, platform, self._folder))
        framework = stock_framework(self._files.read(config)) if config else None
        is_expo = platform != "node" and framework != "react-native" and self._depends_on_expo()
        if is_expo:
            from jsbuild_toolchain.expo.app import load_environment

            self._env = dict(self._request.expo_env)
            mode = self._request.compile.mode
            self._env |= load_environment(self._files, self._folder, mode, self._new_node)
        node = self._new_node()
        values: dict[str, Any] = {}
        if config and framework:
            stock = stock._replace(project=os.path.dirname(config))
        elif config:
            is_expo, values = evaluate(node, config, self._request, is_expo)
        if is_expo:
            from jsbuild_toolchain.expo.app import ExpoApp

            env = {**self._env, **values.get("env", {}), **self._job.env}
            self._expo = ExpoApp(node, self._packages, self._folder, self._request.compile, env)
            stock = self._expo.stock(stock)
        else:
            self._env = {}
        return applied(node, values, stock)

    def _depends_on_expo(self) -> bool:
        package = self._packages.nearest(self._folder)
        lists = [package.fields.get(k) for k in ("dependencies", "devDependencies") if package]
        return any(isinstance(names, dict) and "expo" in names for names in lists)

    def _new_resolver(self, options: ResolveOptions) -> Resolver:
        if self._expo is None:
            return Resolver(self._files, options)
        from jsbuild_toolchain.expo.resolver import ExpoResolver

        return ExpoResolver(self._files, options, self._expo)

    def _new_transformer(self) -> Transformer:
        settings, options, expo = self._settings, self._request.compile, self._expo
        if not self._request.states_inline_requires and not settings.inline_requires:
            options = options._replace(inline_requires=False)
        dialect = Dialect(self._env, settings.never_inlined, settings.eager_files)
        if expo:
            dialect = dialect._replace(expo=expo.caller, definitions=expo.definitions)
        return Transformer(self._job, options, self.project, dialect)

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
        index = self.resolver.resolve(_POLYFILLS, f"{folder}/index.js", False).path
        listed = re.findall(r"require\.resolve\('(.+?)'\)", self._files.read(index).decode())
        return tuple(self.resolver.resolve(specifier, index, False).path for specifier in listed)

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
                paths.append(self.resolver.resolve(specifier, origin, False).path)
            except ResolveError:
                continue
        return list(dict.fromkeys(paths))

    def _real(self, path: str) -> str:
        found = self._files.lookup(path)
        return found.path if found else path

    def source(self, path: str) -> Work[tuple[bytes, bytes, bool]]:
        """A file's bytes, the code to compile for it, and whether Babel has yet to see that."""
        source = self._files.read_source(path)
        if self._expo and (code := self._expo.replacement(path, source)) is not None:
            return source, code, False
        custom, platform = self._settings.transformer, self._request.compile.platform
        if not (custom and file_hooks.transforms(custom, path)):
            return source, source, True
        code, compiled = yield from file_hooks.transformed(
            self._node, custom, path, source, platform
        )
        return source, code, not compiled

    def asset(self, path: str) -> Work[tuple[Asset, bytes]]:
        """An asset, and the source of its module."""
        asset = load_asset(self._files, path, self._request.compile.platform, self.project)
        metadata = asset_metadata(asset)
        if plugins := self._settings.asset_plugins:
            asset, metadata = yield from file_hooks.after_plugins(self._node, plugins, asset)
        if self._expo:
            from jsbuild_toolchain.expo.app import expo_asset

            asset, added = expo_asset(asset)
            metadata |= added
        return asset, asset_source(metadata, self._asset_registry())

    def _asset_registry(self) -> str:
        if self._settings.asset_registry:
            return self._settings.asset_registry
        react_native = self._packages.seen_from(self._folder, "react-native")
        exports = react_native.fields.get("exports") if react_native else None
        if isinstance(exports, dict) and "./asset-registry" in exports:
            return "react-native/asset-registry"
        if self._expo:
            return "@react-native/assets-registry/registry"
        return "react-native/Libraries/Image/AssetRegistry"

    def resolve(
        self, origin: str, imports: Sequence[tuple[str, bool]]
    ) -> Work[list[Resolution | BuildError]]:
        """Where each specifier leads. Each comes with whether it is an `import`."""
        found: dict[tuple[str, bool], Resolution | BuildError] = {}
        if self._hook:
            # The bundle's `alias` wins over the config.
            asked = [pair for pair in imports if not self.resolver.has_alias(pair[0])]
            if asked:
                answers = yield from self._hook.resolve(origin, asked)
                found = dict(zip(asked, answers, strict=True))
        return [found.get(pair) or self._resolved(origin, *pair) for pair in imports]

    def _resolved(self, origin: str, specifier: str, is_import: bool) -> Resolution | BuildError:
        try:
            return self.resolver.resolve(specifier, origin, is_import)
        except TransientError:
            raise
        except BuildError as error:
            return error
