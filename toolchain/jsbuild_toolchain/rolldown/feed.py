"""Resolves and reads for Rolldown, ahead of its questions: a turn costs more than a wrong guess."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

from jsbuild_engine.errors import BuildError, TransientError
from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.resolve import ResolveError
from jsbuild_toolchain.resolve.specifier import is_path, parent, split_package
from jsbuild_toolchain.rolldown.imports import LibraryResolver, guess_imports
from jsbuild_toolchain.rolldown.side_effects import may_have_side_effects

_CODE = re.compile(r"\.[cm]?[jt]sx?$")

Question = tuple[str, str, bool]  # A specifier, the file that has it, and whether it is an import.


class Feed:
    def __init__(self, files: FileSystem, resolver: LibraryResolver, external: set[str]) -> None:
        self.sent: dict[str, str] = {}  # Each file's text.
        self._files = files
        self._resolver = resolver
        self._external = external
        self._answered: set[Question] = set()
        self._effects: dict[str, bool] = {}
        self._unread: list[str] = []
        self._texts: dict[str, str | None] = {}
        self._answers: list[tuple[object, ...]] = []

    def answer(self, questions: list[Question], paths: list[str]) -> dict[str, Any]:
        """Those answers and files, and all that they seem to lead to, less what was sent before."""
        self._texts, self._answers = {}, []
        for question in questions:
            self._resolve(*question)
        for path in paths:
            self._read(path)
        while self._unread:
            path = self._unread.pop()
            if path not in self.sent:
                self._guess(path)
        return {"answers": self._answers, "texts": self._texts}

    def _guess(self, path: str) -> None:
        """What fails here fails again, and counts, if Rolldown does ask for it."""
        try:
            self._read(path)
        except TransientError:
            raise
        except BuildError:
            return

    def _read(self, path: str) -> None:
        found = self._files.lookup(path) if path.startswith("/") else None
        if not (found and found.is_file):
            self._texts[path] = None
            return
        text = self._files.read(path).decode("utf-8-sig", "replace")
        # Rolldown looks up the `type` of a file's package by itself.
        self._resolver.imports.package_json(found.path)
        self._texts[path] = self.sent[path] = text
        for specifier, is_import in guess_imports(text):
            if is_path(specifier) or split_package(specifier)[0] not in self._external:
                with suppress(_Refused):
                    self._resolve(specifier, path, is_import)

    def _resolve(self, specifier: str, origin: str, is_import: bool) -> None:
        question = (specifier, parent(origin), is_import)
        if question in self._answered:
            return
        try:
            kind, path = self._resolver.resolve(specifier, origin, is_import)
            if kind == "source" and path not in self._effects:
                self._effects[path] = may_have_side_effects(path, self._resolver.imports)
                if _CODE.search(path):
                    self._unread.append(path)
            answer: tuple[object, ...] = (kind, path, self._effects.get(path, True))
        except ResolveError:
            answer = ("missing",)
        except TransientError:
            raise
        except BuildError as error:
            raise _Refused(str(error)) from None
        self._answered.add(question)
        self._answers.append((*question, *answer))


class _Refused(BuildError):
    """A broken package.json, or a link out of the workspace, lies on an import's way."""
