"""The config's own code that works on one file: `babelTransformerPath` and `assetPlugins`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from jsbuild_toolchain.assets import Asset, Variant, asset_metadata
from jsbuild_toolchain.metro_config.node_calls import NodeCalls
from jsbuild_toolchain.transform.calls import Work

# Transformers that hand every other file to the stock one, as it is.
_ONLY_FOR = {"/node_modules/react-native-svg-transformer/": ".svg"}
_NOT_IN_BUNDLE = ("files", "fileSystemLocation", "path")


def transforms(transformer: str, path: str) -> bool:
    ending = next((end for part, end in _ONLY_FOR.items() if part in transformer), "")
    return path.endswith(ending) and not path.endswith(".json")


def transformed(
    node: NodeCalls, transformer: str, path: str, source: bytes, platform: str
) -> Work[tuple[bytes, bool]]:
    """What the transformer makes of a file, and whether Babel has been over that."""
    request = {
        "operation": "transformer",
        "transformer": node.portable(transformer),
        "platform": platform,
    }
    failure = f"the transformer {node.files.relative(transformer)} failed"
    reply = yield from node.ask(request, path, failure, source)
    code = reply["code"]
    return source if code is None else code.encode(errors="replace"), reply["compiled"]


def after_plugins(
    node: NodeCalls, plugins: Sequence[str], asset: Asset
) -> Work[tuple[Asset, dict[str, Any]]]:
    """The asset whose files are written out, and what its module registers."""
    files = node.files
    data = {
        **asset_metadata(asset),
        "fileSystemLocation": node.portable(os.path.dirname(asset.path)),
        "files": [node.portable(f"{files.root}/{variant.source}") for variant in asset.variants],
    }
    request = {"operation": "assetPlugins", "plugins": [*map(node.portable, plugins)], "data": data}
    data = (yield from node.ask(request, asset.path, "an asset plugin failed"))["data"]
    variants = tuple(
        Variant(scale, files.relative(path), files.read(path))
        for scale, path in zip(data["scales"], map(node.absolute, data["files"]), strict=False)
    )
    changed = asset._replace(
        name=data["name"], type=data["type"], location=data["httpServerLocation"], variants=variants
    )
    return changed, {key: value for key, value in data.items() if key not in _NOT_IN_BUNDLE}
