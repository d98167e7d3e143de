"""Every error that a user can cause. Only the command line prints them."""

from __future__ import annotations

TYPE_CHECKING = False  # A build with nothing to do cannot afford to import `typing`.
if TYPE_CHECKING:
    from collections.abc import Iterable


class JsbuildError(Exception):
    """A message that says where, what, and how to mend it."""

    exit_code = 1


class BuildError(JsbuildError):
    """An action or a check failed."""

    @staticmethod
    def from_os(error: OSError) -> BuildError:
        import errno

        where = f"{error.filename}: " if error.filename else ""
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        hint = ". Free some space: `jsbuild gc` shrinks the cache." if full else ""
        return BuildError(f"{where}{error.strerror or error}{hint}")


class SettingError(BuildError):
    """An action found fault with an attribute. The engine adds where the BUILD file sets it."""

    def __init__(self, attribute: str, problem: str) -> None:
        super().__init__(problem)
        self.attribute = attribute


class UsageError(JsbuildError):
    """A wrong command line, WORKSPACE or BUILD.yaml."""

    exit_code = 2


class TransientError(BuildError):
    """A fault that the engine mends by starting the build again."""


class InputChangedError(TransientError):
    """An action saw two versions of one input."""

    def __init__(self, path: str) -> None:
        super().__init__(f"{path} keeps changing during the build. Build again once it is saved.")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence, with its leading space, that suggests the closest known word; or nothing."""
    import difflib

    by_lower_case = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f' Did you mean "{by_lower_case[close[0]]}"?' if close else ""
