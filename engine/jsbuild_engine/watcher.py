"""Waits until something that a build depended on has changed."""

from __future__ import annotations

import os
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

        Should an event be lost, the next wait finds the change when it checks everything.
        """
        by_path: dict[str, Observations] = {}
        folders = set()
        vouched: Observations = {}
        for question, answer in observations.items():
            path = os.path.normpath(os.path.join(self._root, question[1]))
            by_path.setdefault(path, {})[question] = answer
            if question[0] in (CONTENT, EXECUTABLE, ENTRIES, LISTING):
                folders.add(path if question[0] in (ENTRIES, LISTING) else os.path.dirname(path))
                if answer[1] and not question[1].startswith(OUTPUT_FOLDER):
                    vouched[question] = answer
        is_checked = False  # Whether all has been confirmed since these folders were watched.
        while True:
            paths = self.wait_for_events(folders)
            suspects = observations if not paths else {}
            for path in paths:
                suspects |= by_path.get(path, {}) | by_path.get(os.path.dirname(path), {})
            for question in suspects if paths else ():
                vouched.pop(question, None)
            confirmed = Disk(self._root).confirm(suspects)
            if confirmed is None:
                if not paths:  # No event came, so a folder may have been replaced by another.
                    self._folders = set()
                return vouched if paths and is_checked else {}
            if not paths:
                observations, is_checked = confirmed, True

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
