"""How an app's Metro config, or its framework, changes the way that files compile."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple


class Dialect(NamedTuple):
    env: Mapping[str, str] = {}  # Variables that Babel sees, and that are not inlined.
    never_inlined: tuple[str, ...] | None = None  # In place of Metro's list of such specifiers.
    eager_files: frozenset[str] = frozenset()  # Files whose requires are not inlined.
    expo: Mapping[str, Any] | None = None  # For an Expo app, what its preset asks of its caller.
    # More names to replace in one file, given its path and source. The bundle's own win.
    definitions: Callable[[str, bytes], Mapping[str, str]] | None = None
