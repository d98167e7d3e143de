"""manifest.json: what a bundle holds and needs. Teams keep these for as long as an app is in use.

A field may be added, with a default, within one format version. Any other change needs a new one.
"""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from jsbuild_engine.errors import BuildError
from jsbuild_toolchain.options import Mode, Platform
from jsbuild_toolchain.request import IdScheme

FORMAT_VERSION = 1

ModuleId = int | str


class NamedImport(NamedTuple):
    """An import by name that a base may have to satisfy."""

    id: ModuleId
    names: tuple[str, ...]
    line: int
    column: int


class PassedOn(NamedTuple):
    """An `export {imported as name} from` that may lead to a base. It may name a type."""

    name: str
    id: ModuleId
    imported: str


class Part(NamedTuple):
    """A file that tree shaking has joined with others."""

    name: str
    path: str
    size: int
    package: str | None
    importer: str | None = None  # The path of the part through which an entry reaches it.
    imports: tuple[NamedImport, ...] = ()


class ModuleEntry(NamedTuple):
    name: str  # Its path, or its package's key and the path within.
    path: str  # From the workspace.
    id: ModuleId
    size: int = 0  # Bytes in the bundle.
    digest: str = ""  # The start of the SHA-256 of its compiled code.
    package: str | None = None  # A key in `packages`.
    dependencies: tuple[ModuleId | None, ...] = ()  # None: an optional one that is missing.
    exports: tuple[str, ...] | None = None  # None when they cannot be known, as for CommonJS.
    star_exports: tuple[ModuleId, ...] = ()
    imports: tuple[NamedImport, ...] = ()
    passed_on: tuple[PassedOn, ...] = ()
    parts: tuple[Part, ...] = ()


class Need(NamedTuple):
    """A module that the bundle takes from its base."""

    name: str
    id: ModuleId
    package: str | None


class PackageEntry(NamedTuple):
    """One installed copy of a package that the bundle carries or takes modules from."""

    key: str  # "npm:react", or "npm:lodash@3" for a further copy.
    name: str
    version: str  # Empty when unknown.
    folder: str  # From the workspace.
    in_base: bool = False  # It stands for the base's copy.
    singleton: bool = False
    native: bool = False  # The bundle cannot do without its native code.


class AssetEntry(NamedTuple):
    path: str
    hash: str  # React Native's: MD5 over every scale.
    scales: tuple[float, ...]


class Inherited(NamedTuple):
    """The settings that bundles over a base take from it. None where they are unknown."""

    minify: bool | None = None
    inline_requires: bool | None = None
    transformer: Literal["swc", "babel"] | None = None
    define: Mapping[str, str] = {}
    env: tuple[str, ...] = ()
    alias: Mapping[str, str] = {}
    singletons: tuple[str, ...] = ()
    project: str | None = None
    metro_config: str | None = None


class Hermes(NamedTuple):
    bytecode_version: int


class Manifest(NamedTuple):
    label: str
    role: Literal["base", "layer", "business"]
    # What it was made from. Of a base that Metro built, only paths or only ids are known.
    origin: Literal["jsbuild", "metro-list", "metro-bundle"]
    platform: Platform
    mode: Mode | None
    module_ids: IdScheme
    settings: Inherited
    entries: tuple[ModuleId, ...]
    before_main: tuple[ModuleId, ...]
    modules: tuple[ModuleEntry, ...]
    needs: tuple[Need, ...]
    packages: tuple[PackageEntry, ...]
    # Of a base: the version of each package whose native code the app has. None when unknown.
    native_packages: Mapping[str, str] | None
    assets: tuple[AssetEntry, ...]
    hermes: Hermes | None
    outputs: Mapping[str, str]  # Each file's SHA-256.


def encode_manifest(manifest: Manifest) -> bytes:
    """JSON with a line for each module, so that two manifests can be compared with `diff`."""
    encode = json.JSONEncoder(separators=(",", ":")).encode
    lines = [f'"format_version":{FORMAT_VERSION}']
    for name, value in manifest._asdict().items():
        if name in ("modules", "needs", "packages", "assets"):
            # No string holds a bare quote, so this finds only the starts of records.
            start = f'{{"{value[0]._fields[0]}":' if value else "{"
            text = encode(list(map(_fields, value))).replace(start, f"\n{start}")
        else:
            text = encode(_fields(value) if isinstance(value, Inherited | Hermes) else value)
        lines.append(f'"{name}":{text}')
    return ("{" + ",\n".join(lines) + "}\n").encode()


def _fields(record: Any) -> dict[str, Any]:
    fields = dict(zip(record._fields, record, strict=False))
    if isinstance(record, ModuleEntry | Part):
        for name in ("imports", "passed_on", "parts"):
            if records := fields.pop(name, None):
                fields[name] = list(map(_fields, records))
    return fields


def decode_manifest(data: bytes, where: str, settings_only: bool = False) -> Manifest:
    """Raises a BuildError that starts with `where` for all but a whole manifest that we know."""
    from jsbuild_toolchain.release.typed_json import Mismatch, convert

    mend = "Use the manifest.json that jsbuild wrote beside the bundle."
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise BuildError(
            f"{where}: this manifest is truncated or damaged: it is not valid JSON ({error})\n"
            f"  {mend}"
        ) from None
    version = document.get("format_version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise BuildError(
            f"{where}: this is no jsbuild manifest: it has no format_version\n  {mend}"
        )
    if version > FORMAT_VERSION:
        raise BuildError(
            f"{where}: this manifest is from a newer jsbuild: its format version is {version}, "
            f"and this jsbuild reads version {FORMAT_VERSION}\n  Upgrade jsbuild."
        )
    if settings_only:  # Far quicker.
        document |= {"entries": [], "modules": [], "needs": []}
    try:
        manifest = convert(Manifest, document)
    except Mismatch as error:
        raise BuildError(f"{where}: this manifest is damaged: {error}\n  {mend}") from None
    if fault := _inconsistency(manifest):
        raise BuildError(f"{where}: this manifest is damaged: {fault}\n  {mend}")
    return manifest


def read_manifest(path: str) -> Manifest:
    with open(path, "rb") as file:
        return decode_manifest(file.read(), path)


def prelude_mode(bundle: bytes) -> Mode | None:
    """The mode that the first line of a base bundle sets."""
    flag = re.search(rb"\b__DEV__\s*=\s*(true|false)", bundle[:1000])
    return ("development" if flag[1] == b"true" else "production") if flag else None


def _inconsistency(manifest: Manifest) -> str:
    keys = {None, *(package.key for package in manifest.packages)}
    listed: list[ModuleEntry | Need] = [*manifest.modules, *manifest.needs]
    parts = [part for whole in manifest.modules for part in whole.parts]
    for module in (*listed, *parts):
        if module.package not in keys:
            return f"the package of {module.name} is not listed"
    ids = {module.id for module in listed}
    lost = [entry for entry in manifest.entries if entry not in ids]
    return f"its entry {json.dumps(lost[0])} is not among its modules" if lost else ""
