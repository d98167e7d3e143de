"""Has Node evaluate a Metro config, and refuses the settings that a build cannot honour."""

from __future__ import annotations

import re
from typing import Any

from jsbuild_engine.errors import BuildError
from jsbuild_toolchain.js_pattern import python_pattern
from jsbuild_toolchain.metro_config.node_calls import ROOT, NodeCalls
from jsbuild_toolchain.metro_config.settings import MetroSettings
from jsbuild_toolchain.request import BundleRequest
from jsbuild_toolchain.resolve import ResolveOptions

_MINIFIER = (
    "jsbuild has its own minifier. Use the attribute `minify: false` to keep names, and "
    "babel-plugin-transform-remove-console to drop logging"
)
_SERIALIZER = "jsbuild writes the bundle itself. Add code through `serializer.getPolyfills`"
_ADVICE = {
    "transformer.minifierPath": _MINIFIER,
    "transformer.minifierConfig": _MINIFIER,
    "transformerPath": "jsbuild compiles files itself. Use `transformer.babelTransformerPath`",
    "serializer.customSerializer": _SERIALIZER,
    "serializer.experimentalSerializerHook": _SERIALIZER,
    "serializer.getRunModuleStatement": _SERIALIZER,
    "resolver.hasteImplModulePath": "there are no Haste modules. Use the attribute `alias`",
    "resolver.enableGlobalPackages": "name those packages in `resolver.extraNodeModules`",
}


def evaluate(
    node: NodeCalls, config: str, request: BundleRequest, may_be_expo: bool
) -> tuple[bool, dict[str, Any], dict[str, str]]:
    """Whether the config builds on Expo's, the values that it sets, and the variables."""
    question = {
        "operation": "metroConfig",
        "platform": request.compile.platform,
        "entries": [f"{ROOT}/{entry}" for entry in request.entries],
        "mayBeExpo": may_be_expo,
    }
    reply = node.wait(node.ask(question, config, "cannot load the Metro config"))
    refused = [n for n in reply["unsupported"] if request.compile.minify or ".minifier" not in n]
    if refused:
        lines = "".join(f"\n  {name}: {_ADVICE.get(name, 'not supported')}" for name in refused)
        raise BuildError(
            f"{node.files.relative(config)}: these settings would change the bundle, "
            f"and jsbuild cannot honour them{lines}\n"
            "  remove them, or keep them for Metro alone with `if (!process.env.JSBUILD)`"
        )
    for folder in map(node.absolute, reply["watchFolders"]):
        if not node.files.is_visible(folder):
            raise BuildError(
                f"{node.files.relative(config)}: watchFolders or projectRoot names "
                f"{node.files.relative(folder)}, which is outside the workspace\n"
                "  move WORKSPACE up to a folder that holds it, or add this to WORKSPACE:\n"
                f"    sandbox: {{read: [{node.files.relative(folder)}]}}"
            )
    return reply["isExpo"], reply["values"], reply["env"]


def applied(node: NodeCalls, values: dict[str, Any], stock: MetroSettings) -> MetroSettings:
    """The stock settings, with those that a config sets in their place."""
    changes: dict[str, Any] = {}
    for name, value in values.items():
        if name == "resolve":
            changes[name] = resolve_options(node, value, stock.resolve)
        elif isinstance(value, list):
            items = map(node.absolute, value)
            changes[name] = frozenset(items) if name == "eager_files" else tuple(items)
        else:
            changes[name] = node.absolute(value) if isinstance(value, str) else value
    return stock._replace(**changes)


def resolve_options(
    node: NodeCalls, values: dict[str, Any], base: ResolveOptions
) -> ResolveOptions:
    changes: dict[str, Any] = {}
    for name, value in values.items():
        if name == "block_list":
            changes[name] = tuple(_blocked(node, *pattern) for pattern in value)
        elif name == "extra_node_modules":
            changes[name] = tuple((key, node.absolute(path)) for key, path in value.items())
        else:
            changes[name] = tuple(map(node.absolute, value)) if isinstance(value, list) else value
    return base._replace(**changes)


def _blocked(node: NodeCalls, source: str, flags: str) -> str:
    try:
        return python_pattern(source.replace(ROOT, re.escape(node.files.root)), flags)
    except BuildError as error:
        raise BuildError(f"the Metro config's resolver.blockList: {error}") from None
