"""The actions that base and business bundles both declare."""

from __future__ import annotations

from typing import Literal

from jsbuild_engine.api import Action, RuleContext
from jsbuild_rules.dependencies import generated_files
from jsbuild_rules.platforms import Bases
from jsbuild_rules.providers import Settings
from jsbuild_rules.settings import BundleAttributes
from jsbuild_toolchain.node import node_tool
from jsbuild_toolchain.options import CompileOptions, Platform
from jsbuild_toolchain.request import ASSETS, MANIFEST, BundleRequest


def declare_bundle(
    context: RuleContext,
    target: BundleAttributes,
    role: Literal["base", "business"],
    platform: Platform,
    settings: Settings,
    bases: Bases,
    tree_shake: bool = False,
) -> Action:
    if not target.entry:
        raise context.error("entry", "entry is empty. Name the file that the bundle runs.")
    name = context.label.name
    request = BundleRequest(
        label=str(context.label),
        name=name,
        role=role,
        entries=tuple(context.path(entry, "entry") for entry in target.entry),
        project=settings.project or "",
        compile=_compile_options(platform, settings),
        module_ids=settings.module_ids or "hash",
        alias=tuple(sorted(settings.alias.items())),
        singletons=settings.singletons,
        bases=tuple(tuple(base.info.interfaces) for base in bases),
        tree_shake=tree_shake,
    )
    bundle = context.call(
        "bundle",
        "jsbuild_toolchain.bundle:build",
        request,
        # Interfaces, not bundles: editing a base module's body must not rebuild us.
        tables={label: table for base in bases for label, table in base.info.interfaces.items()},
        generated=generated_files(target.deps),
        env=context.environment(settings.env),
        tool=node_tool,
    )
    context.publish(*map(bundle.output, (f"{name}.bundle", f"{name}.bundle.map", MANIFEST, ASSETS)))
    return bundle


def _compile_options(platform: Platform, settings: Settings) -> CompileOptions:
    mode, minify, inline = settings.mode or "production", settings.minify, settings.inline_requires
    return CompileOptions(
        platform=platform,
        mode=mode,
        minify=mode == "production" if minify is None else minify,
        inline_requires=platform != "node" if inline is None else inline,
        transformer=settings.transformer or "swc",
        define=tuple(sorted(settings.define.items())),
    )
