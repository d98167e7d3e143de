"""The API of rules, built-in and users' alike. A rule declares actions; it does no work."""

import os
import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, get_type_hints

from jsbuild_engine import globs
from jsbuild_engine.action import Action, Artifact, Call, Command, Source
from jsbuild_engine.attributes import Path
from jsbuild_engine.errors import UsageError, did_you_mean
from jsbuild_engine.file_system import RecordingFileSystem
from jsbuild_engine.job import Job
from jsbuild_engine.labels import Label
from jsbuild_engine.observation import VARIABLE, variables
from jsbuild_engine.places import WORKSPACE_FILE
from jsbuild_engine.target import Dependency, Target
from jsbuild_engine.tool import Tool


class Rule(NamedTuple):
    name: str
    attributes: type
    analyse: Callable[["RuleContext", Any], object]


def rule(name: str) -> Callable[[Callable[["RuleContext", Any], object]], Rule]:
    """Makes a rule of a function whose second parameter is annotated with its attributes' class.

    What the function returns is the provider that dependents get.
    """

    def define(analyse: Callable[[RuleContext, Any], object]) -> Rule:
        return Rule(name, get_type_hints(analyse)[analyse.__code__.co_varnames[1]], analyse)

    return define


class Declaration(NamedTuple):
    """One entry of a BUILD file, with values that fit its rule's schema."""

    label: Label
    rule: str
    values: Mapping[str, Any]
    positions: Mapping[Path, str]

    def where(self, *path: str | int) -> str:
        return f"{self.positions.get(path) or self.positions[()]}: {self.label}"


class RuleContext:
    def __init__(
        self,
        declaration: Declaration,
        target: Target,
        files: RecordingFileSystem,
        config_env: Mapping[str, str],
    ) -> None:
        self.label = target.label
        self.target = target
        self.variants: list[Target] = []
        self._declaration = declaration
        self._files = files
        self._config_env = config_env

    def variant(
        self,
        suffix: str,
        dependencies: Iterable[Dependency[object]],
        analyse: Callable[["RuleContext"], object],
    ) -> None:
        """Declares the target <name>_<suffix>. The plain name then stands for all variants."""
        label = Label(self.label.package, f"{self.label.name}_{suffix}")
        target = Target(label, self.target.rule, [used.target for used in dependencies])
        target.info = analyse(RuleContext(self._declaration, target, self._files, self._config_env))
        self.variants.append(target)

    def where(self, *attribute: str | int) -> str:
        """The position of an attribute, and the target's label."""
        return self._declaration.where(*attribute)

    def is_from_config(self, attribute: str) -> bool:
        """Whether the chosen config, and not the BUILD file, sets an attribute."""
        return self.where(attribute).startswith(f"{WORKSPACE_FILE}:")

    def error(self, attribute: str, problem: str) -> UsageError:
        return UsageError(f"{self.where(attribute)}: {problem}")

    def path(self, text: str, attribute: str = "") -> str:
        """A path from the package, or from the workspace after `//`, made workspace-relative."""
        start = "" if text.startswith("//") else self.label.package
        path = posixpath.normpath(posixpath.join(start, text.removeprefix("//")))
        if path.split("/")[0] in ("", "..") or "\0" in path:
            raise self.error(attribute, f'"{text}" is outside the workspace')
        if "\\" in path:
            raise self.error(attribute, f'write "{text}" with / in place of \\')
        return path

    def exists(self, path: str) -> bool:
        """Whether there is a file or folder at a workspace-relative path."""
        return self._files.lookup(os.path.normpath(f"{self._files.root}/{path}")) is not None

    def source(self, text: str, attribute: str = "") -> Source:
        """A file that must exist."""
        path = self.path(text, attribute)
        found = self._files.lookup(f"{self._files.root}/{path}")
        if not (found and found.is_file):
            folder, name = os.path.split(f"{self._files.root}/{path}")
            hint = "" if found else did_you_mean(name, self._files.names(folder))
            raise self.error(attribute, f"no file {path}.{hint}")
        return Source(path)

    def read(self, source: Source) -> bytes:
        """For a file that decides what a rule declares. An action should read any other."""
        return self._files.read(f"{self._files.root}/{source.path}")

    def sources(self, patterns: Sequence[str], attribute: str = "") -> list[Source]:
        """The files that paths, folders and globs name, less those that a `!pattern` names."""
        paths: dict[str, None] = {}
        for text in patterns:
            pattern = self.path(text.removeprefix("!"), attribute)
            if text.startswith("!"):
                paths = {path: None for path in paths if not globs.matches(pattern, path)}
            elif globs.is_glob(pattern) or self.exists(pattern):
                paths |= dict.fromkeys(
                    globs.expand(self._files, "**" if pattern == "." else pattern)
                )
            else:
                self.source(text, attribute)
        return [Source(path) for path in paths]

    def environment(self, names: Iterable[str]) -> dict[str, str]:
        """Those of the named variables that are set. A name may end in `*`."""
        found: dict[str, str] = {}
        for name in names:
            if "=" in name:
                problem = f'env lists names, not "{name}". Set the value in the shell or a config.'
                raise self.error("env", problem)
            self._files.ask((VARIABLE, name, ()))
            found |= variables(name, {**os.environ, **self._config_env})
        return dict(sorted(found.items()))

    def run(
        self,
        name: str,
        argv: Sequence[str],
        *,
        inputs: Mapping[str, Artifact | Source],
        outputs: Sequence[str],
        env: Mapping[str, str] | None = None,
    ) -> Action:
        """Declares a program that starts in the package's folder and sees only `inputs`."""
        command = Command(tuple(argv), self.label.package, tuple(outputs))
        return self._declare(name, command, inputs, env)

    def call(
        self,
        name: str,
        function: str | Callable[[Job, Any], None],
        arguments: object = None,
        *,
        inputs: Mapping[str, Artifact | Source] | None = None,
        tables: Mapping[str, Artifact] | None = None,
        generated: Mapping[str, Artifact] | None = None,
        env: Mapping[str, str] | None = None,
        tool: Tool | None = None,
    ) -> Action:
        """Declares `function(job, arguments)`. Naming it as "module:name" spares its import."""
        if not isinstance(function, str):
            function = f"{function.__module__}:{function.__name__}"
        step = Call(function, arguments, tool, tables or {}, generated or {})
        return self._declare(name, step, inputs or {}, env)

    def publish(self, *artifacts: Artifact) -> None:
        """Puts files in the target's output folder, once all its actions have succeeded."""
        self.target.outputs += artifacts

    def _declare(
        self,
        name: str,
        step: Command | Call,
        inputs: Mapping[str, Artifact | Source],
        env: Mapping[str, str] | None,
    ) -> Action:
        if any(action.name == name for action in self.target.actions):
            raise self.error("rule", f'its rule declares two actions named "{name}"')
        self.target.actions.append(Action(self.label, name, step, inputs, env or {}, self.where))
        return self.target.actions[-1]
