"""JavaScript regular expressions that select files, for use in Python."""

from __future__ import annotations

import re

from jsbuild_engine.errors import BuildError

_PIECE = re.compile(r"\\k<(\w+)>|\\.|\[(?:\\.|[^\]\\])*\]|\(\?<(?![=!])|\{,|\$", re.DOTALL)
_SPELLINGS = {"[^]": r"[\s\S]", "[]": "(?!)", "(?<": "(?P<", "{,": r"\{,", "$": r"\Z"}


def python_pattern(source: str, flags: str) -> str:
    """The same pattern in Python's spelling, with its flags in it."""

    def respell(match: re.Match[str]) -> str:
        piece = match[0]
        if match[1]:
            return f"(?P={match[1]})"
        if piece in _SPELLINGS or piece[0] != "[":
            return _SPELLINGS.get(piece, piece)
        # Python reserves these for sets within sets.
        return "[" + re.sub(r"\\.|[\[&~|]", lambda m: "\\" + m[0][-1], piece[1:])

    modes = "".join(flag for flag in "is" if flag in flags)
    pattern = f"(?a{modes})" + "^" * ("y" in flags) + _PIECE.sub(respell, source)
    try:
        re.compile(pattern)
    except re.error as error:
        raise BuildError(
            f"cannot use the pattern /{source}/{flags}: {error.msg}. Write it without that part."
        ) from None
    return pattern
