"""YAML as a tree of text with positions. A scalar gets its type later, from the schema."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from jsbuild_engine.errors import UsageError, did_you_mean
from jsbuild_engine.yaml_errors import explain

MAX_BYTES = 1_000_000
MAX_DEPTH = 32
# These two count what an alias stands for each time that it is used.
MAX_VALUES = 100_000
MAX_CHARACTERS = 4_000_000


class Node(NamedTuple):
    value: str | list[Node] | dict[str, Node]
    where: str  # file:line:column
    key_where: str  # Of its key, when it has one.
    plain: bool = False  # A scalar with no quotes.
    anchors: bool = False  # It is, or holds, what an alias may repeat.
    height: int = 0  # The levels of lists and mappings in it.

    @property
    def is_null(self) -> bool:
        return self.plain and self.value in ("", "~", "null", "Null", "NULL")


def parse(data: bytes, name: str) -> Node:
    if len(data) > MAX_BYTES:
        raise UsageError(f"{name}: larger than {MAX_BYTES:,} bytes. Split it into packages.")
    try:
        return _Reader(name, yaml.parse(data, yaml.CSafeLoader)).document()
    except yaml.MarkedYAMLError as error:
        line, column, problem = explain(error, data)
        raise UsageError(f"{name}:{line + 1}:{column + 1}: {problem}") from None
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise UsageError(f"{name}:{line}: {error.reason}. Save the file as UTF-8.") from None


class _Reader:
    """One pass over the parser's events. An alias shares its anchor's tree, so it costs nothing."""

    def __init__(self, name: str, events: Iterator[Any]) -> None:
        self._name = name
        self._events = events
        self._anchored: dict[str, tuple[Node, int, int]] = {}  # With its values and characters.
        self._values = self._characters = 0

    def document(self) -> Node:
        start = f"{self._name}:1:1"
        top = Node("", start, start, plain=True)
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                node = self._node(event, 0)
                if not (top.is_null or node.is_null):
                    raise UsageError(f"{node.where}: a second document. Remove the --- above it.")
                top = top if node.is_null else node
        return top

    def _node(self, event: Any, depth: int) -> Node:
        where = f"{self._name}:{event.start_mark.line + 1}:{event.start_mark.column + 1}"
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), where, depth)
        if event.tag and event.tag.startswith("!"):
            raise UsageError(f"{where}: a value that starts with ! needs quotes")
        values, characters = self._values, self._characters
        self._count(1, len(getattr(event, "value", "")), depth, where)
        if isinstance(event, yaml.ScalarEvent):
            node = Node(event.value, where, where, not event.style, bool(event.anchor))
            if node.plain and event.value.startswith(("\u201c", "\u201d", "\u2018", "\u2019")):
                raise UsageError(f"{where}: these are curly quotes. YAML needs straight ones.")
        else:
            children = []
            while not isinstance(following := next(self._events), yaml.CollectionEndEvent):
                children.append(self._node(following, depth + 1))
            value = children if isinstance(event, yaml.SequenceStartEvent) else _mapping(children)
            anchors = bool(event.anchor) or any(child.anchors for child in children)
            height = 1 + max((child.height for child in children), default=0)
            node = Node(value, where, where, False, anchors, height)
        if event.anchor:
            size = self._values - values, self._characters - characters
            self._anchored[event.anchor] = node._replace(anchors=False), *size
        return node

    def _alias(self, name: str, where: str, depth: int) -> Node:
        if name not in self._anchored:
            hint = did_you_mean(name, self._anchored) or " Text that starts with * needs quotes."
            raise UsageError(f'{where}: no anchor "&{name}" is complete above this line.{hint}')
        node, values, characters = self._anchored[name]
        self._count(values, characters, depth + node.height, where)
        return node._replace(key_where=where)

    def _count(self, values: int, characters: int, depth: int, where: str) -> None:
        self._values += values
        self._characters += characters
        if depth > MAX_DEPTH:
            raise UsageError(f"{where}: nested more than {MAX_DEPTH} deep")
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            raise UsageError(
                f"{where}: with its aliases expanded, the file has more than {MAX_VALUES:,} "
                f"values or {MAX_CHARACTERS:,} characters. Split it into packages."
            )


def _mapping(keys_and_values: list[Node]) -> dict[str, Node]:
    own: dict[str, Node] = {}
    merged: dict[str, Node] = {}
    for key, child in zip(keys_and_values[::2], keys_and_values[1::2], strict=True):
        if not isinstance(key.value, str):
            raise UsageError(f"{key.where}: a key must be a name. Text in {{{{ }}}} needs quotes.")
        if key.plain and "\xa0" in key.value:
            raise UsageError(f"{key.where}: this line has a no-break space. YAML needs plain ones.")
        if key.plain and key.value == "<<":
            for source in child.value if isinstance(child.value, list) else [child]:
                if not isinstance(source.value, dict):
                    raise UsageError(f"{source.key_where}: << takes the alias of a mapping")
                for name, node in source.value.items():
                    merged.setdefault(name, node)
        elif key.value in own:
            raise UsageError(
                f'{key.key_where}: duplicate key "{key.value}", '
                f"first at {own[key.value].key_where}. Remove or rename one."
            )
        else:
            own[key.value] = child._replace(key_where=key.key_where)
    return merged | own
