"""Brings one action up to date: from the local cache, from the remote one, or by running it."""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from jsbuild_engine.action import Action, Result, Source
from jsbuild_engine.action_cache import ActionCache
from jsbuild_engine.action_state import ActionState
from jsbuild_engine.blob_store import BlobStore
from jsbuild_engine.errors import BuildError, InputChangedError
from jsbuild_engine.executor import Executor
from jsbuild_engine.history import History, LastRun, differences
from jsbuild_engine.keys import result_key
from jsbuild_engine.observation import LOCATION, Observations
from jsbuild_engine.remote_cache import InputList, RemoteCache
from jsbuild_engine.report import Status
from jsbuild_engine.workspace import Workspace


class Outcome(NamedTuple):
    result: Result
    status: Status
    observations: Observations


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
        self.asked_by_failures: list[Observations] = []  # A change to these may mend the action.

    def run(self, action: Action, results: Mapping[Action, Result]) -> Outcome:
        """`results` holds those of the action's prerequisites."""
        last = self._history.get(action)
        now = ActionState(action, results, last, self._workspace, self._store)
        reasons = differences(last, now.parts, now.answer)

        status: Status = "cached"
        if last and not reasons and (result := self._cache.fetch(last.result_key)) is not None:
            hit = _Hit(result, last.result_key, now.answers(last.discovered))
            run = last._replace(sources=now.sources, discovered=hit.discovered)
        else:
            try:
                hit, status = self._obtain(action, now)
            except (BuildError, OSError):
                self.asked_by_failures.append(
                    now.sources | now.answers(last.discovered if last else ())
                )
                raise
            reasons = reasons or ["its result had left the cache"]
            run = LastRun(now.parts, now.sources, hit.discovered, hit.result_key, status, reasons)
        if run != last:
            self._history.put(action, run)
        if self._remote and status != "remote" and (LOCATION, ".", ()) not in hit.discovered:
            listed = tuple(hit.discovered) if action.discovers else None
            self._remote.upload(now.key, listed, hit.result_key, hit.result)
        return Outcome(hit.result, status, now.sources | hit.discovered)

    def _obtain(self, action: Action, now: ActionState) -> tuple[_Hit, Status]:
        if hit := _search(self._cache, action, now):
            return hit, "cached"
        status: Status = "remote"
        hit = _download(self._remote, action, now) if self._remote else None
        if not hit:
            self._keep_sources(action, now.inputs.files)
            result, read = self._executor.execute(
                action, now.inputs, now.stamps(), self._workspace, self._store
            )
            listed = tuple(sorted(read))
            discovered = {question: read[question] for question in listed}
            hit, status = _Hit(result, result_key(now.key, listed, read), discovered), "built"
        self._cache.add(now.key, tuple(hit.discovered), hit.result_key, hit.result)
        return hit, status

    def _keep_sources(self, action: Action, files: Result) -> None:
        """Actions get source files from the store, so they see the bytes that were hashed."""
        for name, item in action.inputs.items():
            if isinstance(item, Source):
                with open(os.path.join(self._workspace.root, item.path), "rb") as file:
                    if self._store.add(file.read()).digest != files[name].digest:
                        raise InputChangedError(item.path)


def _search(cache: ActionCache, action: Action, now: ActionState) -> _Hit | None:
    lists: Iterable[InputList] = cache.input_lists(now.key) if action.discovers else [()]
    for listed in lists:
        key = now.result_key(listed)
        if (result := cache.fetch(key)) is not None:
            return _Hit(result, key, now.answers(listed))
    return None


def _download(remote: RemoteCache, action: Action, now: ActionState) -> _Hit | None:
    if found := remote.find(now.key, action.discovers, now.result_key):
        listed, result = found
        return _Hit(result, now.result_key(listed), now.answers(listed))
    return None
