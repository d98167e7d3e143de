"""Metro's rules. metro-resolver's source is the specification, oddities included."""

from __future__ import annotations

import re
from posixpath import splitext

from jsbuild_engine.file_system import FileSystem, Found
from jsbuild_toolchain.resolve.metro_exports import Targets, older_targets, standard_targets
from jsbuild_toolchain.resolve.options import ResolveOptions
from jsbuild_toolchain.resolve.packages import PackageJson, Packages
from jsbuild_toolchain.resolve.search import Attempt, DeadEnd, Resolution
from jsbuild_toolchain.resolve.specifier import is_path, join, locate, parent, split_package

_EMPTY = Resolution("empty", "")
_SCALES = ("", "@1x", "@1.5x", "@2x", "@3x", "@4x")

# The releases in which Metro's answers changed.
_OWN_PACKAGE = (0, 85)  # A package may import itself, and its maps' paths start at its own folder.
_STANDARD_CONDITIONS = (0, 87, 3)  # Conditions and lists of fallbacks work as in Node.
_EXPORTS_FIRST = (0, 88)  # Only the top package.json's `exports` counts, before any replacement.

_SCALED = re.compile(r"@\d+(\.\d+)?x$")

# A `browser` or `react-native` map. None stands for `false`: an empty module.
_Replacements = dict[str, str | None]


