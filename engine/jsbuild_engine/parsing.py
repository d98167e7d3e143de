"""WORKSPACE and BUILD.yaml, from bytes to valid values. Slow to import: results are cached."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from jsbuild_engine.attributes import Path, Schema, schema_of
from jsbuild_engine.errors import UsageError, did_you_mean
from jsbuild_engine.labels import ALL, TARGET_NAME, Label, Pattern
from jsbuild_engine.places import BUILD_FILE, WORKSPACE_FILE
from jsbuild_engine.rule import Rule
from jsbuild_engine.validation import validate
from jsbuild_engine.workspace_file import WorkspaceSettings
from jsbuild_engine.yaml_file import Node, parse

Parsed = tuple[Any, dict[Path, str]]  # Values, and their positions.
Overlay = list[tuple[Pattern, dict[str, Node]]]

ANCHOR_HOLDER = "^(x-|[._])"  # A key at the top that starts like this means nothing by itself.

_TARGET_FORM = "Under `targets:`, write each target as `NAME:` with its `rule:` indented below."
_BUILD_SCHEMA: Schema = {
    "type": "object",
    "properties": {"targets": {"type": "object", "additionalProperties": {"type": "object"}}},
    "additionalProperties": False,
}


def _top(data: bytes, name: str, schema: Schema) -> Node:
    """A file's tree, less the keys that only hold anchors for others to repeat."""
    node = parse(data, name)
    if not isinstance(node.value, dict):
        return node
    known = schema["properties"]
    kept = {
        key: child
        for key, child in node.value.items()
        if key in known
        or not (re.match(ANCHOR_HOLDER, key) or (child.anchors and not did_you_mean(key, known)))
    }
    return node._replace(value=kept)


def _children(node: Node | None) -> dict[str, Node]:
    return node.value if node and isinstance(node.value, dict) else {}


def parse_workspace(data: bytes) -> Parsed:
    schema = schema_of(WorkspaceSettings)
    return validate(_top(data, WORKSPACE_FILE, schema), schema, "")


def parse_overlay(workspace: bytes, config: str, rules: Mapping[str, Rule]) -> Overlay:
    """A config's attributes as trees: each rule that takes one gives it its type."""
    configs = _children(_children(parse(workspace, WORKSPACE_FILE)).get("configs"))
    parts = _children(configs[config])
    overlay = [(Pattern("", None, recursive=True), _children(parts.get("attributes")))]
    for text, node in _children(parts.get("targets")).items():
        try:
            overlay.append((Pattern.parse(text, ""), _children(node)))
        except UsageError as error:
            raise UsageError(f"{node.key_where}: {error}") from None
    known = {name for rule in rules.values() for name in schema_of(rule.attributes)["properties"]}
    for _, attributes in overlay:
        for name in attributes.keys() - known:
            hint = did_you_mean(name, known)
            raise UsageError(f'{attributes[name].key_where}: no rule has "{name}".{hint}')
    return overlay


def parse_package(
    data: bytes, package: str, rules: Mapping[str, Rule], overlay: Overlay
) -> dict[str, tuple[str, Any, dict[Path, str]]]:
    """For each target's name: its rule, values and positions."""
    top = _top(data, f"{package}/{BUILD_FILE}".lstrip("/"), _BUILD_SCHEMA)
    try:
        validate(top, _BUILD_SCHEMA, "")
    except UsageError as error:
        raise UsageError(f"{error}\n  {_TARGET_FORM}") from None
    targets = {}
    folded: dict[str, str] = {}
    for name, node in _children(_children(top).get("targets")).items():
        label = Label(package, name)
        if name == ALL or not (re.match(TARGET_NAME, name) and name.isprintable()):
            quoted = json.dumps(name, ensure_ascii=False)
            raise UsageError(
                f'{node.key_where}: a target cannot be named {quoted}: a name is not "{ALL}", '
                "has no space, colon or slash, and does not start with a dot"
            )
        if (twin := folded.setdefault(name.casefold(), name)) != name:
            raise UsageError(
                f'{node.key_where}: {label}: only letter case tells it from "{twin}", so on macOS '
                "their outputs would share a folder. Rename one."
            )
        attributes = dict(_children(node))
        rule = _rule(attributes.pop("rule", None), node, label, rules)
        schema = schema_of(rule.attributes)
        _apply(overlay, label, attributes, schema)
        declared = node._replace(value=attributes, where=node.key_where)
        targets[name] = (rule.name, *validate(declared, schema, f"{label}: "))
    for pattern, values in overlay:
        if pattern.package == package and pattern.name and pattern.name not in targets:
            where = next((node.key_where for node in values.values()), WORKSPACE_FILE)
            hint = did_you_mean(pattern.name, targets)
            raise UsageError(f'{where}: //{package} declares no "{pattern.name}".{hint}')
    return targets


def _rule(named: Node | None, target: Node, label: Label, rules: Mapping[str, Rule]) -> Rule:
    known = f" Rules: {', '.join(rules)}."
    if named is None or named.is_null:
        raise UsageError(f'{target.key_where}: {label}: "rule" is missing.{known}')
    if not isinstance(named.value, str):
        raise UsageError(f"{named.where}: {label}: rule must be one name.{known}")
    if named.value not in rules:
        hint = did_you_mean(named.value, rules) or known
        raise UsageError(f'{named.where}: {label}: no rule "{named.value}".{hint}')
    return rules[named.value]


def _apply(overlay: Overlay, label: Label, attributes: dict[str, Node], schema: Schema) -> None:
    """A mapping is merged into the target's own; any other value replaces it."""
    for pattern, values in overlay:
        if not pattern.covers(label.package) or pattern.name not in (None, label.name):
            continue
        for name, node in values.items():
            if isinstance(node.value, dict):
                node = node._replace(value=_children(attributes.get(name)) | node.value)
            if pattern.name or name in schema["properties"]:
                attributes[name] = node
