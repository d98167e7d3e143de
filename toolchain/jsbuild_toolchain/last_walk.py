"""Spares a bundle its walk when only the bodies of its modules have been edited.

The graph of the last whole walk is kept with all that the walk asked. It holds while every answer
does, but for the content of modules that still import what they did.
"""

from __future__ import annotations

import threading
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from jsbuild_engine.job import Job
from jsbuild_engine.observation import Observations
from jsbuild_toolchain.graph import Graph
from jsbuild_toolchain.request import BundleRequest
from jsbuild_toolchain.stored_graph import restore, store
from jsbuild_toolchain.walk import Walk


class _LastWalk(NamedTuple):
    observations: Observations
    editable: dict[str, int]  # The places in `Graph.modules` of files read for nothing else.
    look_ups: Mapping[str, tuple[tuple[str, ...], str]]  # By table: the keys, and their digest.
    warnings: list[str]
    graph: Any  # As `store` gives it or, in memory, the Graph itself.


_KEPT_IN_MEMORY = 4
_EDITED = ("no file has this digest", None)

# The bundles that were edited last, each with a live graph. A job takes its own out while it runs.
_edited: dict[str, _LastWalk] = {}
_taking = threading.Lock()


def graph_of(job: Job, request: BundleRequest, walk: Walk) -> Graph:
    key = f"walk {job.files.view()} {(request, sorted(job.env.items()))!a}"
    with _taking:
        last = _edited.pop(key, None)
    if last is None and (fields := job.memo.get(key)):
        last = _LastWalk(*fields)
    if last and (edited := _after_edits(job, walk, key, last)):
        if not request.tree_shake:  # Shaking changes modules.
            _keep(key, edited)
        return cast(Graph, edited.graph)
    with job.span("walk"):
        graph = walk.graph()
    sources = job.files.only_sources() - {script.relative for script in graph.scripts}
    asked = {name: tuple(table.asked) for name, table in job.tables.items()}
    last = _LastWalk(
        job.files.observations(),
        {m.relative: at for at, m in enumerate(graph.modules) if m.relative in sources},
        {name: (keys, job.tables[name].digest(keys)) for name, keys in asked.items()},
        job.warnings,
        store(graph),
    )
    job.files.record(last.observations)  # So that both ways end in one input list.
    job.memo.put(key, tuple(last))
    return graph


def _keep(key: str, last: _LastWalk) -> None:
    with _taking:
        _edited[key] = last
        if len(_edited) > _KEPT_IN_MEMORY:
            del _edited[next(iter(_edited))]


def _after_edits(job: Job, walk: Walk, key: str, last: _LastWalk) -> _LastWalk | None:
    """With a live graph. Its edited files count as changed for good: what they read is not kept."""
    if any(job.tables[name].digest(keys) != was for name, (keys, was) in last.look_ups.items()):
        return None
    now = job.files.refresh(last.observations)
    changed = [asked for asked, was in last.observations.items() if now[asked][0] != was[0]]
    if not all(path in last.editable and now[kind, path, rest][0] for kind, path, rest in changed):
        return None
    is_live = isinstance(last.graph, Graph)
    graph = last.graph if is_live else restore(last.graph)
    if not walk.reload([graph.modules[last.editable[path]] for _, path, _ in changed]):
        return None
    for question in changed:
        del now[question]  # The walk has recorded the bytes that it compiled.
    job.files.record(now)
    for name, (keys, _) in last.look_ups.items():
        job.tables[name].asked.update(keys)
    for warning in last.warnings:
        job.warn(warning)
    settled = last.observations | now
    if not is_live and settled != last.observations:
        job.memo.put(key, tuple(last._replace(observations=settled)))  # Spares hashing next time.
    return last._replace(observations=settled | dict.fromkeys(changed, _EDITED), graph=graph)
