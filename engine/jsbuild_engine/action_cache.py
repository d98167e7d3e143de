"""Results on this machine, found in two steps: a key gives input lists, and those give results."""

from __future__ import annotations

from collections.abc import Iterator

from jsbuild_engine.action import Blob, Result
from jsbuild_engine.blob_store import BlobStore
from jsbuild_engine.keys import list_key
from jsbuild_engine.records import Records
from jsbuild_engine.remote_cache import InputList

# Every miss answers the questions of all the lists.
_LISTS_KEPT = 8


class ActionCache:
    def __init__(self, folder: str, store: BlobStore) -> None:
        self._records = Records(folder)
        self._store = store

    def input_lists(self, key: str) -> Iterator[InputList]:
        for name in self._records.get(key) or []:
            if (inputs := self._records.get(name)) is not None:
                yield inputs

    def fetch(self, result_key: str) -> Result | None:
        stored = self._records.get(result_key)
        if stored is None:
            return None
        result = {name: Blob(*fields) for name, fields in stored.items()}
        return result if all(map(self._store.has, result.values())) else None

    def add(self, key: str, inputs: InputList, result_key: str, result: Result) -> None:
        """Two builds may race on a key's index. The loser's list is lost, which is only a miss."""
        self._records.put(result_key, {name: tuple(blob) for name, blob in result.items()})
        name = list_key(inputs)
        if self._records.get(name) is None:
            self._records.put(name, inputs)
        names = self._records.get(key) or []
        if names[:1] != [name]:
            older = [other for other in names if other != name]
            self._records.put(key, [name, *older][:_LISTS_KEPT])
