"""What a bundle tells the load guard, runtime/guard.js, which documents the fields."""

from __future__ import annotations

import json
from itertools import groupby
from typing import Any

from jsbuild_engine.observation import sha256
from jsbuild_toolchain.graph import Graph, Module, Provided
from jsbuild_toolchain.ids import Ids
from jsbuild_toolchain.manifest import Manifest
from jsbuild_toolchain.module import HELPER_PREFIX
from jsbuild_toolchain.names import package_key
from jsbuild_toolchain.resolve.packages import Packages
from jsbuild_toolchain.resolve.specifier import parent

GUARD_VERSION = 1

_DIGEST_LENGTH = 12
_IMAGE_RESOLVER = package_key("react-native") + "/Libraries/Image/resolveAssetSource.js"


def guard(manifest: Manifest, graph: Graph, ids: Ids, entry: str) -> str:
    """One statement, which does nothing on a base that Metro built."""
    is_path = manifest.module_ids == "path"
    fields: dict[str, Any] = {
        "v": GUARD_VERSION,
        "label": manifest.label,
        "kind": f"{manifest.platform} {manifest.mode} {manifest.module_ids}",
        "needs": [[need.id] if is_path else [need.id, need.name] for need in manifest.needs],
        "versions": _versions(manifest, graph, ids),
        "folders": is_path
        and {p.key: p.folder for p in manifest.packages if p.singleton and not p.in_base},
        "assets": manifest.role != "base" and _assets(graph),
    }
    if manifest.role == "business":
        fields["entry"] = entry
        fields["copies"] = _private_copies(manifest)
        fields["modules"] = _runs(graph, ids)
    else:
        fields["singletons"] = manifest.settings.singletons
        fields["images"] = next((m.id for m in manifest.modules if m.name == _IMAGE_RESOLVER), None)
    text = json.dumps({name: v for name, v in fields.items() if v}, separators=(",", ":"))
    # Tools count the `__d(` and `__r(` of a bundle, and a file's name may hold either.
    text = text.replace("(", "\\u0028")
    return f'typeof __jsbuild=="function"&&__jsbuild({text});'


def entry_name(entry: Module | Provided, packages: Packages) -> str:
    """Teams with a repository each may all have an index.js, so it has its package's name."""
    if not isinstance(entry, Module):
        return ""
    package = packages.nearest(parent(entry.path))
    name = package.text("name") if package else ""
    return f"{name}:{entry.relative}" if name else entry.relative


def _versions(manifest: Manifest, graph: Graph, ids: Ids) -> dict[str, str]:
    """All that the bundle shares by name with other bundles."""
    needed = {need.package for need in manifest.needs}
    versions = {
        package.key: package.version
        for package in manifest.packages
        if manifest.role != "business" or package.singleton or package.key in needed
    }
    if manifest.role == "base":  # Its files change from release to release, and always win.
        return versions
    for module in graph.modules:
        if not (module.package or module in ids.versions or module.path.startswith(HELPER_PREFIX)):
            text = "".join(original.text() for original in module.originals)
            versions[module.relative] = sha256(text.encode())[:_DIGEST_LENGTH]
    return versions


def _private_copies(manifest: Manifest) -> list[str]:
    return sorted({p.name for p in manifest.packages if not (p.singleton or p.in_base)})


def _runs(graph: Graph, ids: Ids) -> list[int | str]:
    def version(module: Module) -> str:
        return "=" if ids.covers_code(module) else ids.versions.get(module, "")[:_DIGEST_LENGTH]

    runs = groupby(graph.modules, version)
    return [item for stamp, run in runs for item in (len(list(run)), stamp)]


def _assets(graph: Graph) -> dict[str, list[str]]:
    folders: dict[str, list[str]] = {}
    for module in graph.modules:
        if asset := module.asset:
            folders.setdefault(asset.location, []).append(asset.hash[:8] + asset.name)
    return folders
