"""One declaration of a bundle stands for a target on each of its platforms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from jsbuild_engine.api import Dependency, RuleContext
from jsbuild_rules.providers import BaseInfo
from jsbuild_toolchain.options import Platform

Bases = Sequence[Dependency[BaseInfo]]


def on_each_platform(
    context: RuleContext,
    declare: Callable[[Platform, Bases, RuleContext], object],
    bases: Bases,
    deps: Sequence[Dependency[object]],
    platforms: Sequence[Platform],
    single: Platform | None = None,
) -> object:
    """Declares <name>_<platform> targets; or just <name>, when all along there is one platform."""
    offered = list(dict.fromkeys(base.info.platform for base in bases))
    wanted = [single] if single else list(dict.fromkeys(platforms)) or offered
    for platform in wanted:
        if bases and platform not in offered:
            raise context.error(
                "platform" if single else "platforms",
                f"its base is not built for {platform}, only for {' and '.join(offered)}",
            )

    def on(platform: Platform) -> Bases:
        return [base for base in bases if base.info.platform == platform]

    if single or (len(offered) == 1 and not any(base.is_variant for base in bases)):
        context.target.dependencies = [used.target for used in (*on(wanted[0]), *deps)]
        return declare(wanted[0], on(wanted[0]), context)
    for platform in wanted:
        context.variant(platform, [*on(platform), *deps], partial(declare, platform, on(platform)))
    return None
