"""MODULE is a package's name, a path from the workspace, or the end of a path.

examples:
jsbuild why //app:business_ios lodash-es
jsbuild why //app:business_ios common/store.ts
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable

from jsbuild.arguments import add_build_arguments, make_builder, select, workspace_root
from jsbuild.progress import Progress
from jsbuild_engine.blob_store import BlobStore
from jsbuild_engine.errors import BuildError, UsageError, did_you_mean
from jsbuild_engine.file_system import RecordingFileSystem
from jsbuild_engine.observation import Disk
from jsbuild_engine.places import CacheLayout
from jsbuild_toolchain.chains import manifest_chain
from jsbuild_toolchain.manifest import Manifest, ModuleId, decode_manifest
from jsbuild_toolchain.request import MANIFEST
from jsbuild_toolchain.resolve.packages import Packages


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("label", metavar="LABEL", help="a base or business bundle")
    parser.add_argument("module", metavar="MODULE")
    add_build_arguments(parser)


def run(options: argparse.Namespace) -> int:
    with Progress() as progress, make_builder(options, progress) as builder:
        report = builder.build(lambda graph: select(graph, [options.label]), publish=False)
    if errors := [target.error for target in report.targets.values() if target.error]:
        raise BuildError(errors[0])
    store = BlobStore(CacheLayout(options.cache_dir).blobs)
    wanted = os.path.normpath(options.module).lstrip("/")
    manifests = {
        target.label: decode_manifest(store.read(blob), path)
        for target in report.requested
        for path, blob in report.targets[target.label].outputs.items()
        if path.endswith(f"/{target.label.name}/{MANIFEST}")
    }
    if not manifests:
        raise UsageError(f"{options.label} is not a base or business bundle")
    root = workspace_root()
    packages = Packages(RecordingFileSystem(Disk(root)))

    def owner(path: str) -> str:
        try:
            package = packages.nearest(os.path.dirname(f"{root}/{path}"))
        except BuildError:  # Such as a link to a folder that only the build may read.
            return ""
        return package.text("name") if package else ""

    chains = {label: _chain(manifest, wanted, owner) for label, manifest in manifests.items()}
    if not any(chains.values()):
        known = (name for manifest in manifests.values() for name in _suggestions(manifest))
        raise BuildError(
            f'{options.label} does not import "{wanted}".{did_you_mean(wanted, known)}'
        )
    for label, chain in chains.items():
        print(f"{label}: " + ("\n  imported from ".join(chain) or f"does not import {wanted}"))
    return 0


def _chain(manifest: Manifest, wanted: str, owner: Callable[[str], str]) -> list[str]:
    """The module that fits `wanted` best, then its importers. `owner` names a file's package."""
    packages = {package.key: package for package in manifest.packages}
    paths = {module.id: module.path for module in manifest.modules}
    # Each file: the module that holds it, its path, its package, and a remark.
    files: list[tuple[ModuleId, str, str | None, str]] = []
    for module in manifest.modules:
        files.append((module.id, module.path, module.package, ""))
        files += [(module.id, p.path, p.package, " (joined by tree shaking)") for p in module.parts]
    for need in manifest.needs:
        path = need.name
        if need.package:
            path = packages[need.package].folder + need.name.removeprefix(need.package)
        paths[need.id] = path
        files.append((need.id, path, need.package, " (taken from the base)"))

    def rank(path: str, package: str | None) -> int:
        ends = (f"/{name}".endswith(f"/{wanted}") for name in (path, os.path.splitext(path)[0]))
        is_own = package is None and owner(path) == wanted
        is_installed = package is not None and packages[package].name == wanted
        fits = (is_own, any(ends), is_installed, path == wanted)
        return max((place + 1 for place, fit in enumerate(fits) if fit), default=0)

    best = max((rank(path, package) for _, path, package, _ in files), default=0)
    found = {i: (path, remark) for i, path, package, remark in files if rank(path, package) == best}
    chain = manifest_chain(manifest, found.__contains__) if best else []
    if not chain:
        return []
    importers = {part.path: part.importer for module in manifest.modules for part in module.parts}
    path, remark = found[chain[0]]
    lines = [path + remark]
    while importer := importers.pop(path, None):
        lines.append(path := importer)
    return lines + [paths[module] for module in chain[1:]]


def _suggestions(manifest: Manifest) -> list[str]:
    own = [module.path for module in manifest.modules if module.package is None]
    return [*own, *(package.name for package in manifest.packages)]
