"""Where Node treats an ES module otherwise than Babel's output of it would be treated."""

from __future__ import annotations

import re

from jsbuild_toolchain.graph import Module, Provided
from jsbuild_toolchain.resolve.packages import Packages
from jsbuild_toolchain.resolve.specifier import parent

_PROGRAM = re.compile(r"\bargv\[1\]")
_OWN_FILE = re.compile(r"\bimport\.meta\b|\b__filename\b")


def is_native(module: Module | Provided, packages: Packages) -> bool:
    """Whether Node runs the file as an ES module. Its default imports are `module.exports`."""
    if not module.path.startswith("/"):
        return False
    package = packages.nearest(parent(module.path)) if module.path.endswith(".js") else None
    return package.type == "module" if package else module.path.endswith(".mjs")


def may_import_commonjs(module: Module) -> bool:
    return any(
        isinstance(used, Provided) or used.compiled.exports is None
        for used in module.imports
        if isinstance(used, Module | Provided) and used.path.startswith("/")
    )


def asks_if_it_is_the_program(entry: Module | Provided) -> bool:
    """Having no `require.main`, an ES module compares its file with `process.argv[1]`."""
    text = entry.originals[0].text() if isinstance(entry, Module) and not entry.parts else ""
    return bool(_PROGRAM.search(text) and _OWN_FILE.search(text))
