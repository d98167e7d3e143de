"""An action's recent input lists: one entry, to which many builders add without a lock.

Neither protocol can compare and swap, so a builder may overwrite what another has just added.
Each therefore looks again after a window of time, and writes until all that it has ever seen is
there. An overwrite comes within the window unless its writer took longer between reading and
writing; that writer knows it, and recovers what it may have erased from the spare slots.
"""

from __future__ import annotations

import random
import re
import time
from collections.abc import Sequence

from jsbuild_engine.remote.server import Server
from jsbuild_engine.remote.transport import DamageError, Digest, Key, OutputFile

RECENT = 32  # An uploaded list stays until at least this many others have been added.
_CAPACITY = 2 * RECENT
_SLOTS = 64
_WINDOW_SECONDS = 0.4
_MAX_ROUNDS = 12

Ages = dict[Digest, int]  # Each list's generation: one more than the highest that its writer saw.


def recent_lists(server: Server, key: str) -> list[Digest]:
    """The newest first."""
    (files,) = server.entries([_head(key)])
    if files is not None and not _parse(files):
        raise DamageError("holds a malformed index")
    return list(_merge(_parse(files)))


def add_list(server: Server, key: str, added: Digest) -> None:
    """The list's blob must be on the server."""
    known: Ages = {}
    seen: list[Ages] = []
    for _ in range(_MAX_ROUNDS):
        started = time.monotonic()
        current = _read(server, [_head(key)])
        if seen[-2:] == [current, current]:  # Some servers take a reader's uploads, and drop them.
            return
        seen.append(current)
        entries = {}
        if not known:
            if added in list(current)[:RECENT]:
                return
            known = {added: max(current.values(), default=0) + 1}
            entries = {_slot(key, byte): _files(known) for byte in bytes.fromhex(added.hash)[:2]}
        known = _merge(known, current)
        if known == current:
            return
        server.put_entries({_head(key): _files(known), **entries})
        if time.monotonic() - started > _WINDOW_SECONDS:
            known = _merge(known, _read(server, [_slot(key, slot) for slot in range(_SLOTS)]))
        time.sleep(_WINDOW_SECONDS * random.uniform(1, 1.5))  # Rivals fall out of step.


def _head(key: str) -> Key:
    return Key.of("index", key)


def _slot(key: str, number: int) -> Key:
    return Key.of("index", key, str(number % _SLOTS))


def _read(server: Server, keys: Sequence[Key]) -> Ages:
    try:
        return _merge(*map(_parse, server.entries(keys)))
    except DamageError:
        return {}  # Writing mends it.


def _merge(*indexes: Ages) -> Ages:
    """The newest lists of all, newest first. The order of merging makes no difference."""
    merged: Ages = {}
    pairs = [(generation, digest) for index in indexes for digest, generation in index.items()]
    for generation, digest in sorted(pairs, reverse=True):
        if len(merged) < _CAPACITY:
            merged.setdefault(digest, generation)
    return merged


def _files(index: Ages) -> list[OutputFile]:
    return [OutputFile(f"{age}-{digest.hash[:16]}", digest) for digest, age in index.items()]


def _parse(files: Sequence[OutputFile] | None) -> Ages:
    names = [(re.fullmatch(r"([0-9]{1,18})-\w{16}", file.path), file) for file in files or ()]
    return {file.digest: int(name[1]) for name, file in names if name}
