"""What a bundle on disk is made of: from its manifest where that matches, else from its text."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, NamedTuple

from jsbuild_engine.errors import BuildError, UsageError
from jsbuild_engine.observation import sha256
from jsbuild_toolchain.manifest import Manifest, ModuleId, read_manifest
from jsbuild_toolchain.maps.map_file import MapFile
from jsbuild_toolchain.reading.layers import Layers, layers_of
from jsbuild_toolchain.reading.package_sizes import UNKNOWN, Part, package_of
from jsbuild_toolchain.request import ASSETS, MANIFEST

if TYPE_CHECKING:
    from jsbuild_toolchain.reading.bundle_reader import Definition

_ENDINGS = (".bundle", ".jsbundle")


class Contents(NamedTuple):
    name: str  # The end of its path: enough to tell it from the others.
    path: str
    platform: str | None
    read_from: Literal["manifest", "bundle"]
    size: int
    bytecode_size: int | None
    layers: Layers
    module_count: int
    runs: tuple[ModuleId, ...]
    parts: tuple[Part, ...]


def read_contents(arguments: Sequence[str]) -> list[Contents]:
    """Each argument is a bundle, a file that was built with one, or a folder of bundles."""
    paths = {os.path.abspath(path): path for given in arguments for path in _bundles(given)}
    return [_read(name, path) for name, path in zip(_names([*paths]), paths.values(), strict=True)]


def parts_of(manifest: Manifest) -> tuple[Part, ...]:
    """A module that tree shaking has joined counts as its files, and what is left over."""
    sizes: Counter[str] = Counter()
    for module in manifest.modules:
        sizes[module.path] += module.size - sum(part.size for part in module.parts)
        for part in module.parts:
            sizes[part.path] += part.size
    return tuple(Part(path, package_of(path), size) for path, size in sizes.items())


def _bundles(given: str) -> list[str]:
    if not os.path.exists(given):
        raise UsageError(f"{given} does not exist. Give a bundle, or a folder such as jsbuild-out.")
    if os.path.basename(given) == MANIFEST:
        given = os.path.dirname(given) or "."
    if not os.path.isdir(given):
        source = re.sub(r"\.hbc$", ".bundle", given)
        return [source if os.path.isfile(source) else given]
    found = []
    for folder, folders, names in os.walk(given):
        skipped = {"node_modules", ".git", *([ASSETS] if MANIFEST in names else [])}
        folders[:] = sorted(set(folders) - skipped)
        found += [os.path.join(folder, name) for name in sorted(names) if name.endswith(_ENDINGS)]
    if not found:
        raise UsageError(f"{given} has no .bundle or .jsbundle file. Build first.")
    return found


def _names(paths: Sequence[str]) -> list[str]:
    names = [os.path.basename(path) for path in paths]
    while repeated := {name for name, count in Counter(names).items() if count > 1}:
        names = [
            "/".join(path.split("/")[-name.count("/") - 2 :]) if name in repeated else name
            for path, name in zip(paths, names, strict=True)
        ]
    return names


def _read(name: str, path: str) -> Contents:
    with open(path, "rb") as file:
        code = file.read()
    manifest = _manifest(path, code)
    if manifest is None:
        return _from_text(name, path, code)
    parts = parts_of(manifest)
    first = code.find(b"\n__d(") + 1
    bytecode = path.removesuffix(".bundle") + ".hbc"
    return Contents(
        name,
        path,
        manifest.platform,
        "manifest",
        len(code),
        os.path.getsize(bytecode) if manifest.hermes and os.path.isfile(bytecode) else None,
        layers_of(code, first, sum(part.size for part in parts)),
        len(manifest.modules),
        (*manifest.before_main, *manifest.entries),
        parts,
    )


def _manifest(path: str, code: bytes) -> Manifest | None:
    # Any other tool's manifest.json may lie there, and the bundle can speak for itself.
    with suppress(OSError, BuildError):
        manifest = read_manifest(os.path.join(os.path.dirname(path), MANIFEST))
        if manifest.origin == "jsbuild" and sha256(code) in manifest.outputs.values():
            return manifest
    return None


def _from_text(name: str, path: str, code: bytes) -> Contents:
    from jsbuild_toolchain.reading.bundle_reader import read_bundle

    layers, modules, runs = read_bundle(code, path)
    mapped = _mapped_sources(MapFile(f"{path}.map"), code, modules)
    paths = [_path_of(module, source) for module, source in zip(modules, mapped, strict=True)]
    absolute = [os.path.dirname(one) for one in paths if one and os.path.isabs(one)]
    root = os.path.commonpath(absolute).partition("/node_modules")[0] if absolute else ""
    parts = tuple(
        Part(one, package_of(one.removeprefix(root)), module.size)
        if one
        else Part(f"module {module.id}", UNKNOWN, module.size)
        for module, one in zip(modules, paths, strict=True)
    )
    named = re.search(r"(?<![a-z])(ios|android)(?![a-z])", name)
    platform = named[1] if named else None
    return Contents(
        name, path, platform, "bundle", len(code), None, layers, len(modules), runs, parts
    )


def _mapped_sources(
    source_map: MapFile, code: bytes, modules: Sequence[Definition]
) -> list[str | None]:
    """Each module's source, if the map beside the bundle can be read and may be the bundle's."""
    sources: list[str | None] = []
    line = offset = 0
    with suppress(OSError, BuildError):
        if source_map.code is not None:
            for module in modules:
                line += code.count(b"\n", offset, module.start)
                offset = module.start
                last = line + code.count(b"\n", offset, offset + module.size - 1)
                place = source_map.find(last, len(code)) or source_map.find(line, len(code))
                sources.append(place.path if place else None)
            return sources
    return [None] * len(modules)


def _path_of(module: Definition, source: str | None) -> str | None:
    if not isinstance(module.id, str):
        return module.name or source
    if source and source.replace("/", "_").endswith(module.id):
        return source[-len(module.id) :]
    # A path id does not tell "_" from "/": this is right for most names.
    return module.name or re.sub(r"(?<!_)_(?!modules_)", "/", module.id)
