"""A walked graph as bytes, which the memo can hold."""

from __future__ import annotations

import marshal
from typing import Any

from jsbuild_toolchain.assets.asset import Asset, Variant
from jsbuild_toolchain.graph import Absent, Graph, Module, Provided
from jsbuild_toolchain.maps.joined import Original
from jsbuild_toolchain.module import Compiled, Dependency, ModuleMap
from jsbuild_toolchain.resolve import Package

_Node = Module | Provided | Absent | None


def store(graph: Graph) -> bytes:
    """Nodes refer to each other by their places in one list, so that no cycle or depth matters."""
    modules = [*graph.scripts, *graph.modules]
    used = [*graph.before_main, *graph.entries, *(i for m in graph.modules for i in m.imports)]
    nodes: list[_Node] = list(dict.fromkeys([*modules, *used]))
    place = {node: at for at, node in enumerate(nodes)}.__getitem__
    stored = (
        [(*_head(module), *_body(module), list(map(place, module.imports))) for module in modules],
        [_outsider(node) for node in nodes[len(modules) :]],
        [list(map(place, part)) for part in graph],
    )
    return marshal.dumps(stored)


def restore(stored: bytes) -> Graph:
    carried, outsiders, parts = marshal.loads(stored)
    nodes: list[Any] = [_module(*fields[:3]) for fields in carried]
    for fields in outsiders:
        if fields and len(fields) == len(Provided._fields):
            nodes.append(Provided._make([*fields[:-1], fields[-1] and Package._make(fields[-1])]))
        else:
            nodes.append(fields and Absent(_module(*fields)))
    for module, (*_, asset, compiled, originals, imports) in zip(nodes, carried, strict=False):
        code, digest, map, dependencies, *rest = compiled
        needs = tuple([Dependency._make(fields) for fields in dependencies])
        module.compiled = Compiled(code, digest, ModuleMap._make(map), needs, *rest)
        module.originals = tuple([Original._make(fields) for fields in originals])
        module.imports = [nodes[at] for at in imports]
        if asset:
            module.asset = Asset._make([*asset[:-1], tuple(Variant._make(v) for v in asset[-1])])
    return Graph(*([nodes[at] for at in part] for part in parts))


def _head(module: Module) -> tuple[Any, ...]:
    return module.path, module.relative, module.package and tuple(module.package)


def _module(path: str, relative: str, package: Any) -> Module:
    return Module(path, relative, package and Package._make(package))


def _body(module: Module) -> tuple[Any, ...]:
    asset, (code, digest, source_map, dependencies, *rest) = module.asset, module.compiled
    return (
        asset and (*asset[:-1], list(map(tuple, asset.variants))),
        (code, digest, tuple(source_map), list(map(tuple, dependencies)), *rest),
        list(map(tuple, module.originals)),
    )


def _outsider(node: _Node) -> tuple[Any, ...] | None:
    if isinstance(node, Provided):
        return (*node[:-1], node.package and tuple(node.package))
    return _head(node.module) if isinstance(node, Absent) else None
