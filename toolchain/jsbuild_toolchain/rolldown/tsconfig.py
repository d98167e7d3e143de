"""The settings of a tsconfig.json that change what a library's code means."""

from __future__ import annotations

import json
import os
import re
from typing import Any, NamedTuple

from jsbuild_engine.errors import BuildError
from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.resolve import ResolveError, ResolveOptions, Resolver

_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(rf"{_STRING}|//.*|/\*[\s\S]*?\*/")
_LAST_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")
_BEFORE_CLASS_FIELDS = re.compile(r"es(?:[356]|201\d|202[01])", re.IGNORECASE)


class TsConfig(NamedTuple):
    path: str | None
    options: dict[str, Any]  # `compilerOptions`, with what it extends. `baseUrl` is absolute.
    paths_folder: str  # Of the file that sets `paths`.

    def candidates(self, specifier: str) -> list[str]:
        """The absolute paths that `paths` and `baseUrl` give for a bare specifier."""
        base, paths = self.options.get("baseUrl"), self.options.get("paths") or {}
        matches = []
        for pattern, targets in paths.items():
            head, star, tail = pattern.partition("*")
            rest = specifier[len(head) :]
            if specifier.startswith(head) and (rest.endswith(tail) if star else not rest):
                matches.append((len(head), not star, rest.removesuffix(tail), targets))
        *_, wild, targets = max(matches, default=("", [specifier] if base else []))
        folder = base or self.paths_folder
        return [os.path.normpath(os.path.join(folder, t.replace("*", wild))) for t in targets]

    def transform(self) -> dict[str, Any]:
        """Rolldown's `transform` option."""
        get = self.options.get
        old = _BEFORE_CLASS_FIELDS.fullmatch(str(get("target")))
        assigns = not get("useDefineForClassFields", not old)
        jsx = {"runtime": "automatic", "importSource": get("jsxImportSource")}
        if get("jsx") == "react":
            pragmas = {"pragma": get("jsxFactory"), "pragmaFrag": get("jsxFragmentFactory")}
            jsx = {"runtime": "classic", **pragmas}
        return {
            "jsx": {key: value for key, value in jsx.items() if value},
            "assumptions": {"setPublicClassFields": assigns},
            "typescript": {
                "onlyRemoveTypeImports": bool(get("verbatimModuleSyntax")),
                "removeClassFieldsWithoutInitializer": assigns,
            },
            "decorator": {
                "legacy": bool(get("experimentalDecorators")),
                "emitDecoratorMetadata": bool(get("emitDecoratorMetadata")),
            },
        }


def find_tsconfig(files: FileSystem, source: str) -> TsConfig:
    """The nearest one above a file. An installed package's file has none."""
    folder = os.path.dirname(source)
    while files.is_visible(folder) and not folder.endswith("/node_modules"):
        if found := files.lookup(f"{folder}/tsconfig.json"):
            if "node_modules/" in files.relative(source):
                break
            return _load(files, (found.path,))
        folder = os.path.dirname(folder)
    return TsConfig(None, {}, "")


def _load(files: FileSystem, chain: tuple[str, ...]) -> TsConfig:
    path, folder = chain[-1], os.path.dirname(chain[-1])
    if path in chain[:-1]:
        raise BuildError(f"{files.relative(path)}: `extends` leads back to this file")
    parents, own = _parse(files, path, os.path.dirname(chain[0]))
    options: dict[str, Any] = {}
    paths_folder = folder
    for parent in parents:
        inherited = _load(files, (*chain, _locate(files, parent, path)))
        options |= inherited.options
        if "paths" in inherited.options and "paths" not in own:
            paths_folder = inherited.paths_folder
    if isinstance(own.get("baseUrl"), str):
        own["baseUrl"] = os.path.join(folder, own["baseUrl"])
    return TsConfig(path, options | own, paths_folder)


def _parse(files: FileSystem, path: str, config_folder: str) -> tuple[list[str], dict[str, Any]]:
    """`extends` and `compilerOptions`."""
    text = files.read(path).decode("utf-8-sig", "replace")
    for pattern in (_COMMENT, _LAST_COMMA):
        text = pattern.sub(lambda match: match[1] or re.sub(".", " ", match[0]), text)
    shown = files.relative(path)
    try:
        text = text.replace("${configDir}", json.dumps(config_folder)[1:-1])
        config = json.loads(text.rstrip() or "{}")
    except json.JSONDecodeError as error:
        where = f"{shown}:{error.lineno}:{error.colno}"
        raise BuildError(f"{where}: this is not valid JSON: {error.msg}") from None
    options = config.get("compilerOptions", {}) if isinstance(config, dict) else None
    if not isinstance(options, dict):
        raise BuildError(f"{shown}: the file and its `compilerOptions` must be objects")
    parents, paths = config.get("extends", []), options.get("paths") or {}
    parents = [parents] if isinstance(parents, str) else parents
    base = [options.get("baseUrl") or ""]
    if not isinstance(paths, dict) or not all(map(_are_strings, (parents, base, *paths.values()))):
        raise BuildError(f"{shown}: `extends`, `baseUrl` or `paths` holds what is not a path")
    return parents, options


def _are_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _locate(files: FileSystem, specifier: str, origin: str) -> str:
    resolver = Resolver(files, ResolveOptions("node"))
    for ending in ("", ".json", "/tsconfig.json"):
        try:
            path = resolver.resolve(specifier + ending, origin, False).path
        except ResolveError:
            continue
        if path.endswith(".json"):
            return path
    raise BuildError(f'{files.relative(origin)}: cannot find "{specifier}", which it extends')
