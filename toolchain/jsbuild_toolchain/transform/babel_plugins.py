"""Which of the app's Babel plugins must run on which file."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from jsbuild_toolchain.options import CompileOptions

REACT_NATIVE_PRESET = "@react-native/babel-preset"


class Item(NamedTuple):
    """A plugin or preset of the config."""

    file: str  # From its package's name, or from "./"; empty for a function in the config.
    options: Mapping[str, Any]

    @property
    def name(self) -> str:
        if not self.file.startswith("./"):
            parts = self.file.split("/")
            return "/".join(parts[: 2 if self.file.startswith("@") else 1])
        return self.file


class Config(NamedTuple):
    plugins: tuple[Item, ...] = ()
    presets: tuple[Item, ...] = ()
    settings: tuple[str, ...] = ()  # Other options that change what Babel does.
    has_expo: bool = False  # It has babel-preset-expo, whose plugins end `plugins`.


class Need(NamedTuple):
    """When a plugin has work to do, and how it is run then."""

    how: Literal[
        "never",  # SWC does its work.
        "alone",  # On files that match, with types and syntax left to SWC.
        "whole",  # On files that match, with every other plugin and preset, as in Metro.
        "specifiers",  # It is asked about a compiled file's dependencies.
        "console",  # The worker does its work.
    ]
    # Any may match. Several that each start with a word are found far sooner than one with `|`.
    patterns: tuple[bytes, ...] = (b"",)
    spares: str = "\0"  # It leaves alone the files whose paths have this.


_PACKAGES = "node_modules/"
_NEVER = Need("never")
# Packages have many an @ in comments. One that has a decorator fails to parse, and is tried again.
_DECORATED = Need(
    "whole", (rb"(?m)^[ \t]*(?:export\s+(?:default\s+)?)?@[\w$(]|[(,] ?@[\w$.]+\(",), _PACKAGES
)
_WORKLET = (
    rb"""worklet(?:['"]|(?<=__worklet))""",
    rb"Gesture(?:\s*\.|\()",
    rb"Animated(?:(?<=useAnimated)|PropAdapter)",
    rb"useDerivedValue",
    rb"useFrameCallback",
    rb"with(?:Callback|Decay|Repeat|Spring|Timing)",
    rb"On(?:UI|Runtime)",
)
# JSX, a hook's call, a directive that opts in, or Flow's syntax for components and hooks.
_COMPONENT = rb"</|/\s*>|\buse[A-Z0-9]|use (?:memo|forget)|\b(?:component|hook)\s+\w+\s*[(<]"
# What only the whole of babel-preset-expo does, or refuses: widgets, and a route's server code.
_EXPO_WHOLE = (
    rb"""\{\s*['"]widget['"]\s*[;\n]|['"]server-only['"]"""
    rb"|\bexport\s+(?:async\s+)?(?:function|const|let|var)\s+(?:loader|generateMetadata)\b"
)
_LOWERED_BY_SWC = re.compile(
    r"@babel/plugin-(?:syntax-(?!decorators).*|(?:transform|proposal)-(?:"
    r"export-namespace-from|export-default-from|optional-chaining|nullish-coalescing-operator"
    r"|numeric-separator|logical-assignment-operators|optional-catch-binding|object-rest-spread"
    r"|class-static-block|private-methods|private-property-in-object|async-to-generator"
    r"|async-generator-functions|named-capturing-groups-regex|unicode-property-regex"
    r"|unicode-regex|unicode-sets-regex|arrow-functions|shorthand-properties|template-literals"
    r"|block-scoping|runtime))|babel-plugin-syntax-hermes-parser|babel-plugin-transform-flow-enums"
)
_HARMLESS_PRESET_OPTIONS = {
    "dev",
    "disableDeepImportWarnings",
    "disableImportExportTransform",
    "enableBabelRuntime",
    "unstable_transformProfile",
}


def _worklets(item: Item, options: CompileOptions) -> Need | None:
    if any(item.options.get(name) for name in ("bundleMode", "substituteWebPlatformChecks")):
        return None
    # In development it also warns of a shared value's `.value` in an inline style.
    styles = (rb"style\s*=\s*\{(?s:.*?)\.value\b",) * (options.mode == "development")
    # React Native has no worklet, but its Animated has hooks of the same names.
    return Need("alone", _WORKLET + styles, f"{_PACKAGES}react-native/")


def _environment(_: Item, options: CompileOptions) -> Need:
    # Nearly every library reads NODE_ENV, and a phone gets the same value without the plugin.
    but_mode = rb"(?!\.NODE_ENV\b)" * (options.platform != "node")
    return Need("alone", (rb"process\s*(?:\.\s*env\b|\[.env.\])" + but_mode,))


def _dotenv(item: Item, options: CompileOptions) -> Need:
    module = re.escape(str(item.options.get("moduleName", "@env")).encode())
    return Need("alone", (*_environment(item, options).patterns, module + b"['\"]"))


def _react_compiler(item: Item, _: CompileOptions) -> Need:
    pattern = b"" if item.options.get("compilationMode") == "all" else _COMPONENT
    need = Need("alone", (pattern,))
    return need._replace(spares=_PACKAGES) if item.options.get("sources") is None else need


def _class_properties(item: Item, _: CompileOptions) -> Need:
    return _NEVER if item.options.get("loose") else Need("whole", (rb"class\s(?<!\wclass\s)",))


def _without_options(item: Item, _: CompileOptions) -> Need | None:
    return None if item.options else _NEVER


def _react_native(item: Item, _: CompileOptions) -> Need | None:
    return _NEVER if item.options.keys() <= _HARMLESS_PRESET_OPTIONS else None


def _always(need: Need) -> Callable[[Item, CompileOptions], Need]:
    return lambda _item, _options: need


# By package. None stands for "it may change any file".
_KNOWN: Mapping[str, Callable[[Item, CompileOptions], Need | None]] = {
    REACT_NATIVE_PRESET: _react_native,
    "metro-react-native-babel-preset": _react_native,
    "@babel/preset-flow": _without_options,
    "@babel/preset-typescript": _without_options,
    "@babel/plugin-transform-flow-strip-types": _without_options,
    "@babel/plugin-proposal-class-properties": _class_properties,
    "@babel/plugin-transform-class-properties": _class_properties,
    "@babel/plugin-proposal-decorators": _always(_DECORATED),
    "@babel/plugin-syntax-decorators": _always(_DECORATED),
    "babel-plugin-parameter-decorator": _always(_DECORATED),
    "babel-plugin-transform-typescript-metadata": _always(_DECORATED),
    "react-native-reanimated": _worklets,
    "react-native-worklets": _worklets,
    "react-native-worklets-core": _worklets,
    "babel-plugin-react-compiler": _react_compiler,
    "@expo/ui": _always(Need("alone", (rb"""\A(?=(?s:.*)\.select\b)(?s:.*)@expo/ui['"]""",))),
    "react-native-dotenv": _dotenv,
    "babel-plugin-inline-dotenv": _environment,
    "babel-plugin-transform-inline-environment-variables": _environment,
    "babel-plugin-module-resolver": _always(Need("specifiers")),
    "babel-plugin-transform-remove-console": _always(Need("console")),
}

# These never ask for the platform, and add no use of a name that a build replaces.
_PLATFORM_BLIND = {
    "babel-plugin-react-compiler",
    "react-native-reanimated",
    "react-native-worklets",
}
_UNDESCRIBED = "…"  # Stands for an option that is a function or holds a path.


def _need(item: Item, options: CompileOptions) -> Need | None:
    if item.name in _KNOWN:
        return _KNOWN[item.name](item, options)
    return _NEVER if _LOWERED_BY_SWC.fullmatch(item.name) else None


_Test = Callable[[str, bytes], bool]


def _test(need: Need) -> _Test:
    searches = [re.compile(pattern).search for pattern in need.patterns]
    return lambda path, source: need.spares not in path and any(s(source) for s in searches)


class BabelRun(NamedTuple):
    plugins: tuple[int, ...] | None  # Indexes of the only plugins to run; None for everything.
    add_preset: bool = False
    # Set where the platforms can share the result: it tells the plugins and all their options.
    # Such a run leaves the specifiers to be renamed afterwards.
    shared_as: str | None = None


class Plan:
    """What one config asks of each file."""

    def __init__(self, config: Config, options: CompileOptions) -> None:
        self.unknown = list(config.settings)  # What makes Babel run on every file.
        self.resolvers: list[int] = []  # Indexes of the module-resolver plugins.
        self.resolves_relative = False
        self.kept_console: tuple[str, ...] | None = None
        self.has_decorators = False
        self._alone: list[tuple[int, _Test]] = []
        self._whole: list[_Test] = []
        self._plugins = config.plugins
        for index, item in enumerate(config.plugins):
            self._add(index, item, _need(item, options))
        for item in config.presets:
            if _need(item, options) != _NEVER:
                self._add(-1, item, None)
        if config.has_expo:
            self.has_decorators = True
            self._add(-1, Item("", {}), Need("whole", (_EXPO_WHOLE,), _PACKAGES))
        has_preset = bool(config.presets) or config.has_expo
        asked = options.transformer == "babel"
        self._everywhere = asked or bool(self.unknown)
        # Decorators need the preset's class properties in the same pass.
        wants_preset = (asked or self.has_decorators) and options.platform != "node"
        self.whole = BabelRun(None, wants_preset and not has_preset)

    def _add(self, index: int, item: Item, need: Need | None) -> None:
        if need is None:
            with_options = " with these options" * (item.name in _KNOWN)
            self.unknown.append((item.name or "a plugin written in the config") + with_options)
        elif need.how == "alone":
            self._alone.append((index, _test(need)))
        elif need.how == "whole":
            self._whole.append(_test(need))
            self.has_decorators |= need == _DECORATED
        elif need.how == "specifiers":
            self.resolvers.append(index)
            self.resolves_relative |= "resolvePath" in item.options
        elif need.how == "console":
            kept = tuple(item.options.get("exclude") or ())
            earlier = kept if self.kept_console is None else self.kept_console
            self.kept_console = tuple(name for name in kept if name in earlier)

    def run_for(self, path: str, source: bytes) -> BabelRun | None:
        if self._everywhere or any(test(path, source) for test in self._whole):
            return self.whole
        needed = [index for index, test in self._alone if test(path, source)]
        if not needed:
            return None
        items = [self._plugins[index] for index in needed]
        described = repr([tuple(item) for item in items])
        if _UNDESCRIBED not in described and all(item.name in _PLATFORM_BLIND for item in items):
            return BabelRun(tuple(needed), shared_as=described)
        return BabelRun(tuple(sorted(needed + self.resolvers)))
