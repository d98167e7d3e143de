"""`paths` and `baseUrl` of tsconfig.json, which Expo applies to the app's own imports."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from jsbuild_engine.errors import BuildError
from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.resolve.packages import Packages

_STRING = r'("(?:\\.|[^"\\])*")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[\]}])")


class PathMappings:
    def __init__(self, files: FileSystem, packages: Packages, project: str) -> None:
        self._files = files
        self._packages = packages
        self._project = project
        self._base_url: str | None = None
        self._paths: dict[str, list[str]] = {}
        self._declared_in = project
        if config := self._first_file([f"{project}/tsconfig.json", f"{project}/jsconfig.json"]):
            self._load(config, set())

    def candidates(self, specifier: str) -> list[str]:
        """The absolute paths to try for a bare specifier, before any package."""
        if specifier in self._paths:
            return self._targets(specifier, "*")
        starred = [(key.partition("*"), key) for key in self._paths if "*" in key]
        matches = [
            (prefix, suffix, key)
            for (prefix, _, suffix), key in starred
            if specifier.startswith(prefix) and specifier[len(prefix) :].endswith(suffix)
        ]
        if not matches:
            return [] if self._base_url is None else [self._absolute(self._base_url, specifier)]
        best = max(matches, key=lambda match: len(match[0]))
        return [
            target
            for prefix, suffix, key in [best, *(m for m in matches if not m[0] and m != best)]
            for target in self._targets(key, specifier[len(prefix) :].removesuffix(suffix))
        ]

    def _targets(self, key: str, star: str) -> list[str]:
        start = self._base_url or self._declared_in
        return [self._absolute(start, text.replace("*", star, 1)) for text in self._paths[key]]

    def _absolute(self, start: str, text: str) -> str:
        return os.path.normpath(os.path.join(start, text.replace("${configDir}", self._project)))

    def _load(self, path: str, seen: set[str]) -> None:
        seen.add(path)
        config, folder = read_commented_json(self._files, path), os.path.dirname(path)
        parents = config.get("extends")
        for name in parents if isinstance(parents, list) else [parents]:
            parent = self._extended(name, folder) if isinstance(name, str) else None
            if parent and parent not in seen:
                self._load(parent, seen)
        options = config.get("compilerOptions")
        if not isinstance(options, dict):
            return
        if isinstance(options.get("baseUrl"), str):
            self._base_url = self._absolute(self._project, options["baseUrl"])
        if isinstance(options.get("paths"), dict):
            self._declared_in = folder
            self._paths = {
                key: [t for t in targets if isinstance(t, str) and not t.endswith(".d.ts")]
                for key, targets in options["paths"].items()
                if isinstance(targets, list)
            }

    def _extended(self, name: str, folder: str) -> str | None:
        starts = [folder] if name.startswith(".") else self._packages.node_modules(folder)
        endings = ("", ".json", "/tsconfig.json")
        return self._first_file([self._absolute(s, name + end) for s in starts for end in endings])

    def _first_file(self, paths: list[str]) -> str | None:
        return next((f.path for f in map(self._files.lookup, paths) if f and f.is_file), None)


def read_commented_json(files: FileSystem, path: str) -> dict[str, Any]:
    """An object in JSON that may have comments, and commas after last items."""
    text = files.read(path).decode("utf-8-sig", "replace")
    for extra in (_COMMENT, _LAST_COMMA):  # Blanked, so that positions hold.
        text = extra.sub(lambda match: match[1] or re.sub(r"\S", " ", match[0]), text)
    try:
        config = json.loads(text if text.strip() else "{}")
    except json.JSONDecodeError as error:
        where = f"{files.relative(path)}:{error.lineno}:{error.colno}"
        raise BuildError(f"{where}: this is not valid JSON: {error.msg}") from None
    return config if isinstance(config, dict) else {}
