"""The built-in rules, as the engine takes them."""

import os
from collections.abc import Iterator, Mapping
from importlib import import_module

import jsbuild_engine
import jsbuild_toolchain
from jsbuild_engine.rule import Rule
from jsbuild_engine.tool import ToolSetup
from jsbuild_engine.workspace import Catalog
from jsbuild_toolchain.node import is_installed, node_tool, rolldown_tool, toolchain_folder

_NAMES = (
    "base_bundle",
    "business_bundle",
    "genrule",
    "js_library",
    "library_bundle",
    "prebuilt_base",
)


class _Rules(Mapping[str, Rule]):
    """Each is in the module of its name, which is imported only when a build needs it."""

    def __getitem__(self, name: str) -> Rule:
        if name not in _NAMES:
            raise KeyError(name)
        rule: Rule = getattr(import_module(f"jsbuild_rules.{name}"), name)
        return rule

    def __iter__(self) -> Iterator[str]:
        return iter(_NAMES)

    def __len__(self) -> int:
        return len(_NAMES)


def _likely_tool(build_file: bytes) -> ToolSetup | None:
    if not is_installed(toolchain_folder()):
        return None
    if b"base_bundle" in build_file or b"business_bundle" in build_file:
        return node_tool()
    return rolldown_tool() if b"library_bundle" in build_file else None


CATALOG = Catalog(
    rules=_Rules(),
    code_folders=tuple(
        map(os.path.dirname, (jsbuild_engine.__file__, jsbuild_toolchain.__file__, __file__))
    ),
    packages_folder="node_modules",
    likely_tool=_likely_tool,
)
