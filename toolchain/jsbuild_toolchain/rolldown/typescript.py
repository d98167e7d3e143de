"""Which tsconfig.json a library has, and what that makes its code mean."""

from __future__ import annotations

import os
import re
from typing import Any

from jsbuild_engine.errors import BuildError
from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.tsconfig import TsConfig, read_tsconfig

_BEFORE_CLASS_FIELDS = re.compile(r"es(?:[356]|201\d|202[01])", re.IGNORECASE)


def find_tsconfig(files: FileSystem, source: str) -> TsConfig:
    """The nearest one above a file. An installed package's file has none."""
    folder = os.path.dirname(source)
    while files.is_visible(folder) and "node_modules/" not in files.relative(source):
        if found := files.lookup(f"{folder}/tsconfig.json"):
            config = read_tsconfig(files, found.path)
            if config.problems:
                raise BuildError("\n".join(config.problems))
            return config
        folder = os.path.dirname(folder)
    return TsConfig(None, {}, {}, [])


def transform_option(config: TsConfig) -> dict[str, Any]:
    """Rolldown's `transform` option."""
    get = config.options.get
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
