"""Checks bundles against a base and against each other, from their manifests alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from jsbuild_engine.table import Table
from jsbuild_toolchain.ids import collision
from jsbuild_toolchain.manifest import Manifest, ModuleEntry, PackageEntry
from jsbuild_toolchain.module import HELPER_PREFIX
from jsbuild_toolchain.release.checks import Checker
from jsbuild_toolchain.release.interface import Base, interface
from jsbuild_toolchain.release.versions import is_compatible


class Moved(NamedTuple):
    """What a bundle still carries, though the base has it now."""

    bundle: str
    name: str  # A file of the app, or a package.
    size: int


class Shared(NamedTuple):
    """A file of the app that several bundles carry. Each may have its own state."""

    name: str
    bundles: tuple[str, ...]
    identical: bool


class Audit(NamedTuple):
    problems: list[str]
    moved: list[Moved]
    shared: list[Shared]


def audit(root: Manifest, others: Sequence[Manifest]) -> Audit:
    """Layers among `others` stack in the order given, under every business bundle."""
    tables = [Table(interface(root, shipped=True))]
    base = Base(root.label, tables)
    problems: list[str] = []
    moved: list[Moved] = []
    for manifest in sorted(others, key=lambda other: other.role == "business"):
        checker = Checker(manifest)
        problems += checker.messages([p for p in checker.problems([base]) if p.is_fatal])
        moved += _moved(manifest, base)
        if manifest.role == "layer":
            tables = [Table(interface(manifest, shipped=True)), *tables]
            base = Base(f"{base.label} with {manifest.label}", tables)
    bundles = [manifest for manifest in others if manifest.role == "business"]
    problems += [*_singleton_conflicts(bundles), *_collisions(bundles)]
    return Audit(problems, moved, list(_shared(bundles)))


def _files(manifest: Manifest) -> Iterator[ModuleEntry]:
    """Its modules, with the files of a tree-shaken one in its place, and no helpers."""
    for module in manifest.modules:
        parts = [
            module._replace(name=part.name, path=part.path, size=part.size, package=part.package)
            for part in module.parts
        ]
        yield from (file for file in parts or [module] if not file.name.startswith(HELPER_PREFIX))


def _moved(manifest: Manifest, base: Base) -> list[Moved]:
    names = {package.key: package.name for package in manifest.packages}
    sizes: dict[str, int] = {}
    for file in _files(manifest):
        if base.id_of(file.name) or (base.has_only_ids and base.name_and_path(file.id)):
            name = names[file.package] if file.package else file.name
            sizes[name] = sizes.get(name, 0) + file.size
    return [Moved(manifest.label, name, size) for name, size in sorted(sizes.items())]


def _shared(bundles: Sequence[Manifest]) -> Iterator[Shared]:
    carriers: dict[str, dict[str, ModuleEntry]] = {}
    for bundle in bundles:
        for file in _files(bundle):
            if not file.package:
                carriers.setdefault(file.name, {})[bundle.label] = file
    for name, files in sorted(carriers.items()):
        if len(files) > 1:
            versions = {(file.id, file.digest) for file in files.values()}
            yield Shared(name, tuple(files), len(versions) == 1)


def _singleton_conflicts(bundles: Sequence[Manifest]) -> Iterator[str]:
    """Whichever bundle is loaded first brings a singleton for all, so both orders must work."""
    carriers: dict[str, dict[tuple[str, str], tuple[Manifest, PackageEntry]]] = {}
    for bundle in bundles:
        for package in bundle.packages:
            if package.singleton and not package.in_base:
                copy = package.version, package.folder if bundle.module_ids == "path" else ""
                carriers.setdefault(package.name, {}).setdefault(copy, (bundle, package))
    for name, copies in carriers.items():
        for (one, ours), (other, theirs) in combinations(copies.values(), 2):
            versions = ours.version, theirs.version
            is_apart = one.module_ids == "path" and ours.folder != theirs.folder
            if is_apart or not (is_compatible(*versions) and is_compatible(*versions[::-1])):
                yield (
                    f"{name} is a singleton, but {one.label} carries {ours.version} in "
                    f"{ours.folder} and {other.label} carries {theirs.version} in {theirs.folder}"
                    "\n  Build both with one version, or move it into the base."
                )


def _collisions(bundles: Sequence[Manifest]) -> Iterator[str]:
    owners: dict[object, tuple[ModuleEntry, str]] = {}
    for bundle in bundles:
        for module in bundle.modules:
            first, label = owners.setdefault(module.id, (module, bundle.label))
            if first.name != module.name and first.path != module.path:
                yield collision(
                    module.id, f"{module.path} in {bundle.label}", f"{first.path} in {label}"
                )
