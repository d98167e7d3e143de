"""An asset's variants and metadata, as Metro gathers them."""

import hashlib
import json
import posixpath
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from jsbuild_engine.errors import BuildError
from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.assets.image_size import IMAGE_TYPES, image_size

_SCALED = re.compile(r"(.+)@(\d+\.?\d*|\.\d+)x", re.DOTALL)


class Variant(NamedTuple):
    scale: float  # An int when it is whole, so that it prints as in JavaScript.
    source: str  # The file, from the workspace's folder.
    data: bytes


class Asset(NamedTuple):
    path: str
    name: str
    type: str
    location: str  # Metro's `httpServerLocation`, from which the phone derives a file's place.
    hash: str  # MD5 over every variant.
    size: tuple[float, float] | None  # An image's width and height, in points.
    variants: tuple[Variant, ...]  # By rising scale.

    @property
    def scales(self) -> tuple[float, ...]:
        return tuple(variant.scale for variant in self.variants)


class _FileName(NamedTuple):
    """The parts of `name@2x.ios.png`."""

    name: str
    scale: float
    is_for_platform: bool
    type: str


def load_asset(files: FileSystem, path: str, platform: str, project: str) -> Asset:
    """The asset that a resolved path stands for. `project` is Metro's `projectRoot`."""
    folder, _, file_name = path.rpartition("/")
    wanted = _parse(file_name, platform)
    variants = _variants(files, folder, wanted, platform)
    if not variants:
        raise BuildError(f"{files.relative(path)}: no such asset")
    digest = hashlib.md5(usedforsecurity=False)
    for variant in variants:
        digest.update(variant.data)
    inner = posixpath.relpath(folder, project)
    return Asset(
        path=path,
        name=wanted.name,
        type=wanted.type,
        location="/assets" if inner == "." else f"/assets/{inner}",
        hash=digest.hexdigest(),
        size=_points(variants, wanted.type) if wanted.type in IMAGE_TYPES else None,
        variants=variants,
    )


def asset_metadata(asset: Asset) -> dict[str, Any]:
    return {
        "__packager_asset": True,
        "httpServerLocation": asset.location,
        **({"width": asset.size[0], "height": asset.size[1]} if asset.size else {}),
        "scales": asset.scales,
        "hash": asset.hash,
        "name": asset.name,
        "type": asset.type,
    }


def asset_source(metadata: Mapping[str, Any], registry: str) -> bytes:
    """An asset's module. `registry` is the specifier of React Native's asset registry."""
    call = f"require({json.dumps(registry)}).registerAsset({json.dumps(metadata)})"
    return f"module.exports = {call};\n".encode()


def _parse(file_name: str, platform: str) -> _FileName:
    stem, _, extension = file_name.rpartition(".")
    name = stem.removesuffix(f".{platform}") or stem
    scaled = _SCALED.fullmatch(name)
    if scaled is None:
        return _FileName(name, 1, name != stem, extension)
    return _FileName(scaled[1], _number(float(scaled[2])), name != stem, extension)


def _variants(
    files: FileSystem, folder: str, wanted: _FileName, platform: str
) -> tuple[Variant, ...]:
    entries = files.names(folder, wanted.name + ".") + files.names(folder, wanted.name + "@")
    parsed = {f"{folder}/{entry}": _parse(entry, platform) for entry in entries}
    siblings = {
        path: parts
        for path, parts in parsed.items()
        if (parts.name, parts.type) == (wanted.name, wanted.type)
    }
    # A single file for the platform sets aside all the shared ones, whatever their scales.
    chosen = {path: parts for path, parts in siblings.items() if parts.is_for_platform} or siblings
    return tuple(
        sorted(
            Variant(parts.scale, files.relative(path), files.read(path))
            for path, parts in chosen.items()
        )
    )


def _points(variants: tuple[Variant, ...], kind: str) -> tuple[float, float]:
    for variant in variants:
        if not variant.data:
            raise BuildError(f"{variant.source}: this image is an empty file. Export it again.")
    scale, source, data = variants[0]
    if not scale:
        raise BuildError(f"{source}: an image's scale cannot be 0. Rename the file.")
    size = image_size(data)
    if size is None:
        is_pointer = data.startswith(b"version https://git-lfs.")
        advice = (
            "It is a Git LFS pointer: run `git lfs pull`." if is_pointer else "Export it again."
        )
        raise BuildError(f"{source}: cannot read the size of this {kind} image. {advice}")
    return _number(size[0] / scale), _number(size[1] / scale)


def _number(value: float) -> float:
    return int(value) if value.is_integer() else value
