"""Holds a library's imports of the workspace's own files to each js_library's `visibility`."""

from __future__ import annotations

from collections.abc import Mapping

from jsbuild_engine.job import Job
from jsbuild_toolchain.graph import Graph, Module
from jsbuild_toolchain.module import Dependency
from jsbuild_toolchain.rolldown.imports import position_of
from jsbuild_toolchain.visibility import check_visibility


def check_imports(
    job: Job, label: str, entry: str, imports: list[list[str]], sources: Mapping[str, str]
) -> None:
    """Each import is the file that has it, its specifier, and the file that it leads to."""
    files = job.files
    paths = [entry, *sorted({path for origin, _, file in imports for path in (origin, file)})]
    modules = {path: Module(path, files.relative(path), None) for path in paths}
    for origin, specifier, file in sorted(imports):
        module = modules[origin]
        # A plugin may have made the importer up.
        line, column = position_of(specifier, sources.get(origin, ""))
        dependency = Dependency(specifier, "import", False, line, column, ())
        dependencies = (*module.compiled.dependencies, dependency)
        module.compiled = module.compiled._replace(dependencies=dependencies)
        module.imports.append(modules[file])
    check_visibility(job, Graph([], list(modules.values()), [], [modules[entry]]), label)
