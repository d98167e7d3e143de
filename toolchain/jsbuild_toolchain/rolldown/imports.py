"""Where a library's imports lead, and which ones a file seems to have."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from jsbuild_engine.errors import SettingError
from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.resolve import Resolution, ResolveError, ResolveOptions, Resolver
from jsbuild_toolchain.resolve.specifier import is_path
from jsbuild_toolchain.rolldown.request import LibrarySources
from jsbuild_toolchain.rolldown.typescript import find_tsconfig

# It also matches in comments and strings, and misses odd spellings: a guess, which saves asking.
SPECIFIER = re.compile(r"""(from|import|require)\s*\(?\s*["']([^"'\\\n\0]+)["']""")

_EXTENSIONS = ("mjs", "js", "json", "ts", "tsx", "jsx", "mts", "cts", "cjs", "d.ts")
_CONDITIONS = ("default", "module", "production")


def guess_imports(text: str) -> Iterator[tuple[str, bool]]:
    """Each specifier, and whether it is imported rather than required."""
    return ((specifier, word != "require") for word, specifier in SPECIFIER.findall(text))


def position_of(specifier: str, text: str) -> tuple[int, int]:
    """The line and column, from 1, at which a file first has a specifier in quotes."""
    found = (text.find(f"{quote}{specifier}{quote}") for quote in "\"'`")
    before = text[: min((at for at in found if at >= 0), default=0)].split("\n")
    return len(before), len(before[-1]) + 1


class LibraryResolver:
    """Rollup's choices: ES modules first, and no platform's build where there is a neutral one."""

    def __init__(self, files: FileSystem, sources: LibrarySources) -> None:
        def resolver(main_fields: tuple[str, ...], *conditions: str) -> Resolver:
            options = ResolveOptions("library", source_exts=_EXTENSIONS, main_fields=main_fields)
            return Resolver(files, options._replace(conditions=(*_CONDITIONS, *conditions)))

        self.imports = resolver(("module", "main"))
        # Code that requires a package expects what Node would give it.
        self._requires = resolver(("main", "module"))
        self._for_node = resolver(("main",), "node")
        path = f"{files.root}/{sources.entry}"
        try:
            self.entry = self.imports.resolve(f"./{path.rpartition('/')[2]}", path, True).path
        except ResolveError as error:
            raise SettingError("entry", f"entry: {error.explain()}") from None
        self.tsconfig = find_tsconfig(files, self.entry)

    def resolve(self, specifier: str, origin: str, is_import: bool) -> Resolution:
        resolver = self.imports if is_import else self._requires
        if is_path(specifier):
            return resolver.resolve(specifier, origin, is_import)
        types = None  # `paths` may only give a package its types.
        if not resolver.package_of(origin):
            for candidate in self.tsconfig.candidates(specifier):
                with suppress(ResolveError):
                    found = resolver.resolve(candidate, origin, is_import)
                    if not found.path.endswith(".d.ts"):
                        return found
                    types = types or found
        with suppress(ResolveError):
            return resolver.resolve(specifier, origin, is_import)
        try:
            return self._for_node.resolve(specifier, origin, is_import)
        except ResolveError:
            if types:
                return types
            raise
