"""Turns parsed JSON into the NamedTuples whose annotations describe it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

T = TypeVar("T")
_Converter = Callable[[Any], Any]

_WORDS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    NoneType: "null",
    list: "a list",
    dict: "an object",
}


class Mismatch(Exception):
    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.path: list[str] = []

    def __str__(self) -> str:
        return f"{'.'.join(self.path) or 'it'} {self.args[0]}"


def convert(kind: type[T], value: object) -> T:
    """Ignores keys that it does not know."""
    converted: T = _converter(kind)(value)  # type: ignore[arg-type]
    return converted


@cache
def _converter(hint: Any) -> _Converter:
    options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    forms = dict(map(_form, options))
    expected = " or ".join(_WORDS[kind] for kind in forms)
    if float in forms:
        forms[int] = int

    def choose(value: Any) -> Any:
        if type(value) not in forms:
            raise Mismatch(f"must be {expected}")
        return forms[type(value)](value)

    return choose


def _form(hint: Any) -> tuple[type, _Converter]:
    """The JSON type that stands for a hint, and how to convert a value of that type."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in _WORDS:
        return hint, lambda value: value
    if origin is Literal:
        return str, lambda value: _one_of(arguments, value)
    if origin is tuple:
        item = _converter(arguments[0])
        return list, lambda items: tuple([_at(at, item, one) for at, one in enumerate(items)])
    if origin is Mapping:
        item = _converter(arguments[1])
        return dict, lambda items: {key: _at(key, item, one) for key, one in items.items()}
    fields = {name: _converter(field) for name, field in get_type_hints(hint).items()}

    def record(values: dict[str, Any]) -> Any:
        for name in fields:
            if name not in values and name not in hint._field_defaults:
                raise Mismatch(f'lacks "{name}"')
        return hint(**{k: _at(k, fields[k], value) for k, value in values.items() if k in fields})

    return dict, record


def _one_of(choices: tuple[str, ...], value: str) -> str:
    if value not in choices:
        raise Mismatch(f"must be {' or '.join(choices)}")
    return value


def _at(key: object, converter: _Converter, value: Any) -> Any:
    try:
        return converter(value)
    except Mismatch as error:
        error.path.insert(0, str(key))
        raise
