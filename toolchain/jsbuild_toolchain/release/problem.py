"""A reason why a bundle would fail on a base."""

from typing import NamedTuple

from jsbuild_toolchain.manifest import ModuleId, Part


class Problem(NamedTuple):
    text: str
    module: ModuleId | None = None  # The bundle's module whose import chain explains it.
    is_fatal: bool = True  # False where Metro would build the same sources.
    part: Part | None = None  # The file within that module, if it is tree-shaken.
