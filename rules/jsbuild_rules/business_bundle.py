from dataclasses import dataclass

from jsbuild_engine.api import Dependency, RuleContext, attribute, rule
from jsbuild_rules.bundle import declare_bundle
from jsbuild_rules.platforms import Bases, on_each_platform
from jsbuild_rules.providers import BaseInfo, BundleInfo
from jsbuild_rules.settings import BundleAttributes, settle
from jsbuild_toolchain.options import Platform


@dataclass(frozen=True, kw_only=True)
class BusinessBundle(BundleAttributes):
    """One team's code, without the modules that its base already has."""

    base: tuple[Dependency[BaseInfo], ...] = attribute(
        "The base, or the bases, that it must run on. It leaves out only what all of them have."
    )
    platforms: tuple[Platform, ...] = attribute("Some of the base's. By default, all.", ())
    tree_shake: bool = attribute("Join its own modules into one scope and drop dead code.", False)


@rule("business_bundle")
def business_bundle(context: RuleContext, target: BusinessBundle) -> object:
    if not target.base:
        raise context.error("base", "base is empty. Name the base_bundle that it runs on.")

    def declare(platform: Platform, bases: Bases, context: RuleContext) -> BundleInfo:
        settings = settle(context, target, bases)
        declare_bundle(context, target, "business", platform, settings, bases, target.tree_shake)
        return BundleInfo(platform, (*bases[0].info.load_order, context.label))

    return on_each_platform(context, declare, target.base, target.deps, target.platforms)
