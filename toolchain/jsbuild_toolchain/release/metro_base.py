"""Manifests for bases that Metro built with path ids. They know no versions and no exports."""

from __future__ import annotations

import posixpath
import re
from typing import Literal

from jsbuild_engine.errors import BuildError
from jsbuild_toolchain.ids import path_id
from jsbuild_toolchain.manifest import Inherited, Manifest, ModuleEntry, PackageEntry, prelude_mode
from jsbuild_toolchain.names import package_key
from jsbuild_toolchain.options import Mode, Platform
from jsbuild_toolchain.reading.bundle_reader import read_bundle
from jsbuild_toolchain.release.interface import ALWAYS_SINGLETONS
from jsbuild_toolchain.resolve.specifier import split_package

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


def from_list(data: bytes, where: str, root: str, label: str, platform: Platform) -> Manifest:
    """Reads the recipe's list. Lines such as `__prelude__` and `require-...` name no file."""
    lines = data.decode("utf-8-sig", "replace").replace("\\", "/").splitlines()
    files = list(dict.fromkeys(line.strip() for line in lines if _ABSOLUTE.match(line.strip())))
    if not files:
        raise BuildError(
            f"{where}: this is no list of a Metro base's files: it has no absolute path"
        )
    start = root.replace("\\", "/").rstrip("/") + "/"
    if not any(file.startswith(start) for file in files):
        raise BuildError(
            f'{where}: no path starts with the root "{root}". The first is {files[0]}\n'
            "  Set `root` to the folder of the app on the machine that wrote this list."
        )
    paths = [posixpath.relpath(f"/{file}", f"/{start}") for file in files]
    packages = _packages(paths)
    modules = []
    for path in paths:
        package = packages.get(_package_of(path)[1])
        name = package.key + path[len(package.folder) :] if package else path
        modules.append(
            ModuleEntry(name, path, path_id(path), package=package.key if package else None)
        )
    return _manifest(label, "metro-list", platform, None, modules, list(packages.values()))


def from_bundle(data: bytes, where: str, label: str, platform: Platform) -> Manifest:
    contents = read_bundle(data, where)
    modules = [
        ModuleEntry(path_id(str(one.id)), str(one.id), one.id, one.size, "", None, one.dependencies)
        for one in contents.modules
    ]
    if not any("." in module.name for module in modules):
        raise BuildError(
            f"{where}: its module ids are not paths, so they name no file\n"
            "  Give `manifest` if jsbuild built it. Otherwise build it with path ids."
        )
    # An id does not say where a package's name ends, so only these are told apart.
    packages = []
    for name in ALWAYS_SINGLETONS:
        ending = f"node_modules_{name}_index.js"
        if mains := [module.name for module in modules if module.name.endswith(ending)]:
            folder = min(mains, key=len).removesuffix("_index.js")
            packages.append(PackageEntry(package_key(name), name, "", folder, singleton=True))
    return _manifest(label, "metro-bundle", platform, prelude_mode(data), modules, packages)


def _package_of(path: str) -> tuple[str, str]:
    """The name and the folder of a path's package; empty for a file of the app."""
    head, separator, inner = f"/{path}".rpartition("/node_modules/")
    name, rest = split_package(inner)
    return (name, f"{head}{separator}{name}"[1:]) if separator and rest else ("", "")


def _packages(paths: list[str]) -> dict[str, PackageEntry]:
    """By folder. The least nested copy gets the plain key."""
    packages: dict[str, PackageEntry] = {}
    named = set()
    for name, folder in sorted(set(map(_package_of, paths)), key=lambda p: (len(p[1]), p[1])):
        if name:
            key = package_key(f"{name}@{folder}" if name in named else name)
            packages[folder] = PackageEntry(key, name, "", folder, False, name in ALWAYS_SINGLETONS)
            named.add(name)
    return packages


def _manifest(
    label: str,
    origin: Literal["metro-list", "metro-bundle"],
    platform: Platform,
    mode: Mode | None,
    modules: list[ModuleEntry],
    packages: list[PackageEntry],
) -> Manifest:
    return Manifest(
        label=label,
        role="base",
        origin=origin,
        platform=platform,
        mode=mode,
        module_ids="path",
        settings=Inherited(),
        entries=(),
        before_main=(),
        modules=tuple(modules),
        needs=(),
        packages=tuple(packages),
        native_packages=None,
        assets=(),
        hermes=None,
        outputs={},
    )
