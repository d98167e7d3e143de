"""What `prebuilt_base` asks of its action."""

from __future__ import annotations

from typing import Literal, NamedTuple

from jsbuild_toolchain.options import Platform


class PrebuiltRequest(NamedTuple):
    label: str
    platform: Platform
    form: Literal["manifest", "list", "bundle"]
    path: str  # Of the file, which is the action's one input.
    root: str
    native_packages: tuple[str, ...]
    singletons: tuple[str, ...]
    below: tuple[str, ...]  # The tables of the base that it is a layer over, topmost first.
