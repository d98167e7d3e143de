"""What a bundle's bases provide. Each look-up is recorded, and only those are its inputs."""

from __future__ import annotations

from jsbuild_engine.job import Job
from jsbuild_toolchain.graph import Provided
from jsbuild_toolchain.ids import path_id
from jsbuild_toolchain.release.installed import Installed
from jsbuild_toolchain.release.interface import Base, PackageCopy
from jsbuild_toolchain.release.versions import series
from jsbuild_toolchain.request import BundleRequest
from jsbuild_toolchain.resolve import Package


def bases_of(job: Job, request: BundleRequest) -> list[Base]:
    return [Base(layers[0], [job.tables[name] for name in layers]) for layers in request.bases]


class Bases:
    """All the bases that a bundle must run on."""

    def __init__(self, job: Job, request: BundleRequest) -> None:
        self.each = bases_of(job, request)
        self.installed = Installed(job.files, request)
        self._files = job.files
        self._matches: dict[Package, list[PackageCopy | None]] = {}

    def has_package(self, name: str) -> bool:
        return bool(self.each) and all(base.copies(name) for base in self.each)

    def copies(self, name: str) -> list[PackageCopy]:
        return [copy for base in self.each for copy in base.copies(name)]

    def copies_of(self, package: Package) -> list[PackageCopy | None]:
        """For each base, the copy that an installed package stands for."""
        if package not in self._matches:
            self._matches[package] = [self._match(package, base) for base in self.each]
        return self._matches[package]

    def find(self, path: str, package: Package | None) -> Provided | None:
        """The module for a file, if every base has it."""
        found = []
        for index, base in enumerate(self.each):
            copy = self.copies_of(package)[index] if package else None
            name = place = self._files.relative(path)
            if package and copy:
                inner = path[len(package.folder) :]
                name, place = copy.key + inner, copy.folder + inner
            module_id = base.id_of(name) if copy or not package else None
            if module_id is None and base.has_only_ids:
                module_id = base.id_of(path_id(place))
            if module_id is None:
                return None
            found.append(Provided(module_id, name, path, package))
        return found[0] if len({provided.id for provided in found}) == 1 else None

    def _match(self, package: Package, base: Base) -> PackageCopy | None:
        copies = base.copies(package.name)
        if not copies:
            return None
        folder, wanted = self._files.relative(package.folder), series(package.version)
        # A base that is known by its ids alone has folders with "_" for "/".
        here = [copy for copy in copies if copy.folder in (folder, path_id(folder))]
        if here and series(here[0].version) in (wanted, ""):
            return here[0]
        # After an upgrade, or in another repository, a base's copy is not where it was.
        moved = [copy for copy in copies if not self._is_elsewhere(copy, package)]
        for copy in moved:
            if series(copy.version) in (wanted, ""):
                return copy
        if here or not moved:
            return here[0] if here else None
        # An incompatible version. It stands for the base's only if the app has none that does.
        seen = self.installed.seen_by_app(package.name)
        return None if seen and seen.folder != package.folder else moved[0]

    def _is_elsewhere(self, copy: PackageCopy, package: Package) -> bool:
        """Whether a base's copy is still installed, and is not this package."""
        there = self.installed.at(copy.folder)
        if there is None or there.folder == package.folder:
            return False
        return series(copy.version) in (series(there.text("version")), "")
