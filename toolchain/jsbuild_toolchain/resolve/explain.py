"""Says why an import leads nowhere, by searching again and looking around where that fails."""

from __future__ import annotations

import re
from collections.abc import Iterator
from posixpath import splitext
from typing import NamedTuple

from jsbuild_engine.errors import did_you_mean
from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.resolve.node_builtins import is_builtin
from jsbuild_toolchain.resolve.options import ResolveOptions
from jsbuild_toolchain.resolve.packages import Packages
from jsbuild_toolchain.resolve.search import Attempt, DeadEnd, Search
from jsbuild_toolchain.resolve.specifier import is_path, locate, parent, split_package
from jsbuild_toolchain.resolve.subpaths import by_subpath

_PLATFORM = re.compile(r"\.(ios|android|native|web|windows|macos)(?=\.[^.]+$)")
_SCALE = re.compile(r"@[\d.]+x(?=\.[^./]+$)")


class Explanation(NamedTuple):
    files: FileSystem
    options: ResolveOptions
    packages: Packages
    search: Search  # One that remembers nothing yet, so that it leaves a whole trail.

    def message(self, written: str, specifier: str, folder: str, is_import: bool) -> str:
        lines = [f'cannot resolve "{written}" for {self.options.platform}']
        if specifier != written:
            shown = self.files.relative(specifier) if specifier.startswith("/") else specifier
            lines.append(f'an alias makes it "{shown}"')
        lines += self._reasons(specifier, folder, is_import)
        return "\n  ".join(dict.fromkeys(lines))

    def _reasons(self, specifier: str, folder: str, is_import: bool) -> Iterator[str]:
        trail: list[Attempt] = []
        self.search.trail = trail
        verdict = None
        try:
            self.search.find(specifier, folder, is_import)
        except DeadEnd as end:
            verdict = f"{self.files.relative(end.folder + '/package.json')} {end.reason}"
        if not specifier:
            yield "the specifier is empty"
        elif is_path(specifier) and not self.files.is_visible(path := locate(folder, specifier)):
            yield f"{self.files.relative(path.rstrip('/'))} is outside the workspace"
            yield self._how_to_widen(parent(path))
        elif verdict:
            yield verdict
        elif is_path(specifier):
            yield from self._attempts(trail)
        elif specifier.startswith("#"):
            yield from self._attempts([step for step in trail if "/#" not in step.path])
            yield from self._not_in_imports(specifier, folder)
        else:
            yield from self._package_reasons(specifier, folder, trail)

    def _package_reasons(self, specifier: str, folder: str, trail: list[Attempt]) -> Iterator[str]:
        name, rest = split_package(specifier)
        places = self.packages.node_modules(folder) + self.options.node_modules_paths
        installed = next(filter(None, (self.files.lookup(f"{p}/{name}") for p in places)), None)
        if installed:
            yield from self._attempts(trail)
            package = self.packages.at(installed.path)
            if package and (exports := package.fields.get("exports")):
                subpaths = by_subpath(exports) or {}
                hint = did_you_mean(specifier, [name + key[1:] for key in subpaths if key != "."])
                if "." + rest not in subpaths:
                    yield f'"{name}" has no ".{rest}" in its "exports".{hint}'
            return
        if is_builtin(specifier):
            yield f'"{specifier}" is a part of Node, which phones lack'
            yield "install a package that stands in for it, and name that under `alias`"
            return
        if specifier.startswith(("@/", "~")):
            yield "no package can have this name, and no alias matches it"
            yield "name it under `alias` in BUILD.yaml; tsconfig.json's `paths` are not read"
            return
        scope = name[: name.find("/") + 1]
        known = [scope + n for p in places for n in self.files.names(f"{p}/{scope}".rstrip("/"))]
        known += [key for key, _ in self.options.alias]
        shown = ", ".join(map(self.files.relative, places))
        yield f"looked in {shown}" if shown else "the workspace has no node_modules folder here"
        if any(
            n.partition(".")[0] == specifier.partition("/")[0] for n in self.files.names(folder)
        ):
            yield f'for the file beside this one, write "./{specifier}"'
        elif hint := did_you_mean(name, known):
            yield f'"{name}" is not installed.{hint}'
        else:
            yield f'"{name}" is not installed: add it to package.json and install it'
        if not places:
            yield "if it is installed above the workspace,"
            yield self._how_to_widen(parent(self.files.root) + "/node_modules")

    def _not_in_imports(self, specifier: str, folder: str) -> Iterator[str]:
        package = self.packages.nearest(folder)
        if package is None:
            yield 'a name that starts with "#" needs a package.json with "imports"'
            return
        imports = package.fields.get("imports")
        keys = [key for key in imports if key != specifier] if isinstance(imports, dict) else []
        shown = self.files.relative(package.folder + "/package.json")
        yield f'"imports" in {shown} leads to no file for it.{did_you_mean(specifier, keys)}'

    def _attempts(self, trail: list[Attempt]) -> Iterator[str]:
        # Below a folder that is missing, every attempt fails for the same reason.
        attempts = trail[:1] + [step for step in trail[1:] if self.files.lookup(parent(step.path))]
        for path, suffixes in attempts:
            yield f"tried {self.files.relative(path)}{suffixes}"
        for attempt in attempts:
            yield from self._near_misses(attempt.path)

    def _near_misses(self, path: str) -> Iterator[str]:
        found = self.files.lookup(path)
        if found and found.is_file:
            shown = self.files.relative(path)
            if reason := self.search.exclusion(found.path):
                yield f"{shown} exists, but {reason}"
            elif _SCALE.search(path):
                yield f"{shown} exists: import it without the scale, and the phone picks one"
            return
        folder, _, name = path.rpartition("/")
        while folder and not self.files.lookup(folder):
            folder, _, name = folder.rpartition("/")
        entries = self.files.names(folder)
        hints = [hint for entry in entries if (hint := self._likeness(folder, name, entry))]
        stems = {entry.rpartition(".")[0] or entry for entry in entries}
        if hints:
            yield from hints
        elif name != "index" and name not in stems and (hint := did_you_mean(name, stems)):
            yield f'{self.files.relative(folder)} has no "{name}".{hint}'

    def _likeness(self, folder: str, name: str, entry: str) -> str:
        """How an entry resembles a wanted name that it does not satisfy."""
        stem, extension = splitext(name)
        plain = _SCALE.sub("", _PLATFORM.sub("", entry))
        entry_stem = splitext(plain)[0]
        exists = f"{self.files.relative(f'{folder}/{entry}')} exists"
        if name not in (plain, entry_stem):
            if name.lower() in (plain.lower(), entry_stem.lower()):
                return f"{exists}: the letter case differs"
            is_source = extension == ".js" and entry_stem == stem and plain != stem
            return f'{exists}: write "{stem}"' if is_source else ""
        if entry == name:
            return ""
        if reason := self.search.exclusion(f"{folder}/{entry}"):
            return f"{exists}, but {reason}"
        if plain == entry or self.options.platform in ("node", "library"):
            return f'{exists}: write "{entry}"'
        if f".{self.options.platform}." in entry:
            return f"{exists}, but a variant needs a file without a platform beside it"
        return f"{exists}, but no file for {self.options.platform} does"

    def _how_to_widen(self, folder: str) -> str:
        shown = self.files.relative(folder or "/")
        return f"move WORKSPACE up, or add this to it: sandbox: {{read: [{shown}]}}"
