"""The cache that machines share, over Bazel's HTTP and gRPC protocols."""

from jsbuild_engine.remote.cache import connect

__all__ = ["connect"]
