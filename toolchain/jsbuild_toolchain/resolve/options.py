"""What decides where an import leads. The defaults are React Native's stock Metro config."""

import re
from typing import NamedTuple

from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.resolve.packages import Packages

_IMAGES = ("bmp", "gif", "jpg", "jpeg", "png", "psd", "svg", "webp", "xml")
_VIDEOS = ("m4v", "mov", "mp4", "mpeg", "mpg", "webm")
_SOUNDS = ("aac", "aiff", "caf", "m4a", "mp3", "wav")
_DOCUMENTS = ("html", "pdf", "yaml", "yml", "otf", "ttf", "zip")


class ResolveOptions(NamedTuple):
    """For `node`, only `alias` and `source_exts` apply. Folders are absolute.

    `library` is Node's search with `conditions` and `main_fields` in the place of Node's own.
    """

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
    # The release of Metro to agree with.
    metro: tuple[int, ...] = (0, 84, 0)


def stock_options(files: FileSystem, platform: str, project: str) -> ResolveOptions:
    """The defaults of the Metro that comes with the React Native of the app in `project`."""
    packages, folder = Packages(files), project
    # React Native depends on metro-runtime, which Metro releases in step with its resolver.
    for name in ("react-native", "metro-runtime"):
        package = packages.seen_from(folder, name)
        if package is None:
            return ResolveOptions(platform)
        folder, version = package.folder, re.match(r"(\d+)\.(\d+)\.(\d+)", package.text("version"))
    if version is None:
        return ResolveOptions(platform)
    metro = tuple(map(int, version.groups()))
    return ResolveOptions(platform, package_exports=metro >= (0, 82), metro=metro)
