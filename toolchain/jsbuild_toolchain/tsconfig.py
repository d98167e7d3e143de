"""Reads a tsconfig.json with all that it extends, and applies its `paths` and `baseUrl`."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from typing import Any, NamedTuple

from jsbuild_engine.errors import BuildError
from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.resolve import ResolveError, ResolveOptions, Resolver

_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(rf"{_STRING}|//.*|/\*[\s\S]*?\*/")
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")


class TsConfig(NamedTuple):
    path: str | None
    options: dict[str, Any]  # `compilerOptions`.
    folders: dict[str, str]  # For each option, that of the file which sets it.
    problems: list[str]  # What was left out, and TypeScript would refuse.

    def candidates(self, specifier: str, catch_all: bool = False) -> list[str]:
        """The absolute paths to try for a bare specifier, before any package.

        With `catch_all`, patterns that start with `*` follow the best one.
        """
        paths = self.options.get("paths") or {}
        if specifier in paths:
            return [self._absolute(target) for target in paths[specifier]]
        matches = []
        for pattern, targets in paths.items():
            head, star, tail = pattern.partition("*")
            rest = specifier[len(head) :]
            if star and specifier.startswith(head) and rest.endswith(tail):
                matches.append(
                    (head, [t.replace("*", rest.removesuffix(tail), 1) for t in targets])
                )
        if not matches:
            return [self._absolute(specifier)] if self._has_base_url() else []
        best, *others = sorted(matches, key=lambda match: -len(match[0]))
        later = [t for head, targets in others if catch_all and not head for t in targets]
        return [self._absolute(target) for target in best[1] + later]

    def _has_base_url(self) -> bool:
        return self.options.get("baseUrl") is not None

    def _absolute(self, target: str) -> str:
        folder = self.folders["baseUrl" if self._has_base_url() else "paths"]
        parts = (self.options.get("baseUrl") or "", target)
        home = os.path.dirname(self.path or "")
        return os.path.normpath(
            os.path.join(folder, *(part.replace("${configDir}", home) for part in parts))
        )


def read_tsconfig(files: FileSystem, path: str) -> TsConfig:
    config = TsConfig(path, {}, {}, [])
    _add(files, config, (path,))
    return config


def _add(files: FileSystem, config: TsConfig, chain: tuple[str, ...]) -> None:
    """Lays the last file of a chain of `extends` over what it extends."""
    path = chain[-1]

    def leave_out(problem: str) -> None:
        config.problems.append(f"{files.relative(path)}: {problem}")

    fields = read_commented_json(files, path)
    names = fields.get("extends", [])
    for name in names if isinstance(names, list) else [names]:
        parent = _locate(files, name, path) if isinstance(name, str) else None
        if parent is None:
            leave_out(f"cannot find {json.dumps(name)}, which it extends")
        elif parent in chain:
            leave_out("`extends` leads back to this file")
        else:
            _add(files, config, (*chain, parent))
    options = fields.get("compilerOptions", {})
    if not isinstance(options, dict):
        leave_out("`compilerOptions` must be an object")
        return
    for name, value in options.items():
        if name == "baseUrl" and not isinstance(value, str | None):
            leave_out("`baseUrl` must be a path")
            continue
        if name == "paths" and value is not None and (valid := _valid_paths(value)) != value:
            leave_out("`paths` must give a list of paths for each name")
            value = valid
        config.options[name], config.folders[name] = value, os.path.dirname(path)


def _valid_paths(value: object) -> dict[str, list[str]]:
    return {
        pattern: [target for target in targets if isinstance(target, str)]
        for pattern, targets in (value.items() if isinstance(value, dict) else ())
        if isinstance(targets, list)
    }


def _locate(files: FileSystem, name: str, origin: str) -> str | None:
    resolver = Resolver(files, ResolveOptions("node"))
    for specifier in (name, f"{name}.json", f"{name}/tsconfig.json", f"./{name}"):
        with suppress(ResolveError):
            if (path := resolver.resolve(specifier, origin, False).path).endswith(".json"):
                return path
    return None


def read_commented_json(files: FileSystem, path: str) -> dict[str, Any]:
    """An object in JSON that may have comments, and commas after last items."""
    text = files.read(path).decode("utf-8-sig", "replace")
    for extra in (_COMMENT, _LAST_COMMA):  # Blanked, so that positions hold.
        text = extra.sub(lambda match: match[1] or re.sub(r"\S", " ", match[0]), text)
    try:
        fields = json.loads(text.rstrip() or "{}")
    except json.JSONDecodeError as error:
        where = f"{files.relative(path)}:{error.lineno}:{error.colno}"
        raise BuildError(f"{where}: this is not valid JSON: {error.msg}") from None
    if not isinstance(fields, dict):
        raise BuildError(f"{files.relative(path)}:1:1: this file must hold an object, such as {{}}")
    return fields
