"""Writes a graph out in Metro's bundle format."""

import json
from typing import NamedTuple

from jsbuild_toolchain.graph import Graph, Module, ModuleId
from jsbuild_toolchain.ids import Ids
from jsbuild_toolchain.maps import debug_id
from jsbuild_toolchain.maps.joined import JoinedMap
from jsbuild_toolchain.request import BundleRequest

_DEFINE = "__d("


class Linked(NamedTuple):
    code: bytes
    map: bytes
    sizes: dict[Module, int]  # The bytes that each module or script takes up.
    debug_id: str


def link(graph: Graph, ids: Ids, request: BundleRequest, header: str = "") -> Linked:
    """`header` runs before any module is defined."""
    lines: list[bytes] = []
    sizes: dict[Module, int] = {}
    source_map = JoinedMap()

    def add_unmapped(code: str) -> None:
        lines.append(code.encode())
        source_map.skip(code.count("\n") + 1)

    def add(module: Module, before: str, after: str) -> None:
        code = module.compiled.code
        lines.append(f"{before}{code}{after}".encode())
        sizes[module] = len(lines[-1]) + 1
        source_map.add(module.compiled.map, module.originals, code.count("\n") + 1, len(before))

    # Node's loader knows a module by its file.
    is_named = request.compile.mode == "development" or request.compile.platform == "node"
    if not request.bases:
        add_unmapped(_prelude(request))
    for script in graph.scripts:
        add(script, "", "")
    if header:
        add_unmapped(header)
    # After the header: a bundle that its guard refuses must not take over its file's id.
    registration = len(lines)
    add_unmapped("")
    for module in graph.modules:
        imports = ",".join(map(_literal, ids.imported_by(module)))
        name = f",{json.dumps(module.relative)}" if is_named else ""
        add(module, _DEFINE, f",{_literal(ids.of(module))},[{imports}]{name});")
    for module_to_run in (*graph.before_main, *graph.entries):
        add_unmapped(f"__r({_literal(ids.of(module_to_run))});")
    identity = debug_id.debug_id_of(b"\n".join(lines))
    lines[registration] = debug_id.registration(identity).encode()
    # Loaders and scripts take the entry's id from the last line.
    lines.insert(-1, debug_id.comment(identity).encode())
    source_map.skip(1)
    document = source_map.encode({"file": f"{request.name}.bundle"} | debug_id.map_fields(identity))
    return Linked(b"\n".join(lines), document, sizes, identity)


def _literal(module_id: ModuleId | None) -> str:
    return str(module_id) if type(module_id) is int else json.dumps(module_id)


def _prelude(request: BundleRequest) -> str:
    mode = request.compile.mode
    if request.compile.platform == "node":  # Programs must find no `__DEV__` or NODE_ENV of ours.
        return "var __BUNDLE_START_TIME__=Date.now(),__METRO_GLOBAL_PREFIX__='';"
    return (
        "var __BUNDLE_START_TIME__="
        "globalThis.nativePerformanceNow?nativePerformanceNow():Date.now(),"
        f"__DEV__={json.dumps(mode == 'development')},"
        "process=globalThis.process||{},__METRO_GLOBAL_PREFIX__='';"
        f'process.env=process.env||{{}};process.env.NODE_ENV=process.env.NODE_ENV||"{mode}";'
    )
