"""Work that a rule declares, and what comes of it."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from jsbuild_engine.labels import Label
from jsbuild_engine.tool import Tool


class Source(NamedTuple):
    path: str  # Of a file, from the workspace's folder.


class Artifact(NamedTuple):
    """A file that an action writes, or a folder of them; "" is all that it writes."""

    action: "Action"
    name: str


class Command(NamedTuple):
    """A program that sees only its inputs, each at the workspace-relative path that is its name."""

    argv: tuple[str, ...]
    folder: str  # Where it starts.
    outputs: tuple[str, ...]  # The files or folders that it must make, from `folder`.


class Call(NamedTuple):
    """A Python function of a Job and the arguments. What it reads is discovered."""

    function: str  # module:name, or a rule file's path:name.
    arguments: object
    tool: Tool | None
    tables: Mapping[str, Artifact]
    generated: Mapping[str, Artifact]  # Shown among the workspace's files, at these paths.


class Action:
    def __init__(
        self,
        owner: Label,
        name: str,
        step: Command | Call,
        inputs: Mapping[str, Artifact | Source],
        env: Mapping[str, str],
        where: Callable[[str], str],
    ) -> None:
        self.owner = owner
        self.name = name  # One word, unique among its owner's actions.
        self.step = step
        self.inputs = inputs
        self.env = env
        self.where = where  # The position of one of its owner's attributes.
        self.discovers = isinstance(step, Call)  # It finds inputs as it runs.

    def output(self, name: str = "") -> Artifact:
        return Artifact(self, name)

    def declared(self) -> tuple[Mapping[str, Artifact | Source], ...]:
        """Its inputs, its tables and its generated files."""
        if isinstance(self.step, Call):
            return self.inputs, self.step.tables, self.step.generated
        return self.inputs, {}, {}

    def prerequisites(self) -> list["Action"]:
        used = (item for named in self.declared() for item in named.values())
        return [item.action for item in used if isinstance(item, Artifact)]


class Blob(NamedTuple):
    digest: str  # SHA-256, in hexadecimal.
    size: int
    executable: bool = False


Result = dict[str, Blob]  # An action's files, by relative path.


def select(result: Result, name: str, destination: str) -> Result:
    """The file or folder `name` of a result, moved to `destination`."""
    if name in result:
        return {destination: result[name]}
    old, new = (f"{folder}/" if folder else "" for folder in (name, destination))
    return {new + path[len(old) :]: blob for path, blob in result.items() if path.startswith(old)}
