"""The WORKSPACE file's settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from jsbuild_engine.attributes import attribute
from jsbuild_engine.remote_cache import RemoteSettings


@dataclass(frozen=True, kw_only=True)
class SandboxSettings:
    """How actions are confined."""

    SHORTHAND: ClassVar[str] = "level"

    level: Literal["auto", "required"] = attribute(
        "`required` refuses to build where the system offers no sandbox.", "auto"
    )
    read: tuple[str, ...] = attribute("Folders outside the workspace that builds may read.", ())


@dataclass(frozen=True, kw_only=True)
class Config:
    """An overlay that `--config NAME` picks."""

    env: Mapping[str, str] = attribute("Variables to set, for targets that name them.", {})
    attributes: Mapping[str, Any] = attribute("Set on every target whose rule has them.", {})
    targets: Mapping[str, Mapping[str, Any]] = attribute(
        "Attributes for the targets that a label or pattern names.", {}
    )


@dataclass(frozen=True, kw_only=True)
class WorkspaceSettings:
    """What the WORKSPACE file says."""

    name: str = attribute("A name for people. No output depends on it.", "")
    remote_cache: RemoteSettings = attribute("The cache that machines share.", RemoteSettings())
    sandbox: SandboxSettings = attribute("How actions are confined.", SandboxSettings())
    configs: Mapping[str, Config] = attribute("Overlays that `--config NAME` picks.", {})
    rules: tuple[str, ...] = attribute("Python files that define rules of your own.", ())
