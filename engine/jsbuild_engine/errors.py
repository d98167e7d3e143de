"""Every error that a user can cause. Only the command line prints them."""

from __future__ import annotations

from collections.abc import Iterable


class JsbuildError(Exception):
    """A message that says where, what, and how to mend it."""

    exit_code = 1


class BuildError(JsbuildError):
    """An action or a check failed."""


class UsageError(JsbuildError):
    """A wrong command line, WORKSPACE or BUILD.yaml."""

    exit_code = 2


class InputChangedError(BuildError):
    """An action saw two versions of one input. The engine runs it again in a new process."""

    def __init__(self, path: str) -> None:
        super().__init__(f"{path} keeps changing during the build. Build again once it is saved.")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence, with its leading space, that suggests the closest known word; or nothing."""
    import difflib

    by_lower_case = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f' Did you mean "{by_lower_case[close[0]]}"?' if close else ""
