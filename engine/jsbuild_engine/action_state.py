"""An action's inputs as they are now: the declared ones, and answers to what it once asked."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from jsbuild_engine.action import Action, Artifact, Blob, Result, Source, select
from jsbuild_engine.blob_store import BlobStore
from jsbuild_engine.history import LastRun
from jsbuild_engine.keys import Inputs, declared_key, declared_parts, result_key
from jsbuild_engine.observation import (
    CONTENT,
    EXECUTABLE,
    LOOKUP,
    Answer,
    Observations,
    Question,
    Stamps,
    stamps_of,
)
from jsbuild_engine.remote_cache import InputList
from jsbuild_engine.table import Table
from jsbuild_engine.workspace import Workspace


class ActionState:
    def __init__(
        self,
        action: Action,
        results: Mapping[Action, Result],
        last: LastRun | None,
        workspace: Workspace,
        store: BlobStore,
    ) -> None:
        """`results` holds those of the action's prerequisites."""
        self._disk = workspace.disk
        self._store = store
        self._results = results
        self._last = last
        self._known = last.sources | last.discovered if last else {}
        self._found: Observations = {}
        self.inputs = Inputs(*map(self._resolve, action.declared()))
        self.sources = dict(self._found)
        self.parts = declared_parts(action, self.inputs, workspace)
        self.key = declared_key(self.parts)

    def _resolve(self, named: Mapping[str, Artifact | Source]) -> Result:
        files: Result = {}
        for name, item in named.items():
            if isinstance(item, Artifact):
                files |= select(self._results[item.action], item.name, name)
            else:  # Its size is not needed: it is never a result.
                executable = bool(self.answer((EXECUTABLE, item.path, ()))[0])
                files[name] = Blob(self.answer((CONTENT, item.path, ()))[0], 0, executable)
        return files

    def answer(self, question: Question) -> Answer:
        if (answer := self._found.get(question)) is None:
            if question[0] == LOOKUP:
                answer = self._look_up(question[1], question[2]), None
            else:
                answer = self._disk.refresh(question, self._known.get(question))
            self._found[question] = answer
        return answer

    def answers(self, questions: Iterable[Question]) -> Observations:
        return {question: self.answer(question) for question in questions}

    def stamps(self) -> Stamps:
        """Of the paths that have been asked about, if the action would find the same."""
        if self._last is None or self._last.parts != self.parts:  # Its sandbox may have changed.
            return {}
        return dict(stamps_of(self._found))

    def result_key(self, listed: InputList) -> str:
        return result_key(self.key, listed, self.answers(listed))

    def _look_up(self, table: str, keys: tuple[str, ...]) -> str:
        blob = self.inputs.tables.get(table)
        return Table.from_blob(self._store.verified_path(blob)).digest(keys) if blob else ""
