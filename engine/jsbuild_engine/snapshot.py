"""All that one command's last success depended on, so that repeating it loads next to nothing."""

from __future__ import annotations

import sys
import zlib

from jsbuild_engine.observation import CONTENT, OUTPUT_FOLDER, Answer, Disk, Observations, Question
from jsbuild_engine.places import CacheLayout
from jsbuild_engine.records import Records


class Snapshot:
    def __init__(self, root: str, cache: CacheLayout, command: str) -> None:
        self.root = root
        self.cache = cache
        self.is_stale = False  # Whether `replay` has found a change.
        self._records = Records(cache.state)
        # The key only spreads the files: the identity is compared whole.
        self._identity = ascii((root, __file__, command))
        self._key = f"{zlib.crc32(self._identity.encode()):08x}"

    def replay(self) -> tuple[str, str] | None:
        """What the command should print, if no input or output has changed since `save`."""
        identity, observations, printed = self._records.get(self._key) or (None, {}, ("", ""))
        if identity != self._identity:
            return None
        confirmed = Disk(self.root).confirm(observations)
        if confirmed is None:
            self.is_stale = True
            return None
        if confirmed != observations:  # Young files have settled: keep their stamps.
            self.save(confirmed, printed)
        return printed[0], printed[1]

    def save(self, observations: Observations, printed: tuple[str, str]) -> None:
        # What changed last is the likeliest to change next, and `replay` stops at the first.
        ordered = dict(sorted(observations.items(), key=_age))
        self._records.put(self._key, (self._identity, ordered, printed))


def _age(observation: tuple[Question, Answer]) -> int:
    (kind, path, _), (_, stamp) = observation
    if kind != CONTENT or path.startswith(OUTPUT_FOLDER):
        return 0
    return -stamp[1] if stamp else -sys.maxsize
