"""Why a bundle would fail on a base, from the bundle's manifest and the base's interface."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from jsbuild_engine.errors import BuildError
from jsbuild_engine.job import Job
from jsbuild_toolchain.bases import bases_of
from jsbuild_toolchain.chains import imported_from, manifest_chain, nearest_importers
from jsbuild_toolchain.ids import collision, may_be_in_a_base
from jsbuild_toolchain.manifest import Manifest, ModuleId, PackageEntry
from jsbuild_toolchain.release.interface import Base
from jsbuild_toolchain.release.missing_exports import MissingExports
from jsbuild_toolchain.release.problem import Problem
from jsbuild_toolchain.release.versions import is_compatible
from jsbuild_toolchain.request import BundleRequest

_PROBLEMS_SHOWN = 10


class Checker:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._modules = {module.id: module for module in manifest.modules}
        self._missing_exports = MissingExports(manifest)

    def problems(self, bases: Iterable[Base]) -> list[Problem]:
        found = list(self._own_second_copies())
        for base in bases:
            found += list(self._settings(base)) or [
                *self._packages(base),
                *self._missing_modules(base),
                *self._missing_exports.problems(base),
                *self._collisions(base),
            ]
            if self._manifest.hermes:
                found += bytecode_problems(self._manifest.hermes.bytecode_version, base)
        return list(dict.fromkeys(found))

    def messages(self, problems: Sequence[Problem]) -> list[str]:
        """The first few, each with its import chain."""
        shown = [problem.text + self._chain(problem) for problem in problems[:_PROBLEMS_SHOWN]]
        more = len(problems) - len(shown)
        return [*shown, f"and {more} more problems"] if more else shown

    def _settings(self, base: Base) -> Iterator[Problem]:
        for layer in base.layers:
            for name in ("platform", "mode", "module_ids"):
                ours, theirs = getattr(self._manifest, name), getattr(layer, name)
                if theirs not in (None, ours):
                    yield Problem(
                        f"{name} is {ours} in {self._manifest.label}, but {theirs} in {base.label}"
                        "\n  They must agree."
                    )

    def _own_second_copies(self) -> Iterator[Problem]:
        first: dict[str, PackageEntry] = {}
        for package in self._manifest.packages:
            if package.singleton and first.setdefault(package.name, package) is not package:
                other = first[package.name]
                yield self._second_copy(package, f"{other.version} in {other.folder}")

    def _second_copy(self, package: PackageEntry, other: str) -> Problem:
        return Problem(
            f"a second copy of {package.name}, which must be a singleton: {package.version} in "
            f"{package.folder}, beside {other}\n"
            "  Install one copy for all, or point `alias` at one.",
            self._users.get(package.key),
        )

    def _packages(self, base: Base) -> Iterator[Problem]:
        manifest = self._manifest
        needed = {need.package for need in manifest.needs}
        several = Counter(package.name for package in manifest.packages)
        for package in manifest.packages:
            is_shared = package.singleton or package.key in needed or manifest.role == "layer"
            copies = base.copies(package.name)
            same = next((copy for copy in copies if copy.key == package.key), None)
            if copies and (package.singleton or base.lists_singleton(package.name)):
                is_apart = same is None or not (package.in_base or is_shared)
                if same and manifest.module_ids == "path" and not package.in_base:
                    is_apart = package.folder != same.folder
                if is_apart and not (package.singleton and several[package.name] > 1):
                    other = f"{copies[0].version} in {copies[0].folder} of {base.label}"
                    yield self._second_copy(package, other)
                    continue
            if same and is_shared and not is_compatible(same.version, package.version):
                yield self._incompatible(package, same.version, base)
            elif package.native and base.layers[-1].knows_native:
                yield from self._native_code(package, base)

    def _incompatible(self, package: PackageEntry, version: str, base: Base) -> Problem:
        return Problem(
            f"{self._manifest.label} is built with {package.name} {package.version}, but "
            f"{base.label} has {version}, which is incompatible\n"
            f"  Install {package.name}@{version}, or release a new base.",
            self._users.get(package.key),
        )

    def _native_code(self, package: PackageEntry, base: Base) -> Iterator[Problem]:
        version, is_shipped = base.native_version(package.name), base.layers[-1].shipped
        if version is None:
            mend = (
                "Release an app that has it. If the app does, list it in `native_packages`."
                if is_shipped
                else "Add it to the dependencies in the app's package.json."
            )
            yield Problem(
                f"{package.name} has native code, which the app of {base.label} lacks\n  {mend}",
                self._users.get(package.key),
                is_shipped,
            )
        elif not is_compatible(version, package.version):
            yield self._incompatible(package, version, base)._replace(is_fatal=is_shipped)

    def _missing_modules(self, base: Base) -> Iterator[Problem]:
        for need in self._manifest.needs:
            if base.name_and_path(need.id) is None:
                yield Problem(
                    f"{self._manifest.label} needs {need.name}, which {base.label} lacks\n"
                    "  Import it from the base's entry, or build the bundle against this base.",
                    self._users.get(need.id),
                )

    def _collisions(self, base: Base) -> Iterator[Problem]:
        for module in self._manifest.modules:
            # Looking up an id that every edit changes would give every edit its own input list.
            theirs = may_be_in_a_base(module.id) and base.name_and_path(module.id)
            # A base that is known by its ids alone gives the id for both.
            if theirs and not {module.name, module.path, module.id} & set(theirs):
                other = f"{theirs[1]} in {base.label}"
                yield Problem(collision(module.id, module.path, other), module.id)

    @cached_property
    def _users(self) -> dict[ModuleId | None, ModuleId]:
        """For a needed module's id or a package's key, the first module that brings it in."""
        users: dict[ModuleId | None, ModuleId] = {}
        needs = {need.id: need for need in self._manifest.needs}
        linked = [p for p in self._manifest.packages if p.key.startswith("workspace:")]
        for module in self._manifest.modules:
            owners = (p.key for p in linked if module.path.startswith(f"{p.folder}/"))
            users.setdefault(module.package or next(owners, None), module.id)
            for used in module.dependencies:
                if used in needs:
                    users.setdefault(used, module.id)
                    users.setdefault(needs[used].package, module.id)
        return users

    def _chain(self, problem: Problem) -> str:
        if problem.module not in self._modules:
            return ""
        if part := problem.part:
            above = {
                p.path: [p.importer] for p in self._modules[problem.module].parts if p.importer
            }
            _, *paths = nearest_importers([part.path], lambda path: above.get(path, ()))
            return imported_from(paths)
        chain = manifest_chain(self._manifest, lambda module_id: module_id == problem.module)
        goal = self._modules[problem.module].path
        is_named = problem.text.startswith((f"{goal}:", f"{goal} "))
        importers = imported_from(self._modules[importer].path for importer in chain[1:])
        return importers if is_named else f"\n  through {goal}{importers}"


def enforce(job: Job, manifest: Manifest, bases: list[Base]) -> None:
    checker = Checker(manifest)
    problems = checker.problems(bases)
    if fatal := [problem for problem in problems if problem.is_fatal]:
        raise BuildError("\n\n".join(checker.messages(fatal)))
    for message in checker.messages(problems):
        job.warn(message)


def bytecode_problems(version: int, base: Base) -> Iterator[Problem]:
    for theirs in {layer.bytecode_version for layer in base.layers} - {None, version}:
        yield Problem(
            f"this bundle's Hermes bytecode version is {version}, but {base.label} runs {theirs}\n"
            "  Build with the React Native and hermesc of that release, or set `hermes: false`."
        )


def check_bytecode(job: Job, request: BundleRequest, version: int) -> None:
    """For the action that compiles bytecode: only it learns the version."""
    bases = bases_of(job, request)
    if texts := [problem.text for base in bases for problem in bytecode_problems(version, base)]:
        raise BuildError("\n\n".join(texts))
