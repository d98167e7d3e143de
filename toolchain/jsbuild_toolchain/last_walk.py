"""Spares a bundle its walk when only the bodies of its modules have been edited.

The graph of the last whole walk is kept with all that the walk asked. It holds while every answer
does, but for the content of modules that still import what they did.
"""

import threading
import time
from collections.abc import Mapping
from typing import NamedTuple

from jsbuild_engine.job import Job
from jsbuild_engine.observation import Observations
from jsbuild_toolchain.graph import Graph
from jsbuild_toolchain.request import BundleRequest
from jsbuild_toolchain.stored_graph import restore, store
from jsbuild_toolchain.walk import Walk


class _LastWalk(NamedTuple):
    observations: Observations
    # The files that were read for nothing else: each one's absolute path, and place in the graph.
    editable: dict[str, tuple[str, int]]
    look_ups: Mapping[str, tuple[tuple[str, ...], str]]  # By table: the keys, and their digest.
    warnings: list[str]
    stored: bytes  # The graph. It is decoded while Node compiles.


_KEPT_IN_MEMORY = 4
_HAND_OVER_SECONDS = 0.0005  # Decoding holds the GIL, which the thread that feeds Node needs first.
_EDITED = ("no file has this digest", None)

# The bundles that were edited last, each with a live graph. A job takes its own out while it runs.
_edited: dict[str, tuple[_LastWalk, Graph]] = {}
_taking = threading.Lock()


def graph_of(job: Job, request: BundleRequest, walk: Walk) -> Graph:
    key = f"walk {job.files.view()} {(request, sorted(job.env.items()))!a}"
    with _taking:
        last, live = _edited.pop(key, (None, None))
    if last is None and (fields := job.memo.get(key)):
        last = _LastWalk(*fields)
    if last and (edited := _after_edits(job, walk, key, last, live)):
        if not request.tree_shake:  # Shaking changes modules.
            _keep(key, edited)
        return edited[1]
    with job.span("walk"):
        graph = walk.graph()
    sources = job.files.only_sources() - {script.relative for script in graph.scripts}
    asked = {name: tuple(table.asked) for name, table in job.tables.items()}
    last = _LastWalk(
        job.files.observations(),
        {m.relative: (m.path, at) for at, m in enumerate(graph.modules) if m.relative in sources},
        {name: (keys, job.tables[name].digest(keys)) for name, keys in asked.items()},
        job.warnings,
        store(graph),
    )
    job.files.record(last.observations)  # So that both ways end in one input list.
    job.memo.put(key, tuple(last))
    return graph


def _keep(key: str, edited: tuple[_LastWalk, Graph]) -> None:
    with _taking:
        _edited[key] = edited
        if len(_edited) > _KEPT_IN_MEMORY:
            del _edited[next(iter(_edited))]


def _after_edits(
    job: Job, walk: Walk, key: str, last: _LastWalk, live: Graph | None
) -> tuple[_LastWalk, Graph] | None:
    """Its edited files count as changed for good: what they read is not kept."""
    if any(job.tables[name].digest(keys) != was for name, (keys, was) in last.look_ups.items()):
        return None
    now = job.files.refresh(last.observations)
    changed = [asked for asked, was in last.observations.items() if now[asked][0] != was[0]]
    if not all(path in last.editable and now[kind, path, rest][0] for kind, path, rest in changed):
        return None
    files = [last.editable[path] for _, path, _ in changed]
    finish = walk.recompile([path for path, _ in files])
    if (graph := live) is None:
        time.sleep(_HAND_OVER_SECONDS)
        graph = restore(last.stored)
    if not finish([graph.modules[at] for _, at in files]):
        return None
    for question in changed:
        del now[question]  # The walk has recorded the bytes that it compiled.
    job.files.record(now)
    for name, (keys, _) in last.look_ups.items():
        job.tables[name].asked.update(keys)
    for warning in last.warnings:
        job.warn(warning)
    settled = last.observations | now
    if not live and settled != last.observations:
        job.memo.put(key, tuple(last._replace(observations=settled)))  # Spares hashing next time.
    return last._replace(observations=settled | dict.fromkeys(changed, _EDITED), stored=b""), graph
