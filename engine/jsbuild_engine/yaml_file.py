"""YAML as a tree of text with positions. A scalar gets its type later, from the schema."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import yaml

from jsbuild_engine.errors import UsageError

MAX_BYTES = 2_000_000
MAX_DEPTH = 32
MAX_VALUES = 500_000  # With aliases expanded.


class Node(NamedTuple):
    value: str | list[Node] | dict[str, Node]
    where: str  # file:line:column
    key_where: str  # Of its key, when it has one.
    plain: bool = False  # A scalar with no quotes.
    anchors: bool = False  # It is, or holds, what an alias may repeat.

    @property
    def is_null(self) -> bool:
        return self.plain and self.value in ("", "~", "null", "Null", "NULL")


def parse(data: bytes, name: str) -> Node:
    if len(data) > MAX_BYTES:
        raise UsageError(f"{name}: larger than {MAX_BYTES:,} bytes. Split it into packages.")
    try:
        anchors = _scan(data, name)
        document = yaml.compose(data, yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        raise UsageError(_explain(error, data, name)) from None
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise UsageError(f"{name}:{line}: {error.reason}. Save the file as UTF-8.") from None
    if document is None:
        return Node("", f"{name}:1:1", f"{name}:1:1", plain=True)
    return _Converter(name, anchors).convert(document, document, 0)


def _where(name: str, mark: Any) -> str:
    return f"{name}:{mark.line + 1}:{mark.column + 1}"


def _too_deep(where: str) -> UsageError:
    return UsageError(f"{where}: nested more than {MAX_DEPTH} deep, or an alias holds itself")


def _scan(data: bytes, name: str) -> set[int]:
    """Where the anchors are. Checks the depth before the composer, which recurses in C."""
    depth, anchors = 0, set()
    for event in yaml.parse(data, yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise _too_deep(_where(name, event.start_mark))
        if getattr(event, "anchor", None) and event.start_mark:
            anchors.add(event.start_mark.index)
    return anchors


def _explain(error: yaml.MarkedYAMLError, data: bytes, name: str) -> str:
    mark = error.problem_mark
    assert mark is not None
    lines = data.decode(errors="replace").splitlines()
    line = lines[mark.line] if mark.line < len(lines) else ""
    if "\t" in line[: mark.column + 1]:
        problem = "a tab is used for indenting. YAML needs spaces."
    elif label := re.search(r"[\[,]\s*(:[^\s,\]]+)", line):
        problem = f'a label inside [ ] needs quotes: write "{label[1]}"'
    elif (word := re.search(r"(?<=[\s\[,])[*@`%][^\s,\]]*", line)) and "alias" not in str(
        error.problem
    ):
        problem = f'a value that starts with {word[0][0]} needs quotes: write "{word[0]}"'
    else:
        start = error.context_mark
        context = f" ({error.context} from line {start.line + 1})" if start else ""
        problem = f"not valid YAML: {error.problem}{context}"
    return f"{_where(name, mark)}: {problem}"


class _Converter:
    def __init__(self, name: str, anchors: set[int]) -> None:
        self._name = name
        self._anchors = anchors
        self._values = 0

    def convert(self, node: yaml.Node, key: yaml.Node, depth: int) -> Node:
        where, key_where = _where(self._name, node.start_mark), _where(self._name, key.start_mark)
        self._values += 1
        if self._values > MAX_VALUES:
            raise UsageError(f"{where}: aliases expand to more than {MAX_VALUES:,} values")
        if depth > MAX_DEPTH:
            raise _too_deep(where)
        if node.tag.startswith("!"):
            raise UsageError(f"{where}: a value that starts with ! needs quotes")
        anchored = node.start_mark.index in self._anchors
        if isinstance(node, yaml.ScalarNode):
            return Node(node.value, where, key_where, not node.style, anchored)
        value: list[Node] | dict[str, Node]
        if isinstance(node, yaml.SequenceNode):
            value = children = [self.convert(item, item, depth + 1) for item in node.value]
        else:
            value = self._mapping(node, depth + 1)
            children = list(value.values())
        return Node(value, where, key_where, False, anchored or any(c.anchors for c in children))

    def _mapping(self, node: yaml.Node, depth: int) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in node.value:
            child = self.convert(value, key, depth)
            if not isinstance(key, yaml.ScalarNode):
                raise UsageError(f"{child.key_where}: a key must be a name")
            if key.tag.endswith(":merge"):
                for source in child.value if isinstance(child.value, list) else [child]:
                    if not isinstance(source.value, dict):
                        raise UsageError(f"{source.key_where}: << takes the alias of a mapping")
                    merged = source.value | merged
            elif key.value in own:
                raise UsageError(
                    f'{child.key_where}: duplicate key "{key.value}", '
                    f"first at {own[key.value].key_where}. Remove or rename one."
                )
            else:
                own[key.value] = child
        return merged | own
