"""Reads a bundle in Metro's format that has no manifest. Nothing in it is run."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from jsbuild_engine.errors import BuildError
from jsbuild_toolchain.hermes.bytecode import is_bytecode
from jsbuild_toolchain.manifest import ModuleId
from jsbuild_toolchain.reading.layers import Layers, layers_of
from jsbuild_toolchain.reading.tokens import MalformedError, Token, tokens


class Definition(NamedTuple):
    """One `__d(factory, id, [dependency ids], name)`."""

    id: ModuleId
    dependencies: tuple[ModuleId | None, ...]  # None: an optional one that was not found.
    name: str | None  # Only development bundles have it.
    start: int  # In bytes.
    size: int  # In bytes, with the semicolon and the line break.


class BundleContents(NamedTuple):
    layers: Layers
    modules: tuple[Definition, ...]
    runs: tuple[ModuleId, ...]  # The arguments of the `__r` calls, in order.


def read_bundle(data: bytes, where: str) -> BundleContents:
    """`where` names the file in errors."""
    if is_bytecode(data):
        raise BuildError(f"{where} is Hermes bytecode. Give the bundle that it was compiled from.")
    source = data.decode(errors="surrogateescape")
    modules: list[Definition] = []
    runs: list[ModuleId] = []
    position = offset = 0  # One place, in characters and in bytes.

    def in_bytes(later: int) -> int:
        nonlocal position, offset
        offset += len(source[position:later].encode(errors="surrogateescape"))
        position = later
        return offset

    try:
        for callee, arguments, end in _calls(source):
            if callee.value.endswith("__r"):
                runs += [_id(argument) for argument in arguments[:1] if _is_id(argument)]
                continue
            if not arguments or not _is_id(arguments[0]):
                raise MalformedError(callee.start, cut_short=False)
            for ending in (";", "\r", "\n"):
                end += source.startswith(ending, end)
            start = in_bytes(callee.start)
            modules.append(_definition(arguments, start, in_bytes(end) - start))
    except MalformedError as error:
        if error.cut_short:
            raise _cut_short(where) from None
        line = source.count("\n", 0, error.offset) + 1
        column = error.offset - source.rfind("\n", 0, error.offset)
        raise BuildError(f"{where}:{line}:{column}: not a bundle in Metro's format") from None
    if not modules and not runs:
        raise BuildError(f"{where} is not a bundle in Metro's format: it has no __d or __r call")
    first = modules[0].start if modules else 0
    layers = layers_of(data, first, sum(module.size for module in modules))
    if layers.prelude and not runs:
        defined = {None, *(module.id for module in modules)}
        if not all(defined.issuperset(module.dependencies) for module in modules):
            raise _cut_short(where)
    return BundleContents(layers, tuple(modules), tuple(runs))


def _cut_short(where: str) -> BuildError:
    return BuildError(f"{where} is truncated: it ends in mid-code. Copy or build it again.")


def _calls(source: str) -> Iterator[tuple[Token, list[Token], int]]:
    """Each outermost `__d` and `__r`, its arguments' tokens (but no factory's), and its end."""
    stream = tokens(source)
    previous = None
    for token in stream:
        if token.depth:
            continue
        # Metro's `globalPrefix` goes before these names.
        if previous and token[:2] == ("punctuator", "(") and previous.value[-3:] in ("__d", "__r"):
            arguments = []
            in_factory = previous.value.endswith("__d")
            for token in stream:
                if not token.depth:
                    break
                if not in_factory:
                    arguments.append(token)
                elif token.depth == 1 and token[:2] == ("punctuator", ","):
                    in_factory = False
            yield previous, arguments, token.end
        previous = token
    if previous and previous.kind == "word" and previous.value in ("_", "__", "__d", "__r"):
        raise MalformedError(len(source), cut_short=True)


def _definition(arguments: list[Token], start: int, size: int) -> Definition:
    # With `import()`, Metro's server writes the list as {"0": id, "1": id, "paths": {...}}.
    listed = [token for token in arguments if token.depth == 2]
    dependencies = [
        _id(token) if _is_id(token) else None
        for token, following in zip(listed, [*listed[1:], None], strict=False)
        if (_is_id(token) or token[:2] == ("word", "null"))
        and not (following and following[:2] == ("punctuator", ":"))
    ]
    names = [token.value for token in arguments[1:] if token.depth == 1 and token.kind == "string"]
    return Definition(_id(arguments[0]), tuple(dependencies), next(iter(names), None), start, size)


def _is_id(token: Token) -> bool:
    return token.kind in ("string", "number")


def _id(token: Token) -> ModuleId:
    if token.kind == "string":
        # Escapes give the two halves of a character such as an emoji one by one.
        return token.value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    try:
        # A minifier may write 1000 as 1e3, and a long number in hexadecimal.
        return int(token.value, 16) if token.value[:2] in ("0x", "0X") else int(float(token.value))
    except (ValueError, OverflowError):
        raise MalformedError(token.start, cut_short=False) from None
