"""A digest of jsbuild's own files, so that no result outlives the code that made it."""

from __future__ import annotations

import os
from collections.abc import Sequence

from jsbuild_engine.observation import CONTENT, Disk, Observations, sha256
from jsbuild_engine.records import Records


def digest_code(folders: Sequence[str], state: Records, disk: Disk) -> tuple[str, Observations]:
    """A new file alone changes no result, so folders are listed only once a file has changed."""
    key = sha256(ascii(("own code", folders)).encode())
    last: tuple[str, Observations] = state.get(key) or ("", {})
    digest, known = last
    if known and disk.confirm(known) == known:
        return digest, known
    observed: Observations = {}
    listing = []
    for top in folders:
        for folder, children, names in os.walk(top):
            children[:] = sorted(set(children) - {"__pycache__", "node_modules"})
            for name in sorted(names):
                if name.startswith("."):
                    continue
                question = (CONTENT, f"{folder}/{name}", ())
                answer = observed[question] = disk.refresh(question, known.get(question))
                listing.append(f"{folder[len(top) :]}/{name} {answer[0]}")
    digest = sha256("\n".join(listing).encode())
    _compile([question[1] for question in observed if observed[question] != known.get(question)])
    state.put(key, (digest, observed))
    return digest, observed


def _compile(paths: list[str]) -> None:
    """Workers cannot write bytecode from inside the sandbox, and not every installer does."""
    for path in paths:
        if path.endswith(".py") and _lacks_bytecode(path):
            import compileall

            compileall.compile_file(path, quiet=2)


def _lacks_bytecode(path: str) -> bool:
    """Spares each build into an empty cache the import of `compileall`, and its reads."""
    from importlib.util import cache_from_source

    try:
        return os.stat(cache_from_source(path)).st_mtime_ns < os.stat(path).st_mtime_ns
    except OSError:
        return os.access(os.path.dirname(path), os.W_OK)
