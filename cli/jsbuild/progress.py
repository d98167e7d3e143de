"""Shows a build while it runs, on standard error: live on a terminal, else line by line."""

from __future__ import annotations

import os
import sys
import threading
import time
from typing import TYPE_CHECKING

from jsbuild import colour
from jsbuild_engine.action import Action
from jsbuild_engine.labels import Label
from jsbuild_engine.report import TargetReport
from jsbuild_engine.target import Target

if TYPE_CHECKING:
    from jsbuild.live_view import LiveView

# A build that ends sooner, as one after an edit does, never pays for importing rich.
_QUIET_SECONDS = 0.3


class Progress:
    """A context manager around a build, and its Listener."""

    def __init__(self) -> None:
        self._is_live = colour.is_terminal() and os.environ.get("CI", "") in ("", "0", "false")
        self._lock = threading.RLock()
        self._timer: threading.Timer | None = None
        self._view: LiveView | None = None
        self._total = self._done = 0
        self._running: dict[Label, tuple[str, float]] = {}

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        self._hide()
        sys.stderr.flush()

    def planned(self, targets: list[Target]) -> None:
        self._hide()
        self._total, self._done, self._running = len(targets), 0, {}
        if self._is_live and targets:
            self._timer = threading.Timer(_QUIET_SECONDS, self._show)
            self._timer.daemon = True
            self._timer.start()

    def started(self, action: Action) -> None:
        self._running[action.owner] = action.name, time.monotonic()
        if not self._is_live:
            self.notice(f"[{self._done}/{self._total}] {action.owner}: {action.name}")

    def finished(self, report: TargetReport) -> None:
        with self._lock:
            self._done += 1
            self._running.pop(report.target.label, None)
            if self._done == self._total:
                self._hide()

    def notice(self, message: str) -> None:
        if message.startswith("warning:"):
            message = colour.paint("warning:", colour.YELLOW) + message.removeprefix("warning:")
        with self._lock:
            if self._view:
                self._view.print(message)
            else:
                sys.stderr.write(f"{message}\n")

    def _show(self) -> None:
        from jsbuild.live_view import LiveView

        with self._lock:
            if self._timer is threading.current_thread():
                self._view = LiveView(lambda: (self._done, self._total, self._running.copy()))

    def _hide(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            if self._view:
                self._view.close()
            self._timer = self._view = None
