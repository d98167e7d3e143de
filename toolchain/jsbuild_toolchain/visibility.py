"""Refuses an import of a js_library's file from outside its `visibility`.

Nobody lists a bundle's libraries, so they are found from the imports that cross packages.
"""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from jsbuild_engine.errors import BuildError, SettingError
from jsbuild_engine.globs import matches
from jsbuild_engine.job import Job
from jsbuild_engine.labels import Label
from jsbuild_engine.places import BUILD_FILE
from jsbuild_toolchain.audience import PUBLIC, parse_audience
from jsbuild_toolchain.context_module import MARK
from jsbuild_toolchain.graph import Graph, Module, Provided
from jsbuild_toolchain.module import Dependency


class _Library(NamedTuple):
    name: str
    where: str
    srcs: tuple[str, ...]
    visibility: tuple[str, ...]

    def holds(self, path: str) -> bool:
        held = False
        for pattern in self.srcs:
            glob = os.path.normpath(pattern.removeprefix("!"))
            if matches(glob, path) or matches(f"{glob}/**", path):
                held = not pattern.startswith("!")
        return held


def check_visibility(job: Job, graph: Graph, label: str, platform: str = "") -> None:
    packages = _Packages(job)
    bundle = Label.parse(label, "")
    # A label in `visibility` may name one platform's target, or all of them.
    own_names = {bundle.name, bundle.name.removesuffix(f"_{platform}")}

    def refusal(importer: str | None, package: str, used: Module | Provided) -> str | None:
        owner = packages.of(used.path) if used.package is None else None
        if owner is None or owner == package:
            return None
        for library in packages.holding(owner, used.path):
            audience = [parse_audience(text, owner) for text in library.visibility]
            if any(p.name is None and p.covers(package) for p in audience):
                continue
            names = own_names if package == bundle.package else set()
            if importer:
                names = names | {holder.name for holder in packages.holding(package, importer)}
            if not any(p.name in names and p.covers(package) for p in audience):
                return (
                    f"{job.files.relative(used.path)} belongs to {Label(owner, library.name)}, "
                    f"which is not visible to //{package}\n"
                    f'  to allow it, add "//{package}:all" at {library.where}'
                )
        return None

    for entry in graph.entries:
        if problem := refusal(None, bundle.package, entry):
            raise SettingError("entry", f"entry: {problem}")
    for module in graph.modules:
        if module.package is not None or not os.path.isabs(module.path) or MARK in module.path:
            continue
        package = packages.of(module.path) or ""
        for dependency, used in _imported_files(module):
            if problem := refusal(module.path, package, used):
                where = f"{module.relative}:{dependency.line}:{dependency.column}"
                raise BuildError(f"{where}: {problem}{graph.chain(module)}")


def _imported_files(module: Module) -> Iterator[tuple[Dependency, Module | Provided]]:
    """The files of a `require.context` count as imports of the file that makes the call."""
    for dependency, used in zip(module.compiled.dependencies, module.imports, strict=True):
        files = [used]
        if dependency.kind == "context":
            files = used.imports if isinstance(used, Module) else []
        for file in files:
            if isinstance(file, Module | Provided):
                yield dependency, file


class _Packages:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._prefix = f"{job.files.root}/"
        self._of_folder: dict[str, str | None] = {}
        self._libraries: dict[str, list[_Library]] = {}

    def of(self, path: str) -> str | None:
        """The nearest package above a path."""
        if not path.startswith(self._prefix):
            return None
        folder = path.rpartition("/")[0]
        if folder not in self._of_folder:
            is_package = self._job.files.lookup(f"{folder}/{BUILD_FILE}")
            self._of_folder[folder] = folder[len(self._prefix) :] if is_package else self.of(folder)
        return self._of_folder[folder]

    def holding(self, package: str, path: str) -> list[_Library]:
        folder = os.path.join(self._prefix, package, "")
        if package not in self._libraries:
            self._libraries[package] = list(self._load(folder + BUILD_FILE))
        return [one for one in self._libraries[package] if one.holds(path[len(folder) :])]

    def _load(self, path: str) -> Iterable[_Library]:
        files, memo = self._job.files, self._job.memo
        source, digest = files.read_hashed(path) if files.lookup(path) else (b"", "")
        if b"js_library" not in source:
            return []
        key = f"libraries {files.relative(path)} {digest}"
        if (found := memo.get(key)) is None:
            memo.put(key, found := _parse(source, files.relative(path)))
        return (_Library(*fields) for fields in found)


def _parse(source: bytes, name: str) -> list[tuple[object, ...]]:
    from jsbuild_engine.yaml_file import Node, parse

    def children(node: Node | None) -> dict[str, Node]:
        return node.value if node and isinstance(node.value, dict) else {}

    def texts(node: Node | None, default: str) -> tuple[str, ...]:
        if node is None or node.is_null:
            return (default,)
        return tuple(str(n.value) for n in (node.value if isinstance(node.value, list) else [node]))

    libraries: list[tuple[object, ...]] = []
    for target, node in children(children(parse(source, name)).get("targets")).items():
        attributes = children(node)
        if texts(attributes.get("rule"), "") == ("js_library",):
            srcs, visibility = attributes.get("srcs"), attributes.get("visibility")
            where = (visibility or node).key_where
            libraries.append((target, where, texts(srcs, "**"), texts(visibility, PUBLIC)))
    return libraries
