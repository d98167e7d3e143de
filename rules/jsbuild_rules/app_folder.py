"""Which folder a bundle takes for its app's: Metro's `projectRoot`, where the configs lie."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from jsbuild_engine.api import Dependency, RuleContext
from jsbuild_rules.providers import BaseInfo

_EXTENSIONS = ("js", "cjs", "mjs", "json", "ts", "cts", "mts")
_METRO, _BABEL, _EXPO = (
    [f"{tool}.config.{extension}" for extension in _EXTENSIONS]
    for tool in ("metro", "babel", "app")
)


def folders_above(folder: str) -> list[str]:
    """A folder of the workspace and those above it, nearest first."""
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]


def app_folder(context: RuleContext, bases: Sequence[Dependency[BaseInfo]]) -> str:
    def has(folder: str, *names: str) -> bool:
        return any(context.exists(posixpath.join(folder, name)) for name in names)

    def is_app(folder: str) -> bool:
        is_named = has(folder, "package.json") and has(folder, "app.json", *_EXPO)
        return is_named or has(folder, *_METRO, *_BABEL)

    folders = folders_above(context.label.package)
    inherited = [f for base in bases if (f := base.info.settings.project) is not None]
    if inherited and bases[0].info.platform != "node" and is_app(inherited[0]):
        # Metro builds every package with the app's configs, and ignores their own babel.config.js.
        own = [f for f in folders if f not in folders_above(inherited[0]) and has(f, *_METRO)]
        return (own or inherited)[0]
    apps = [folder for folder in folders if is_app(folder)]
    return (apps or inherited or [f for f in folders if has(f, "package.json")] or [""])[0]
