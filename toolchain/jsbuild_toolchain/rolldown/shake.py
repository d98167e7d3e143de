"""Tree shaking: joins a bundle's own modules into one, and drops what nothing uses."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from jsbuild_engine.errors import BuildError
from jsbuild_engine.job import Job
from jsbuild_engine.observation import sha256
from jsbuild_toolchain.chains import nearest_importers
from jsbuild_toolchain.commonjs.es_modules import is_native, may_import_commonjs
from jsbuild_toolchain.graph import Absent, Graph, Joined, Module, Provided, carried, depth_first
from jsbuild_toolchain.maps.joined import Original
from jsbuild_toolchain.module import HELPER_PREFIX, Compiled, Dependency, ModuleMap
from jsbuild_toolchain.request import BundleRequest
from jsbuild_toolchain.resolve import Resolver
from jsbuild_toolchain.resolve.packages import Packages
from jsbuild_toolchain.rolldown.side_effects import may_have_side_effects
from jsbuild_toolchain.rolldown.stars import settled_clashes
from jsbuild_toolchain.transform.calls import Calls, Scheduler
from jsbuild_toolchain.transform.pool import Context, Reply

Imported = Module | Provided | Absent | None

# Where the map sends the code that joins the modules.
_GLUE = Original.of(f"{HELPER_PREFIX}joined.js", b"")


class _Numbered(NamedTuple):
    """Node knows each module by its place in `modules`. The first stands for the entries."""

    modules: list[Imported]
    numbers: dict[Imported, int]


def shake(
    job: Job,
    request: BundleRequest,
    graph: Graph,
    resolver: Resolver,
    is_singleton: Callable[[Module], bool],
) -> Graph:
    """The graph with one module in the place of all that can be joined.

    Its modules must have been compiled as `joinable`.
    """
    loaded = _needing_nodes_loader(job, graph) if request.compile.platform == "node" else []
    apart = _kept_apart(graph, is_singleton, loaded)
    own = {module: None for module in graph.modules if module not in apart}
    if not own:
        return graph
    relative = f"{request.label.removeprefix('//').replace(':', '/').lstrip('/')}.shaken.js"
    joined = Module(f"{job.files.root}/{relative}", relative, None)
    # Node takes the last entry for the main module.
    last = [entry for entry in graph.entries[-1:] if entry not in own]
    first = graph.entries[: len(graph.entries) - len(last)]
    imported = [joined, *first, *(used for module in own for used in module.imports)]
    modules = list(dict.fromkeys(imported))
    numbered = _Numbered(modules, {module: number for number, module in enumerate(modules)})

    entries = "".join(f'import "{at}";' for at in range(len(first)))
    parts: list[dict[str, Any]] = [
        {
            "name": "entries",
            "effects": True,
            "imports": [numbered.numbers[entry] for entry in first],
            "joinable": {"code": entries, "mappings": ""},
        }
    ]
    forms = _joinable_forms(own)
    for module in modules[1:]:
        effects = module in graph.entries or _has_effects(module, resolver)
        parts.append({"name": _stem(module), "effects": effects})
        if isinstance(module, Module) and module in own:
            parts[-1]["imports"] = [numbered.numbers[used] for used in module.imports]
            parts[-1] |= {"joinable": forms[module]} if module in forms else _factory(module)
    importers = nearest_importers(carried(graph.entries), lambda m: carried(m.imports))
    _fill(joined, _join(job, request, parts, modules), numbered, importers)
    roots: list[Module | Provided] = [joined, *last, *graph.before_main]
    return graph._replace(modules=depth_first(roots), entries=[joined, *last])


def _needing_nodes_loader(job: Job, graph: Graph) -> list[Module]:
    """It shows a CommonJS module its own file, its parent and `require.cache`.

    And the joined module imports CommonJS in one way only, which is that of the last entry.
    """
    packages = Packages(job.files)
    way = is_native(graph.entries[-1], packages)
    return [
        module
        for module in graph.modules
        if not module.compiled.joinable
        or (may_import_commonjs(module) and is_native(module, packages) != way)
    ]


def _kept_apart(
    graph: Graph, is_singleton: Callable[[Module], bool], loaded: list[Module]
) -> set[Module]:
    """The modules that need an id of their own, and all that those import."""
    roots: list[Module | Provided] = [*graph.before_main, *loaded]
    for module in graph.modules:
        if module.asset or is_singleton(module):
            roots.append(module)
        for dependency, used in zip(module.compiled.dependencies, module.imports, strict=True):
            if dependency.kind == "weak" and isinstance(used, Module):
                roots.append(used)
    return set(depth_first(roots))


def _joinable_forms(modules: Iterable[Module]) -> dict[Module, dict[str, str]]:
    """Of the modules that behave the same joined. worker/rolldown/joinable.cjs makes them."""
    forms = {m: json.loads(m.compiled.joinable) for m in modules if m.compiled.joinable}
    methods = {name for form in forms.values() for name in form["methods"]}
    return {
        module: {"code": form["code"] + settled_clashes(module), "mappings": form["mappings"]}
        for module, form in forms.items()
        if methods.isdisjoint(form["calls"])
    }


def _has_effects(module: Imported, resolver: Resolver) -> bool:
    if module is None or isinstance(module, Absent):
        return True
    if module.path.startswith(HELPER_PREFIX) or (isinstance(module, Module) and module.asset):
        return False
    return not module.path.startswith("/") or may_have_side_effects(module.path, resolver)


def _stem(module: Imported) -> str:
    path = module.path if isinstance(module, Module | Provided) else "missing"
    *_, folder, name = f"/{path}".split("/")
    stem = name.partition(".")[0]
    # A workspace's folder has another name on each machine.
    if stem == "index" and isinstance(module, Module | Provided) and module.package:
        stem = folder
    return re.sub(r"\W", "_", stem, flags=re.ASCII) or "module"


def _factory(module: Module) -> dict[str, Any]:
    code, (mappings, names, *_) = module.compiled.code, module.compiled.map
    return {"joinable": None, "factory": {"code": code, "mappings": mappings, "names": names}}


def _join(
    job: Job, request: BundleRequest, parts: list[dict[str, Any]], modules: list[Imported]
) -> Reply:
    options = request.compile
    asked = {"operation": "join", "minify": options.minify, "node": options.platform == "node"}
    calls = Calls(job, Context(job.files.root, ()), {})
    scheduler: Scheduler[Reply] = Scheduler(job)
    while True:
        scheduler.start(calls.plain(json.dumps(asked), json.dumps(parts).encode(), dict, False))
        reply = scheduler.next()
        assert reply is not None
        problem = reply.get("error")
        # What Metro accepts and the standard does not still works as a factory.
        for number, message in dict(reply.get("refused", ())).items():
            module = modules[number]
            if number > 0 and isinstance(module, Module) and parts[number].get("joinable"):
                parts[number] |= _factory(module)
            else:
                problem = message
        if problem:
            raise BuildError(
                f"{request.label}: cannot join its modules: {problem}\n"
                "  it builds without `tree_shake`"
            )
        if "refused" not in reply:
            return reply


def _fill(
    joined: Module, reply: Reply, numbered: _Numbered, importers: dict[Module, Module | None]
) -> None:
    modules = numbered.modules
    sizes = dict(reply["sizes"])
    needs = {number: set[str]() for number in reply["needs"]}
    for number in sorted({*reply["live"], *sizes} - {0, *needs}):
        module = modules[number]
        assert isinstance(module, Module)
        joined.parts[module] = Joined(sizes.get(number, 0), importers[module])
        for dependency, used in zip(module.compiled.dependencies, module.imports, strict=True):
            needs.get(numbered.numbers[used], set()).update(dependency.names)
    # A file of which nothing is left may still be how an entry reaches another.
    for _, importer in list(joined.parts.values()):
        while importer and importer not in joined.parts:
            joined.parts[importer] = Joined(0, importers[importer])
            importer = importers[importer]
    joined.imports = [modules[number] for number in needs]
    dependencies = tuple(
        Dependency(_stem(used), "import", used is None, 1, 1, tuple(sorted(names)))
        for used, names in zip(joined.imports, needs.values(), strict=True)
    )
    mappings, names, *state = reply["map"]
    code, source_map = reply["code"], ModuleMap(mappings, tuple(names), *state)
    joined.compiled = Compiled(
        code, sha256(code.encode()), source_map, dependencies, None, (), False
    )
    sources = (modules[number] for number in reply["sources"])
    joined.originals = tuple(
        module.originals[0] if isinstance(module, Module) and module is not joined else _GLUE
        for module in sources
    )
