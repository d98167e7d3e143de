"""The files that a target's `deps` bring."""

import posixpath
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from jsbuild_engine.api import Artifact, Dependency, Source


class LibraryInfo(NamedTuple):
    """A js_library."""

    generated: Mapping[str, Artifact]
    sources: Callable[[], Mapping[str, Source]]  # Globs are expanded only for a command.


def generated_files(deps: Iterable[Dependency[object]]) -> dict[str, Artifact]:
    """Their outputs, each at the path that it would have in its own package."""
    files: dict[str, Artifact] = {}
    for dependency in deps:
        if isinstance(dependency.info, LibraryInfo):
            brought = dependency.info.generated
        else:
            package = dependency.label.package
            brought = {
                posixpath.join(package, output.name).rstrip("/"): output
                for output in dependency.target.outputs
            }
        for path, artifact in brought.items():
            if files.setdefault(path, artifact) != artifact:
                other = files[path].action.owner
                raise dependency.error(f"{other} and {dependency.label} both make {path}")
    return files


def source_files(deps: Iterable[Dependency[object]]) -> dict[str, Source]:
    libraries = (used.info for used in deps if isinstance(used.info, LibraryInfo))
    return {path: source for info in libraries for path, source in info.sources().items()}
