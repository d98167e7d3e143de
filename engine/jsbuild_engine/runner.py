"""Brings one action up to date: from the local cache, from the remote one, or by running it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from jsbuild_engine.action import Action, Artifact, Blob, Call, Result, Source, select
from jsbuild_engine.action_cache import ActionCache
from jsbuild_engine.blob_store import BlobStore
from jsbuild_engine.errors import InputChangedError
from jsbuild_engine.executor import Executor
from jsbuild_engine.history import History, LastRun, differences
from jsbuild_engine.keys import Inputs, declared_key, declared_parts, result_key
from jsbuild_engine.observation import (
    CONTENT,
    EXECUTABLE,
    LOCATION,
    LOOKUP,
    Answer,
    Disk,
    Observations,
    Question,
)
from jsbuild_engine.remote_cache import InputList, RemoteCache
from jsbuild_engine.report import Status
from jsbuild_engine.table import Table
from jsbuild_engine.workspace import Workspace


class Outcome(NamedTuple):
    result: Result
    status: Status
    observations: Observations


class _Answers:
    """Today's answers for one action, each found once."""

    def __init__(self, disk: Disk, store: BlobStore, tables: Result, known: Observations) -> None:
        self._disk = disk
        self._store = store
        self._tables = tables
        self._known = known
        self._found: Observations = {}

    def __call__(self, question: Question) -> Answer:
        if (answer := self._found.get(question)) is None:
            answer = self._found[question] = self._find(question)
        return answer

    def _find(self, question: Question) -> Answer:
        kind, name, keys = question
        if kind != LOOKUP:
            return self._disk.refresh(question, self._known.get(question))
        if name not in self._tables:
            return "", None
        return Table.from_blob(self._store.verified_path(self._tables[name])).digest(keys), None


class _Hit(NamedTuple):
    result: Result
    result_key: str
    discovered: Observations


class Runner:
    def __init__(
        self, workspace: Workspace, store: BlobStore, executor: Executor, remote: RemoteCache | None
    ) -> None:
        self._workspace = workspace
        self._store = store
        self._executor = executor
        self._remote = remote
        self._cache = ActionCache(workspace.cache.actions, store)
        self._history = History(workspace)

    def run(self, action: Action, results: Mapping[Action, Result]) -> Outcome:
        """`results` holds those of the action's prerequisites."""
        last = self._history.get(action)
        inputs, sources = self._inputs(action, results, last.sources if last else {})
        parts = declared_parts(action, inputs, self._workspace)
        key = declared_key(parts)
        known = last.discovered if last else {}
        answers = _Answers(self._workspace.disk, self._store, inputs.tables, known)
        reasons = differences(last, parts, answers)

        status: Status = "cached"
        if last and not reasons and (result := self._cache.fetch(last.result_key)) is not None:
            hit = _Hit(result, last.result_key, {question: answers(question) for question in known})
            run = last._replace(sources=sources, discovered=hit.discovered)
        else:
            hit, status = self._obtain(action, inputs, key, answers)
            reasons = reasons or ["its result had left the cache"]
            run = LastRun(parts, sources, hit.discovered, hit.result_key, status, reasons)
        if run != last:
            self._history.put(action, run)
        if self._remote and status != "remote" and (LOCATION, ".", ()) not in hit.discovered:
            listed = tuple(hit.discovered) if isinstance(action.step, Call) else None
            self._remote.upload(key, listed, hit.result_key, hit.result)
        return Outcome(hit.result, status, sources | hit.discovered)

    def pending_changes(self, action: Action, results: Mapping[Action, Result]) -> list[str]:
        """How the action differs now from its last run, with nothing run."""
        last = self._history.get(action)
        inputs, _ = self._inputs(action, results, last.sources if last else {})
        known = last.discovered if last else {}
        answers = _Answers(self._workspace.disk, self._store, inputs.tables, known)
        return differences(last, declared_parts(action, inputs, self._workspace), answers)

    def _obtain(
        self, action: Action, inputs: Inputs, key: str, answers: _Answers
    ) -> tuple[_Hit, Status]:
        discovers = isinstance(action.step, Call)
        if hit := _search(self._cache, key, discovers, answers):
            return hit, "cached"
        status: Status = "remote"
        hit = _search(self._remote, key, discovers, answers) if self._remote else None
        if not hit:
            self._keep_sources(action, inputs.files)
            result, observed = self._executor.execute(action, inputs, self._workspace, self._store)
            listed = tuple(sorted(observed))
            discovered = {question: observed[question] for question in listed}
            hit, status = _Hit(result, result_key(key, listed, observed), discovered), "built"
        self._cache.add(key, tuple(hit.discovered), hit.result_key, hit.result)
        return hit, status

    def _inputs(
        self, action: Action, results: Mapping[Action, Result], known: Observations
    ) -> tuple[Inputs, Observations]:
        sources: Observations = {}

        def ask(question: Question) -> str:
            sources[question] = self._workspace.disk.refresh(question, known.get(question))
            return sources[question][0]

        def resolve(named: Mapping[str, Artifact | Source]) -> Result:
            files: Result = {}
            for name, item in named.items():
                if isinstance(item, Artifact):
                    files |= select(results[item.action], item.name, name)
                else:  # Its size is not needed: it is never a result.
                    executable = bool(ask((EXECUTABLE, item.path, ())))
                    files[name] = Blob(ask((CONTENT, item.path, ())), 0, executable)
            return files

        step = action.step
        tables, generated = (step.tables, step.generated) if isinstance(step, Call) else ({}, {})
        return Inputs(resolve(action.inputs), resolve(tables), resolve(generated)), sources

    def _keep_sources(self, action: Action, files: Result) -> None:
        """Actions get source files from the store, so they see the bytes that were hashed."""
        for name, item in action.inputs.items():
            if isinstance(item, Source):
                with open(os.path.join(self._workspace.root, item.path), "rb") as file:
                    if self._store.add(file.read()).digest != files[name].digest:
                        raise InputChangedError(item.path)


def _search(
    cache: ActionCache | RemoteCache, key: str, discovers: bool, answers: _Answers
) -> _Hit | None:
    lists: Iterable[InputList] = cache.input_lists(key) if discovers else [()]
    for listed in lists:
        discovered = {question: answers(question) for question in listed}
        found_key = result_key(key, listed, discovered)
        if (result := cache.fetch(found_key)) is not None:
            return _Hit(result, found_key, discovered)
    return None
