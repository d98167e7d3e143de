"""Names that a bundle imports and its base does not export, through re-exports on both sides."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from jsbuild_toolchain.manifest import Manifest, ModuleEntry, ModuleId, Part
from jsbuild_toolchain.release.interface import Base
from jsbuild_toolchain.release.problem import Problem


class MissingExports:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._modules = {module.id: module for module in manifest.modules}
        self._passed_on = {
            (module.id, one.name): (one.id, one.imported)
            for module in manifest.modules
            for one in module.passed_on
        }

    def problems(self, base: Base) -> Iterator[Problem]:
        for module in self._manifest.modules:
            # An older manifest has only the whole's imports, with no places.
            files: list[ModuleEntry | Part] = [part for part in module.parts if part.imports]
            for file, named in ((f, named) for f in files or [module] for named in f.imports):
                for searched in filter(
                    None, (self._search(base, named.id, n) for n in named.names)
                ):
                    is_fatal = any(self._differs(base, one, file) for one, _ in searched)
                    if is_fatal or not file.package:
                        source, name = searched[0]
                        mend = "\n  Release a base that does, or move it to a file of its own."
                        yield Problem(
                            f"{file.path}:{named.line}:{named.column}: in {base.label}, "
                            f'{_path(base, source)} does not export "{name}"'
                            + (mend if is_fatal else ""),
                            module.id,
                            is_fatal,
                            file if isinstance(file, Part) else None,
                        )

    def _search(self, base: Base, start: ModuleId, wanted: str) -> list[tuple[ModuleId, str]]:
        """The modules of the base that lack a name, and as what. Empty if it may exist."""
        pending, seen = [(start, wanted)], {(start, wanted)}
        for module_id, name in pending:
            if (module_id, name) in self._passed_on:
                onward = {self._passed_on[module_id, name]: None}
            elif (stars := self._stars_to_search(base, module_id, name)) is None:
                return []
            else:  # `export *` does not pass a default on.
                onward = {(star, name): None for star in stars if name != "default"}
            pending += [sought for sought in onward if sought not in seen]
            seen.update(onward)
        return [sought for sought in pending if sought[0] not in self._modules]

    def _stars_to_search(
        self, base: Base, module_id: ModuleId, name: str
    ) -> Sequence[ModuleId] | None:
        """None when the module exports the name, or may."""
        if name == "__esModule":
            return None
        if own := self._modules.get(module_id):
            return None if own.exports is None or name in own.exports else own.star_exports
        return None if base.exports(module_id, name) else base.star_exports(module_id)

    def _differs(self, base: Base, module_id: ModuleId, importer: ModuleEntry | Part) -> bool:
        """Whether a base's module may not be what its importer was written for.

        Packages probe each other for features: a name that the same version lacks is no fault.
        """
        if not base.is_shipped(module_id):
            return False
        name = (base.name_and_path(module_id) or ("",))[0]
        return not importer.package or not any(
            name.startswith(f"{package.key}/") and copy.version == package.version
            for package in self._manifest.packages
            for copy in base.copies(package.name)
            if copy.key == package.key
        )


def _path(base: Base, module_id: ModuleId) -> str:
    return (base.name_and_path(module_id) or ("", ""))[1]
