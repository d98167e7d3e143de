"""Resolves an app's imports and reads its files, as its settings say."""

from __future__ import annotations

import os
from collections.abc import Sequence

from jsbuild_engine.errors import BuildError, TransientError
from jsbuild_engine.job import Job
from jsbuild_toolchain.app_settings import load_app
from jsbuild_toolchain.assets import Asset, asset_metadata, asset_source, load_asset
from jsbuild_toolchain.metro_config import file_hooks
from jsbuild_toolchain.metro_config.node_calls import NodeCalls
from jsbuild_toolchain.request import BundleRequest
from jsbuild_toolchain.resolve import (
    Resolution,
    ResolveOptions,
    Resolver,
)
from jsbuild_toolchain.resolve.packages import Packages
from jsbuild_toolchain.startup import Startup
from jsbuild_toolchain.transform import Dialect, Transformer
from jsbuild_toolchain.transform.calls import Work


class AppConfig:
    def __init__(self, job: Job, request: BundleRequest) -> None:
        self._job = job
        self._files = job.files
        self._request = request
        self._packages = Packages(job.files)
        self._app = app = load_app(job, request, self._packages)
        self._settings = settings = app.metro
        self._expo = app.expo
        self._node = NodeCalls(job, request.compile.mode, app.folder, app.env)
        self.project = settings.project
        self.prelude = settings.prelude.encode()
        alias = tuple(
            (name, os.path.normpath(job.files.root + to[1:]) if to.startswith("//") else to)
            for name, to in request.alias
        )
        self.resolver = self._new_resolver(settings.resolve._replace(alias=alias))
        self._hook = None
        if app.config and settings.resolves:
            from jsbuild_toolchain.metro_config.resolve_request import ResolveRequest

            self._hook = ResolveRequest(
                self._node, app.config, settings.resolve, self._new_resolver
            )
        self.startup = Startup(job.files, self._packages, self.resolver, app)
        self.transformer = self._new_transformer()

    def _new_resolver(self, options: ResolveOptions) -> Resolver:
        if self._expo is None:
            return Resolver(self._files, options)
        from jsbuild_toolchain.expo.resolver import ExpoResolver

        return ExpoResolver(self._files, options, self._expo)

    def _new_transformer(self) -> Transformer:
        settings, options, expo = self._settings, self._request.compile, self._expo
        if not self._request.states_inline_requires and not settings.inline_requires:
            options = options._replace(inline_requires=False)
        dialect = Dialect(self._app.env, settings.never_inlined, settings.eager_files)
        if expo:
            dialect = dialect._replace(expo=expo.caller, definitions=expo.definitions)
        return Transformer(self._job, options, self.project, dialect)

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
        react_native = self._packages.seen_from(self._app.folder, "react-native")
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
