"""What decides where an import leads. The defaults are React Native's stock Metro config."""

from __future__ import annotations

from typing import NamedTuple

_IMAGES = ("bmp", "gif", "jpg", "jpeg", "png", "psd", "svg", "webp", "xml")
_VIDEOS = ("m4v", "mov", "mp4", "mpeg", "mpg", "webm")
_SOUNDS = ("aac", "aiff", "caf", "m4a", "mp3", "wav")
_DOCUMENTS = ("html", "pdf", "yaml", "yml", "otf", "ttf", "zip")


class ResolveOptions(NamedTuple):
    """For `node`, only `alias` and `source_exts` apply. Folders are absolute."""

    platform: str
    # A specifier, or its leading segments, and the absolute path or bare specifier in their place.
    alias: tuple[tuple[str, str], ...] = ()
    source_exts: tuple[str, ...] = ("js", "jsx", "json", "ts", "tsx")
    asset_exts: tuple[str, ...] = _IMAGES + _VIDEOS + _SOUNDS + _DOCUMENTS
    main_fields: tuple[str, ...] = ("react-native", "browser", "main")
    conditions: tuple[str, ...] = ("react-native",)
    # A package's name, and the folder to use when it is found nowhere else.
    extra_node_modules: tuple[tuple[str, str], ...] = ()
    node_modules_paths: tuple[str, ...] = ()
    # Regular expressions, searched for in real absolute paths.
    block_list: tuple[str, ...] = ("/__tests__/",)
    package_exports: bool = True
    hierarchical_lookup: bool = True
