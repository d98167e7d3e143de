"""Finds the file that an import names: as Metro does for phones, and as Node does for `node`."""

from jsbuild_toolchain.resolve.options import ResolveOptions, stock_options
from jsbuild_toolchain.resolve.packages import Package, PackageJson
from jsbuild_toolchain.resolve.resolver import Resolution, ResolveError, Resolver

__all__ = [
    "Package",
    "PackageJson",
    "Resolution",
    "ResolveError",
    "ResolveOptions",
    "Resolver",
    "stock_options",
]
