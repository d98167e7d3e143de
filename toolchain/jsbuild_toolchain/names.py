"""Names of modules that survive edits, new releases, and moves within node_modules."""

from __future__ import annotations

from collections.abc import Iterable

from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.bases import Bases, PackageCopy
from jsbuild_toolchain.graph import Module
from jsbuild_toolchain.resolve import Package


class Names:
    """A workspace file goes by its path, and a package's by "npm:", the package and the rest."""

    def __init__(self, modules: Iterable[Module], bases: Bases, files: FileSystem) -> None:
        self.copies: dict[Package, PackageCopy] = {}
        packages = {module.package for module in modules if module.package}
        taken: set[str] = set()
        for package in sorted(packages, key=lambda p: (p.folder.count("/node_modules/"), p.folder)):
            taken |= {copy.prefix for copy in bases.copies(package.name)}
            copy = bases.copy_of(package)
            prefix = copy.prefix if copy else _free_prefix(package, taken)
            taken.add(prefix)
            self.copies[package] = PackageCopy(
                prefix, package.version, files.relative(package.folder)
            )

    def of(self, module: Module) -> str:
        if module.package not in self.copies:
            return module.relative
        return self.copies[module.package].prefix + module.path[len(module.package.folder) :]


def _free_prefix(package: Package, taken: set[str]) -> str:
    """The least nested copy gets the plain name; others are told apart by version."""
    prefix = f"npm:{package.name}"
    if prefix in taken:
        prefix += f"@{package.version}"
    while prefix in taken:
        prefix += "'"
    return prefix
