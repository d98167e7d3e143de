from dataclasses import dataclass
from functools import cache

from jsbuild_engine.api import Dependency, RuleContext, Source, attribute, rule
from jsbuild_engine.errors import UsageError
from jsbuild_engine.globs import is_glob
from jsbuild_rules.dependencies import LibraryInfo, generated_files, source_files
from jsbuild_toolchain.audience import PUBLIC, parse_audience


@dataclass(frozen=True, kw_only=True)
class JsLibrary:
    """Source files with an owner, who says which packages may import them."""

    srcs: tuple[str, ...] = attribute("Files and globs. By default, its whole package.", ("**",))
    deps: tuple[Dependency[object], ...] = attribute(
        "Targets whose files come along to whatever lists this one in `deps`.", ()
    )
    visibility: tuple[str, ...] = attribute(
        "Labels and patterns that may import its files; or `public`, the default, or `private`.",
        (PUBLIC,),
    )


@rule("js_library")
def js_library(context: RuleContext, target: JsLibrary) -> LibraryInfo:
    # Bundles enforce `visibility` as they find imports; here it is only checked for mistakes.
    for name in filter(context.is_from_config, ("srcs", "visibility")):
        raise context.error(name, f"a config cannot set a library's {name}. Set it in BUILD.yaml.")
    for text in target.visibility:
        try:
            parse_audience(text, context.label.package)
        except UsageError as error:
            raise context.error("visibility", str(error)) from None
    context.sources([text for text in target.srcs if not is_glob(text)], "srcs")

    def sources() -> dict[str, Source]:
        own = {source.path: source for source in context.sources(target.srcs, "srcs")}
        return own | source_files(target.deps)

    return LibraryInfo(generated_files(target.deps), cache(sources))
