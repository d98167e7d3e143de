"""Which versions of a package can stand in for each other. runtime/guard.js has the same rule."""

from __future__ import annotations

import re

_RELEASE = re.compile(r"([0-9]{1,15})\.([0-9]{1,15})\.[0-9]+(?:\+.*)?")


def series(version: str) -> str:
    """What a breaking release changes: "4" of 4.17.21, "0.81" of 0.81.4, and all of 0.0.3."""
    release = _RELEASE.fullmatch(version)
    if not release:
        return version
    major, minor = release.groups()
    return major if major != "0" else f"0.{minor}" if minor != "0" else version


def is_compatible(present: str, built_with: str) -> bool:
    """Patch releases add nothing, so any will do. An earlier minor release may lack features."""
    if not present or not built_with:
        return True
    ours, theirs = _RELEASE.fullmatch(present), _RELEASE.fullmatch(built_with)
    lacks_features = ours and theirs and int(ours[2]) < int(theirs[2])
    return series(present) == series(built_with) and not lacks_features
