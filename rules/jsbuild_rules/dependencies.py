"""The files that a target's `deps` bring."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable

from jsbuild_engine.api import Artifact, Dependency, Source
from jsbuild_rules.providers import FilesInfo


def generated_files(deps: Iterable[Dependency[object]]) -> dict[str, Artifact]:
    """Their outputs, each at the path that it would have in its own package."""
    files: dict[str, Artifact] = {}
    for dependency in deps:
        if isinstance(dependency.info, FilesInfo):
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
    infos = (dependency.info for dependency in deps)
    return {p: Source(p) for info in infos if isinstance(info, FilesInfo) for p in info.sources}
