from dataclasses import dataclass

from jsbuild_engine.api import Dependency, RuleContext, attribute, rule
from jsbuild_rules.bundle import declare_bundle
from jsbuild_rules.platforms import Bases, on_each_platform
from jsbuild_rules.providers import BaseInfo
from jsbuild_rules.settings import BundleAttributes, settle
from jsbuild_toolchain.options import Platform
from jsbuild_toolchain.request import INTERFACE


@dataclass(frozen=True, kw_only=True)
class BaseBundle(BundleAttributes):
    """The runtime, React Native and shared libraries: what business bundles leave out."""

    platform: Platform | None = attribute("Declares one target, with no suffix.", None)
    platforms: tuple[Platform, ...] = attribute("Declares `<name>_<platform>` for each.", ())
    base: tuple[Dependency[BaseInfo], ...] = attribute("The base that this is a layer over.", ())
    singletons: tuple[str, ...] = attribute("Packages of which there must be one copy.", ())


@rule("base_bundle")
def base_bundle(context: RuleContext, target: BaseBundle) -> object:
    if target.platform and target.platforms:
        raise context.error("platforms", "set platform or platforms, not both")
    if not (target.platform or target.platforms or target.base):
        raise context.error("", "no platform. Add `platforms: [ios, android]`.")

    def declare(platform: Platform, bases: Bases, context: RuleContext) -> BaseInfo:
        if len(bases) > 1:
            raise bases[1].error(f"a layer lies over one base, and {bases[0].label} is that")
        settings = settle(context, target, bases)
        settings = settings._replace(singletons=(*settings.singletons, *target.singletons))
        bundle = declare_bundle(context, target, "base", platform, settings, bases)
        own = {str(context.label): bundle.output(INTERFACE)}
        if not bases:
            return BaseInfo(platform, settings, own, (context.label,))
        below = bases[0].info
        interfaces = {**own, **below.interfaces}
        return BaseInfo(platform, settings, interfaces, (*below.load_order, context.label))

    return on_each_platform(
        context, declare, target.base, target.deps, target.platforms, target.platform
    )
