"""JSON files as modules. They need no Node."""

from __future__ import annotations

import json
import re

from jsbuild_engine.errors import BuildError
from jsbuild_engine.observation import sha256
from jsbuild_toolchain.module import NO_MAP, Compiled
from jsbuild_toolchain.transform.frames import source_error

_STRING_OR_SPACE = re.compile(r'("(?:[^"\\]|\\.)*+")(\s*:)?|\s+')
_NOT_JSON = re.compile(r'"(?:[^"\\]|\\.)*+"|(NaN|-?Infinity)')
_NOT_ASCII = re.compile(r"[^\0-~]+")


def compile_json(path: str, source: bytes) -> Compiled | BuildError:
    """The file's own text, less its spaces: numbers and the order of keys stay as written."""
    text = source.decode("utf-8-sig", "replace")

    def refuse_constant(name: str) -> None:
        at = next(match.start() for match in _NOT_JSON.finditer(text) if match[1])
        raise json.JSONDecodeError(f"{name} is not a JSON value", text, at)

    try:
        json.loads(text, parse_int=len, parse_float=len, parse_constant=refuse_constant)
    except json.JSONDecodeError as error:
        before = re.split("\r\n|[\r\n\u2028\u2029]", text[: error.pos])
        position = len(before), len(before[-1].encode("utf-16-le")) // 2
        return source_error(path, source, f"not valid JSON: {error.msg}", position)
    except RecursionError:
        return BuildError(f"{path}: this JSON is nested too deeply for a JavaScript engine")
    value = _NOT_ASCII.sub(lambda m: json.dumps(m[0])[1:-1], _STRING_OR_SPACE.sub(_compact, text))
    code = f"function(g,r,i,a,m){{m.exports={value}}}"
    return Compiled(code, sha256(code.encode()), NO_MAP, (), None, (), False)


def _compact(match: re.Match[str]) -> str:
    string, colon = match.groups()
    if not colon:
        return string or ""
    # In an object literal, only a computed `__proto__` is a property and not the prototype.
    is_proto = string == '"__proto__"' or ("\\u" in string and json.loads(string) == "__proto__")
    return f"[{string}]:" if is_proto else f"{string}:"
