"""What a build tells its caller: events while it runs, and a report at its end."""

from __future__ import annotations

from typing import Literal, NamedTuple, Protocol

from jsbuild_engine.action import Action, Result
from jsbuild_engine.labels import Label
from jsbuild_engine.observation import Observations
from jsbuild_engine.target import Target

Status = Literal["built", "cached", "remote", "skipped", "failed"]


class TargetReport(NamedTuple):
    target: Target
    status: Status
    outputs: Result  # By workspace-relative path.
    seconds: float = 0.0
    error: str | None = None


class Span(NamedTuple):
    track: str
    name: str
    start: float  # Seconds since the epoch.
    end: float


class BuildReport(NamedTuple):
    requested: list[Target]
    targets: dict[Label, TargetReport]  # Dependencies first.
    stats: dict[str, int | str]
    # All that was read or written. It describes one state of the workspace only if `consistent`.
    observations: Observations
    consistent: bool
    spans: list[Span]

    @property
    def succeeded(self) -> bool:
        return all(report.status not in ("failed", "skipped") for report in self.targets.values())


class Listener(Protocol):
    """Called from any thread."""

    def planned(self, targets: list[Target]) -> None: ...

    def started(self, action: Action) -> None:
        """The action missed the caches, and runs."""

    def finished(self, report: TargetReport) -> None: ...

    def notice(self, message: str) -> None:
        """A warning, or what a command printed."""
