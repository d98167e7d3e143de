"""The files that `init` proposes for an app."""

from __future__ import annotations

import glob
import itertools
import json
import os
import re
from collections import Counter
from collections.abc import Sequence

from jsbuild.adoption.configs import changes_modules
from jsbuild.adoption.entries import Entries, find_entries
from jsbuild.adoption.layout import package_field
from jsbuild.adoption.sources import Imports
from jsbuild.adoption.variables import variables_of
from jsbuild_engine.errors import UsageError
from jsbuild_engine.file_system import FileSystem
from jsbuild_engine.labels import ALL
from jsbuild_engine.places import BUILD_FILE

_PLATFORMS = ("ios", "android")
_ALWAYS_SHARED = ("react", "react/jsx-runtime", "react-native")
_BASE = "base"


def propose(files: FileSystem, app: str, named: Sequence[str]) -> dict[str, str]:
    """Each file's text, by its absolute path. `named` are entries that the user gave."""
    platforms = _platforms(app)
    imports = [Imports(files, app, platform) for platform in platforms]
    if len(named) == 1:
        entries = Entries(named[0], [])
    else:
        entries = Entries(None, list(named)) if named else find_entries(app, imports[0])
    if not (entries.base or entries.others):
        raise UsageError(
            f"found no app in {app}: no index.js, no file at package.json's `main`, "
            "and none that registers a component\n"
            "  Install the app's packages, or name its entries: jsbuild init src/main.tsx"
        )
    proposed = {}
    roots = [entries.base] if entries.base else []
    if entries.others and not entries.is_recipe:
        shared = _free_name(app)
        proposed[shared] = _shared_source([*roots, *entries.others], imports, shared)
        roots.insert(0, shared)

    listed = [_scalar(os.path.relpath(path, app).removeprefix("node_modules/")) for path in roots]
    lines = [
        "targets:",
        f"  {_BASE if entries.others else 'app'}:",
        "    rule: base_bundle",
        f"    entry: {listed[0] if len(listed) == 1 else _list(listed)}",
        f"    platforms: {_list(platforms)}",
    ]
    config = entries.metro_config
    if config and changes_modules(config):
        lines.append(f"    metro_config: {_scalar(os.path.relpath(config, app))}")
    env, define = variables_of(app, config)
    if env:
        lines.append(f"    env: {_list(env)}  # What the app's configs may read.")
    if define:
        lines.append("    define:  # As under Metro, their values stay out of the bundle.")
        lines += [f"      {name}: {value}" for name, value in define.items()]
    for name, entry in _named(entries.others, app).items():
        lines += [
            "",
            f"  {_scalar(name)}:",
            "    rule: business_bundle",
            f"    entry: {_scalar(os.path.relpath(entry, app))}",
            f'    base: ":{_BASE}"',
        ]
    return {**proposed, f"{app}/{BUILD_FILE}": "\n".join([*lines, ""])}


def workspace_text(root: str, readable: Sequence[str]) -> str:
    name = package_field(root, "name", str) or os.path.basename(root)
    folders = [_scalar(os.path.relpath(folder, root)) for folder in readable]
    sandbox = (
        f"sandbox:\n  read: {_list(folders)}  # The app imports from these.\n" if folders else ""
    )
    return f"name: {_scalar(name)}\n{sandbox}"


def _platforms(app: str) -> list[str]:
    """Expo makes its native folders on demand, so theirs say nothing."""
    native = [name for name in _PLATFORMS if os.path.isdir(f"{app}/{name}")]
    is_expo = "expo" in package_field(app, "dependencies", dict)
    return native if native and not is_expo else list(_PLATFORMS)


def _free_name(app: str) -> str:
    """A name that shadows no import, such as "./base" for base.ts or base/index.js."""
    stems = (f"{_BASE}{number if number > 1 else ''}" for number in itertools.count(1))
    taken = {name.partition(".")[0].lower() for name in glob.glob("*", root_dir=app)}
    return f"{app}/{next(stem for stem in stems if stem not in taken)}.js"


def _shared_source(entries: Sequence[str], platforms: Sequence[Imports], path: str) -> str:
    uses = Counter(
        specifier
        for entry in entries
        for specifier in frozenset.intersection(*(on.reach(entry).packages for on in platforms))
    )
    shared = [*_ALWAYS_SHARED, *sorted(name for name, count in uses.items() if count > 1)]
    return "// What the base holds, and so every business bundle leaves out.\n" + "".join(
        f"import {json.dumps(specifier)};\n"
        for specifier in dict.fromkeys(shared)
        if all(imports.resolve(specifier, path) for imports in platforms)
    )


def _named(entries: Sequence[str], app: str) -> dict[str, str]:
    named: dict[str, str] = {}
    for entry in entries:
        parts = re.sub(r"\.[jt]sx?$", "", os.path.relpath(entry, app)).split("/")
        telling = [part for part in parts if part not in ("index", "src", "main", "entry", "..")]
        word = re.sub(r"[\W_]+", "-", (telling or ["main"])[-1].removeprefix("index.")).strip("-")
        names = (f"{word or 'main'}{n if n > 1 else ''}" for n in itertools.count(1))
        taken = {name.lower() for name in (*named, _BASE, ALL)}
        named[next(name for name in names if name.lower() not in taken)] = entry
    return named


def _scalar(text: str) -> str:
    is_plain = re.fullmatch(r"[\w./][\w./-]*", text) and text.lower() != "null"
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def _list(items: Sequence[str]) -> str:
    return f"[{', '.join(items)}]"
