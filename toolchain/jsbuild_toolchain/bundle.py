"""The action that makes a base or business bundle."""

from __future__ import annotations

import json
from typing import Any

from jsbuild_engine.job import Job
from jsbuild_toolchain.app_config import AppConfig
from jsbuild_toolchain.assets import asset_outputs
from jsbuild_toolchain.bases import Bases, interface
from jsbuild_toolchain.ids import Ids
from jsbuild_toolchain.link import link
from jsbuild_toolchain.manifest import describe
from jsbuild_toolchain.module import HELPER_PREFIX
from jsbuild_toolchain.names import Names
from jsbuild_toolchain.request import ASSETS, INTERFACE, MANIFEST, BundleRequest
from jsbuild_toolchain.visibility import check_visibility
from jsbuild_toolchain.walk import Walk


def build(job: Job, request: BundleRequest) -> None:
    bases = Bases(job, request)
    with job.span("graph"):
        graph = Walk(job, request, AppConfig(job, request), bases).graph()
        check_visibility(job, graph, request)
    with job.span("link"):
        names = Names(graph.modules, bases, job.files)
        ids = Ids(graph, names, request.module_ids, lambda _: request.role == "base")
        linked = link(graph, ids, request)
    with job.span("write"):
        assets = [module.asset for module in graph.modules if module.asset]
        outputs = {
            f"{request.name}.bundle": linked.code,
            f"{request.name}.bundle.map": _json(linked.map),
            **{
                f"{ASSETS}/{name}": data
                for name, data in asset_outputs(assets, request.compile.platform).items()
            },
        }
        outputs[MANIFEST] = _json(describe(request, graph, names, ids, linked, outputs))
        if request.role == "base":
            # Business bundles carry their own helpers: the next base may have no use for one.
            shared = [m for m in graph.modules if not m.path.startswith(HELPER_PREFIX)]
            provided = {names.of(module): ids[module] for module in shared}
            outputs[INTERFACE] = _json(interface(provided, names.copies))
        for name, data in outputs.items():
            job.write(name, data)


def _json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
