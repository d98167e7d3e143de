"""An input of which only the keys that were looked up count, so most changes rebuild nothing."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from jsbuild_engine.observation import sha256


class Table:
    """A JSON object that another action wrote."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values
        self.asked: set[str] = set()

    @classmethod
    def from_blob(cls, path: str) -> Table:
        return cls(_parse(path))

    def get(self, key: str) -> Any:
        """The value, or None."""
        self.asked.add(key)
        return self._values.get(key)

    def digest(self, keys: Iterable[str]) -> str:
        return sha256(json.dumps([self._values.get(key) for key in keys], sort_keys=True).encode())


@lru_cache(maxsize=16)  # A blob's path names its content.
def _parse(path: str) -> Any:
    with open(path, "rb") as file:
        return json.load(file)
