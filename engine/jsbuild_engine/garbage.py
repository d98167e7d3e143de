"""Keeps the local cache under its size limit, by dropping what was used longest ago."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from jsbuild_engine.errors import UsageError
from jsbuild_engine.folders import remove
from jsbuild_engine.locks import locked
from jsbuild_engine.places import CacheLayout
from jsbuild_engine.records import Records
from jsbuild_engine.sizes import SIZE_FORMS, parse_size

LIMIT_VARIABLE = "JSBUILD_CACHE_SIZE"
DEFAULT_LIMIT = "10 GB"

_HEADROOM = 0.8  # Collecting goes below the limit, so that the next build need not collect too.
_DAY = 24 * 3600
_LEDGER = "00-size"  # The key of the cache's estimated size, and of when it was last measured.
_BYTES_PER_OUTPUT_BYTE = 3  # An output comes with compiled modules and records.


class Collected(NamedTuple):
    freed: int
    kept: int


def size_limit(chosen: str | None = None) -> int:
    text = chosen or os.environ.get(LIMIT_VARIABLE) or DEFAULT_LIMIT
    limit = parse_size(text)
    if limit is None:
        raise UsageError(
            f'{"--max-size" if chosen else LIMIT_VARIABLE}: "{text}" is not {SIZE_FORMS}'
        )
    return limit


def collect(cache: CacheLayout, limit: int, on_wait: Callable[[], None]) -> Collected:
    """Builds hold the cache's lock, shared, so nothing that one is using goes."""
    with locked(cache.root, on_wait=on_wait):
        _remove_leftovers(cache)
        stores = (cache.blobs, cache.actions, cache.state, cache.memo)
        files = sorted(file for store in stores for file in _files(store))
        total = kept = sum(size for _, size, _ in files)
        for _, size, path in files:
            if total <= limit or kept <= limit * _HEADROOM:
                break
            remove(path)
            kept -= size
        Records(cache.state).put(_LEDGER, (kept, time.time()))
    return Collected(total - kept, kept)


def collect_if_due(cache: CacheLayout, new_output_bytes: int) -> None:
    """Walks the cache only once a day, or when it is estimated to have passed its limit."""
    if not new_output_bytes:
        return

    def give_up() -> None:
        raise BlockingIOError

    state, limit = Records(cache.state), size_limit()
    size, measured = state.get(_LEDGER) or (0, 0)
    size += new_output_bytes * _BYTES_PER_OUTPUT_BYTE
    with suppress(OSError):  # The build has succeeded, and a later one will try again.
        state.put(_LEDGER, (size, measured))
        if size > limit or time.time() - measured > _DAY:
            collect(cache, limit, give_up)


def _files(folder: str) -> Iterator[tuple[float, int, str]]:
    """Each file's last use, size and path."""
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                status = os.lstat(f"{parent}/{name}")
                yield max(status.st_atime, status.st_mtime), status.st_size, f"{parent}/{name}"


def _remove_leftovers(cache: CacheLayout) -> None:
    """What killed builds left. An idle worker of `watch` keeps its folder for a day."""
    for entry in os.scandir(cache.staging):
        remove(entry.path)
    for entry in os.scandir(cache.jobs):
        if time.time() - entry.stat().st_mtime > _DAY:
            remove(entry.path)
