"""The environment variables that an app's configs are written to read."""

from __future__ import annotations

import glob
import re
from typing import NamedTuple

from jsbuild.adoption.configs import config_text
from jsbuild.adoption.layout import read_text

_USE = re.compile(r"""\bprocess\.env(?:\??\.|\[["'])([A-Za-z_]\w*)""")
_UNPACKED = re.compile(r"\{([^{}]{1,1000})\}\s*=\s*process\.env\b")
_INLINER = re.compile(
    r"""transform-inline-environment-variables["']\)?(?:\s*,\s*(\{[^}]*|\w+\s*,?\s*\]))?"""
)
_ALWAYS_SEEN = re.compile(r"NODE_ENV|BABEL_ENV|JSBUILD|EXPO_PUBLIC_\w*")


class Variables(NamedTuple):
    """A bundle's attributes."""

    env: list[str]
    define: dict[str, str]  # Keeps out of the bundle what `env` would put in, and Metro would not.


def variables_of(app: str, metro_config: str | None = None) -> Variables:
    """Metro shows a config every variable. A build here shows it only those that are named."""
    patterns = ("babel.config.*", ".babelrc*", "metro.config.*", "app.config.*")
    configs = [f"{app}/{name}" for pattern in patterns for name in glob.glob(pattern, root_dir=app)]
    text = config_text([*configs, *filter(None, [metro_config])])
    for_configs, plugin = _names(text), _INLINER.search(text)
    used = _used(app) if for_configs or plugin else set()
    inlined: set[str] = set()
    if "react-native-dotenv" in text:
        for_configs |= {"APP_ENV", *re.findall(r"""\benvName["']?\s*:\s*["'](\w+)""", text)}
        for name in glob.glob(".env*", root_dir=app):
            inlined |= {*re.findall(r"(?m)^(?:export +)?(\w+) *=", read_text(f"{app}/{name}"))}
    if plugin:
        inlined |= _inlined(used, plugin[1] or "", set(re.findall(r"""["'](\w+)["']""", text)))
    names = sorted(name for name in for_configs | inlined if not _ALWAYS_SEEN.fullmatch(name))
    kept_out = (f"process.env.{name}" for name in names if name in used - inlined)
    return Variables(names, {expression: expression for expression in kept_out})


def _used(app: str) -> set[str]:
    from jsbuild.adoption.sources import code_of, source_files

    return {name for path in source_files(app) for name in _names(code_of(path))}


def _inlined(used: set[str], options: str, quoted: set[str]) -> set[str]:
    """A named variable reaches the bundle, so none is named that the plugin would leave out."""
    if not options:
        return used
    lists = {
        name: set(re.findall(r"\w+", literal)) if literal else quoted
        for name, literal in re.findall(
            r"""\b(include|exclude)\b(?:["']?\s*:\s*(\[.*?\]))?""", options, re.DOTALL
        )
    }
    return (used & lists.get("include", used if lists else quoted)) - lists.get("exclude", set())


def _names(code: str) -> set[str]:
    fields = (field for group in _UNPACKED.findall(code) for field in group.split(","))
    unpacked = (re.match(r"\s*([A-Za-z_]\w*)", field) for field in fields)
    return {*_USE.findall(code), *(name[1] for name in unpacked if name)}
