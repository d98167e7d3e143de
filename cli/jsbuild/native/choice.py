"""Which targets a native build means by its entry file, platform and mode."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from jsbuild.adoption.configs import filters_modules
from jsbuild.adoption.layout import upwards
from jsbuild.adoption.variables import variables_of
from jsbuild.arguments import select
from jsbuild_engine.errors import UsageError
from jsbuild_engine.labels import Label
from jsbuild_engine.places import BUILD_FILE, WORKSPACE_FILE, is_within
from jsbuild_engine.rule import Declaration
from jsbuild_engine.target import Target, with_dependencies
from jsbuild_engine.target_graph import TargetGraph
from jsbuild_rules.providers import BaseInfo, BundleInfo

_BASE = "base_bundle"
_BUNDLES = (_BASE, "business_bundle")
_UNDECLARED = "main"  # The target of an entry that no BUILD file names.


class NativeRequest(NamedTuple):
    """Paths are absolute."""

    app: str
    entry: str | None
    label: str | None
    platform: str
    mode: str
    minify: bool | None
    metro_config: str | None
    env: list[str]


class Choice:
    """Its methods are selectors, which put the flags in place of what BUILD files say."""

    def __init__(self, request: NativeRequest, notice: Callable[[str], None]) -> None:
        self._request = request
        self._notice = notice
        self._declared: Target | None = None
        self._is_split = bool(request.metro_config and filters_modules(request.metro_config))

    def main(self, graph: TargetGraph) -> list[Target]:
        # Looking must not analyse anything in the graph that is to hold other values.
        declared = self._declared = self._find(TargetGraph(graph.workspace))
        if declared is None:
            if self._is_split:
                self._notice(
                    "warning: the config's processModuleFilter is not run, and no BUILD file has "
                    "this entry, so the bundle holds the whole app. Run `jsbuild init`."
                )
            return graph.analyse(self._undeclared(graph.workspace.root))
        self._overrule(graph, [declared], declared)
        return graph.select([str(declared.label)])

    def shipped(self, patterns: list[str], graph: TargetGraph) -> list[Target]:
        """Business bundles and layers over the main bundle, as their own releases build them."""
        base, platform = self._declared, self._request.platform
        if base is None:
            raise UsageError(
                "--ship needs a base: no base_bundle has this entry. Name one with --target."
            )
        looking, chosen = TargetGraph(graph.workspace), []
        for pattern in patterns:
            named = [t for t in select(looking, [pattern]) if self._is_over(t, base.label)]
            if not named:
                raise UsageError(
                    f"--ship {pattern}: it names no bundle for {platform} that runs on {base.label}"
                )
            chosen += named
        self._overrule(graph, chosen, None)
        needed = [t for t in with_dependencies(chosen) if self._is_over(t, base.label)]
        return graph.select(str(target.label) for target in needed)

    def _is_over(self, target: Target, base: Label) -> bool:
        below = (needed.label for needed in with_dependencies(target.dependencies))
        return self._is_bundle(target) and base in below

    def _is_bundle(self, target: Target) -> bool:
        return (
            target.rule in _BUNDLES
            and isinstance(target.info, BaseInfo | BundleInfo)
            and target.info.platform == self._request.platform
        )

    def _overrule(self, graph: TargetGraph, targets: list[Target], main: Target | None) -> None:
        """Bases come first, so each declaration is analysed before anything asks for it."""
        request = self._request
        for target in with_dependencies(targets):
            if target.rule not in _BUNDLES:
                continue
            declaration = _declaration_of(graph, target)
            values = dict(declaration.values)
            info = target.info
            if isinstance(info, BaseInfo) and info.settings.mode != request.mode and target is main:
                self._notice(
                    f"warning: {target.label} is declared in {info.settings.mode} mode, but --dev "
                    f"asks for {request.mode}. Its business bundles must be built in that mode too."
                )
            values["mode"] = request.mode
            if request.mode == "development":  # A budget is for a release.
                values.pop("max_size", None)
            if target is main:
                values = self._with_flags(values, graph.workspace.root)
            graph.analyse(declaration._replace(values=values))

    def _with_flags(self, values: dict[str, Any], root: str) -> dict[str, Any]:
        request = self._request
        values = {**values, "hermes": False}  # Gradle and Xcode run hermesc themselves.
        if request.minify is not None:
            values["minify"] = request.minify
        if request.minify is False:  # The budget is for the bundle as it was declared.
            values.pop("max_size", None)
        # The recipe's business config reads a list of modules that nothing writes any more.
        if request.metro_config and not (self._is_split and self._declared):
            values["metro_config"] = _in_workspace(request.metro_config, root)
        if request.env:
            values["env"] = [*values.get("env", ()), *request.env]
        return values

    def _undeclared(self, root: str) -> Declaration:
        request = self._request
        assert request.entry
        env, define = variables_of(request.app, request.metro_config)
        for name in request.env:  # The user wants these in the bundle.
            define.pop(f"process.env.{name}", None)
        values = {
            "entry": [_in_workspace(request.entry, root)],
            "platform": request.platform,
            "mode": request.mode,
            "env": env,
            "define": define,
        }
        label = Label(request.app[len(root) + 1 :], _UNDECLARED)
        return Declaration(label, _BASE, self._with_flags(values, root), {(): "jsbuild bundle"})

    def _find(self, graph: TargetGraph) -> Target | None:
        request, workspace = self._request, graph.workspace
        if request.label:
            found = [target for target in select(graph, [request.label]) if self._is_bundle(target)]
            if not found:
                raise UsageError(f"--target {request.label}: no bundle for {request.platform}")
        else:
            assert request.entry
            folders = [*upwards(os.path.dirname(request.entry)), *upwards(request.app)]
            near = [
                folder[len(workspace.root) + 1 :]
                for folder in dict.fromkeys(folders)
                if is_within(folder, workspace.root) and os.path.isfile(f"{folder}/{BUILD_FILE}")
            ]
            found = self._with_entry(graph, near)
            if not found and os.path.isfile(f"{workspace.root}/{WORKSPACE_FILE}"):
                found = self._with_entry(graph, workspace.packages_below(""))
        if len(found) > 1:
            labels = ", ".join(str(target.label) for target in found)
            raise UsageError(f"several bundles fit: {labels}. Name one with --target.")
        return found[0] if found else None

    def _with_entry(self, graph: TargetGraph, packages: Iterable[str]) -> list[Target]:
        """A bundle over a base has no runtime: an app cannot start from it."""
        root = graph.workspace.root
        return [
            target
            for package in packages
            for declaration in graph.workspace.package(package).values()
            if declaration.rule in _BUNDLES
            and (self._is_split or not declaration.values.get("base"))
            if any(self._is_entry(root, package, text) for text in declaration.values["entry"])
            for target in graph.analyse(declaration)
            if self._is_bundle(target)
        ]

    def _is_entry(self, root: str, package: str, text: str) -> bool:
        """Either side may leave out the extension, the platform, or a folder's `index`."""
        assert self._request.entry
        declared = f"{root}/{text[2:]}" if text.startswith("//") else f"{root}/{package}/{text}"
        installed = (f"{up}/node_modules/{text}" for up in upwards(f"{root}/{package}".rstrip("/")))
        given = os.path.realpath(self._request.entry)
        pairs = (sorted((os.path.realpath(p), given), key=len) for p in (declared, *installed))
        rest = rf"((/index)?(\.({self._request.platform}|native))?\.[cm]?[jt]sx?)?"
        return any(re.fullmatch(re.escape(one) + rest, other) for one, other in pairs)


def _declaration_of(graph: TargetGraph, target: Target) -> Declaration:
    declared, name = graph.workspace.package(target.label.package), target.label.name
    return declared.get(name) or declared[name.rpartition("_")[0]]


def _in_workspace(path: str, root: str) -> str:
    folder, name = os.path.split(path)
    # Node gives real paths, which may leave the workspace through its node_modules link.
    packages = os.path.realpath(f"{root}/node_modules")
    real = f"{os.path.realpath(folder)}/{name}"
    for form in (real, path, real.replace(f"{packages}/", f"{root}/node_modules/", 1)):
        if is_within(form, root):
            return "/" + form[len(root) :]
    raise UsageError(f"{path} is outside the workspace, {root}. Put WORKSPACE above both.")
