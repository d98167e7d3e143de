"""What a Metro config says, as far as it changes a bundle."""

from typing import NamedTuple

from jsbuild_toolchain.resolve import ResolveOptions


class MetroSettings(NamedTuple):
    """Paths are absolute. None stands for what the installed React Native or Expo wants."""

    project: str
    resolve: ResolveOptions
    inline_requires: bool = True
    never_inlined: tuple[str, ...] | None = None  # Specifiers.
    eager_files: frozenset[str] = frozenset()  # Files whose requires stay where they are.
    polyfills: tuple[str, ...] | None = None
    added_polyfills: tuple[str, ...] = ()
    prelude: str = ""  # Code that the config's serializer would have put first.
    before_main: tuple[str, ...] | None = None
    asset_registry: str | None = None
    asset_plugins: tuple[str, ...] = ()
    transformer: str | None = None  # A `babelTransformerPath` of the app's own.
    resolves: bool = False  # A function of the config has a say in resolving.
