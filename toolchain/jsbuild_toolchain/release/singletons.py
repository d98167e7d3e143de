"""What must run only once in an app, however many bundles carry it."""

from __future__ import annotations

from collections.abc import Iterable

from jsbuild_toolchain.bases import Bases
from jsbuild_toolchain.graph import Module
from jsbuild_toolchain.module import HELPER_PREFIX
from jsbuild_toolchain.release.interface import ALWAYS_SINGLETONS
from jsbuild_toolchain.request import BundleRequest
from jsbuild_toolchain.resolve import Package


class Singletons:
    def __init__(self, request: BundleRequest, bases: Bases, modules: Iterable[Module] = ()):
        """Those that register native views are known from the bases, and from `modules`."""
        self._bases = bases
        self._listed = request.singletons
        self._known = dict.fromkeys((*ALWAYS_SINGLETONS, *request.singletons), True)
        for module in modules:
            if module.compiled.registers_views and module.package:
                self._known[module.package.name] = True

    def has(self, package: Package) -> bool:
        if package.name not in self._known:
            copies = self._bases.copies(package.name)
            self._known[package.name] = any(copy.singleton for copy in copies)
        return self._known[package.name]

    def covers(self, module: Module) -> bool:
        """Such a module gets its id from its name alone, and is never tree-shaken."""
        if module.package:
            return self.has(module.package)
        if module.compiled.registers_views:
            return True
        if not self._listed or module.path.startswith(HELPER_PREFIX):
            return False
        linked = self._bases.installed.packages.nearest(module.path.rpartition("/")[0])
        return bool(linked and linked.text("name") in self._listed)
