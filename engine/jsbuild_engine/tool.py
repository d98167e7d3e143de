"""Programs that actions need, found or installed only when an action really runs."""

from collections.abc import Callable, Mapping
from typing import NamedTuple


class ToolSetup(NamedTuple):
    paths: Mapping[str, str]  # And the like. Reaches the job as `Job.tool`. No key covers it.
    readable: tuple[str, ...] = ()  # Folders that the sandbox must show.
    search_path: tuple[str, ...] = ()  # Folders to put on PATH.
    warm_up: str = ""  # A silent module:function of `paths`, which a new worker calls first.


# Runs once in a build, outside the sandbox, so it may use the network.
Tool = Callable[[], ToolSetup]
