"""All that one command's last success depended on, so that repeating it loads next to nothing."""

from __future__ import annotations

import marshal
import zlib

from jsbuild_engine.observation import (
    OUTPUT_FOLDER,
    Disk,
    Observations,
    Stamp,
    stamps_of,
)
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
        fields = self._records.get(self._key)
        if not fields or fields[0] != self._identity:
            return None
        _, (output, messages), unstamped, stamps, whole = fields
        disk = Disk(self.root)
        confirmed = disk.confirm(unstamped)
        if confirmed is not None:
            stamped = marshal.loads(stamps)
            if (touched := disk.first_changed(stamped)) is None:
                if confirmed == unstamped:
                    return output, messages
                disk.stamps.update(stamped)  # They have just been checked.
            # A file may have been touched and no more, or a young one has settled.
            observations: Observations = marshal.loads(whole)
            first = {asked: was for asked, was in observations.items() if asked[1] == touched}
            confirmed = disk.confirm(first | observations)
        if confirmed is None:
            self.is_stale = True
            return None
        self.save(confirmed, (output, messages))
        return output, messages

    def save(self, observations: Observations, printed: tuple[str, str]) -> None:
        unstamped = {question: answer for question, answer in observations.items() if not answer[1]}
        stamps = sorted(stamps_of(observations), key=_age)
        parts = unstamped, marshal.dumps(stamps), marshal.dumps(observations)
        self._records.put(self._key, (self._identity, printed, *parts))


def _age(stamped: tuple[str, Stamp]) -> int:
    """The source that changed last is the likeliest to change next, and `replay` stops at it."""
    path, stamp = stamped
    return -stamp[1] if stamp and not path.startswith(OUTPUT_FOLDER) else 0
