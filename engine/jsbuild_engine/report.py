"""What a build tells its caller: events while it runs, and a report at its end."""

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
    read: tuple[Observations, ...] = ()  # What each of its actions depends on.


class Span(NamedTuple):
    track: str
    name: str
    start: float  # Seconds since the epoch.
    end: float


class BuildReport(NamedTuple):
    requested: list[Target]
    targets: dict[Label, TargetReport]  # Dependencies first.
    stats: dict[str, int | str]
    observations: Observations  # All that was read or written.
    consistent: bool  # No file changed between two reads, so they describe one state.
    spans: list[Span]
    uploads: bool

    @property
    def succeeded(self) -> bool:
        return all(report.status not in ("failed", "skipped") for report in self.targets.values())

    @property
    def repeatable(self) -> bool:
        """Whether, while the observations hold, building again would do nothing at all.

        A server may have lost what was uploaded, so an uploading build always asks again.
        """
        return self.succeeded and self.consistent and not self.uploads

    def repeated(self) -> "BuildReport":
        """The report of building again at once."""
        return self._replace(
            targets={
                label: TargetReport(report.target, "cached", report.outputs)
                for label, report in self.targets.items()
            },
            stats={name: value for name, value in self.stats.items() if isinstance(value, str)},
        )


class Listener(Protocol):
    """Called from any thread."""

    def planned(self, targets: list[Target]) -> None: ...

    def started(self, action: Action) -> None:
        """The action missed the caches, and runs."""

    def finished(self, report: TargetReport) -> None: ...

    def notice(self, message: str) -> None:
        """A warning, or what a command printed."""
