"""What targets hand to those that depend on them."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from jsbuild_engine.api import Artifact, Label
from jsbuild_toolchain.options import Mode, Platform
from jsbuild_toolchain.request import IdScheme


class Settings(NamedTuple):
    """What a bundle passes on to the bundles over it. None where nothing has set a value."""

    mode: Mode | None = None
    module_ids: IdScheme | None = None
    minify: bool | None = None
    hermes: bool | None = None
    inline_requires: bool | None = None
    transformer: Literal["swc", "babel"] | None = None
    define: Mapping[str, str] = {}
    env: tuple[str, ...] = ()
    alias: Mapping[str, str] = {}
    singletons: tuple[str, ...] = ()
    project: str | None = None
    hermes_flags: tuple[str, ...] | None = None
    metro_config: str | None = None  # Workspace-relative.


class BaseInfo(NamedTuple):
    """A base_bundle or a prebuilt_base."""

    platform: Platform
    settings: Settings
    interfaces: Mapping[str, Artifact]  # Its own table and those of the layers below, by label.
    load_order: tuple[Label, ...]  # The bundles to load, this one last.


class BundleInfo(NamedTuple):
    """A business_bundle."""

    platform: Platform
    load_order: tuple[Label, ...]
