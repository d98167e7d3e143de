"""Compiles one file at a time: Python decides what to run and remembers it; Node does the work."""

from jsbuild_toolchain.transform.dialect import Dialect
from jsbuild_toolchain.transform.transformer import Transformer

__all__ = ["Dialect", "Transformer"]
