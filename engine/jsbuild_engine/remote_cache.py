"""What the engine asks of a cache that machines share. `remote/` speaks the protocols."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Protocol

from jsbuild_engine.action import Result
from jsbuild_engine.attributes import attribute
from jsbuild_engine.observation import Question

InputList = tuple[Question, ...]  # Sorted.


@dataclass(frozen=True, kw_only=True)
class RemoteSettings:
    SHORTHAND: ClassVar[str] = "url"

    url: str = attribute("The server: http(s)://... or grpc(s)://...", "")
    upload: bool = attribute("Whether builds write to it, as with --remote-upload.", False)


class RemoteCache(Protocol):
    """Called from many threads. A fault is a miss and one warning, never an exception."""

    def input_lists(self, key: str) -> Iterable[InputList]:
        """The lists that recent runs of a declared key read, newest first."""

    def fetch(self, result_key: str) -> Result | None:
        """A result, once all its blobs are verified and in the local store."""

    def upload(self, key: str, inputs: InputList | None, result_key: str, result: Result) -> None:
        """Shares a result in the background, if uploads are on and the server lacks it.

        `inputs` is None for an action that discovers none, and so needs no list.
        """

    def close(self) -> Mapping[str, int]:
        """Waits for uploads. Gives counts of hits, misses and bytes for the build's `stats`."""
