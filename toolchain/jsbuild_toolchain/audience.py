"""A js_library's `visibility`: who may import its files."""

from __future__ import annotations

from jsbuild_engine.labels import Pattern

PUBLIC = "public"


def parse_audience(text: str, package: str) -> Pattern:
    """Takes Bazel's spellings too. A package named with no target stands for all that is in it."""
    text = text.removeprefix("//visibility:")
    text = {PUBLIC: "//...", "private": ":all"}.get(text, text)
    text = text.replace(":__pkg__", ":all").replace(":__subpackages__", "/...")
    if ":" not in text and not text.endswith("..."):
        text += ":all"
    return Pattern.parse(text.removeprefix("/") if text == "/..." else text, package)
