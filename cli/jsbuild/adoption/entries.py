"""Finds the files that an app's bundles start from."""

from __future__ import annotations

import glob
import os
import re
from typing import NamedTuple

from jsbuild.adoption.layout import package_field, read_text
from jsbuild.adoption.sources import Imports, code_of, source_files
from jsbuild_toolchain.resolve.specifier import split_package

_EXTENSIONS = ("js", "jsx", "ts", "tsx")
_REGISTERS = re.compile(r"\b(?:registerComponent|registerRootComponent)\s*\(")
_BASE_NAME = re.compile(r"(?i)(?:^|[/._-])(?:base|basics?|common|vendor|platform)(?:dep)?\b")
_PLATFORM_SUFFIX = re.compile(r"\.(?:ios|android|native)\.[jt]sx?$")
_ONLY_IMPORTS = re.compile(r"""(?:\s*(?:import\b[^"';]*|require\()["'][^"']+["']\)?;?)+\s*""")


class Entries(NamedTuple):
    """Absolute paths. One with no extension stands for a file on each platform.

    A package's file is under the app's node_modules, wherever it is really installed.
    """

    base: str | None  # What the app itself starts, or the base of a Metro recipe.
    others: list[str]
    is_recipe: bool = False  # The base's entry lists what is shared already.
    metro_config: str | None = None  # The one that the recipe builds its base with.


def find_entries(app: str, imports: Imports) -> Entries:
    if recipe := _scripted(app):
        return recipe
    main = main_entry(app)
    if main and "/node_modules/" in main.removeprefix(app):
        return Entries(main, [])
    sources = list(source_files(app))
    registering = [_neutral(path) for path in sources if _REGISTERS.search(code_of(path))]
    candidates = list(dict.fromkeys(filter(None, [main, *registering])))
    reached = {entry: set(map(_neutral, imports.reach(entry).files)) for entry in candidates}
    others = [
        entry
        for entry in candidates
        if entry != main
        and not any(entry in files for start, files in reached.items() if start != entry)
    ]
    imported = set().union(*reached.values())
    for path in sources:
        is_list = _BASE_NAME.search(path[len(app) :]) and _ONLY_IMPORTS.fullmatch(code_of(path))
        if is_list and _neutral(path) not in imported and (main or others):
            return Entries(_neutral(path), [*filter(None, [main]), *others], True)
    if main is None and len(others) == 1:
        return Entries(others[0], [])
    return Entries(main, others)


def main_entry(app: str) -> str | None:
    """package.json's `main`, as Expo reads it; else index.js, as Gradle and Xcode assume."""
    main = package_field(app, "main", str)
    if own := main and _existing(os.path.normpath(f"{app}/{main}")):
        return own
    needs = package_field(app, "dependencies", dict)
    in_package = main.removeprefix("./").removeprefix("node_modules/")
    if split_package(in_package)[0] in needs:
        return f"{app}/node_modules/{in_package}"
    by_default = f"{app}/node_modules/expo/AppEntry" if "expo" in needs else None
    return _existing(f"{app}/index") or by_default


def _existing(path: str) -> str | None:
    if os.path.isfile(path):
        return path
    for suffix in (".ios", ".android", ".native", ""):
        for extension in _EXTENSIONS:
            if os.path.isfile(file := f"{path}{suffix}.{extension}"):
                return _neutral(file)
    return None


def _neutral(path: str) -> str:
    return _PLATFORM_SUFFIX.sub("", path)


def _scripted(app: str) -> Entries | None:
    """The bundles of the two-config recipe, from the commands that build them."""
    scripts = [str(line) for line in package_field(app, "scripts", dict).values()]
    for pattern in ("*.sh", "scripts/*.sh", "Makefile"):
        scripts += [read_text(f"{app}/{name}") for name in sorted(glob.glob(pattern, root_dir=app))]
    configs: dict[str, str] = {}
    for command in re.split(r"&&|[;\n]", "\n".join(scripts).replace("\\\n", " ")):
        entry, config = (_flag(command, name, app) for name in ("entry-file", "config"))
        if entry and config:
            configs.setdefault(_neutral(entry), config)
    if len(set(configs.values())) < 2:
        return None

    def likeness(entry: str) -> tuple[bool, bool, bool]:
        names = (_BASE_NAME.search(path[len(app) :]) for path in (configs[entry], entry))
        return bool(next(names)), bool(next(names)), not _REGISTERS.search(code_of(entry))

    base = max(configs, key=likeness)
    others = [entry for entry in configs if configs[entry] != configs[base]]
    return Entries(base, others, True, configs[base])


def _flag(command: str, name: str, app: str) -> str | None:
    """The existing file that a flag names."""
    value = re.search(rf"""--{name}[ =]+(?:"([^"]+)"|'([^']+)'|(\S+))""", command)
    return (
        _existing(os.path.normpath(os.path.join(app, "".join(value.groups(""))))) if value else None
    )
