"""The action that makes a base or business bundle."""

from __future__ import annotations

from jsbuild_engine.job import Job
from jsbuild_toolchain.app_config import AppConfig
from jsbuild_toolchain.assets import asset_outputs
from jsbuild_toolchain.bases import Bases
from jsbuild_toolchain.last_walk import graph_of
from jsbuild_toolchain.link import link
from jsbuild_toolchain.release.singletons import Singletons
from jsbuild_toolchain.release.stage import Release
from jsbuild_toolchain.request import ASSETS, BundleRequest
from jsbuild_toolchain.visibility import check_visibility
from jsbuild_toolchain.walk import Walk


def build(job: Job, request: BundleRequest) -> None:
    request = request._replace(compile=request.compile._replace(joinable=request.tree_shake))
    bases = Bases(job, request)
    for_node = request.compile.platform == "node"
    if for_node:
        from jsbuild_toolchain.commonjs.addons import addon_outputs
        from jsbuild_toolchain.commonjs.arrival import arrival
        from jsbuild_toolchain.commonjs.walk import NodeWalk
    with job.span("graph"):
        app = AppConfig(job, request)
        walk = (NodeWalk if for_node else Walk)(job, request, app, bases)
        graph = walked = graph_of(job, request, walk)
        check_visibility(job, graph, request.label, request.compile.platform)
    if request.tree_shake:
        from jsbuild_toolchain.rolldown.shake import shake

        with job.span("shake"):
            singletons = Singletons(request, bases, walked.modules)
            graph = shake(job, request, walked, app.resolver, singletons.covers)
    with job.span("link"):
        release = Release(job, request, bases, graph, walked)
        header = release.guard + (
            arrival(job.files, request, graph, walked, release.ids) if for_node else ""
        )
        linked = link(graph, release.ids, request, header=header)
    with job.span("write"):
        assets = [module.asset for module in graph.modules if module.asset]
        outputs = {
            f"{request.name}.bundle": linked.code,
            f"{request.name}.bundle.map": linked.map,
            **{
                f"{ASSETS}/{name}": data
                for name, data in asset_outputs(assets, request.compile.platform).items()
            },
            **(addon_outputs(job.files, graph) if for_node else {}),
        }
        outputs |= release.records(linked.sizes, outputs)
        for name, data in outputs.items():
            job.write(name, data)
