"""One pass over the requested targets: runs their actions and publishes their outputs."""

from __future__ import annotations

import time
from collections.abc import Iterable

from jsbuild_engine.action import Action, Result, select
from jsbuild_engine.errors import BuildError, JsbuildError, TransientError
from jsbuild_engine.labels import Label
from jsbuild_engine.publisher import Publisher
from jsbuild_engine.report import Listener, Status, TargetReport
from jsbuild_engine.runner import Outcome, Runner
from jsbuild_engine.scheduler import run_steps
from jsbuild_engine.target import Target


class Build:
    def __init__(
        self, targets: list[Target], runner: Runner, publisher: Publisher, listener: Listener
    ) -> None:
        self._targets = targets
        self._runner = runner
        self._publisher = publisher
        self._listener = listener
        self._results: dict[Action, Result] = {}
        self._seconds: dict[Action, float] = {}
        self._reports: dict[Label, TargetReport] = {}
        self.outcomes: dict[Action, Outcome] = {}
        self.worth_retrying = False

    def run(self, threads: int, keep_going: bool) -> dict[Label, TargetReport]:
        needs: dict[Action | Target, Iterable[Action | Target]] = {}
        for target in self._targets:
            needs[target] = [*target.actions, *target.dependencies]
            needs |= {action: action.prerequisites() for action in target.actions}
        failures = run_steps(
            needs,
            self._step,
            threads=threads,
            keep_going=keep_going,
            is_quick=lambda step: isinstance(step, Target),
        )
        for step, error in failures.items():
            if isinstance(error, OSError):
                failures[step] = BuildError.from_os(error)
            elif not isinstance(error, JsbuildError):
                raise error
            self.worth_retrying |= isinstance(error, TransientError)
        for target in self._targets:
            if target.label not in self._reports:
                steps: list[Action | Target] = [*target.actions, target]
                errors = "\n\n".join(str(failures[step]) for step in steps if step in failures)
                status: Status = "failed" if errors else "skipped"
                self._reports[target.label] = TargetReport(target, status, {}, 0, errors or None)
        return {target.label: self._reports[target.label] for target in self._targets}

    def _step(self, step: Action | Target) -> None:
        if isinstance(step, Target):
            self._finish(step)
            return
        start = time.monotonic()
        outcome = self.outcomes[step] = self._runner.run(step, self._results)
        self._results[step] = outcome.result
        self._seconds[step] = time.monotonic() - start

    def _finish(self, target: Target) -> None:
        files: Result = {}
        for action, name in target.outputs:
            files |= select(self._results[action], name, name)
        outputs = self._publisher.publish(target, files)
        statuses = {self.outcomes[action].status for action in target.actions}
        status: Status = (
            "built" if "built" in statuses else "remote" if "remote" in statuses else "cached"
        )
        seconds = sum(self._seconds[action] for action in target.actions)
        read = tuple(self.outcomes[action].observations for action in target.actions)
        self._reports[target.label] = TargetReport(target, status, outputs, seconds, None, read)
        self._listener.finished(self._reports[target.label])
