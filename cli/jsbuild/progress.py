"""Shows a build while it runs, on standard error."""

from __future__ import annotations

import sys

from jsbuild_engine.action import Action
from jsbuild_engine.report import TargetReport
from jsbuild_engine.target import Target


class Progress:
    """A context manager around a build, and its Listener."""

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        sys.stderr.flush()

    def planned(self, targets: list[Target]) -> None:
        self._total, self._done = len(targets), 0

    def started(self, action: Action) -> None:
        self.notice(f"[{self._done}/{self._total}] {action.owner}: {action.name}")

    def finished(self, report: TargetReport) -> None:
        self._done += 1

    def notice(self, message: str) -> None:
        sys.stderr.write(f"{message}\n")
