"""Node's rules for `require`, and after them TypeScript and JSX sources."""

from __future__ import annotations

from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.resolve.node_builtins import is_builtin
from jsbuild_toolchain.resolve.node_exports import find_target
from jsbuild_toolchain.resolve.options import ResolveOptions
from jsbuild_toolchain.resolve.packages import PackageJson, Packages
from jsbuild_toolchain.resolve.search import Attempt, DeadEnd, Resolution
from jsbuild_toolchain.resolve.specifier import is_path, join, locate, split_package
from jsbuild_toolchain.resolve.subpaths import SubpathMap, by_subpath

_NODE_SUFFIXES = (".js", ".json", ".node")
_CONDITIONS = frozenset(("default", "node", "node-addons", "module-sync"))
# TypeScript has an import name the file that its compiler would write.
_COMPILED_FROM = {"js": ("ts", "tsx"), "jsx": ("tsx",), "cjs": ("cts",), "mjs": ("mts",)}


class NodeSearch:
    def __init__(self, files: FileSystem, options: ResolveOptions, packages: Packages) -> None:
        self.trail: list[Attempt] | None = None
        self._lookup = files.lookup
        self._packages = packages
        library = options.platform == "library"
        self._conditions = frozenset(options.conditions) if library else _CONDITIONS
        self._main_fields = options.main_fields if library else ("main",)
        sources = (f".{ext}" for ext in options.source_exts)
        self._all_suffixes = tuple(dict.fromkeys((*_NODE_SUFFIXES, *sources)))
        self.endings: tuple[str, ...] = ("",)
        self._subpaths: dict[tuple[str, str], SubpathMap] = {}

    def find(self, specifier: str, folder: str, is_import: bool) -> Resolution | None:
        if is_builtin(specifier):
            return Resolution("builtin", specifier)
        if is_path(specifier):
            return self._path(locate(folder, specifier), specifier)
        package = self._packages.nearest(folder)
        if package and specifier.startswith("#") and package.fields.get("imports") is not None:
            return self._mapped(package, "imports", specifier, is_import)
        return self._named(specifier, folder, is_import) if specifier else None

    def exclusion(self, path: str) -> str:
        return ""

    def _named(
        self, specifier: str, folder: str, is_import: bool, *, nearest_only: bool = False
    ) -> Resolution | None:
        name, rest = split_package(specifier)
        own = self._packages.nearest(folder)
        if own and own.text("name") == name and own.fields.get("exports") is not None:
            return self._mapped(own, "exports", "." + rest, is_import)
        for node_modules in self._packages.node_modules(folder):
            if node_modules.endswith("/node_modules/node_modules"):
                continue
            package = self._packages.at(f"{node_modules}/{name}")
            if package and package.fields.get("exports") is not None:
                return self._mapped(package, "exports", "." + rest, is_import)
            if found := self._path(join(node_modules, specifier), specifier):
                return found
            if nearest_only and self._lookup(f"{node_modules}/{name}"):
                break
        return None

    def _mapped(
        self, package: PackageJson, field: str, subpath: str, is_import: bool
    ) -> Resolution | None:
        key = (package.folder, field)
        if key not in self._subpaths:
            value = package.fields[field]
            targets = by_subpath(value) if field == "exports" else value
            if not isinstance(targets, dict):
                raise DeadEnd(package.folder, f'has a malformed "{field}"')
            self._subpaths[key] = SubpathMap(targets)
        conditions = self._conditions | {"import" if is_import else "require"}
        target = find_target(self._subpaths[key], subpath, conditions, package.folder)
        if is_builtin(target):
            return Resolution("builtin", target)
        if not target.startswith("./"):
            return self._named(target, package.folder, is_import, nearest_only=True)
        path = join(package.folder, target)
        if found := self._module(path) or self._typescript(path):
            return found
        raise DeadEnd(package.folder, f'leads to "{target}", which is not there')

    def _path(self, path: str, specifier: str) -> Resolution | None:
        is_folder = specifier.rpartition("/")[2] in ("", ".", "..")
        path = path.rstrip("/")
        package = None
        # Whatever Node itself would find comes first.
        for suffixes in (_NODE_SUFFIXES, self._all_suffixes):
            if not is_folder and (found := self._module(path) or self._suffixed(path, suffixes)):
                return found
            package = self._packages.at(path)
            if package and (main := self._main(package)):
                entry = locate(path, main).rstrip("/")
                found = self._module(entry) or self._suffixed(entry, suffixes)
                if found := found or self._suffixed(entry + "/index", suffixes):
                    return found
            if found := self._suffixed(path + "/index", suffixes):
                return found
        if package and (main := self._main(package)):
            raise DeadEnd(package.folder, f'leads to "{main}", which is not there')
        return None if is_folder else self._typescript(path)

    def _main(self, package: PackageJson) -> str:
        return next(filter(None, map(package.text, self._main_fields)), "")

    def _typescript(self, path: str) -> Resolution | None:
        stem, _, extension = path.rpartition(".")
        sources = (self._module(f"{stem}.{ext}") for ext in _COMPILED_FROM.get(extension, ()))
        return next(filter(None, sources), None)

    def _suffixed(self, path: str, suffixes: tuple[str, ...]) -> Resolution | None:
        if self.trail is not None and suffixes is self._all_suffixes:
            self.trail.append(Attempt(path, f"{{{','.join(suffixes)}}}"))
        return next(filter(None, (self._module(path + suffix) for suffix in suffixes)), None)

    def _module(self, path: str) -> Resolution | None:
        found = self._lookup(path)
        if found is None or not found.is_file:
            return None
        return Resolution("asset" if found.path.endswith(".node") else "source", found.path)
