"""The module that a `require.context` call stands for: a table of a folder's files."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from jsbuild_engine.file_system import FileSystem
from jsbuild_engine.observation import SUBFOLDERS
from jsbuild_toolchain.js_pattern import python_pattern
from jsbuild_toolchain.resolve import Resolver

MARK = "?ctx="  # In the path of every such module.

_SOURCE = """\
const modules = {%s};
const context = key => %s;
context.keys = () => Object.keys(modules);
context.resolve = () => { throw new Error("require.context has no resolve()"); };
module.exports = context;
"""
_NOTHING = """{
  throw Object.assign(new Error("No modules in context"), {code: "MODULE_NOT_FOUND"});
}"""


class ContextModule(NamedTuple):
    path: str  # Metro's name for it: the folder, and a digest of the other arguments.
    source: bytes


def context_module(
    files: FileSystem, arguments: str, origin: str, resolver: Resolver
) -> ContextModule:
    """`arguments` is the specifier of a "context" dependency of the file at `origin`."""
    relative, recursive, pattern, flags, mode = json.loads(arguments)
    folder = os.path.normpath(f"{os.path.dirname(origin)}/{relative}")
    words = [mode, *["recursive"] * recursive, f"/{pattern}/{flags}"]
    digest = hashlib.sha1(" ".join(words).encode(), usedforsecurity=False).hexdigest()
    path = f"{folder}{'/' * (folder == files.root)}{MARK}{digest}"
    wanted = re.compile(python_pattern(pattern, flags))
    load = "import" if mode.startswith("lazy") else "require"
    getters = []
    endings = (*resolver.endings, *[SUBFOLDERS] * recursive)
    for name in sorted(_files_in(files, folder, endings, ()), key=_as_javascript_sorts):
        if wanted.search(f"./{name}") and not resolver.is_hidden(f"{folder}/{name}"):
            key = name if name.startswith(".") else f"./{name}"
            specifier = "./" + os.path.relpath(f"{folder}/{name}", os.path.dirname(path))
            getters.append(
                f"\n  get {json.dumps(key)}() {{ return {load}({json.dumps(specifier)}); }}"
            )
    value = "Promise.resolve().then(() => modules[key])" if mode == "eager" else "modules[key]"
    source = _SOURCE % (",".join(getters), value if getters else _NOTHING)
    return ContextModule(path, source.encode())


def _files_in(
    files: FileSystem, folder: str, endings: tuple[str, ...], above: tuple[str, ...]
) -> Iterator[str]:
    """`above` holds the real folders that led here, so that a link to one of them ends."""
    here = files.lookup(folder)
    if here is None or here.path in above:
        return
    for name in files.names(folder, suffix=endings):
        found = files.lookup(f"{folder}/{name}")
        if found and found.is_file:
            yield name
        elif found and SUBFOLDERS in endings and name not in (".git", ".hg"):
            inner = _files_in(files, f"{folder}/{name}", endings, (*above, here.path))
            yield from (f"{name}/{rest}" for rest in inner)


def _as_javascript_sorts(name: str) -> bytes:
    return name.encode("utf-16-be", "surrogatepass")
