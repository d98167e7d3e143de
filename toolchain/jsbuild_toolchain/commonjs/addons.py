"""Native addons: the modules that stand for them, and their copies beside the bundle."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator

from jsbuild_engine.file_system import FileSystem
from jsbuild_engine.observation import sha256
from jsbuild_toolchain.graph import Graph
from jsbuild_toolchain.request import ASSETS

ADDON = ".node"
# Ends the path of the module that stands between one package and a finder.
FINDER = "?addons"

# Packages that search their caller's folders for an addon, and how each is sent to the copies.
FINDERS = {
    "bindings": (
        "const at=o=>({module_root:copyOf(__dirname),...(typeof o=='string'?{bindings:o}:o)});"
        "module.exports=Object.assign(o=>find(at(o)),find);"
    ),
    "node-gyp-build": (
        "const path=folder=>find.path(copyOf(folder));"
        "module.exports=Object.assign(folder=>find(copyOf(folder)),find,{path,resolve:path});"
    ),
}
_SEARCHED = (
    "addon-build",
    "build",
    "compiled",
    "Debug",
    "lib/binding",
    "out",
    "prebuilds",
    "Release",
)
_SKIPPED = ("node_modules", "obj", "obj.target", ".deps")
_DEEPEST = 4  # compiled/VERSION/PLATFORM/ARCH/x.node. It also ends a loop of links.
_SHARED_LIBRARY = re.compile(r"\.(so(\.\d+)*|dylib|dll)$")


def addon_source(files: FileSystem, path: str) -> bytes:
    """The original serves, where it is installed, an addon that needs more than was copied."""
    return (
        f"try{{process.dlopen(module,{_copy_of(files, path, '__filename')})}}catch(error){{"
        'if(!require("node:fs").existsSync(__filename))throw error;'
        "process.dlopen(module,__filename)}"
    ).encode()


def finder_source(files: FileSystem, path: str) -> bytes:
    name = os.path.basename(path).removesuffix(FINDER)
    head = f'const find=require("{name}"),copyOf=folder=>{_copy_of(files, path, "folder")};'
    return (head + FINDERS[name]).encode()


def addon_outputs(files: FileSystem, graph: Graph) -> dict[str, bytes]:
    """The copies keep their relative places, by which addons find their shared libraries."""
    paths = (path for module in graph.modules for path in _binaries(files, module.path))
    return {_place(files.relative(path)): files.read(path) for path in paths}


def _copy_of(files: FileSystem, path: str, expression: str) -> str:
    """The last argument is unused. Through it, the module's id covers the binaries."""
    digests = "".join(sha256(files.read(binary)) for binary in _binaries(files, path))
    return f"__r.copyOf(module,{expression},{json.dumps(sha256(digests.encode())[:16])})"


def _place(relative: str) -> str:
    """The same rule as `copyOf` in runtime/commonjs.js. Deployment tools skip node_modules."""
    names = (
        f"_{name}_" if name in ("node_modules", "..") else name for name in relative.split("/")
    )
    return "/".join((ASSETS, *names))


def _binaries(files: FileSystem, path: str) -> list[str]:
    """The files that the module at a path needs beside the bundle."""
    folder = os.path.dirname(path)
    if path.endswith(FINDER):
        addons = [a for name in _SEARCHED for a in _addons_in(files, f"{folder}/{name}", _DEEPEST)]
    elif path.endswith(ADDON):
        addons = [path]
    else:
        return []
    libraries = (
        f"{near}/{name}"
        for near in dict.fromkeys(map(os.path.dirname, addons))
        for name in files.names(near)
        if _SHARED_LIBRARY.search(name)
    )
    return [*addons, *(one for one in libraries if (found := files.lookup(one)) and found.is_file)]


def _addons_in(files: FileSystem, folder: str, depth: int) -> Iterator[str]:
    for name in files.names(folder):
        found = None if name in _SKIPPED else files.lookup(f"{folder}/{name}")
        if found and found.is_file and name.endswith(ADDON):
            yield f"{folder}/{name}"
        elif found and not found.is_file and depth > 1:
            yield from _addons_in(files, f"{folder}/{name}", depth - 1)
