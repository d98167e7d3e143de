"""What compiling one file gives: the values that pass from `transform` to `graph` and `link`."""

from typing import Literal, NamedTuple

# The path of a compiler helper starts with this. It names no file of the workspace.
HELPER_PREFIX = "@jsbuild/"

DependencyKind = Literal[
    "import",  # Also `import()` and `export ... from`.
    "require",
    "weak",  # `require.resolveWeak`: wants the id, and does not bring the module in.
    "context",  # `require.context`: the specifier is its arguments, as a JSON array of
    # folder, recursive, pattern, flags and mode.
    "helper",  # The specifier is the helper's path.
]


class Dependency(NamedTuple):
    specifier: str
    kind: DependencyKind
    optional: bool  # Every use is inside `try`: it may fail to resolve.
    line: int  # From 1, in the source.
    column: int  # From 1.
    names: tuple[str, ...]  # The exports that `import {a}` or `export {a} from` name as values.
    passed_on: tuple[tuple[str, str], ...] = ()  # ("b", "a") for `export {a as b} from`, or a type.


class ModuleMap(NamedTuple):
    """The source map of one piece of code, in a form that is joined without decoding it.

    `mappings` starts with the segment "AAAA" and has no more lines than the code. `names` are in
    order of first use. The other fields are the decoder's state after the last segment.
    """

    mappings: str
    names: tuple[str, ...]
    end_line: int
    end_column: int
    end_name: int


NO_MAP = ModuleMap("AAAA", (), 0, 0, 0)


class Compiled(NamedTuple):
    # A module is one function expression that takes Metro's arguments: global, require,
    # importDefault, importAll, module, exports and the dependency ids. A script is a statement.
    # Its only line break is "\n".
    code: str
    digest: str  # The code's SHA-256.
    map: ModuleMap
    dependencies: tuple[Dependency, ...]  # In the order of the ids that the code expects.
    exports: tuple[str, ...] | None  # None when they cannot be known from the text.
    star_exports: tuple[int, ...]  # Indexes of the dependencies that `export *` names.
    registers_views: bool  # It registers a native view, which throws the second time.
    joinable: str = ""  # Its ES module form, if it has one that was asked for. Only Node reads it.
