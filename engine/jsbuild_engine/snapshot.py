"""All that one command's last success depended on, so that repeating it loads next to nothing."""

from __future__ import annotations

import marshal
import os
import sys
import zlib

from jsbuild_engine.observation import (
    CONTENT,
    OUTPUT_FOLDER,
    Answer,
    Disk,
    Observations,
    Question,
    Stamp,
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
        if confirmed == unstamped and self._all_hold(marshal.loads(stamps)):
            return output, messages
        # A file may have been touched and no more, or a young one has settled.
        if confirmed is None or (confirmed := disk.confirm(marshal.loads(whole))) is None:
            self.is_stale = True
            return None
        self.save(confirmed, (output, messages))
        return output, messages

    def _all_hold(self, stamps: list[tuple[str, Stamp]]) -> bool:
        """`Disk.confirm` for when nothing has changed, with no answer to load or compare."""
        root, stat = os.open(self.root, os.O_RDONLY), os.stat
        try:
            for path, stamp in stamps:
                now = stat(path, dir_fd=root)
                if stamp != (now.st_size, now.st_mtime_ns, now.st_ctime_ns, now.st_ino):
                    return False
        except OSError:
            return False
        finally:
            os.close(root)
        return True

    def save(self, observations: Observations, printed: tuple[str, str]) -> None:
        observations = dict(sorted(observations.items(), key=_age))
        unstamped = {question: answer for question, answer in observations.items() if not answer[1]}
        stamps = [(question[1], stamp) for question, (_, stamp) in observations.items() if stamp]
        parts = unstamped, marshal.dumps(stamps), marshal.dumps(observations)
        self._records.put(self._key, (self._identity, printed, *parts))


def _age(observation: tuple[Question, Answer]) -> int:
    """The source that changed last is the likeliest to change next, and `replay` stops at it."""
    (kind, path, _), (_, stamp) = observation
    if kind != CONTENT or path.startswith(OUTPUT_FOLDER):
        return 0
    return -stamp[1] if stamp else -sys.maxsize
