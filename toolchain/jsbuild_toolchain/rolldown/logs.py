"""Rolldown's errors and warnings, in jsbuild's words."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from jsbuild_engine.errors import BuildError
from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.resolve import ResolveError
from jsbuild_toolchain.rolldown.imports import LibraryResolver, position_of
from jsbuild_toolchain.transform.frames import source_error

_SHOWN = 10
_READ_BY_ROLLDOWN = ("js", "jsx", "ts", "tsx", ".json")
_UNRESOLVED = ("UNRESOLVED_IMPORT", "UNLOADABLE_DEPENDENCY")


class Log(NamedTuple):
    message: str
    code: str | None = None
    id: str | None = None  # The module's path.
    position: list[int] | None = None
    plugin: str | None = None
    hook: str | None = None
    ids: list[str] | None = None
    exporter: str | None = None


class Logs:
    def __init__(self, files: FileSystem, resolver: LibraryResolver, label: str) -> None:
        self._files = files
        self._resolver = resolver
        self._label = label

    def check(self, errors: list[dict[str, Any]], warnings: list[dict[str, Any]]) -> list[str]:
        """The warnings. Raises the errors, and an import that leads nowhere is one."""
        logs = [Log(**fields) for fields in warnings]
        fatal = [Log(**fields) for fields in errors] + [g for g in logs if g.code in _UNRESOLVED]
        if fatal:
            raise BuildError("\n\n".join(self._first(fatal, "errors")))
        return self._first(logs, "warnings")

    def _first(self, logs: Iterable[Log], noun: str) -> list[str]:
        """The same messages whichever thread came first; those of the library's own code lead."""
        texts = {self._text(log).replace(f"{self._files.root}/", "") for log in logs}
        ordered = sorted(texts, key=lambda text: ("node_modules/" in text.split("\n")[0], text))
        more = [f"and {len(ordered) - _SHOWN} more {noun}"] if len(ordered) > _SHOWN else []
        return ordered[:_SHOWN] + more

    def _text(self, log: Log) -> str:
        message = log.message.replace("\0", "")
        if log.code == "CIRCULAR_DEPENDENCY" and log.ids:
            cycle = list(dict.fromkeys(log.ids))
            start = cycle.index(min(cycle))
            return f"import cycle: {' -> '.join(cycle[start:] + cycle[: start + 1])}"
        if log.plugin and log.plugin != "jsbuild" and not log.plugin.startswith("builtin:"):
            message = f"plugin {log.plugin}{f', in {log.hook}' if log.hook else ''}: {message}"
        found = self._files.lookup(log.id) if log.id and log.id.startswith("/") else None
        if not (found and found.is_file):
            return f"{self._label}: {message}"
        shown, source = self._files.relative(found.path), self._files.read(found.path)
        if log.code == "UNRESOLVED_IMPORT" and log.exporter:
            return self._unresolved(log.exporter, found.path, source) or f"{shown}: {message}"
        if not (log.plugin or found.path.endswith(_READ_BY_ROLLDOWN)):
            message = f"{message.rstrip('.')}. A file of this kind needs one of `plugins`."
        return str(source_error(shown, source, message, log.position))

    def _unresolved(self, specifier: str, origin: str, source: bytes) -> str | None:
        try:
            self._resolver.resolve(specifier, origin, True)
        except ResolveError as error:
            line, column = position_of(specifier, source.decode("utf-8-sig", "replace"))
            where = f"{self._files.relative(origin)}:{line}:{column}"
            cure = (
                "" if specifier[0] in "./" else "\n  to leave it an import, list it in `external`"
            )
            return f"{where}: {error.explain().replace(' for library', '', 1)}{cure}"
        return None
