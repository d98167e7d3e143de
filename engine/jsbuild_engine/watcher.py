"""Waits until something that a build depended on has changed."""

from __future__ import annotations

import os
import time
from collections.abc import Generator, Iterable

import watchfiles

from jsbuild_engine.observation import (
    CONTENT,
    ENTRIES,
    EXECUTABLE,
    LISTING,
    OUTPUT_FOLDER,
    Disk,
    Observations,
)

_QUIET_MS = 2  # Editors save in several steps: wait until events have paused for this long.
_BATCH_MS = 200
_POLL_MS = 500  # Everything is checked this often too: events can be lost, or come too early.


class Watcher:
    """Watches only the folders that were read, not the trees below them."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._folders: set[str] = set()
        self._events: Generator[set[tuple[watchfiles.Change, str]], None, None] | None = None

    def wait_for_change(self, observations: Observations) -> Observations:
        """Gives the answers about inputs that no event has put in doubt.

        They are only likely to hold: a write through a hard link, for one, sends no event.
        """
        by_path: dict[str, Observations] = {}
        folders = set()
        presumed: Observations = {}
        for question, answer in observations.items():
            path = os.path.normpath(os.path.join(self._root, question[1]))
            by_path.setdefault(path, {})[question] = answer
            if question[0] in (CONTENT, EXECUTABLE, ENTRIES, LISTING):
                folders.add(path if question[0] in (ENTRIES, LISTING) else os.path.dirname(path))
                if answer[1] and not question[1].startswith(OUTPUT_FOLDER):
                    presumed[question] = answer
        checked = time.monotonic()
        while True:
            suspects: Observations = {}
            for path in self.wait_for_events(folders):
                suspects |= by_path.get(path, {}) | by_path.get(os.path.dirname(path), {})
            for question in suspects:
                presumed.pop(question, None)
            if Disk(self._root).confirm(suspects) is None:
                return presumed
            if time.monotonic() - checked >= _POLL_MS / 1000:
                confirmed = Disk(self._root).confirm(observations)
                if confirmed is None:
                    self._folders = set()  # No event told of it: a folder may have been replaced.
                    return {}
                observations, checked = confirmed, time.monotonic()

    def wait_for_events(self, folders: Iterable[str] = ()) -> set[str]:
        """The paths that have changed, or none after a while."""
        wanted = {self._root, *folders}
        if self._events is None or not wanted <= self._folders:
            self._folders = wanted
            self._events = watchfiles.watch(
                *filter(os.path.isdir, wanted),
                watch_filter=None,
                recursive=False,
                step=_QUIET_MS,
                debounce=_BATCH_MS,
                rust_timeout=_POLL_MS,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            )
        try:
            return {path for _, path in next(self._events)}
        except FileNotFoundError:  # A folder went away while the watch was being set up.
            self._events = None
            return set()
