"""From labels to targets: runs each declaration's rule once, after those that it depends on."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from jsbuild_engine.attributes import Path, instantiate
from jsbuild_engine.errors import UsageError, did_you_mean
from jsbuild_engine.labels import Label, Pattern
from jsbuild_engine.places import BUILD_FILE
from jsbuild_engine.rule import Declaration, RuleContext
from jsbuild_engine.rule_files import users_code
from jsbuild_engine.target import Dependency, Target
from jsbuild_engine.workspace import Workspace


class _NotYetError(Exception):
    """Unwinds to the loop in `analyse`, so that a long chain of targets needs no deep stack."""

    def __init__(self, needed: Declaration, where: str) -> None:
        self.needed = needed
        self.where = where


class TargetGraph:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._analysed: dict[Label, list[Target]] = {}

    def select(self, patterns: Iterable[str], package: str = "") -> list[Target]:
        """The targets that labels and patterns, as typed in `package`, stand for."""
        targets: list[Target] = []
        for text in patterns:
            pattern = Pattern.parse(text, package)
            if pattern.name is not None:
                label = Label(pattern.package, pattern.name)
                targets += self._pick(label, self.analyse(self._declaration(label, text)), text)
                continue
            names = [pattern.package]
            if pattern.recursive and not (names := self.workspace.packages_below(pattern.package)):
                raise UsageError(f"no {BUILD_FILE} in //{pattern.package} or below it")
            for name in names:
                for declaration in self.workspace.package(name).values():
                    targets += self.analyse(declaration)
        return list(dict.fromkeys(targets))

    def analyse(self, declaration: Declaration) -> list[Target]:
        """A declaration's target, or its variants."""
        chain = {declaration.label: declaration}
        while declaration.label not in self._analysed:
            current = next(reversed(chain.values()))
            try:
                self._analysed[current.label] = self._run_rule(current)
                chain.popitem()
            except _NotYetError as wait:
                if wait.needed.label in chain:
                    labels = [*chain, wait.needed.label]
                    cycle = " -> ".join(map(str, labels[labels.index(wait.needed.label) :]))
                    raise UsageError(
                        f"{wait.where}: targets depend on each other in a cycle: {cycle}"
                    ) from None
                chain[wait.needed.label] = wait.needed
        return self._analysed[declaration.label]

    def _run_rule(self, declaration: Declaration) -> list[Target]:
        workspace = self.workspace
        rule = workspace.rules[declaration.rule]
        used: dict[Target, None] = {}

        def link(text: str, provider: Any, path: Path) -> tuple[Dependency[Any], ...]:
            dependencies = self._dependencies(text, provider, declaration, path)
            used.update((dependency.target, None) for dependency in dependencies)
            return dependencies

        attributes: object = instantiate(rule.attributes, declaration.values, link)
        target = Target(declaration.label, rule.name, list(used))
        context = RuleContext(declaration, target, workspace.files, workspace.config.env)
        with users_code(rule.analyse.__module__, workspace.files, UsageError):
            target.info = rule.analyse(context, attributes)
        for variant in context.variants:
            if other := workspace.package(variant.label.package).get(variant.label.name):
                raise UsageError(f"{other.where()}: {target.label} declares it too. Rename one.")
        return context.variants or [target]

    def _dependencies(
        self, text: str, provider: Any, owner: Declaration, path: Path
    ) -> tuple[Dependency[Any], ...]:
        where = owner.where(*path)
        try:
            label = Label.parse(text, owner.label.package)
            declaration = self._declaration(label, text)
            if declaration.label not in self._analysed:
                raise _NotYetError(declaration, where)
            targets = self._pick(label, self._analysed[declaration.label], text)
        except UsageError as error:
            raise UsageError(f"{where}: {error}") from None
        if provider is not Any and not isinstance(targets[0].info, provider):
            wanted = (provider.__doc__ or provider.__name__).partition("\n")[0].rstrip(".")
            raise UsageError(
                f"{where}: {label} is a {declaration.rule}, "
                f"but {path[0]} takes {wanted[:1].lower()}{wanted[1:]}"
            )
        return tuple(Dependency(one, one.info, one.label != label, where) for one in targets)

    def _declaration(self, label: Label, text: str) -> Declaration:
        """The declaration of that name, or the one that it may be a variant of."""
        declared = self.workspace.package(label.package)
        stem, _, suffix = label.name.rpartition("_")
        if found := declared.get(label.name) or declared.get(stem):
            return found
        variants = [f"{name}_{suffix}" for name in declared] if stem else []
        raise _no_target(label, text, [*declared, *variants])

    def _pick(self, label: Label, targets: list[Target], text: str) -> list[Target]:
        if label.name in self.workspace.package(label.package):
            return targets
        if picked := [target for target in targets if target.label == label]:
            return picked
        raise _no_target(label, text, [target.label.name for target in targets])


def _no_target(label: Label, text: str, names: list[str]) -> UsageError:
    prefix = text.removesuffix(label.name) if ":" in text else f"//{label.package}:"
    hint = did_you_mean(label.name, names).replace('"', f'"{prefix}', 1)
    if not hint and names:
        hint = f" `jsbuild list //{label.package}:all` shows what there is."
    return UsageError(f'no target "{text}" in //{label.package}.{hint}')
