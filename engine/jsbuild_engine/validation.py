"""From a YAML tree to values that fit a schema, or to an error at the place that does not."""

from __future__ import annotations

import json
import re
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from jsbuild_engine.attributes import Path, Schema
from jsbuild_engine.errors import UsageError, did_you_mean
from jsbuild_engine.yaml_file import Node

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_MOST_QUOTED = 60  # Characters.
_KINDS = {
    "string": "text",
    "boolean": "true or false",
    "integer": "a whole number",
    "array": "a list",
    "object": "a mapping (name: value)",
}


def validate(node: Node, schema: Schema, subject: str) -> tuple[Any, dict[Path, str]]:
    """The values in their full forms, and where each one stands. `subject` leads messages."""
    nodes: dict[Path, Node] = {}
    values = _typed(node, schema, (), nodes)
    for error in Draft202012Validator(schema).iter_errors(values):
        while error.context:  # Values are in the last of the forms.
            error = error.context[-1]
        path = tuple(error.absolute_path)
        where, problem = _describe(error, nodes[path], path)
        raise UsageError(f"{where}: {subject}{problem}")
    return values, {path: node.where for path, node in nodes.items()}


def _typed(node: Node, schema: Schema, path: Path, nodes: dict[Path, Node]) -> Any:
    value = node.value
    if "x-shorthand" in schema and not isinstance(value, dict):
        value = {schema["x-shorthand"]: node}
    schema = schema["anyOf"][-1] if "anyOf" in schema else schema
    kind = schema.get("type")
    if kind == "array" and not isinstance(value, list):
        value = [node]
    elif kind == "object" and node.is_null:
        value = {}
    nodes[path] = node._replace(value=value)
    if isinstance(value, list):
        items = schema.get("items", {})
        return [_typed(item, items, (*path, at), nodes) for at, item in enumerate(value)]
    if isinstance(value, dict):
        known, others = schema.get("properties", {}), schema.get("additionalProperties") or {}
        return {
            key: _typed(item, known.get(key, others), (*path, key), nodes)
            for key, item in value.items()
            if not (item.is_null and key in known)  # `deps:` with nothing after it is unset.
        }
    return _scalar(value, node.plain, schema)


def _scalar(text: str, plain: bool, schema: Schema) -> Any:
    """Text stays text, so `no` and `1.10` mean what they say wherever text is wanted."""
    kind = schema.get("type")
    if kind == "boolean":
        return _BOOLEANS.get(text.strip().lower(), text)
    if kind == "integer" and re.fullmatch(r"-?[0-9]{1,18}", text):
        return int(text)
    if "enum" in schema and text.strip().lower() in schema["enum"]:
        return text.strip().lower()
    if (
        kind is None
        and plain
        and re.fullmatch(r"true|false|null|-?(0|[1-9]\d{0,17})(\.\d+)?", text)
    ):
        return json.loads(text)
    return text


def _describe(error: ValidationError, node: Node, path: Path) -> tuple[str, str]:
    name = ".".join(part for part in path if isinstance(part, str))
    inside = f" in {name}" if name else ""
    schema: Any = error.schema
    given: Any = error.instance
    if error.validator == "additionalProperties":
        assert isinstance(node.value, dict)
        known = schema["properties"]
        key = next(key for key in given if key not in known)
        hint = did_you_mean(key, known) or f" Known: {', '.join(known)}."
        return node.value[key].key_where, f'unknown key "{key}"{inside}.{hint}'
    if error.validator == "required":
        missing = next(key for key in schema["required"] if key not in given)
        doc = schema["properties"][missing].get("description", "")
        return node.key_where, f'"{missing}" is missing{inside}. {doc}'.rstrip()
    if isinstance(given, str):
        shown = json.dumps(given[:_MOST_QUOTED], ensure_ascii=False)
    else:
        shown = _KINDS["array" if isinstance(given, list) else "object"]
    wanted = " or ".join(map(str, schema["enum"])) if "enum" in schema else _KINDS[schema["type"]]
    hint = _hint(given, schema, in_list=bool(path) and isinstance(path[-1], int))
    return node.where, f"{name or 'the file'} must be {wanted}, not {shown}.{hint}"


def _hint(given: object, schema: Schema, in_list: bool) -> str:
    if isinstance(given, str) and "enum" in schema:
        words = re.split(r"[,;\s]+", given.lower())
        if in_list and set(words) <= set(schema["enum"]):
            return f" Write a list: [{', '.join(words)}]"
        return did_you_mean(given[:_MOST_QUOTED], map(str, schema["enum"]))
    if isinstance(given, dict) and schema["type"] == "string":
        start = "Write a list, or put" if in_list else "Put"
        return f" {start} quotes around text that holds a colon or braces."
    return ""
