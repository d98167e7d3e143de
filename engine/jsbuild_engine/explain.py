"""Why each action last ran, and what has changed since. Runs nothing."""

from __future__ import annotations

from typing import NamedTuple

from jsbuild_engine.action import Action, Result
from jsbuild_engine.action_cache import ActionCache
from jsbuild_engine.action_state import ActionState
from jsbuild_engine.blob_store import BlobStore
from jsbuild_engine.history import History, differences
from jsbuild_engine.labels import Label
from jsbuild_engine.target import Target, with_dependencies
from jsbuild_engine.workspace import Workspace


class Explanation(NamedTuple):
    action: Action
    status: str | None  # How its last new result came about; None if it has none.
    reasons: list[str]
    changes: list[str]  # Since then, with its prerequisites' results taken as they last were.
    awaits: list[Label]  # The owners of prerequisites whose results may be about to change.


def explain(workspace: Workspace, targets: list[Target]) -> list[Explanation]:
    store = BlobStore(workspace.cache.blobs)
    cache, history = ActionCache(workspace.cache.actions, store), History(workspace)
    results: dict[Action, Result] = {}
    unsettled: set[Action] = set()
    explanations = []
    for target in with_dependencies(targets):
        for action in target.actions:
            last = history.get(action)
            if last is None:
                explanations.append(Explanation(action, None, [], [], []))
                continue
            if missing := [needed for needed in action.prerequisites() if needed not in results]:
                changes = [f"{needed.owner} must be built first" for needed in missing]
            else:
                now = ActionState(action, results, last, workspace, store)
                changes = differences(last, now.parts, now.answer)
            if (result := cache.fetch(last.result_key)) is None:
                changes.append("its result has left the cache")
            else:
                results[action] = result
            awaits = sorted({one.owner for one in action.prerequisites() if one in unsettled})
            if changes or awaits:
                unsettled.add(action)
            explanations.append(Explanation(action, last.status, last.reasons, changes, awaits))
    return explanations
