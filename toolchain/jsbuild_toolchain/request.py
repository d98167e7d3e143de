"""What a bundle's rule asks of its action. Rules import this, so it imports little."""

from typing import Literal, NamedTuple

from jsbuild_toolchain.options import CompileOptions

IdScheme = Literal["hash", "path"]

MANIFEST = "manifest.json"
ASSETS = "assets"
INTERFACE = "interface.json"  # Not published: the table in which dependents look modules up.


class BundleRequest(NamedTuple):
    """Paths are relative to the workspace."""

    label: str
    name: str  # Output files start with it.
    role: Literal["base", "business"]
    entries: tuple[str, ...]
    project: str  # The app's folder: Metro's `projectRoot`.
    compile: CompileOptions
    module_ids: IdScheme
    alias: tuple[tuple[str, str], ...]  # To a package, or to "//" and a path.
    singletons: tuple[str, ...]
    # For each base that it must run on, the names of its layers' tables, topmost first.
    bases: tuple[tuple[str, ...], ...]
    tree_shake: bool
    metro_config: str = ""  # Empty for the one that Metro would find.
    states_inline_requires: bool = False  # Otherwise the Metro config may turn it off.
    env: tuple[str, ...] = ()  # As declared, for the manifest. The job has the values.
    expo_env: tuple[tuple[str, str], ...] = ()  # The variables that an Expo app sees unasked.
