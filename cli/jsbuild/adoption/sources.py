"""An app's own source files, skimmed for their imports. Good for a proposal, not for a build."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from jsbuild.adoption.layout import read_text
from jsbuild_engine.errors import BuildError
from jsbuild_engine.file_system import FileSystem
from jsbuild_engine.observation import OUTPUT_FOLDER
from jsbuild_toolchain.resolve import Resolver, stock_options

_NOT_SOURCES = {"node_modules", "__tests__", "__mocks__", "e2e", "Pods", OUTPUT_FOLDER}
_NOT_SOURCES_AT_TOP = {"android", "ios", "build", "dist", "coverage", "vendor", "web"}
_SOURCE = re.compile(r"(?!.*\.(?:d|test|spec|stories|web|bundle|config)\.\w+$).*\.[jt]sx?")
_COMMENT = re.compile(r"^[ \t]*(?://.*|/\*(?s:.*?)(?:\*/|\Z))", re.MULTILINE)
_IMPORT = re.compile(
    r"""(?:(?P<eager>
        (?:^|;)[ \t]*(?:import|export)\b(?!\s+type(?:of)?\s)(?:[\w$\s{},*]{1,4000}?\bfrom)?\s*
        |^(?:(?:const|let|var)\b[^=\n]{1,200}=\s*)?require\(\s*
    )|\b(?:require|import)\(\s*)["'](?P<specifier>[^"'\n]+)["']""",
    re.MULTILINE | re.VERBOSE,
)


class Reach(NamedTuple):
    files: frozenset[str]  # The workspace's own.
    packages: frozenset[str]  # What they import at load time from installed packages.


def source_files(app: str) -> Iterator[str]:
    for folder, children, names in os.walk(app):
        skipped = _NOT_SOURCES | _NOT_SOURCES_AT_TOP if folder == app else _NOT_SOURCES
        children[:] = sorted(
            name
            for name in children
            if name not in skipped
            and not name.startswith(".")
            and not os.path.isdir(f"{folder}/{name}/node_modules")
        )
        yield from (f"{folder}/{name}" for name in sorted(names) if _SOURCE.fullmatch(name))


def code_of(path: str) -> str:
    """A file's text, less the comments that start a line."""
    return _COMMENT.sub("", read_text(path))


class Imports:
    def __init__(self, files: FileSystem, app: str, platform: str) -> None:
        self._resolver = Resolver(files, stock_options(files, platform, app))

    def resolve(self, specifier: str, origin: str) -> str | None:
        """The source file that an import names, by the stock rules."""
        with suppress(BuildError):
            kind, path = self._resolver.resolve(specifier, origin, True)
            return path if kind == "source" else None
        return None

    def reach(self, entry: str) -> Reach:
        start = self.resolve(f"./{os.path.basename(entry)}", entry)
        pending = [start] if start else []
        files, packages = set(pending), set()
        for origin in pending:
            for found in _IMPORT.finditer(code_of(origin)):
                path = self.resolve(found["specifier"], origin)
                if path and self._resolver.package_of(path):
                    if found["eager"] is not None and not found["specifier"].startswith("."):
                        packages.add(found["specifier"])
                elif path and path not in files:
                    files.add(path)
                    pending.append(path)
        return Reach(frozenset(files), frozenset(packages))
