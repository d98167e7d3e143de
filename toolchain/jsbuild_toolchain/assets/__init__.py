"""Images, fonts and other files that a bundle names but does not hold."""

from jsbuild_toolchain.assets.asset import Asset, Variant, asset_metadata, asset_source, load_asset
from jsbuild_toolchain.assets.layout import asset_outputs

__all__ = ["Asset", "Variant", "asset_metadata", "asset_outputs", "asset_source", "load_asset"]
