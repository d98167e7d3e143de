"""Colour on standard error. A build with nothing to do imports this, so it imports little."""

from __future__ import annotations

import os
import sys

BOLD, DIM, RED, GREEN, YELLOW, CYAN = "1", "2", "31", "32", "33", "36"


def is_terminal() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def is_wanted() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return is_terminal() or os.environ.get("FORCE_COLOR", "") not in ("", "0", "false")


def paint(text: str, *styles: str) -> str:
    return f"\x1b[{';'.join(styles)}m{text}\x1b[0m" if text and is_wanted() else text