class MetroSearch:
    def __init__(self, files: FileSystem, options: ResolveOptions, packages: Packages) -> None:
        self.trail: list[Attempt] | None = None
        self._lookup = files.lookup
        self._options = options
        self._packages = packages
        variants = (f".{options.platform}", ".native", "")
        self._suffixes = [f"{v}.{ext}" for ext in options.source_exts for v in variants]
        self._shown_suffixes = f"{{{','.join(variants)}}}{{.{',.'.join(options.source_exts)}}}"
        self._asset_endings = tuple(f".{ext}" for ext in options.asset_exts)
        known = (*options.source_exts, "cjs", "mjs", *options.asset_exts)
        self.endings = tuple(f".{ext}" for ext in known)
        self._blocked = [re.compile(pattern) for pattern in options.block_list]
        self._extra_node_modules = dict(options.extra_node_modules)
        self._exports_first = options.package_exports and options.metro >= _EXPORTS_FIRST
        self._paths: dict[str, Resolution | None] = {}
        self._installed: dict[tuple[str, str, bool], Resolution | None] = {}
        self._replacements: dict[str, _Replacements] = {}
        self._targets: dict[tuple[str, str, bool], Targets] = {}

    def find(self, specifier: str, folder: str, is_import: bool) -> Resolution | None:
        if is_path(specifier):
            return self._path(locate(folder, specifier))
        package = self._packages.nearest(folder)
        if package is None:
            return None if specifier[:1] == "#" else self._named(specifier, folder, is_import)
        if specifier.startswith("#"):
            if package.fields.get("imports") is None:
                return None
            if mapped := self._mapped(package, "imports", specifier, is_import):
                return mapped
        replaced = _replace(self._replacements_of(package), specifier)
        if replaced is None:
            return _EMPTY
        if not is_path(replaced):
            return self._own(package, replaced, is_import) or self._named(
                replaced, folder, is_import
            )
        # Older releases start from the first folder below node_modules. That is no package's
        # folder for a scoped package or a workspace's, where they fail and we go on.
        installed = self._options.metro < _OWN_PACKAGE and self._packages.installed(folder + "/_")
        start = installed.folder if installed else package.folder
        return self._path(join(start, replaced)) or self._path(join(package.folder, replaced))

    def exclusion(self, path: str) -> str:
        if not path.endswith(self.endings):
            return "its extension is in neither sourceExts nor assetExts"
        for pattern in self._blocked:
            if pattern.search(path):
                return f"Metro's blockList hides it ({pattern.pattern})"
        return ""

    def _own(self, package: PackageJson, specifier: str, is_import: bool) -> Resolution | None:
        if self._options.metro < _OWN_PACKAGE:
            return None
        name, rest = split_package(specifier)
        return self._export(package, rest[1:], is_import) if name == package.text("name") else None

    def _named(self, specifier: str, folder: str, is_import: bool) -> Resolution | None:
        options = self._options
        nearby = self._packages.node_modules(folder) if options.hierarchical_lookup else ()
        for node_modules in nearby + options.node_modules_paths:
            key = (node_modules, specifier, is_import)
            if key not in self._installed:
                self._installed[key] = self._in_node_modules(*key)
            if found := self._installed[key]:
                return found
        name, rest = split_package(specifier)
        extra = self._extra_node_modules.get(name)
        if not extra:
            return None
        if self._exports_first and not self._packages.at(extra):
            owner, inner = self._owner(join(extra, rest))
            if owner:
                return self._in_package(owner.folder, inner and "/" + inner, is_import)
        return self._in_package(extra, rest, is_import)

    def _in_node_modules(self, folder: str, specifier: str, is_import: bool) -> Resolution | None:
        first, slash, _ = specifier.partition("/")
        if not first or (slash and not self._real_folder(f"{folder}/{first}")):
            return None
        name, rest = split_package(specifier)
        return self._in_package(join(folder, name), rest, is_import)

    def _in_package(self, folder: str, rest: str, is_import: bool) -> Resolution | None:
        wanted = join(folder, rest)
        top = self._packages.at(folder.rstrip("/")) if self._exports_first else None
        # Whatever `exports` lacks or gets wrong, Metro looks for as a plain file.
        if top and top.fields.get("exports") is not None:
            return self._export(top, rest[1:], is_import) or self._path(wanted)
        path = self._redirect(wanted)
        if path is None:
            return _EMPTY
        package, inner = (None, "") if self._exports_first else self._owner(path)
        return (package and self._export(package, inner, is_import)) or self._path(path)

    def _export(self, package: PackageJson, inner: str, is_import: bool) -> Resolution | None:
        if not self._options.package_exports or package.fields.get("exports") is None:
            return None
        found = self._mapped(package, "exports", f"./{inner}" if inner else ".", is_import)
        if not self._exports_first or found is None or found.kind == "asset":
            return found
        path = self._redirect(found.path)
        if path is None:
            return _EMPTY
        try:
            return found if path == found.path else self._path(path) or found
        except DeadEnd:
            return found

    def _mapped(
        self, package: PackageJson, field: str, subpath: str, is_import: bool
    ) -> Resolution | None:
        key = (package.folder, field, is_import)
        if key not in self._targets:
            kind = "import" if is_import else "require"
            conditions = frozenset(("default", kind, *self._options.conditions))
            is_standard = self._options.metro >= _STANDARD_CONDITIONS
            read = standard_targets if is_standard else older_targets
            self._targets[key] = read(field, package.fields[field], conditions)
        target = self._targets[key](subpath)
        if target is None:
            return None
        path = join(package.folder, target)
        asset = self._asset(path) if path.endswith(self._asset_endings) else None
        self._note(path, "")
        return asset or self._module(self._lookup(path))

    def _path(self, path: str) -> Resolution | None:
        if path not in self._paths:
            self._paths[path] = self._file_or_folder(path)
        return self._paths[path]

    def _file_or_folder(self, wanted: str) -> Resolution | None:
        path = self._redirect(wanted)
        if path is None:
            return _EMPTY
        if not path.endswith("/") and (found := self._file(path)):
            return found
        path = path.rstrip("/")
        folder = self._real_folder(path)
        if folder is None:
            if wanted.endswith("/"):
                self._note(path + "/index", self._shown_suffixes)
            return None
        package = self._packages.at(folder)
        if package is None:
            return self._file(path + "/index")
        main = self._main(package)
        entry = join(path, main).rstrip("/")
        if found := self._file(entry) or self._file(entry + "/index"):
            return found
        raise DeadEnd(folder, f'leads to "{main}", which is not there')

    def _main(self, package: PackageJson) -> str:
        main = next(filter(None, map(package.text, self._options.main_fields)), "index")
        replacements = self._replacements_of(package)
        for spelling in (main, main[2:] if main.startswith("./") else "./" + main):
            stem = spelling.removesuffix(".js" if spelling.endswith(".js") else ".json")
            for key in (spelling, spelling + ".js", spelling + ".json", stem):
                if key in replacements:
                    return replacements[key] or main
        return main

    def _file(self, path: str) -> Resolution | None:
        if path.endswith(self._asset_endings):
            return self._asset(path)
        if path.endswith(self.endings) and (found := self._module(self._lookup(path))):
            return found
        self._note(path, self._shown_suffixes)
        package = self._packages.nearest(parent(path))
        has_replacements = package is not None and bool(self._replacements_of(package))
        for suffix in self._suffixes:
            candidate = self._redirect(path + suffix) if has_replacements else path + suffix
            if candidate is None:
                return _EMPTY
            if (entry := self._lookup(candidate)) and (found := self._module(entry)):
                return found
        return None

    def _asset(self, path: str) -> Resolution | None:
        stem, extension = splitext(path)
        if _SCALED.search(stem):
            self._note(path, "")
            return None
        self._note(stem, f"{{{','.join(_SCALES)}}}{extension}")
        variants = (self._module(self._lookup(stem + scale + extension)) for scale in _SCALES)
        return min(filter(None, variants), default=None)

    def _module(self, found: Found | None) -> Resolution | None:
        if found is None or not found.is_file or self.exclusion(found.path):
            return None
        is_asset = found.path.endswith(self._asset_endings)
        return Resolution("asset" if is_asset else "source", found.path)

    def _real_folder(self, path: str) -> str | None:
        found = self._lookup(path)
        return None if found is None or found.is_file else found.path

    def _owner(self, path: str) -> tuple[PackageJson | None, str]:
        """The package that a path, which need not exist, lies in; and the path within it."""
        package, folder = self._packages.enclosing(path.rstrip("/"))
        return package, path[len(folder) + 1 :]

    def _redirect(self, path: str) -> str | None:
        """A path after its package's replacements. None for an empty module."""
        package, inner = self._owner(path)
        if package is None or not (replacements := self._replacements_of(package)):
            return path
        subpath = "./" + inner
        replaced = _replace(replacements, subpath)
        if replaced is subpath:
            return path
        return None if replaced is None else locate(package.folder, replaced)

    def _replacements_of(self, package: PackageJson) -> _Replacements:
        if package.folder not in self._replacements:
            merged: dict[str, object] = {}
            for field in reversed(self._options.main_fields):
                if isinstance(value := package.fields.get(field), dict):
                    merged |= value
            self._replacements[package.folder] = {
                key: value if isinstance(value, str) else None
                for key, value in merged.items()
                if value is False or isinstance(value, str)
            }
        return self._replacements[package.folder]

    def _note(self, path: str, suffixes: str) -> None:
        if self.trail is not None:
            self.trail.append(Attempt(path, suffixes))


def _replace(replacements: _Replacements, name: str) -> str | None:
    """What stands for a name: the very same object when nothing does."""
    if replacements:
        for key in (name, name + ".js", name + ".json"):
            if key in replacements:
                return replacements[key]
    return name
