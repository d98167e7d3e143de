"""The part of a bundle's action that concerns other bundles."""

from __future__ import annotations

from collections.abc import Mapping

from jsbuild_engine.job import Job
from jsbuild_engine.observation import sha256
from jsbuild_toolchain.bases import Bases
from jsbuild_toolchain.graph import Graph, Module
from jsbuild_toolchain.manifest import encode_manifest
from jsbuild_toolchain.release.checks import enforce
from jsbuild_toolchain.release.describe import Description
from jsbuild_toolchain.release.guard import entry_name, guard
from jsbuild_toolchain.release.interface import encode_interface
from jsbuild_toolchain.request import INTERFACE, MANIFEST, BundleRequest


class Release:
    def __init__(
        self, job: Job, request: BundleRequest, bases: Bases, graph: Graph, walked: Graph
    ) -> None:
        """Raises when the graph cannot run on every base. `walked` is it before tree shaking."""
        if walked is not graph:  # It still has the import chains.
            enforce(job, Description(job, request, bases, walked, walked).manifest, bases.each)
        description = Description(job, request, bases, graph, walked)
        self._graph = graph
        self._manifest = description.manifest
        enforce(job, self._manifest, bases.each)
        self.ids = description.ids
        entry = entry_name(walked.entries[0], bases.installed.packages)
        self.guard = guard(self._manifest, graph, self.ids, entry)

    def records(self, sizes: Mapping[Module, int], files: Mapping[str, bytes]) -> dict[str, bytes]:
        """The manifest and, of a base, the interface."""
        pairs = zip(self._manifest.modules, self._graph.modules, strict=True)
        manifest = self._manifest._replace(
            modules=tuple([entry._replace(size=sizes[module]) for entry, module in pairs]),
            outputs={name: sha256(data) for name, data in files.items()},
        )
        records = {MANIFEST: encode_manifest(manifest)}
        if manifest.role != "business":
            records[INTERFACE] = encode_interface(manifest, shipped=False)
        return records
