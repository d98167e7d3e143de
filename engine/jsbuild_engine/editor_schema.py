"""JSON Schemas of BUILD.yaml and WORKSPACE for editors, which give scalars their YAML types."""

from __future__ import annotations

import inspect
from collections.abc import Mapping

from jsbuild_engine.attributes import Schema, schema_of
from jsbuild_engine.labels import ALL, TARGET_NAME
from jsbuild_engine.parsing import ANCHOR_HOLDER
from jsbuild_engine.places import BUILD_FILE, WORKSPACE_FILE
from jsbuild_engine.rule import Rule
from jsbuild_engine.workspace_file import WorkspaceSettings

_DIALECT = "http://json-schema.org/draft-07/schema#"  # The one that every editor knows.
_ANCHOR_HOLDERS = {ANCHOR_HOLDER: {"description": "Holds anchors for other parts to repeat."}}


def build_schema(rules: Mapping[str, Rule]) -> Schema:
    names = {
        "description": "The kind of target.",
        "enum": list(rules),
        "enumDescriptions": [inspect.getdoc(rule.attributes) or "" for rule in rules.values()],
    }
    target = {
        "type": "object",
        "properties": {"rule": names},
        "required": ["rule"],
        "allOf": [_when(rule) for rule in rules.values()],
    }
    targets = {
        "description": "Each target, by its name.",
        "type": ["object", "null"],
        "propertyNames": {"pattern": TARGET_NAME, "not": {"const": ALL}},
        "additionalProperties": target,
    }
    return _document(BUILD_FILE, {"properties": {"targets": targets}})


def workspace_schema() -> Schema:
    return _document(WORKSPACE_FILE, _as_typed(schema_of(WorkspaceSettings)))


def _document(title: str, body: Schema) -> Schema:
    return {
        "$schema": _DIALECT,
        "title": f"jsbuild's {title}",
        **body,
        "type": ["object", "null"],
        "patternProperties": _ANCHOR_HOLDERS,
        "additionalProperties": False,
    }


def _when(rule: Rule) -> Schema:
    attributes = _as_typed(schema_of(rule.attributes))
    attributes["properties"]["rule"] = {}
    return {
        "if": {"properties": {"rule": {"const": rule.name}}, "required": ["rule"]},
        "then": attributes,
    }


def _as_typed(schema: Schema) -> Schema:
    """`RETRIES: 3` is text to the loader and a number to an editor."""
    typed = {key: value for key, value in schema.items() if key not in ("format", "x-shorthand")}
    if typed.get("type") == "string" and "enum" not in typed and "format" not in schema:
        typed["type"] = ["string", "number", "boolean"]
    for key in ("items", "additionalProperties"):
        if isinstance(typed.get(key), dict):
            typed[key] = _as_typed(typed[key])
    if "anyOf" in typed:
        typed["anyOf"] = [_as_typed(form) for form in typed["anyOf"]]
    if "properties" in typed:
        typed["properties"] = {name: _as_typed(one) for name, one in typed["properties"].items()}
    return typed
