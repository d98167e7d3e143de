"""What a bundle's rule asks of the Hermes actions. Rules import this, so it imports little."""

from typing import NamedTuple

from jsbuild_toolchain.options import Mode

# The names of the actions' inputs.
BUNDLE = "bundle"
BUNDLE_MAP = "bundle.map"
BYTECODE = "bytecode"
COMPILER_MAP = "hermesc.map"  # From bytecode to the bundle. Not published.
BASE = "hermes_base"


class HermesRequest(NamedTuple):
    label: str
    name: str
    project: str
    mode: Mode
    flags: tuple[str, ...]
    base: str | None  # The path of the shipped bytecode, for messages.
