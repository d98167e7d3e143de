import json
from dataclasses import dataclass
from typing import Any, ClassVar

from jsbuild_engine.api import Dependency, RuleContext, attribute, rule
from jsbuild_rules.dependencies import generated_files
from jsbuild_toolchain.node import rolldown_tool
from jsbuild_toolchain.rolldown.request import (
    Addons,
    Format,
    LibraryRequest,
    LibrarySources,
    PluginRequest,
)

_MAX_TIMEOUT = 86_400


@dataclass(frozen=True, kw_only=True)
class Plugin:
    SHORTHAND: ClassVar[str] = "name"

    name: str = attribute("A package, or a file from this folder or from `//`.")
    options: Any = attribute("What the plugin's function is called with.", None)
    timeout: int = attribute("The seconds that one call of a hook may take.", 60)


@dataclass(frozen=True, kw_only=True)
class LibraryBundle:
    """A library as one CommonJS file and one ES module, without its dead code."""

    entry: str = attribute("The file whose exports are the library's.")
    formats: tuple[Format, ...] = attribute("By default, both.", ("cjs", "es"))
    external: tuple[str, ...] = attribute("Packages, and `/regex/`, that stay imports.", ())
    banner: str = attribute("Text at the very top of each file.", "")
    footer: str = attribute("Text at the very end of each file.", "")
    intro: str = attribute("Code before the library's own.", "")
    outro: str = attribute("Code after the library's own.", "")
    declarations: bool = attribute("Check the types and write `.d.ts` files.", False)
    plugins: tuple[Plugin, ...] = attribute("Rollup plugins, in order.", ())
    deps: tuple[Dependency[object], ...] = attribute("Targets whose outputs it imports.", ())


@rule("library_bundle")
def library_bundle(context: RuleContext, target: LibraryBundle) -> None:
    if not target.formats:
        raise context.error("formats", "formats is empty. Name cjs, es or both.")
    label = context.label
    generated = generated_files(target.deps)
    entry = context.path(target.entry, "entry")
    sources = LibrarySources(str(label), label.name, label.package, entry, tuple(generated))
    request = LibraryRequest(
        sources,
        formats=tuple(sorted(set(target.formats))),
        external=target.external,
        addons=Addons(target.banner, target.footer, target.intro, target.outro),
        plugins=tuple(_plugin(context, plugin) for plugin in target.plugins),
    )
    steps: dict[str, object] = {"library": request}
    if target.declarations:
        steps["declarations"] = sources
    for name, arguments in steps.items():
        function = f"jsbuild_toolchain.rolldown.{name}:build"
        action = context.call(name, function, arguments, generated=generated, tool=rolldown_tool)
        context.publish(action.output())


def _plugin(context: RuleContext, plugin: Plugin) -> PluginRequest:
    name = plugin.name
    if not 0 < plugin.timeout <= _MAX_TIMEOUT:
        raise context.error("plugins", f"the timeout of {name} must be 1 to {_MAX_TIMEOUT} seconds")
    path = context.path(name, "plugins")
    is_file = name.startswith((".", "/")) or (name.endswith("js") and context.exists(path))
    options = None if plugin.options is None else json.dumps(plugin.options)
    return PluginRequest(name, f"//{path}" if is_file else name, options, plugin.timeout)
