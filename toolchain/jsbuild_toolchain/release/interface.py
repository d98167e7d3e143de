"""A base's manifest as a table, so that a bundle depends only on the facts that it looks up."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from jsbuild_engine.table import Table
from jsbuild_toolchain.manifest import Manifest, ModuleId
from jsbuild_toolchain.module import HELPER_PREFIX

ALWAYS_SINGLETONS = ("react", "react-native")


class About(NamedTuple):
    shipped: bool  # It is not built from the sources at hand.
    origin: str
    platform: str
    mode: str | None
    module_ids: str
    knows_native: bool
    bytecode_version: int | None


class PackageCopy(NamedTuple):
    """One installed copy of an npm package in a base."""

    key: str  # Its modules' names start with this.
    version: str
    folder: str  # Where it was installed, from the workspace.
    singleton: bool


def interface(manifest: Manifest, shipped: bool) -> dict[str, Any]:
    """It holds nothing that an edit to a module's body changes."""
    table: dict[str, Any] = {
        "about": About(
            shipped,
            manifest.origin,
            manifest.platform,
            manifest.mode,
            manifest.module_ids,
            manifest.native_packages is not None,
            manifest.hermes.bytecode_version if manifest.hermes else None,
        )
    }
    for module in manifest.modules:
        # Every bundle carries its own helpers: the next base may have no use for one.
        if module.name.startswith(HELPER_PREFIX):
            continue
        table[f"module:{module.name}"] = module.id
        table[f"id:{module.id}"] = module.name, module.path
        if module.exports is not None:
            table[f"stars:{module.id}"] = module.star_exports
            table |= {f"export:{module.id}\0{name}": True for name in module.exports}
    for package in manifest.packages:
        if not package.in_base:
            copy = PackageCopy(package.key, package.version, package.folder, package.singleton)
            table.setdefault(f"package:{package.name}", []).append(copy)
    table |= {f"native:{name}": v for name, v in (manifest.native_packages or {}).items()}
    table |= {f"singleton:{name}": True for name in manifest.settings.singletons}
    return table


def encode_interface(manifest: Manifest, shipped: bool) -> bytes:
    return json.dumps(interface(manifest, shipped), separators=(",", ":")).encode()


class Base:
    """A base together with the layers over it: all that is loaded before a bundle."""

    def __init__(self, label: str, layers: Sequence[Table]) -> None:
        """`layers` has the topmost first."""
        self.label = label
        self._layers = layers
        self.layers = [About(*table.get("about")) for table in layers]
        self.shipped = any(layer.shipped for layer in self.layers)
        self.has_only_ids = any(layer.origin == "metro-bundle" for layer in self.layers)

    def id_of(self, name: str) -> ModuleId | None:
        module_id: ModuleId | None = self._first(f"module:{name}")
        return module_id

    def name_and_path(self, module_id: ModuleId) -> Sequence[str] | None:
        found: Sequence[str] | None = self._first(f"id:{module_id}")
        return found

    def exports(self, module_id: ModuleId, name: str) -> bool:
        """Whether the module's own text exports a name."""
        return bool(self._first(f"export:{module_id}\0{name}"))

    def star_exports(self, module_id: ModuleId) -> Sequence[ModuleId] | None:
        """The modules whose exports it passes on. None when it may export anything."""
        stars: Sequence[ModuleId] | None = self._first(f"stars:{module_id}")
        return stars

    def is_shipped(self, module_id: ModuleId) -> bool:
        pairs = zip(self.layers, self._layers, strict=True)
        return any(about.shipped and table.get(f"id:{module_id}") for about, table in pairs)

    def copies(self, package: str) -> list[PackageCopy]:
        listed = (table.get(f"package:{package}") or () for table in self._layers)
        return [PackageCopy(*copy) for copies in listed for copy in copies]

    def native_version(self, package: str) -> str | None:
        version: str | None = self._layers[-1].get(f"native:{package}")
        return version

    def lists_singleton(self, package: str) -> bool:
        return package in ALWAYS_SINGLETONS or bool(self._first(f"singleton:{package}"))

    def _first(self, key: str) -> Any:
        for table in self._layers:
            if (value := table.get(key)) is not None:
                return value
        return None
