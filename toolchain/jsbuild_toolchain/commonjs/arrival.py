"""What a bundle tells runtime/commonjs.js, which documents the fields."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from jsbuild_engine.file_system import FileSystem
from jsbuild_engine.observation import OUTPUT_FOLDER
from jsbuild_toolchain.commonjs.addons import FINDER
from jsbuild_toolchain.commonjs.es_modules import asks_if_it_is_the_program, is_native
from jsbuild_toolchain.commonjs.walk import HOST
from jsbuild_toolchain.graph import Graph, Module, ModuleId, Provided
from jsbuild_toolchain.ids import Ids
from jsbuild_toolchain.request import BundleRequest
from jsbuild_toolchain.resolve.node_builtins import is_builtin
from jsbuild_toolchain.resolve.packages import Packages
from jsbuild_toolchain.resolve.specifier import is_path, split_package

# The runtime tries these by itself, so they need no route.
_PROBED = ("", ".js", ".json", "/index.js")


def arrival(
    files: FileSystem, request: BundleRequest, graph: Graph, walked: Graph, ids: Ids
) -> str:
    """Statements that go before the bundle's modules. `walked` is the graph before tree shaking."""
    packages = Packages(files)
    routes: dict[str, ModuleId | None] = {}
    closed: set[str] = set()
    for route, used in _routes(files, packages, graph):
        if used is None:
            closed.add(files.relative(route))
        elif used.path.removeprefix(route) not in _PROBED:
            routes.setdefault(files.relative(route), ids.of(used))
    package = request.label.removeprefix("//").partition(":")[0]
    fields = {
        "output": os.path.join(OUTPUT_FOLDER, package, request.name),
        "main": files.relative(graph.entries[-1].path),
        "isArgument": asks_if_it_is_the_program(graph.entries[-1]),
        "esModules": {
            module.relative: is_native(walked.entries[-1] if module.parts else module, packages)
            for module in graph.modules
            if module.parts or module.compiled.exports is not None or is_native(module, packages)
        },
        "routes": routes,
        "closed": sorted(closed - routes.keys()),
    }
    # Tools count the `__d(` and `__r(` of a bundle, and a file's name may hold either.
    text = json.dumps(fields, separators=(",", ":")).replace("(", "\\u0028")
    # A `var` is declared from the start of its script, so a base sees what is joined after it.
    depth = len(request.bases[0]) if request.bases else 0
    if request.role == "base":
        text = f"{text[:-1]},followed:()=>__jsbuildLayer{depth + 1}}}"
    if not request.bases:
        return f"__r.arrive({text});"
    refusal = json.dumps(f"Cannot load {request.label}: load {request.bases[0][0]} before it")
    return (
        f"var __jsbuildLayer{depth};"
        f"if(!globalThis.__r?.arrive)throw new Error({refusal});__r.arrive({text});"
    )


def _routes(
    files: FileSystem, packages: Packages, graph: Graph
) -> Iterator[tuple[str, Module | Provided | None]]:
    """The paths from which a package.json leads to a module or, with None, refuses to."""
    edges = [
        (dependency.kind, dependency.specifier, os.path.dirname(module.path), used)
        for module in graph.modules
        for dependency, used in zip(module.compiled.dependencies, module.imports, strict=True)
        if dependency.kind in ("require", "import") and module.path.startswith("/")
    ]
    # Where `exports` tells the two apart, a computed `require` must get what a literal one got.
    for _, specifier, folder, used in sorted(edges, key=lambda edge: edge[0] == "import"):
        if not isinstance(used, Module | Provided) or used.path.endswith(FINDER):
            continue
        if is_path(specifier):
            route = os.path.normpath(os.path.join(folder, specifier))
            if used.path.startswith(f"{route}/"):
                yield route, used
        elif not is_builtin(specifier):
            name = split_package(specifier)[0]
            places = packages.node_modules(folder)
            place = next((one for one in places if files.lookup(f"{one}/{name}")), None)
            package = packages.at(f"{place}/{name}") if place else None
            if place and not used.path.startswith(HOST):
                yield f"{place}/{specifier}", used
            elif package and package.fields.get("exports") is not None:
                yield f"{place}/{specifier}", None
