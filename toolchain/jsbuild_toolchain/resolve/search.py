"""What Metro's and Node's searches share: their answers, and a trail for explaining a failure."""

from typing import Literal, NamedTuple, Protocol


class Resolution(NamedTuple):
    kind: Literal["source", "asset", "empty", "builtin"]
    # A real absolute path. An asset's is that of its first variant; a built-in's is its name.
    path: str


class DeadEnd(Exception):
    """A package rules the import out, so that no other place is tried."""

    def __init__(self, folder: str, reason: str) -> None:
        self.folder = folder
        self.reason = reason  # A sentence whose subject is the folder's package.json.


class Attempt(NamedTuple):
    path: str
    suffixes: str  # What was put after the path, in a shell's brace notation.


class Search(Protocol):
    # None unless a failure is being explained.
    trail: list[Attempt] | None
    endings: tuple[str, ...]  # A file with none of them cannot be imported.

    def find(self, specifier: str, folder: str, is_import: bool) -> Resolution | None:
        """Where a specifier leads from a real folder. May raise DeadEnd."""

    def exclusion(self, path: str) -> str:
        """Why an existing file cannot be imported, if it cannot."""
