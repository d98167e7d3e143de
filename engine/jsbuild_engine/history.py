"""Each action's last run in this checkout: the stamps that spare hashing, and why it ran."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from jsbuild_engine.action import Action
from jsbuild_engine.observation import (
    CONTENT,
    ENTRIES,
    EXECUTABLE,
    LISTING,
    LOCATION,
    Answer,
    Observations,
    Question,
    sha256,
)
from jsbuild_engine.workspace import Workspace


class LastRun(NamedTuple):
    parts: dict[str, str]
    sources: Observations  # Of the declared source files.
    discovered: Observations  # In the order of the input list.
    result_key: str
    status: str  # How the result came about, when it was new to this checkout.
    reasons: list[str]  # How it differed from the run before.


class History:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def _key(self, action: Action) -> str:
        place = self._workspace.root, self._workspace.config_name
        return sha256(ascii((*place, str(action.owner), action.name)).encode())

    def get(self, action: Action) -> LastRun | None:
        fields = self._workspace.state.get(self._key(action))
        return LastRun(*fields) if fields and len(fields) == len(LastRun._fields) else None

    def put(self, action: Action, run: LastRun) -> None:
        self._workspace.state.put(self._key(action), tuple(run))


def differences(
    last: LastRun | None, parts: Mapping[str, str], answer: Callable[[Question], Answer]
) -> list[str]:
    """What is not as it was, down to the file or setting."""
    if last is None:
        return ["it had not been built in this checkout"]
    found = [
        _part_change(name, last.parts.get(name), parts.get(name))
        for name in last.parts | dict(parts)
        if last.parts.get(name) != parts.get(name)
    ]
    for question, (before, _) in last.discovered.items():
        if (now := answer(question)[0]) != before:
            found += _answer_changes(question, before, now)
    return list(dict.fromkeys(found))


def _part_change(name: str, before: str | None, now: str | None) -> str:
    if before is None or now is None:
        return f"{name} was {'added' if before is None else 'removed'}"
    values = f" from {before} to {now}" if name.startswith(("setting", "the ")) else ""
    return f"{name} changed{values}"


def _answer_changes(question: Question, before: str, now: str) -> list[str]:
    kind, path, _ = question
    if kind in (CONTENT, EXECUTABLE):
        return [f"{path} {'changed' if now or kind == EXECUTABLE else 'was removed'}"]
    if kind in (ENTRIES, LISTING):
        old, new = (dict(e.split("/", 1) for e in text.split("\0") if e) for text in (before, now))
        return [
            _part_change(f"{path}/{name}".removeprefix("./"), old.get(name), new.get(name))
            for name in old | new
            if old.get(name) != new.get(name)
        ]
    return ["the workspace moved" if kind == LOCATION else f"what it uses of {path} changed"]
