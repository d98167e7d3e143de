"""Finds the Babel config that applies to a file. Node evaluates each one once."""

from __future__ import annotations

import json
from typing import Any

from jsbuild_engine.errors import BuildError
from jsbuild_engine.job import Job
from jsbuild_toolchain.options import CompileOptions
from jsbuild_toolchain.transform.babel_plugins import Config, Item, Plan
from jsbuild_toolchain.transform.calls import Calls, Work
from jsbuild_toolchain.transform.pool import Reply

_EXTENSIONS = ("", ".js", ".cjs", ".mjs", ".json", ".cts", ".ts", ".mts")
_ROOT_CONFIGS = {f"babel.config{extension}" for extension in _EXTENSIONS[1:]}
_FOLDER_CONFIGS = {f".babelrc{extension}" for extension in _EXTENSIONS}


class BabelConfigError(BuildError):
    """The config cannot be loaded, so no file can be compiled."""


class BabelConfigs:
    def __init__(
        self, job: Job, options: CompileOptions, project: str, calls: Calls, is_expo: bool
    ) -> None:
        self._job = job
        self._options = options
        self._project = project
        self._calls = calls
        self._is_expo = is_expo  # Its preset applies where no config does.
        self._scopes: dict[str, str | None] = {}
        self._by_scope: dict[str | None, tuple[Plan, bool]] = {}
        self._by_config: dict[str, Plan] = {}
        self._names = self._config_names(project, _ROOT_CONFIGS | _FOLDER_CONFIGS)
        if self._has_config_in_package():
            self._names.append("package.json")
        self._ignores = job.files.lookup(f"{project}/.babelignore") is not None

    def plan(self, path: str) -> Work[Plan]:
        scope = self._scope(path.rpartition("/")[0])
        if scope not in self._by_scope:
            if not (self._names or self._is_expo) and scope in (None, self._project):
                self._by_scope[scope] = self._plan_of(Config()), False
            else:
                # Any name does, unless the config turns out to depend on it.
                folder = scope or f"{self._project}/node_modules/package"
                self._by_scope[scope] = yield from self._evaluate(f"{folder}/index.js")
        plan, varies_by_file = self._by_scope[scope]
        # A plugin that `overrides` gives to some files only is what the warning asks for.
        if plan.unknown:
            self._warn(plan)
        if varies_by_file or self._ignores:
            plan, _ = yield from self._evaluate(path)
        return plan

    def _scope(self, folder: str) -> str | None:
        """The folder whose .babelrc would apply. Babel reads none outside the app's package."""
        if folder == self._project:
            return folder
        if folder not in self._scopes:
            inside = folder.startswith(f"{self._project}/")
            installed = "/node_modules/" in f"{folder[len(self._project) :]}/"
            if not inside or installed or self._job.files.lookup(f"{folder}/package.json"):
                self._scopes[folder] = None
            elif self._config_names(folder, _FOLDER_CONFIGS):
                self._scopes[folder] = folder
            else:
                self._scopes[folder] = self._scope(folder.rpartition("/")[0])
        return self._scopes[folder]

    def _config_names(self, folder: str, known: set[str]) -> list[str]:
        prefixes = sorted({name[:6] for name in known})
        return [n for p in prefixes for n in self._job.files.names(folder, p) if n in known]

    def _has_config_in_package(self) -> bool:
        path = f"{self._project}/package.json"
        if not self._job.files.lookup(path):
            return False
        try:
            manifest = json.loads(self._job.files.read(path))
        except ValueError:
            return False  # The resolver says what is wrong with it.
        return isinstance(manifest, dict) and "babel" in manifest

    def _evaluate(self, path: str) -> Work[tuple[Plan, bool]]:
        files = self._job.files
        request = {"operation": "config", "target": self._options.platform}
        reply = yield from self._calls.in_project(request, path, b"", _keep, counted=False)
        if isinstance(reply, dict):
            name = f"{self._project}/{self._names[0]}" if self._names else path.rpartition("/")[0]
            said = reply["error"].replace(f"{files.root}/", "").split("\nRequire stack:")[0]
            lines = "".join(f"\n  {line}" for line in said.splitlines() if line.strip())
            raise BabelConfigError(f"{files.relative(name)}: cannot load the Babel config{lines}")
        plugins, presets, settings, has_expo, varies_by_file = reply
        items = [tuple(Item(*fields) for fields in group) for group in (plugins, presets)]
        plan = self._plan_of(Config(items[0], items[1], settings, has_expo))
        return plan, varies_by_file

    def _plan_of(self, config: Config) -> Plan:
        key = repr(config)
        if key not in self._by_config:
            self._by_config[key] = Plan(config, self._options)
        return self._by_config[key]

    def _warn(self, plan: Plan) -> None:
        if self._options.transformer != "babel":
            self._job.warn(
                f"Babel runs on every file, as its config has {', '.join(plan.unknown)}: "
                "compiling is much slower\n"
                "  to keep the rest fast, move that into an `overrides` entry whose `test` "
                "matches only the files that need it"
            )


def _keep(reply: Reply) -> tuple[Any, ...]:
    plugins, presets = (
        [(item["file"], item["options"]) for item in reply[group]]
        for group in ("plugins", "presets")
    )
    return plugins, presets, tuple(reply["settings"]), reply["hasExpo"], reply["variesByFile"]
