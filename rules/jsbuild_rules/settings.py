"""The attributes that base and business bundles share, and how they pass from base to bundle."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from jsbuild_engine.api import Dependency, RuleContext, attribute
from jsbuild_rules.app_folder import app_folder
from jsbuild_rules.providers import BaseInfo, Settings
from jsbuild_toolchain.options import Mode
from jsbuild_toolchain.request import IdScheme

_MUST_AGREE = {"mode": "production", "module_ids": "hash"}  # With their defaults.
_INHERITED = (*_MUST_AGREE, "minify", "hermes", "hermes_flags", "inline_requires", "transformer")


@dataclass(frozen=True, kw_only=True)
class BundleAttributes:
    entry: tuple[str, ...] = attribute("The file, or files, that the bundle runs.")
    mode: Mode | None = attribute("`production` by default. Must agree with the base.", None)
    module_ids: IdScheme | None = attribute("`hash` by default. Must agree with the base.", None)
    minify: bool | None = attribute("On by default in production.", None)
    hermes: bool | None = attribute("Also compile to bytecode. Off by default.", None)
    hermes_flags: tuple[str, ...] | None = attribute(
        "Flags for hermesc, after React Native's own.", None
    )
    hermes_base: str | None = attribute(
        "A shipped `.hbc` file to stay close to, for small patches. `{platform}` in it stands for "
        "the platform. Not inherited.",
        None,
    )
    max_size: Any = attribute(
        "The most that the `.bundle` file may weigh: bytes, `500 KB` or `1.5 MiB`. Not inherited.",
        None,
    )
    inline_requires: bool | None = attribute(
        "Load a module at its first use. On by default, but off for `node`.", None
    )
    transformer: Literal["swc", "babel"] | None = attribute(
        "`swc` by default; `babel` sends every file through the app's Babel.", None
    )
    define: Mapping[str, str] = attribute("Names to replace with JavaScript expressions.", {})
    env: tuple[str, ...] = attribute(
        "Variables that Babel and `process.env.NAME` may see. A name may end in `*`.", ()
    )
    alias: Mapping[str, str] = attribute(
        "Imports to replace with a package, or a path from this folder or from `//`.", {}
    )
    metro_config: str | None = attribute(
        "The Metro config to honour, in place of the app's `metro.config.js`.", None
    )
    deps: tuple[Dependency[object], ...] = attribute("Targets whose outputs it imports.", ())


def settle(
    context: RuleContext, target: BundleAttributes, bases: Sequence[Dependency[BaseInfo]]
) -> Settings:
    """The bundle's own settings over its bases'. Mappings and lists of names are merged."""
    layers = [base.info.settings for base in bases]
    values: dict[str, Any] = {}
    for name in _INHERITED:
        choices = (getattr(source, name) for source in (target, *layers))
        values[name] = next(
            (value for value in choices if value is not None), _MUST_AGREE.get(name)
        )
    for base in bases:
        for name in _MUST_AGREE:
            if (theirs := getattr(base.info.settings, name)) not in (None, values[name]):
                raise context.error(
                    name if getattr(target, name) else "base",
                    f"{name} is {values[name]} here, but {theirs} in {base.label}. "
                    "They must agree: set it on the base alone.",
                )
    define = {name: value for layer in layers[::-1] for name, value in layer.define.items()}
    alias = {name: value for layer in layers[::-1] for name, value in layer.alias.items()}
    return Settings(
        **values,
        define=define | dict(target.define),
        env=tuple(sorted({*target.env, *(name for layer in layers for name in layer.env)})),
        alias=alias | dict(_alias(context, *pair) for pair in target.alias.items()),
        singletons=tuple(sorted({name for layer in layers for name in layer.singletons})),
        project=app_folder(context, bases),
        metro_config=_metro_config(context, target, layers),
    )


def _alias(context: RuleContext, name: str, value: str) -> tuple[str, str]:
    if not (name and value):
        raise context.error("alias", "alias has an empty side. Write `name: ./folder`.")
    name, value = (text.removesuffix("/*").rstrip("/") or text for text in (name, value))
    is_path = value.startswith((".", "/"))
    if is_path or context.exists(context.path(value, "alias")):
        value = "//" + context.path(value, "alias")
    return name, value


def _metro_config(
    context: RuleContext, target: BundleAttributes, layers: Sequence[Settings]
) -> str | None:
    if target.metro_config is not None:
        return context.source(target.metro_config, "metro_config").path
    return next((layer.metro_config for layer in layers if layer.metro_config), None)
