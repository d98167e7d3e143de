"""What a worker does while it waits for its first bundle."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module


def warm_up(tool: Mapping[str, str]) -> None:
    """Node starts first, so that it loads its compilers while Python loads the rest."""
    import_module("jsbuild_toolchain.transform.pool").POOL.warm_up(tool)
    import_module("jsbuild_toolchain.bundle")
