"""Which of several maps belongs to a file that a stack trace names."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from jsbuild_engine.errors import UsageError
from jsbuild_toolchain.maps import debug_id
from jsbuild_toolchain.maps.map_file import MapFile

_ENDINGS = re.compile(r"(?:\.(?:bundle|jsbundle|hbc)(?:\.js)?)+$")
_SEGMENT = re.compile(r"seg-[0-9]+\.js")  # React Native's name for what `registerSegment` loads.
_NOT_OF_THE_APP = re.compile(r"^node:|InternalBytecode\.js$|^eval at ")
# The names under which an app loads the base that it was released with, and what it is not for.
_EMBEDDED = {"main.jsbundle": "_android", "index.android.bundle": "_ios"}
_PRELUDE_SOURCE = re.compile(rb'"(?:__prelude__|[^"\\]{0,500}/require\.js)"[,\]]')
_SHOWN = 6


class Choice(NamedTuple):
    map: MapFile | None
    note: str | None = None  # Whatever was assumed, or stands in the way.


class Script(NamedTuple):
    """A file of a stack trace."""

    location: str
    is_bytecode: bool | None  # None when its frames do not tell.

    @property
    def name(self) -> str:
        return os.path.basename(_path(self.location))

    @property
    def shown(self) -> str:
        return self.location or "the file with no name"


class Maps:
    """Each argument is a map, a folder of them, or NAME= and one of those or a debug id."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._files: dict[str, MapFile] = {}
        named: dict[str, str] = {}
        for argument in arguments:
            name, sign, target = argument.partition("=")
            if sign and not os.path.exists(argument):
                named[f"seg-{name}.js" if name.isdecimal() else name] = target
            else:
                self._add(argument)
        ids = {name: t for name, t in named.items() if re.fullmatch(debug_id.PATTERN, t.lower())}
        self._bound = {name: self._add(t) for name, t in named.items() if name not in ids}
        for name, identity in ids.items():
            self._bound[name] = self._with_id(identity.lower())
            if not self._bound[name]:
                raise UsageError(f"{name}={identity}: none of the maps has this debug id")

    def choose(self, scripts: Sequence[Script]) -> Mapping[str, Choice]:
        """By location."""
        scripts = [script for script in scripts if not _NOT_OF_THE_APP.search(script.location)]
        named = {script: self._named(script.location) for script in scripts}
        choices = {s.location: _best(s, maps) for s, maps in named.items() if maps}
        taken = {_stem(found.path) for maps in named.values() for found in maps}
        left = [found for found in self._files.values() if _stem(found.path) not in taken]
        nameless = [script for script in scripts if not named[script]]
        segments = sum(bool(_SEGMENT.fullmatch(script.name)) for script in nameless)
        # Frames with no file may be of any bundle, so they get what the others leave.
        for script in sorted(nameless, key=lambda script: not script.name):
            if script.name in _EMBEDDED:
                bases = [found for found in left if _is_base(found)]
                maps = [b for b in bases if not _stem(b.path).endswith(_EMBEDDED[script.name])]
            elif _SEGMENT.fullmatch(script.name):
                maps = [found for found in left if segments == 1 and not _is_base(found)]
            elif not script.name:
                maps = left
            elif script.is_bytecode or _ENDINGS.search(script.name):
                maps = []
            else:
                continue
            choice = choices[script.location] = _assumed(script, maps)
            if choice.map:
                left = [found for found in left if _stem(found.path) != _stem(choice.map.path)]
        return choices

    def _add(self, path: str) -> list[MapFile]:
        paths = [path] if os.path.isfile(path) else []
        for folder, folders, names in os.walk(path):
            folders[:] = sorted(set(folders) - {"node_modules", ".git"})
            paths += [os.path.join(folder, name) for name in sorted(names) if name.endswith(".map")]
        if not paths:
            problem = "has no .map file" if os.path.isdir(path) else "does not exist"
            raise UsageError(f"{path} {problem}. Give source maps, or folders of them.")
        if not path.endswith(".map") and os.path.isfile(f"{path}.map"):
            paths = [f"{path}.map"]
        return [self._files.setdefault(os.path.abspath(one), MapFile(one)) for one in paths]

    def _with_id(self, identity: str) -> list[MapFile]:
        return [found for found in self._files.values() if found.debug_id == identity]

    def _named(self, location: str) -> list[MapFile]:
        path = _path(location)
        for name in sorted(self._bound, key=len, reverse=True):
            if name == location or (name and f"/{path}".endswith(f"/{name}")):
                return self._bound[name]
        # On iOS every path has a UUID in it, so this only costs time when names do not settle it.
        same = [found for found in self._files.values() if _stem(found.path) == _stem(path)]
        if len({os.path.dirname(found.path) for found in same}) != 1:
            for identity in re.findall(debug_id.PATTERN, location.lower()):
                if found := self._with_id(identity):
                    return found
        closest = max((_shared_folders(path, found.path) for found in same), default=0)
        return [found for found in same if _shared_folders(path, found.path) == closest]


def _path(location: str) -> str:
    # For JavaScriptCore's sake, Metro's server also starts a query with "//&".
    path = unquote(re.split(r"[?#]|//&", location)[0]) if "://" in location else location
    return path.replace("\\", "/")


def _stem(path: str) -> str:
    return _ENDINGS.sub("", os.path.basename(path).removesuffix(".map"))


def _shared_folders(path: str, map_path: str) -> int:
    """How many of the two paths' last folders have the same names."""
    ours, theirs = (one.split("/")[-2::-1] for one in (path, os.path.abspath(map_path)))
    pairs = list(zip(ours, theirs, strict=False))
    return next((at for at, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _best(script: Script, maps: Sequence[MapFile]) -> Choice:
    is_bytecode = script.is_bytecode
    if is_bytecode is None:  # No module of ours lies on a bundle's first line.
        is_bytecode = any(found.is_for_bytecode for found in maps)
    fitting = [found for found in maps if found.is_for_bytecode == is_bytecode]
    if not fitting:
        needed = "bytecode, so it needs its .hbc.map" if is_bytecode else "source code"
        return Choice(None, f"{script.shown} ran as {needed}: {maps[0].path} is not for that")
    if any(found.data != fitting[0].data for found in fitting[1:]):
        listed = "".join(f"\n  {found.path}" for found in fitting[:_SHOWN])
        more = f"\n  and {len(fitting) - _SHOWN} more" * (len(fitting) > _SHOWN)
        return Choice(None, f"{script.shown} is ambiguous. {_how_to_bind(script)}{listed}{more}")
    return Choice(fitting[0])


def _assumed(script: Script, maps: Sequence[MapFile]) -> Choice:
    if not maps:
        return Choice(None, f"no map for {script.shown}. {_how_to_bind(script)}")
    choice = _best(script, maps)
    if choice.map is None:
        return choice
    return Choice(choice.map, f"assumed that {script.shown} is {choice.map.path}, the only fit")


def _is_base(source_map: MapFile) -> bool:
    """A base's first source is its prelude or its runtime."""
    start = source_map.data.find(b"[", source_map.data.find(b'"sources":'))
    return bool(_PRELUDE_SOURCE.search(source_map.data, start, start + 2000))


def _how_to_bind(script: Script) -> str:
    return f"Name its map with the argument {script.name}=MAP"
