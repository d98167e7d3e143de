"""Which targets a change reaches: those whose keys would differ at the earlier revision."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from jsbuild_engine.action import Action, Artifact, Blob, Result, Source
from jsbuild_engine.builder import Builder, Selector
from jsbuild_engine.errors import JsbuildError
from jsbuild_engine.keys import Inputs, declared_parts
from jsbuild_engine.labels import Label
from jsbuild_engine.observation import CONTENT, EXECUTABLE, LOOKUP, Question
from jsbuild_engine.revision import PastDisk
from jsbuild_engine.target import Target, with_dependencies
from jsbuild_engine.target_graph import TargetGraph
from jsbuild_engine.workspace import Workspace


def affected(
    graph: TargetGraph,
    select: Selector,
    past: PastDisk,
    builder: Builder,
    changed_untracked: Callable[[Question], bool],
) -> dict[Label, str]:
    """The selected targets that are affected, each with one reason.

    A target that depends on an affected one is affected. What a `Call` reads is known only by
    running it, so the others are built, into the cache alone; `builder` must keep going.
    """
    requested = select(graph)
    if not past.changed:
        return {}
    targets = with_dependencies(requested)
    reasons: dict[Label, str] = {}

    def mark(reason_for: Callable[[Target], str | None]) -> None:
        for target in targets:
            if target.label not in reasons:
                used = [other.label for other in target.dependencies if other.label in reasons]
                if reason := f"it depends on {used[0]}" if used else reason_for(target):
                    reasons[target.label] = reason

    earlier = _earlier_graph(graph.workspace, past)
    mark(lambda target: _redefined(target, graph.workspace, earlier))
    unknown = [
        str(target.label)
        for target in targets
        if target.label not in reasons and any(action.discovers for action in target.actions)
    ]
    reports = builder.build(lambda graph: graph.select(unknown), publish=False).targets

    def changed_input(target: Target) -> str | None:
        inputs = (item for action in target.actions for item in action.inputs.values())
        for item in inputs:
            if isinstance(item, Source) and changed_untracked((CONTENT, item.path, ())):
                return f"{item.path} changed"
        report = reports.get(target.label)
        if report and report.status in ("failed", "skipped"):
            return "it does not build, so its inputs are unknown"
        for observations in report.read if report else ():
            for question, (answer, _) in observations.items():
                if question[0] != LOOKUP and (
                    changed_untracked(question)
                    or (past.may_differ(question) and past.answer(question)[0] != answer)
                ):
                    return f"{question[1]} changed"
        return None

    mark(changed_input)
    return {target.label: reasons[target.label] for target in requested if target.label in reasons}


def _earlier_graph(now: Workspace, past: PastDisk) -> TargetGraph | None:
    try:
        return TargetGraph(Workspace(past, now.catalog, now.cache, now.config_name))
    except JsbuildError:
        return None


def _redefined(target: Target, workspace: Workspace, earlier: TargetGraph | None) -> str | None:
    try:
        before = earlier.select([str(target.label)]) if earlier else []
    except JsbuildError:
        before = []
    if earlier is None or [other.label for other in before] != [target.label]:
        return "it is new"
    old, new = _definition(before[0], earlier.workspace), _definition(target, workspace)
    return next((f"{name} changed" for name in new | old if old.get(name) != new.get(name)), None)


def _definition(target: Target, workspace: Workspace) -> dict[str, object]:
    """All that its keys cover before anything runs. An artifact stands in for its content."""

    def blobs(named: Mapping[str, Artifact | Source]) -> Result:
        return {name: Blob(identity(item), 0) for name, item in named.items()}

    def identity(item: Artifact | Source) -> str:
        if isinstance(item, Artifact):
            return f"{item.action.owner} {item.action.name} {item.name}"
        return "".join(workspace.files.ask((kind, item.path, ())) for kind in (CONTENT, EXECUTABLE))

    def parts(action: Action) -> dict[str, str]:
        return declared_parts(action, Inputs(*map(blobs, action.declared())), workspace)

    return {
        "its rule": target.rule,
        "its list of dependencies": [other.label for other in target.dependencies],
        "its list of outputs": [identity(output) for output in target.outputs],
        **{
            f"{name} of its {action.name}": value
            for action in target.actions
            for name, value in parts(action).items()
        },
    }
