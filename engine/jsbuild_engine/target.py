"""What analysis makes of a declaration."""

from __future__ import annotations

from typing import Generic, NamedTuple, TypeVar

from jsbuild_engine.action import Action, Artifact
from jsbuild_engine.errors import UsageError
from jsbuild_engine.labels import Label

Provider = TypeVar("Provider", covariant=True)


class Target:
    """Its rule fills it in, through a RuleContext; after that it does not change."""

    def __init__(self, label: Label, rule: str, dependencies: list[Target]) -> None:
        self.label = label
        self.rule = rule
        self.dependencies = dependencies
        self.actions: list[Action] = []
        self.outputs: list[Artifact] = []  # Published under their own names.
        self.info: object = None  # The provider: what its rule hands to dependents.


class Dependency(NamedTuple, Generic[Provider]):
    """A target that an attribute names."""

    target: Target
    info: Provider
    is_variant: bool  # The label named a declaration with variants, and this is one of them.
    where: str  # The label's position and the target that holds it, to lead a message.

    @property
    def label(self) -> Label:
        return self.target.label

    def error(self, problem: str) -> UsageError:
        return UsageError(f"{self.where}: {problem}")


def with_dependencies(targets: list[Target]) -> list[Target]:
    """The targets and all that they need, each after its dependencies."""
    ordered: dict[Target, None] = {}
    pending = [(target, False) for target in reversed(targets)]
    while pending:
        target, expanded = pending.pop()
        if expanded:
            ordered[target] = None
        elif target not in ordered:
            pending += [(target, True), *((needed, False) for needed in target.dependencies[::-1])]
    return list(ordered)
