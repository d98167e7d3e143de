"""The environment variables that an app's configs are written to read."""

from __future__ import annotations

import glob
import re

from jsbuild.adoption.layout import read_text

_USE = re.compile(r"""\bprocess\.env(?:\??\.|\[["'])([A-Za-z_]\w*)""")
_UNPACKED = re.compile(r"\{([^{}]{1,1000})\}\s*=\s*process\.env\b")
_SET_BY_THE_MODE = {"NODE_ENV", "BABEL_ENV"}


def variables_of(app: str, metro_config: str | None = None) -> list[str]:
    """Metro shows a config every variable. A build here shows it only those that are named."""
    patterns = ("babel.config.*", ".babelrc*", "metro.config.*")
    configs = [f"{app}/{name}" for pattern in patterns for name in glob.glob(pattern, root_dir=app)]
    text = "\n".join(map(read_text, [*configs, *filter(None, [metro_config])]))
    names = _names(text)
    if "react-native-dotenv" in text:
        names |= {"APP_ENV", *re.findall(r"""\benvName["']?\s*:\s*["'](\w+)""", text)}
        for name in glob.glob(".env*", root_dir=app):
            names |= {*re.findall(r"(?m)^(?:export +)?(\w+) *=", read_text(f"{app}/{name}"))}
    if "transform-inline-environment-variables" in text:
        from jsbuild.adoption.sources import code_of, source_files

        used = {name for path in source_files(app) for name in _names(code_of(path))}
        # With an `include` list, the plugin leaves every other variable out of the bundle.
        names |= {name for name in used if not re.search(r"\binclude\b", text) or name in text}
    return sorted(names - _SET_BY_THE_MODE)


def _names(code: str) -> set[str]:
    fields = (field for group in _UNPACKED.findall(code) for field in group.split(","))
    unpacked = (re.match(r"\s*([A-Za-z_]\w*)", field) for field in fields)
    return {*_USE.findall(code), *(name[1] for name in unpacked if name)}
