"""Finds an app's Metro config, and tells a template's own from its text alone."""

from __future__ import annotations

import os
import re
from typing import Literal

from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.resolve.packages import Packages

Framework = Literal["react-native", "expo"]

_EXTENSIONS = ("js", "cjs", "mjs", "json", "ts", "cts", "mts")
_NAMES = [f"{stem}.{end}" for stem in ("metro.config", ".config/metro") for end in _EXTENSIONS]

_TOKEN = re.compile(r"""//[^\r\n\u2028\u2029]*|/\*.*?\*/|("[^"]*"|'[^']*'|[\w$]+|\S)""", re.DOTALL)
_DECLARE = "(?:const|let|var)"
_DEFAULTS = r"getDefaultConfig \( __dirname \)"
_STOCK = (
    rf"(?:'use strict' )?{_DECLARE} \{{ (?:\w+ , )*getDefaultConfig (?:, \w+ )*\}} = "
    r"require \( '(?P<package>@react-native/metro-config|@?expo/metro-config)' \) "
    rf"(?:module \. exports = {_DEFAULTS}"
    rf"|{_DECLARE} (?P<whole>\w+) = {_DEFAULTS} module \. exports = (?P=whole)"
    rf"|module \. exports = mergeConfig \( {_DEFAULTS} , \{{ \}} \)"
    rf"|{_DECLARE} (?P<own>\w+) = \{{ \}} "
    rf"module \. exports = mergeConfig \( {_DEFAULTS} , (?P=own) \))"
)


def find_config(files: FileSystem, packages: Packages, project: str) -> str | None:
    """The file that Metro would load when started in `project`."""
    folder = project
    while files.is_visible(folder):
        for name in _NAMES:
            found = files.lookup(f"{folder}/{name}")
            if found and found.is_file:
                return f"{folder}/{name}"
        package = packages.at(folder)
        if package and "metro" in package.fields:
            return f"{folder}/package.json"
        if folder == files.root:
            break
        folder = os.path.dirname(folder)
    return None


def stock_framework(source: bytes) -> Framework | None:
    """Whose defaults a config exports, if it does nothing else."""
    tokens = _TOKEN.findall(source.decode("utf-8-sig", "replace"))
    text = " ".join(token.replace('"', "'") for token in tokens if token not in ("", ";"))
    match = re.fullmatch(_STOCK, re.sub(r", (?=[)}])", "", text))
    if match is None:
        return None
    return "expo" if "expo" in match["package"] else "react-native"
