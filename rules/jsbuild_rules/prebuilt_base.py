from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from jsbuild_engine.api import Dependency, RuleContext, Source, attribute, rule
from jsbuild_engine.errors import BuildError
from jsbuild_rules.platforms import Bases, on_each_platform
from jsbuild_rules.providers import BaseInfo, Settings
from jsbuild_toolchain.options import Platform
from jsbuild_toolchain.release.prebuilt_request import PrebuiltRequest
from jsbuild_toolchain.request import INTERFACE, MANIFEST

_Form = Literal["manifest", "list", "bundle"]


@dataclass(frozen=True, kw_only=True)
class PrebuiltBase:
    """A base that has shipped. Bundles over it are checked against what it really holds."""

    platform: Platform = attribute("The platform that it was built for.")
    manifest: str | None = attribute("Its manifest.json, or a Metro recipe's list of paths.", None)
    root: str | None = attribute("The folder that the paths of a Metro list start with.", None)
    bundle: str | None = attribute("In place of `manifest`: a Metro bundle with path ids.", None)
    base: tuple[Dependency[BaseInfo], ...] = attribute("The base that it is a layer over.", ())
    native_packages: tuple[str, ...] = attribute(
        "Packages whose native code the app has, besides those in the manifest.", ()
    )
    singletons: tuple[str, ...] = attribute("More packages of which there must be one copy.", ())


@rule("prebuilt_base")
def prebuilt_base(context: RuleContext, target: PrebuiltBase) -> object:
    form, source = _file(context, target)

    def declare(platform: Platform, bases: Bases, context: RuleContext) -> BaseInfo:
        if len(bases) > 1:
            raise bases[1].error(f"a layer lies over one base, and {bases[0].label} is that")
        below = bases[0].info if bases else BaseInfo(platform, Settings(), {}, ())
        label = str(context.label)
        request = PrebuiltRequest(
            label,
            platform,
            form,
            source.path,
            target.root or "",
            target.native_packages,
            target.singletons,
            tuple(below.interfaces),
        )
        action = context.call(
            "adopt",
            "jsbuild_toolchain.release.prebuilt:adopt",
            request,
            inputs={source.path: source},
            tables=below.interfaces,
        )
        context.publish(action.output(MANIFEST))
        if form == "bundle":
            context.publish(action.output(f"{context.label.name}.bundle"))
        settings = _settings(context, form, context.read(source))
        singletons = (*below.settings.singletons, *settings.singletons, *target.singletons)
        return BaseInfo(
            platform,
            settings._replace(singletons=singletons),
            {label: action.output(INTERFACE), **below.interfaces},
            (*below.load_order, context.label),
        )

    return on_each_platform(context, declare, target.base, (), (), target.platform)


def _file(context: RuleContext, target: PrebuiltBase) -> tuple[_Form, Source]:
    if target.bundle and not target.manifest:
        if target.root:
            raise context.error("root", "root goes with a Metro list in `manifest`, not a bundle")
        return "bundle", context.source(target.bundle, "bundle")
    if target.bundle or not target.manifest:
        raise context.error("bundle", "set either manifest or bundle")
    source = context.source(target.manifest, "manifest")
    data = context.read(source)
    is_list = b"{" not in data[:8] and bool(data.strip()) and not source.path.endswith(".json")
    if is_list and not target.root:
        raise context.error(
            "manifest", "a Metro list needs `root`: the folder its paths start with"
        )
    if target.root and not is_list and data.strip():
        raise context.error("root", "root goes with a Metro list, and this manifest is JSON")
    return "list" if target.root else "manifest", source


def _settings(context: RuleContext, form: _Form, data: bytes) -> Settings:
    """What bundles over it inherit."""
    from jsbuild_toolchain.manifest import decode_manifest, prelude_mode

    if form != "manifest":
        return Settings(module_ids="path", mode=prelude_mode(data) if form == "bundle" else None)
    # The action refuses a bad manifest, and so fails only the targets that need it.
    with suppress(BuildError):
        manifest = decode_manifest(data, "", settings_only=True)
        inherited = manifest.settings._asdict()
        for name in ("project", "metro_config"):  # They may be another repository's.
            path = inherited[name]
            if path and (path.startswith(("/", "..")) or not context.exists(path)):
                inherited[name] = None
        return Settings(
            mode=manifest.mode,
            module_ids=manifest.module_ids,
            hermes=True if manifest.hermes else None,
            **inherited,
        )
    return Settings()
