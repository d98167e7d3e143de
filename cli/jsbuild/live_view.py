"""The lines at the foot of a terminal that show what runs. They go when the build ends."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from jsbuild import colour
from jsbuild_engine.labels import Label

_MOST_ROWS = 8

# Targets done and in all, and for each running one its action and when that started.
State = tuple[int, int, Mapping[Label, tuple[str, float]]]


class LiveView:
    def __init__(self, state: Callable[[], State]) -> None:
        self._state = state
        self._spinner = Spinner("dots", style="green")
        console = Console(
            stderr=True,
            force_terminal=True,
            color_system="standard" if colour.is_wanted() else None,
        )
        self._live = Live(
            console=console,
            get_renderable=self._render,
            refresh_per_second=8,
            transient=True,
            redirect_stdout=False,
        )
        self._live.start(refresh=True)

    def print(self, message: str) -> None:
        self._live.console.print(Text.from_ansi(message), soft_wrap=True)

    def close(self) -> None:
        self._live.stop()

    def _render(self) -> Group:
        done, total, running = self._state()
        rows = Table.grid(padding=(0, 1))
        for label, (action, start) in list(running.items())[:_MOST_ROWS]:
            detail = Text(f"{action} {time.monotonic() - start:.1f} s", "dim")
            rows.add_row(self._spinner, Text(str(label), no_wrap=True), detail)
        foot = Table.grid(padding=(0, 1))
        bar = ProgressBar(total, done, width=24, style="dim", complete_style="green")
        foot.add_row(bar, f"{done}/{total} targets")
        return Group(rows, foot)
