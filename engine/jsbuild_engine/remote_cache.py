"""What the engine asks of a cache that machines share. `remote/` speaks the protocols."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Protocol

from jsbuild_engine.action import Result
from jsbuild_engine.attributes import attribute
from jsbuild_engine.observation import Question

InputList = tuple[Question, ...]  # Sorted.


@dataclass(frozen=True, kw_only=True)
class RemoteSettings:
    """The cache that machines share."""

    SHORTHAND: ClassVar[str] = "url"

    url: str = attribute("The server: http(s)://... or grpc(s)://...", "")
    upload: bool = attribute("Whether builds write to it, as with --remote-upload.", False)
    headers: Mapping[str, str] = attribute("Headers, each with the variable that holds it.", {})
    ca_file: str = attribute("A PEM file with the certificate authorities to trust.", "")
    timeout: int = attribute("Seconds that a slow or silent server may cost a build, in all.", 6)


class RemoteCache(Protocol):
    """Called from many threads. A fault is a miss and one warning, never an exception."""

    has_failed: bool  # After `close`: whether the build had to do without the server.

    def find(
        self, key: str, discovers: bool, result_key: Callable[[InputList], str]
    ) -> tuple[InputList, Result] | None:
        """A recent list of the key that has a result today. Its blobs are then in the local store.

        An action that `discovers` no inputs has only the empty list.
        """

    def upload(self, key: str, inputs: InputList | None, result_key: str, result: Result) -> None:
        """Shares a result in the background, if uploads are on and the server lacks it.

        `inputs` is None for an action that discovers none, and so needs no list.
        """

    def close(self) -> Mapping[str, int]:
        """Waits for uploads. Gives counts of hits, misses and bytes for the build's `stats`."""
