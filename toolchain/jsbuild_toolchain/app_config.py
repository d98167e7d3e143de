"""How an app wants to be bundled: what React Native's stock Metro config says."""

from __future__ import annotations

import os
import re

from jsbuild_engine.job import Job
from jsbuild_toolchain.request import BundleRequest
from jsbuild_toolchain.resolve import Package, Resolver, stock_options


class AppConfig:
    def __init__(self, job: Job, request: BundleRequest) -> None:
        self._files = job.files
        root = job.files.root
        self.project = os.path.normpath(f"{root}/{request.project}")
        alias = tuple(
            (name, os.path.normpath(f"{root}/{to[2:]}") if to.startswith("//") else to)
            for name, to in request.alias
        )
        options = stock_options(job.files, request.compile.platform, self.project)
        self.resolver = Resolver(job.files, options._replace(alias=alias))
        self.asset_registry = "react-native/Libraries/Image/AssetRegistry"

    def polyfills(self, react_native: Package) -> list[str]:
        """The scripts that run before any module."""
        origin = f"{react_native.folder}/index.js"
        index = self.resolver.resolve("@react-native/js-polyfills", origin, False).path
        listed = re.findall(r"require\.resolve\('(.+?)'\)", self._files.read(index).decode())
        return [self.resolver.resolve(specifier, index, False).path for specifier in listed]

    def before_main(self, react_native: Package) -> list[str]:
        """The modules that run before the entry."""
        return [f"{react_native.folder}/Libraries/Core/InitializeCore.js"]
