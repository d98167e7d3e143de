"""manifest.json: what a bundle holds."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from jsbuild_engine.observation import sha256
from jsbuild_toolchain.graph import Graph
from jsbuild_toolchain.ids import Ids
from jsbuild_toolchain.link import Linked
from jsbuild_toolchain.names import Names
from jsbuild_toolchain.request import BundleRequest

FORMAT_VERSION = 1


def describe(
    request: BundleRequest,
    graph: Graph,
    names: Names,
    ids: Ids,
    linked: Linked,
    outputs: Mapping[str, bytes],
) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "label": request.label,
        "role": request.role,
        "platform": request.compile.platform,
        "mode": request.compile.mode,
        "module_ids": request.module_ids,
        "entries": [ids.of(entry) for entry in graph.entries],
        "before_main": [ids.of(module) for module in graph.before_main],
        "modules": [
            {
                "name": names.of(module),
                "path": module.relative,
                "id": ids.of(module),
                "size": linked.sizes[module],
                "dependencies": [ids.of(used) for used in module.imports],
            }
            for module in graph.modules
        ],
        "outputs": {name: sha256(data) for name, data in outputs.items()},
    }
