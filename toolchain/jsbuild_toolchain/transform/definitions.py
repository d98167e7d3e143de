"""The names that are replaced at build time."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from jsbuild_engine.errors import SettingError
from jsbuild_toolchain.options import CompileOptions

_DOTTED_NAME = re.compile(r"(?!\d)[\w$]+(\.(?!\d)[\w$]+)*")


class Definition(NamedTuple):
    name: str
    expression: str
    word: bytes  # A file that lacks it cannot use the name.


def definitions(options: CompileOptions, env: Mapping[str, str]) -> tuple[Definition, ...]:
    """The bundle's `define` wins over its mode, and its mode over its `env`."""
    values = {f"process.env.{name}": json.dumps(value) for name, value in sorted(env.items())}
    if options.platform == "node":
        # Node has no such variable. This is for code that is shared with an app.
        values["__DEV__"] = f"globalThis.__DEV__??{json.dumps(options.mode == 'development')}"
    elif options.mode == "production":
        values |= {"__DEV__": "false", "process.env.NODE_ENV": '"production"'}
    else:
        values.pop("process.env.NODE_ENV", None)
    for name, expression in options.define:
        if not _DOTTED_NAME.fullmatch(name):
            raise SettingError(
                "define", f'define: "{name}" is not a name such as VERSION or process.env.API'
            )
        values[name] = expression
    return tuple(
        Definition(name, expression, name.rpartition(".")[2].encode())
        for name, expression in values.items()
    )


def is_literal(expression: str) -> bool:
    try:
        json.loads(expression)
    except (ValueError, RecursionError):
        return False
    return True


def bad_expression(name: str, expression: str, reason: str) -> SettingError:
    return SettingError(
        "define",
        f"define: the value of {name} is not a JavaScript expression: {reason}\n"
        f"  it is: {expression}\n"
        f"  text needs quotes of its own inside YAML's: {name}: '{json.dumps(expression)}'",
    )
