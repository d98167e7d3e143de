"""Names of modules that survive edits, new releases, and moves within node_modules."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from jsbuild_toolchain.bases import Bases
from jsbuild_toolchain.graph import Module
from jsbuild_toolchain.release.versions import series
from jsbuild_toolchain.resolve import Package


def package_key(name: str) -> str:
    return f"npm:{name}"


class Names:
    """A workspace file goes by its path, and a package's by the package's key and the rest."""

    def __init__(self, modules: Iterable[Module], bases: Bases) -> None:
        self._bases = bases
        self._keys: dict[Package, str] = {}
        self._taken: set[str] = set()
        packages = {module.package for module in modules if module.package}
        count = Counter(package.name for package in packages)

        def precedence(package: Package) -> tuple[bool, int, str]:
            """The copy that the app sees keeps the plain key when another copy arrives."""
            seen = count[package.name] > 1 and bases.installed.seen_by_app(package.name)
            is_seen = bool(seen and seen.folder == package.folder)
            return not is_seen, package.folder.count("/node_modules/"), package.folder

        for package in sorted(packages, key=precedence):
            self.key(package)

    def of(self, module: Module) -> str:
        if module.package is None:
            return module.relative
        return self.key(module.package) + module.path[len(module.package.folder) :]

    def key(self, package: Package) -> str:
        if package not in self._keys:
            copy = next(filter(None, self._bases.copies_of(package)), None)
            self._keys[package] = copy.key if copy else self._free_key(package)
        return self._keys[package]

    def _free_key(self, package: Package) -> str:
        """A further copy is told apart by the part of its version that a patch leaves alone."""
        self._taken.update(copy.key for copy in self._bases.copies(package.name))
        key = package_key(package.name)
        if key in self._taken:
            key += f"@{series(package.version)}"
        while key in self._taken:
            key += "'"
        self._taken.add(key)
        return key
