"""The text of an import, and the paths made from it."""

from __future__ import annotations

from posixpath import normpath


def is_path(specifier: str) -> bool:
    """Whether a specifier is a relative or absolute path, and not a package's name."""
    return specifier.startswith(("./", "../", "/")) or specifier in (".", "..")


def split_package(specifier: str) -> tuple[str, str]:
    """A bare specifier's package name, and the rest: empty, or with a leading slash."""
    end = specifier.find("/", specifier.find("/") + 1 if specifier.startswith("@") else 0)
    return (specifier, "") if end < 0 else (specifier[:end], specifier[end:])


def join(folder: str, path: str) -> str:
    """A normal absolute path. As in Node, it keeps a closing slash, which asks for a folder."""
    joined = normpath(f"{folder.rstrip('/')}/{path.lstrip('/')}")
    return joined + "/" if path.endswith("/") else joined


def locate(folder: str, specifier: str) -> str:
    """Where a relative or absolute specifier points from a folder."""
    return join("" if specifier.startswith("/") else folder, specifier)


def parent(path: str) -> str:
    """A path's folder; empty above the topmost."""
    return path.rpartition("/")[0]
