"""The four layers of a bundle in Metro's format."""

from __future__ import annotations

from typing import NamedTuple

_PRELUDE = b"var __BUNDLE_START_TIME__"


class Layers(NamedTuple):
    """Sizes in bytes. They add up to the file's."""

    prelude: int
    scripts: int  # All else before the first module: the runtime, polyfills, a load guard.
    modules: int
    startup: int  # The `__r` calls, and all else after the first module.


def layers_of(code: bytes, first_module: int, modules: int) -> Layers:
    """`first_module` is where the modules start, and `modules` is their size."""
    prelude = code.find(b"\n", 0, first_module) + 1 if code.startswith(_PRELUDE) else 0
    return Layers(prelude, first_module - prelude, modules, len(code) - first_module - modules)
