"""Where asset files go: the layout of React Native's `--assets-dest`, which phones expect."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator

from jsbuild_engine.errors import BuildError
from jsbuild_toolchain.assets.asset import Asset, Variant

_IOS_SCALES = (1, 2, 3)
_DENSITIES = {0.75: "ldpi", 1: "mdpi", 1.5: "hdpi", 2: "xhdpi", 3: "xxhdpi", 4: "xxxhdpi"}
_DRAWABLE_TYPES = frozenset(("gif", "heic", "heif", "jpeg", "jpg", "ktx", "png", "webp", "xml"))
_KEEP_FILE = "raw/keep.xml"


def asset_outputs(assets: Iterable[Asset], platform: str) -> dict[str, bytes]:
    """Each file's bytes, by its path within the assets folder."""
    assets = list(assets)
    place = _android_places if platform == "android" else _ios_places
    placed: dict[str, Variant] = {}
    for asset in assets:
        # Packages ship x.png beside x@1x.png. Both are the one asset, and the later is used.
        for destination, variant in dict(place(asset)).items():
            first = placed.setdefault(destination, variant)
            if first.data != variant.data:
                raise BuildError(
                    f"{variant.source}: on {platform}, this file and {first.source} would both "
                    f"become {destination}\n  rename or remove one of them"
                )
    outputs = {destination: variant.data for destination, variant in placed.items()}
    if platform == "android" and assets:
        outputs[_KEEP_FILE] = _keep_file(assets)
    return outputs


def _ios_places(asset: Asset) -> Iterator[tuple[str, Variant]]:
    folder = asset.location[1:].replace("../", "_")
    usual = [variant for variant in asset.variants if variant.scale in _IOS_SCALES]
    larger = [variant for variant in asset.variants if variant.scale > _IOS_SCALES[-1]]
    for variant in usual or larger[:1] or asset.variants[-1:]:
        scale = "" if variant.scale == 1 else f"@{variant.scale}x"
        yield posixpath.normpath(f"{folder}/{asset.name}{scale}.{asset.type}"), variant


def _android_places(asset: Asset) -> Iterator[tuple[str, Variant]]:
    for variant in asset.variants:
        folder = _resource_type(asset)
        if folder == "drawable":
            dots_per_inch = int(variant.scale * 160 + 0.5)
            folder += "-" + _DENSITIES.get(variant.scale, f"{dots_per_inch}dpi")
        yield f"{folder}/{_resource_name(asset)}.{asset.type}", variant


def _resource_type(asset: Asset) -> str:
    return "drawable" if asset.type in _DRAWABLE_TYPES else "raw"


def _resource_name(asset: Asset) -> str:
    return resource_name(f"{asset.location[1:]}/{asset.name}")


def resource_name(path: str) -> str:
    """What Android's resources and Xcode's catalogs call the asset at a path with no extension."""
    words = path.lower().replace("/", "_")
    return re.sub("[^a-z0-9_]", "", words).removeprefix("assets_")


def _keep_file(assets: list[Asset]) -> bytes:
    """Tells Android's resource shrinker that JavaScript uses these."""
    names = (f"@{_resource_type(asset)}/{_resource_name(asset)}" for asset in assets)
    namespace = 'xmlns:tools="http://schemas.android.com/tools"'
    return f'<resources {namespace} tools:keep="{",".join(names)}" />\n'.encode()
