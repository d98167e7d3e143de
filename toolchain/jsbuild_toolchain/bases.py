"""What a bundle's bases provide. Each look-up is recorded, and only those are its inputs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from jsbuild_engine.job import Job
from jsbuild_engine.table import Table
from jsbuild_toolchain.graph import ModuleId, Provided
from jsbuild_toolchain.request import BundleRequest
from jsbuild_toolchain.resolve import Package


class PackageCopy(NamedTuple):
    """One installed copy of an npm package in a base."""

    prefix: str  # Its modules' names start with this.
    version: str
    folder: str  # Where it was installed, from the workspace.


def interface(ids: Mapping[str, ModuleId], copies: Mapping[Package, PackageCopy]) -> dict[str, Any]:
    """The table that `Bases` reads. It holds nothing that an edit to a module's body changes."""
    table: dict[str, Any] = {f"module:{name}": module_id for name, module_id in ids.items()}
    for package, copy in copies.items():
        table.setdefault(f"package:{package.name}", []).append(copy)
    return table


class Bases:
    def __init__(self, job: Job, request: BundleRequest) -> None:
        self._files = job.files
        self._bases = [[job.tables[name] for name in layers] for layers in request.bases]

    def has_package(self, name: str) -> bool:
        return bool(self._bases) and all(_copies(layers, name) for layers in self._bases)

    def copies(self, name: str) -> list[PackageCopy]:
        return [copy for layers in self._bases for copy in _copies(layers, name)]

    def copy_of(self, package: Package) -> PackageCopy | None:
        """The bases' copy that an installed package is, if any."""
        folder = self._files.relative(package.folder)
        return next((copy for copy in self.copies(package.name) if copy.folder == folder), None)

    def find(self, path: str, package: Package | None) -> Provided | None:
        """The module for a file, if every base has it."""
        if package is None:
            name = self._files.relative(path)
        elif copy := self.copy_of(package):
            name = copy.prefix + path[len(package.folder) :]
        else:
            return None
        ids = {_first(layers, f"module:{name}") for layers in self._bases}
        return (
            Provided(ids.pop(), name, path, package) if len(ids) == 1 and None not in ids else None
        )


def _first(layers: list[Table], key: str) -> Any:
    return next((value for table in layers if (value := table.get(key)) is not None), None)


def _copies(layers: list[Table], name: str) -> list[PackageCopy]:
    return [PackageCopy(*copy) for table in layers for copy in table.get(f"package:{name}") or []]
