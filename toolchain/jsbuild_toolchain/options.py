"""The settings of one bundle, as its rule hands them to its action."""

from typing import Literal, NamedTuple

Platform = Literal["ios", "android", "node"]
Mode = Literal["production", "development"]


class CompileOptions(NamedTuple):
    platform: Platform
    mode: Mode = "production"
    minify: bool = True
    inline_requires: bool = True
    transformer: Literal["swc", "babel"] = "swc"
    define: tuple[tuple[str, str], ...] = ()  # A name, and the expression that replaces it.
    joinable: bool = False  # Keep each file's ES module form too, for tree shaking.
