"""package.json files: reading them, and finding the one that governs a path."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from jsbuild_engine.errors import BuildError
from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.resolve.specifier import parent, split_package

_NODE_MODULES = "/node_modules/"


class Package(NamedTuple):
    """An installed npm package."""

    name: str  # Its folder's, which differs from package.json's under an npm alias.
    version: str  # Empty when it states none.
    folder: str


class PackageJson(NamedTuple):
    folder: str  # A real path.
    fields: Mapping[str, object]

    def text(self, field: str) -> str:
        """A field that holds a string; empty when it is missing or holds anything else."""
        value = self.fields.get(field)
        return value if isinstance(value, str) else ""

    @property
    def type(self) -> str:
        return "module" if self.text("type") == "module" else "commonjs"

    @property
    def side_effects(self) -> bool | tuple[str, ...]:
        """Whether its files have side effects, or the globs of those that do."""
        value = self.fields.get("sideEffects")
        if isinstance(value, list):
            return tuple(glob for glob in value if isinstance(glob, str))
        return value is not False


class Packages:
    """Reads each package.json once, and remembers each folder's surroundings."""

    def __init__(self, files: FileSystem) -> None:
        self._files = files
        self._own: dict[str, PackageJson | None] = {}
        self._enclosing: dict[str, tuple[PackageJson | None, str]] = {"": (None, "")}
        self._node_modules: dict[str, tuple[str, ...]] = {"": ()}

    def at(self, path: str) -> PackageJson | None:
        """The package.json right in a folder, which may be a link or not exist."""
        folder = self._files.lookup(path)
        if folder is None or folder.is_file:
            return None
        if folder.path not in self._own:
            file = folder.path + "/package.json"
            found = self._files.lookup(file)
            package = (
                PackageJson(folder.path, self._parse(file)) if found and found.is_file else None
            )
            self._own[folder.path] = package
        return self._own[folder.path]

    def nearest(self, path: str) -> PackageJson | None:
        """The package.json at or above a path. The search ends at a node_modules."""
        return self.enclosing(path)[0]

    def enclosing(self, path: str) -> tuple[PackageJson | None, str]:
        """`nearest`, with its folder as the path spells it: the search climbs back out of links."""
        climbed = []
        while path not in self._enclosing:
            if path.endswith("/node_modules"):
                self._enclosing[path] = None, ""
            elif package := self.at(path):
                self._enclosing[path] = package, path
            else:
                climbed.append(path)
                path = parent(path)
        answer = self._enclosing[path]
        for inner in climbed:
            self._enclosing[inner] = answer
        return answer

    def seen_from(self, folder: str, name: str) -> PackageJson | None:
        """The package that goes by a name in a folder."""
        places = (self.at(f"{place}/{name}") for place in self.node_modules(folder))
        return next(filter(None, places), None)

    def installed(self, path: str) -> Package | None:
        head, separator, inner = path.rpartition(_NODE_MODULES)
        name, rest = split_package(inner)
        # A workspace may itself lie in a node_modules folder.
        if not separator or not rest or f"{self._files.root}/".startswith(head + separator):
            return None
        folder = head + separator + name
        if name == ".store":  # Yarn's pnpm linker has each package in .store/<its id>/package.
            folder = "/".join([folder, *rest.split("/")[1:3]])
        package = self.at(folder)
        if name == ".store" and package:
            name = package.text("name") or name
        return Package(name, package.text("version") if package else "", folder)

    def node_modules(self, folder: str) -> tuple[str, ...]:
        """The node_modules folders that exist in and above a folder, nearest first."""
        if folder not in self._node_modules:
            own = folder + "/node_modules"
            found = self._files.lookup(own)
            above = self.node_modules(parent(folder))
            self._node_modules[folder] = (own, *above) if found and not found.is_file else above
        return self._node_modules[folder]

    def _parse(self, path: str) -> Mapping[str, object]:
        shown = self._files.relative(path)
        try:
            fields = json.loads(self._files.read(path).decode("utf-8-sig", "replace"))
        except json.JSONDecodeError as error:
            where = f"{shown}:{error.lineno}:{error.colno}"
            raise BuildError(f"{where}: this is not valid JSON: {error.msg}") from None
        except (RecursionError, ValueError):
            raise BuildError(f"{shown}:1:1: a value is too deeply nested or too long") from None
        if not isinstance(fields, dict):
            raise BuildError(f"{shown}:1:1: a package.json must hold an object, such as {{}}")
        return fields
