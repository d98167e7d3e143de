"""The action that checks a library's types and writes its declarations."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from jsbuild_engine.errors import SettingError
from jsbuild_engine.file_system import FileSystem
from jsbuild_engine.job import Job
from jsbuild_engine.observation import OUTPUT_FOLDER, SUBFOLDERS
from jsbuild_toolchain.resolve import ResolveError
from jsbuild_toolchain.resolve.packages import Packages
from jsbuild_toolchain.resolve.specifier import is_path
from jsbuild_toolchain.rolldown.imports import SPECIFIER, LibraryResolver
from jsbuild_toolchain.rolldown.logs import Logs
from jsbuild_toolchain.rolldown.request import LibrarySources
from jsbuild_toolchain.rolldown.session import open_session

_FOLDER = "types"
_ENDING = re.compile(r"(?:\.d)?\.([cm]?)[jt]sx?$")
# TypeScript lists folders for @types and for declarations, which a source of the same name hides.
_LISTED = (".ts", ".tsx", ".mts", ".cts", SUBFOLDERS)
_WITHOUT_A_CONFIG = {
    "target": "esnext",
    "module": "esnext",
    "moduleResolution": "bundler",
    "jsx": "react-jsx",
    **dict.fromkeys(("strict", "skipLibCheck", "allowJs", "esModuleInterop"), True),
    **dict.fromkeys(("resolveJsonModule", "allowImportingTsExtensions"), True),
}
_ALWAYS = {
    **dict.fromkeys(("declaration", "emitDeclarationOnly"), True),
    **dict.fromkeys(("noEmit", "noCheck", "declarationMap", "composite", "incremental"), False),
    **dict.fromkeys(("declarationDir", "tsBuildInfoFile"), None),
}


def build(job: Job, sources: LibrarySources) -> None:
    files = job.files
    resolver = LibraryResolver(files, sources)
    folder = os.path.dirname(resolver.tsconfig.path or resolver.entry)
    generated = (path for top in sources.generated for path in _below(files, f"{files.root}/{top}"))
    request = {
        "operation": "declarations",
        "project": os.path.normpath(f"{files.root}/{sources.package}"),
        "env": {},
        "typescript": _typescript(files, sources),
        "entry": resolver.entry,
        "folder": folder,
        "config": _config(resolver, job.scratch),
        "ignored": f"{files.root}/{OUTPUT_FOLDER}/",
        "generated": {path: _text(files, path) for path in generated},
    }
    with open_session(job, _LISTED) as session:
        session.send(request)
        reply = session.receive()
    errors = [{"message": reply["error"]}] if "error" in reply else reply["errors"]
    Logs(files, resolver, sources.label).check(errors, [])
    _Layout(job, resolver, reply["files"], f"{sources.name}.d.ts").write()


def _text(files: FileSystem, path: str) -> str:
    return files.read(path).decode("utf-8-sig", "replace")


def _below(files: FileSystem, path: str) -> Iterator[str]:
    for name in files.names(path):
        yield from _below(files, f"{path}/{name}")
    if (found := files.lookup(path)) and found.is_file and path.endswith(("s", "sx", ".json")):
        yield path


def _typescript(files: FileSystem, sources: LibrarySources) -> str:
    packages = Packages(files)
    for folder in packages.node_modules(os.path.normpath(f"{files.root}/{sources.package}")):
        if package := packages.at(f"{folder}/typescript"):
            return package.folder
    raise SettingError(
        "declarations",
        "`declarations` needs TypeScript, and the workspace has none\n"
        "  install it: npm install --save-dev typescript",
    )


def _config(resolver: LibraryResolver, scratch: str) -> dict[str, Any]:
    options = {**_ALWAYS, "rootDir": "/", "outDir": scratch}
    if not resolver.entry.endswith(("ts", "tsx")):
        options["allowJs"] = True
    if resolver.tsconfig.path:
        return {"extends": resolver.tsconfig.path, "compilerOptions": options}
    return {"include": ["**/*.d.ts"], "compilerOptions": _WITHOUT_A_CONFIG | options}


class _Layout:
    """The entry's declarations go beside the bundles, and those that they lead to below them."""

    def __init__(
        self, job: Job, resolver: LibraryResolver, emitted: dict[str, str], main: str
    ) -> None:
        self._job = job
        self._resolver = resolver
        self._emitted = emitted
        self._places = {resolver.entry: main}
        self._pending = [resolver.entry]

    def write(self) -> None:
        while self._pending:
            source = self._pending.pop()
            text = self._emitted.get(source)
            self._write(source, _text(self._job.files, source) if text is None else text)

    def _write(self, source: str, text: str) -> None:
        def moved(match: re.Match[str]) -> str:
            if (target := self._target(match[2], source)) is None:
                return match[0]
            folder = os.path.dirname(self._places[source]) or "."
            path = _ENDING.sub(r".\1js", os.path.relpath(self._place(target), folder))
            head = match.string[match.start() : match.start(2)]
            return f"{head}{'' if path.startswith('../') else './'}{path}{match[0][-1]}"

        self._job.write(self._places[source], SPECIFIER.sub(moved, text).encode())

    def _target(self, specifier: str, origin: str) -> str | None:
        """The source, or the written declarations, that an import of the library's own names."""
        stem = _ENDING.sub("", specifier)
        written = [f"{stem}.d.{ending}" for ending in ("ts", "mts", "cts")] + [f"{stem}/index.d.ts"]
        for candidate in (specifier, f"{stem}.ts", f"{stem}.tsx", *written):
            with suppress(ResolveError):
                path = self._resolver.resolve(candidate, origin, True).path
                is_local = is_path(specifier) or self._resolver.tsconfig.candidates(specifier)
                is_own = is_local and not self._resolver.imports.package_of(path)
                if path in self._emitted or (is_own and candidate in written):
                    return path
        return None

    def _place(self, source: str) -> str:
        if source not in self._places:
            relative = self._job.files.relative(source).replace("../", "_/")
            self._places[source] = f"{_FOLDER}/" + _ENDING.sub(r".d.\1ts", relative)
            self._pending.append(source)
        return self._places[source]
