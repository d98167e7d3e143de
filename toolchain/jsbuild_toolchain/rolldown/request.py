"""What a library's rule asks of its actions. Rules import this, so it imports little."""

from __future__ import annotations

from typing import Literal, NamedTuple

Format = Literal["cjs", "es"]


class PluginRequest(NamedTuple):
    name: str  # As the BUILD file has it.
    specifier: str  # A package, or "//" and a path.
    options: str | None  # JSON.
    timeout: int  # Seconds, for each call of a hook.


class Addons(NamedTuple):
    banner: str
    footer: str
    intro: str
    outro: str


class LibrarySources(NamedTuple):
    """Paths are relative to the workspace."""

    label: str
    name: str  # Output files start with it.
    package: str
    entry: str
    generated: tuple[str, ...]  # The files and folders that `deps` bring.


class LibraryRequest(NamedTuple):
    sources: LibrarySources
    formats: tuple[Format, ...]
    external: tuple[str, ...]
    addons: Addons
    plugins: tuple[PluginRequest, ...]
