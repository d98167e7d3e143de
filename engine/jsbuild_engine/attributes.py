"""Attributes are a frozen dataclass's fields. Its JSON Schema and its values both follow from it.

Types: str, bool, int, Literal, Any, Dependency, another dataclass, `X | None`, `Mapping[str, X]`
and `tuple[X, ...]`, which also takes a single X. A dataclass that names a field as its
`SHORTHAND` also takes that field's value alone.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from jsbuild_engine.target import Dependency

Schema = dict[str, Any]
Path = tuple[str | int, ...]
# Turns a label, the provider that it must give, and its place in the target, into dependencies.
Link = Callable[[str, Any, Path], tuple[Dependency[Any], ...]]
T = TypeVar("T")

_SCALARS = {str: "string", bool: "boolean", int: "integer"}


def attribute(doc: str, default: Any = dataclasses.MISSING) -> Any:
    """A field with its line of the reference. One with no default is required."""
    if isinstance(default, dict):
        return dataclasses.field(default_factory=default.copy, metadata={"doc": doc})
    return dataclasses.field(default=default, metadata={"doc": doc})


_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def _without_none(hint: Any) -> Any:
    if get_origin(hint) in (Union, UnionType):
        (hint,) = (option for option in get_args(hint) if option is not NoneType)
    return hint


def _is_dependency(hint: Any) -> bool:
    return (get_origin(hint) or hint) is Dependency


def schema_of(hint: Any) -> Schema:
    """Where there is a choice of forms, the last is the full one."""
    hint = _without_none(hint)
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is Any:
        return {}
    if hint in _SCALARS:
        return {"type": _SCALARS[hint]}
    if _is_dependency(hint):
        return {"type": "string", "format": "label"}
    if origin is Literal:
        return {"type": "string", "enum": list(arguments)}
    if origin is tuple:
        item = schema_of(arguments[0])
        return {"anyOf": [item, {"type": "array", "items": item}]}
    if origin in (Mapping, dict):
        return {"type": "object", "additionalProperties": schema_of(arguments[1])}
    if not dataclasses.is_dataclass(hint):
        raise TypeError(f"an attribute cannot have the type {hint}")
    return _record_schema(hint)


def _record_schema(kind: Any) -> Schema:
    properties, required = {}, []
    for field in dataclasses.fields(kind):
        schema = properties[field.name] = schema_of(_hints(kind)[field.name])
        if "doc" in field.metadata:
            schema["description"] = field.metadata["doc"]
        if isinstance(field.default, str | int):
            schema["default"] = field.default
        if field.default is field.default_factory is dataclasses.MISSING:
            required.append(field.name)
    full = {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }
    if shorthand := getattr(kind, "SHORTHAND", None):
        return {"anyOf": [properties[shorthand], full], "x-shorthand": shorthand}
    return full


def instantiate(kind: type[T], values: Mapping[str, Any], link: Link, path: Path = ()) -> T:
    """The dataclass for values that fit the full form of its schema."""
    hints = _hints(kind)
    return kind(**{k: _value(hints[k], value, link, (*path, k)) for k, value in values.items()})


def _value(hint: Any, value: Any, link: Link, path: Path) -> Any:
    hint = _without_none(hint)
    origin, arguments = get_origin(hint), get_args(hint)
    if _is_dependency(hint):
        first, *others = link(value, (arguments or [object])[0], path)
        if others:
            raise first.error(f'"{value}" stands for several targets: name one, as {first.label}')
        return first
    if origin is tuple and _is_dependency(arguments[0]):
        provider = (get_args(arguments[0]) or [object])[0]
        linked = (link(item, provider, (*path, at)) for at, item in enumerate(value))
        return tuple({one.label: one for group in linked for one in group}.values())
    if origin is tuple:
        return tuple(_value(arguments[0], item, link, (*path, at)) for at, item in enumerate(value))
    if origin in (Mapping, dict):
        return {key: _value(arguments[1], item, link, (*path, key)) for key, item in value.items()}
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return instantiate(hint, value, link, path)
    return value
