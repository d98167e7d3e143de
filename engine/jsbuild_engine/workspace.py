"""One build's view of a workspace: its settings, rules and packages, loaded as they are needed."""

import os
from collections import ChainMap
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, cast

from jsbuild_engine import globs
from jsbuild_engine.attributes import instantiate
from jsbuild_engine.code_digest import digest_code
from jsbuild_engine.errors import UsageError, did_you_mean
from jsbuild_engine.file_system import RecordingFileSystem
from jsbuild_engine.labels import Label
from jsbuild_engine.observation import OUTPUT_FOLDER, PLACE, Disk, sha256
from jsbuild_engine.places import BUILD_FILE, WORKSPACE_FILE, CacheLayout
from jsbuild_engine.records import KeptRecords, Records
from jsbuild_engine.rule import Declaration, Rule
from jsbuild_engine.rule_files import load_rule_file
from jsbuild_engine.tool import ToolSetup
from jsbuild_engine.workspace_file import Config, WorkspaceSettings

if TYPE_CHECKING:
    from jsbuild_engine.parsing import Overlay


class Catalog(NamedTuple):
    """What the program that embeds the engine brings to it."""

    rules: Mapping[str, Rule]
    code_folders: tuple[str, ...]  # Every key covers the files in these.
    # Folders of this name hold installed packages. Builds may read one in any folder above the
    # workspace, and the workspace's own may be a link to anywhere.
    packages_folder: str
    # A guess, from its text, at what a BUILD file's targets run on. It never installs anything.
    likely_tool: Callable[[bytes], ToolSetup | None]


def _no_labels(*_: object) -> NoReturn:
    raise AssertionError("WORKSPACE has no label attributes")


class Workspace:
    def __init__(
        self, disk: Disk, catalog: Catalog, cache: CacheLayout, config: str | None = None
    ) -> None:
        self.root = root = disk.root
        self.cache = cache
        self.catalog = catalog
        self.config_name = config
        self.output_folder = f"{OUTPUT_FOLDER}/@{config}" if config else OUTPUT_FOLDER
        self.disk = disk
        self.state = KeptRecords(cache.state)
        cache.create()
        self.code_digest, self.code_observations = digest_code(
            catalog.code_folders, self.state, Disk("/", disk.presumed)
        )
        self._packages: dict[str, dict[str, Declaration]] = {}
        # Told of each BUILD file that has to be parsed. Importing the parsers takes a while.
        self.before_parsing: Callable[[Workspace, bytes], None] = lambda *_: None

        own = RecordingFileSystem(self.disk)
        path = f"{root}/{WORKSPACE_FILE}"
        self._source = own.read(path) if own.lookup(path) else b""
        values, self._positions = self._parsed([self._source], self._parse_settings)
        self.settings = instantiate(WorkspaceSettings, values, _no_labels)
        self.config = self._choose(config)
        self.roots = self._outside_roots(own)
        self.files = RecordingFileSystem(self.disk, self.roots)
        self.files.record(own.observations())
        self.rules = ChainMap({}, cast(dict[str, Rule], catalog.rules))
        self._rule_sources = [self._load_rules(at) for at in range(len(self.settings.rules))]

    def _parse_settings(self) -> object:
        if not self._source:
            return {}, {}
        from jsbuild_engine.parsing import parse_workspace

        return parse_workspace(self._source)

    def _parsed(self, depends_on: list[object], parse: Callable[[], object]) -> Any:
        key = sha256(ascii([self.code_digest, depends_on]).encode())
        records = Records(self.cache.state)  # Not kept: a user's rule could change a value.
        if (parsed := records.get(key)) is None:
            records.put(key, parsed := parse())
        return parsed

    def _choose(self, name: str | None) -> Config:
        configs = self.settings.configs
        if name is not None and (name not in configs or "/" in name):
            hint = did_you_mean(name, configs.keys() - {name}) or " Add it under `configs`."
            raise UsageError(f'{WORKSPACE_FILE}: no config "{name}".{hint}')
        return configs[name] if name is not None else Config()

    def _outside_roots(self, files: RecordingFileSystem) -> dict[str, str]:
        """Each readable folder outside the workspace, under every path to it."""
        folders = [os.path.expanduser(folder) for folder in self.settings.sandbox.read]
        depth = self.root.count("/")
        folders += ["../" * up + self.catalog.packages_folder for up in range(depth + 1)]
        roots: dict[str, str] = {}
        for folder in folders:
            real = files.ask((PLACE, folder, ()))
            path = os.path.normpath(os.path.join(self.root, folder))
            if real and not real.startswith(f"{self.root}/"):
                roots[path] = roots.setdefault(real, path)
        return roots

    def _load_rules(self, index: int) -> bytes:
        path = os.path.normpath(self.settings.rules[index].removeprefix("//"))
        where = self._positions["rules", index]
        found = self.files.lookup(f"{self.root}/{path}")
        if not (found and found.is_file):
            raise UsageError(f"{where}: no file {path}. `rules` lists Python files by their paths.")
        module = load_rule_file(self.files, path)
        for rule in vars(module).values():
            if isinstance(rule, Rule) and self.rules.setdefault(rule.name, rule) is not rule:
                raise UsageError(f'{where}: there is a rule "{rule.name}" already. Rename yours.')
        return self.files.read(found.path)

    def packages_below(self, top: str) -> list[str]:
        folders = globs.walk(self.files, f"{self.root}/{top}".rstrip("/"))
        return [
            folder[len(self.root) + 1 :]
            for folder in folders
            if self.files.lookup(f"{folder}/{BUILD_FILE}")
        ]

    def package(self, name: str) -> dict[str, Declaration]:
        if name not in self._packages:
            self._packages[name] = self._load_package(name)
        return self._packages[name]

    def _load_package(self, package: str) -> dict[str, Declaration]:
        folder = f"{self.root}/{package}".rstrip("/")
        if not self.files.lookup(f"{folder}/{BUILD_FILE}"):
            raise self._no_package(package, folder)
        source = self.files.read(f"{folder}/{BUILD_FILE}")

        def parse() -> object:
            self.before_parsing(self, source)
            from jsbuild_engine.parsing import parse_package

            return parse_package(source, package, self.rules, self._overlay)

        config = self.config_name and (self.config_name, self._source)
        targets = self._parsed([package, source, self._rule_sources, config], parse)
        return {name: Declaration(Label(package, name), *rest) for name, rest in targets.items()}

    @cached_property
    def _overlay(self) -> "Overlay":
        from jsbuild_engine.parsing import parse_overlay

        return parse_overlay(self._source, self.config_name, self.rules) if self.config_name else []

    def _no_package(self, package: str, folder: str) -> UsageError:
        misnamed = [
            name
            for name in self.files.names(folder)
            if name.lower() in ("build.yaml", "build.yml") or name == "BUILD"
        ]
        if misnamed:
            hint = f" Rename {misnamed[0]} to {BUILD_FILE}."
        else:
            hint = did_you_mean(f"//{package}", (f"//{name}" for name in self.packages_below("")))
        path = f"{package}/{BUILD_FILE}".lstrip("/")
        return UsageError(f"no package //{package}: there is no {path}.{hint}")
