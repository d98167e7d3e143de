"""The actions that base and business bundles both declare."""

from __future__ import annotations

from typing import Literal

from jsbuild_engine.api import Action, RuleContext
from jsbuild_engine.sizes import SIZE_FORMS, parse_size
from jsbuild_rules.app_folder import folders_above
from jsbuild_rules.dependencies import generated_files
from jsbuild_rules.hermes import declare_hermes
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
    if not (target.entry and all(target.entry)):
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
        metro_config=settings.metro_config or "",
        states_inline_requires=settings.inline_requires is not None,
        env=settings.env,
        expo_env=_expo_env(context, settings.project or ""),
    )
    # Interfaces, not bundles: editing a base module's body must not rebuild us.
    tables = {label: table for base in bases for label, table in base.info.interfaces.items()}
    bundle = context.call(
        "bundle",
        "jsbuild_toolchain.bundle:build",
        request,
        tables=tables,
        generated=generated_files(target.deps),
        env=context.environment(settings.env),
        tool=node_tool,
    )
    manifest = bundle.output(MANIFEST)
    if target.max_size is not None:
        _declare_size_limit(context, bundle, target.max_size)
    if settings.hermes:
        flags = settings.hermes_flags or ()
        manifest = declare_hermes(context, bundle, request, tables, flags, target.hermes_base)
    context.publish(*map(bundle.output, (f"{name}.bundle", f"{name}.bundle.map", ASSETS)), manifest)
    return bundle


def _declare_size_limit(context: RuleContext, bundle: Action, max_size: object) -> None:
    limit = parse_size(str(max_size))
    if not limit:
        raise context.error("max_size", f'max_size is "{max_size}". Write {SIZE_FORMS}.')
    code = bundle.output(f"{context.label.name}.bundle")
    context.call(
        "max_size",
        "jsbuild_toolchain.size_limit:check",
        limit,
        inputs={"bundle": code, MANIFEST: bundle.output(MANIFEST)},
        tool=node_tool,  # Only so that it runs in the process that has just bundled.
    )


def _expo_env(context: RuleContext, project: str) -> tuple[tuple[str, str], ...]:
    if not any(context.exists(f"{f}/node_modules/expo") for f in folders_above(project)):
        return ()
    return tuple(context.environment(["EXPO_PUBLIC_*", "EXPO_NO_DOTENV"]).items())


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
