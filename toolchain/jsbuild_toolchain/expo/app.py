"""An Expo app's settings, and the names and files to which Expo gives a meaning."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Mapping
from typing import Any

from jsbuild_engine.errors import BuildError
from jsbuild_toolchain.assets import Asset
from jsbuild_toolchain.metro_config.node_calls import NodeCalls
from jsbuild_toolchain.metro_config.settings import MetroSettings
from jsbuild_toolchain.options import CompileOptions
from jsbuild_toolchain.resolve import PackageJson
from jsbuild_toolchain.resolve.packages import Packages
from jsbuild_toolchain.tsconfig import TsConfig, read_commented_json, read_tsconfig

_PUBLIC = "EXPO_PUBLIC_"
_SOURCE_EXTS = ("ts", "tsx", "mjs", "js", "jsx", "json", "cjs", "scss", "sass", "css")
_VARIABLE = re.compile(rb"EXPO_\w+")
_STYLES = re.compile(r"(\.module(?:\.(?:native|ios|android|web))?)?\.(?:s?css|sass)$")
_SERVER_ONLY = re.compile(r"\+(?:api(?:\.(?:native|ios|android|web))?|middleware|html)\.[tj]sx?$")
_DIRECTIVE = re.compile(
    rb"""(?:\xef\xbb\xbf|\s|;|//[^\n]*+|/\*.*?\*/|["']use (?!dom|server)\w+["'])*+"""
    rb"""["']use (dom|server)["']""",
    re.DOTALL,
)


def load_environment(node: NodeCalls, project: str, mode: str) -> dict[str, str]:
    """What the .env files add to the environment, read by the app's own Expo."""
    names = (f".env.{mode}.local", ".env.local", f".env.{mode}", ".env")
    present = [name for name in names if node.files.lookup(f"{project}/{name}")]
    if not present:
        return {}
    path = f"{project}/{present[0]}"
    reply = node.wait(node.ask({"operation": "expoEnv"}, path, "cannot load the .env files"))
    return dict(reply["env"])


class ExpoApp:
    def __init__(
        self,
        node: NodeCalls,
        packages: Packages,
        project: str,
        options: CompileOptions,
        env: Mapping[str, str],
    ) -> None:
        self.project = project
        self._files = files = node.files
        self._packages = packages
        self._options = options
        self._env = env
        config = self._config(node)
        experiments = _section(config, "experiments")
        if experiments.get("reactServerComponentRoutes") or experiments.get("reactServerFunctions"):
            raise BuildError(
                f"{files.relative(project + '/app.json')}: React Server Components are turned on "
                "in `experiments`, and jsbuild cannot build them. Use Expo's own command for this."
            )
        default_routes = "src/app" if files.lookup(f"{project}/src/app") else "app"
        routes = str(_router_options(config).get("root") or default_routes)
        self._routes = os.path.normpath(os.path.join(project, node.absolute(routes)))
        self._base_url = str(experiments.get("baseUrl") or "").strip().rstrip("/")
        self._monorepo = self._find_monorepo()
        self.shares_native_modules = bool(
            experiments.get("autolinkingModuleResolution", self._monorepo)
        )
        self._tsconfig = self._find_tsconfig() if experiments.get("tsconfigPaths", True) else None
        # What babel-preset-expo asks of its caller.
        self.caller = {
            "routerRoot": os.path.relpath(self._routes, project),
            "baseUrl": self._base_url,
            "supportsReactCompiler": bool(experiments.get("reactCompiler")),
        }

    def package(self, name: str) -> PackageJson | None:
        return self._packages.seen_from(self.project, name)

    def stock(self, base: MetroSettings) -> MetroSettings:
        """What expo/metro-config changes of React Native's settings."""
        roots = (self.project, self._monorepo) if self._monorepo else ()
        options = base.resolve._replace(
            source_exts=_SOURCE_EXTS,
            asset_exts=(*base.resolve.asset_exts, "heic", "avif", "db"),
            node_modules_paths=tuple(f"{root}/node_modules" for root in roots),
        )
        return base._replace(resolve=options, inline_requires=False)

    def runtimes(self) -> list[tuple[str, str]]:
        """What runs after React Native's set-up and before the entry: specifiers and origins."""
        owners = filter(None, map(self.package, ("expo-router", "expo")))
        folders = [self.project, *(owner.folder for owner in owners)]
        return [
            ("expo/src/winter/index.ts", f"{self.project}/index.js"),
            *(("@expo/metro-runtime", f"{folder}/index.js") for folder in folders),
        ]

    def polyfills(self) -> list[str]:
        expo = self.package("expo")
        found = expo and self._files.lookup(f"{expo.folder}/virtual/streams.js")
        return [found.path] if found else []

    def definitions(self, path: str, source: bytes) -> dict[str, str]:
        """The expressions that Expo's preset puts in the place of names in one file."""
        found = {}
        if b"import.meta" in source:
            found["import.meta"] = "globalThis.__ExpoImportMetaRegistry"
        for name in sorted({match.decode() for match in _VARIABLE.findall(source)}):
            if expression := self._variable(name, path):
                found[f"process.env.{name}"] = expression
        return found

    def _variable(self, name: str, path: str) -> str | None:
        if name.startswith(_PUBLIC):
            # A release hides the app's variables from its packages, but for this switch.
            is_library = "node_modules" in self._files.relative(path)
            if is_library and self._options.mode == "production":
                is_set = name == f"{_PUBLIC}USE_RN_FETCH" and name in self._env
                return json.dumps(self._env[name]) if is_set else None
            return json.dumps(self._env[name]) if name in self._env else "undefined"
        values = {
            "EXPO_OS": self._options.platform,
            "EXPO_SERVER": False,
            "EXPO_BASE_URL": self._base_url,
            "EXPO_ROUTER_IMPORT_MODE": "sync",
            "EXPO_ROUTER_APP_ROOT": os.path.relpath(self._routes, os.path.dirname(path)),
            # Expo writes absolute paths for these two, which mean nothing on a phone.
            "EXPO_PROJECT_ROOT": self._files.relative(self.project),
            "EXPO_ROUTER_ABS_APP_ROOT": self._files.relative(self._routes),
        }
        return json.dumps(values[name]) if name in values else None

    def replacement(self, path: str, source: bytes) -> bytes | None:
        """The code that stands for a file that is not for phones."""
        if styles := _STYLES.search(path):
            return b"module.exports = {unstable_styles: {}};" if styles[1] else b""
        if _SERVER_ONLY.search(path):
            return b""
        if directive := _DIRECTIVE.match(source):
            kind = directive[1].decode()
            needs = "a web page" if kind == "dom" else "a server"
            raise BuildError(
                f'{self._files.relative(path)}: a "use {kind}" file needs {needs} built for it, '
                "which jsbuild cannot do\n"
                f"  put a .native{os.path.splitext(path)[1]} file beside it, "
                "or use Expo's own command for this app"
            )
        return None

    def _config(self, node: NodeCalls) -> Mapping[str, Any]:
        """app.json, or what app.config.js makes of it."""
        names = self._files.names(self.project, "app.config.")
        if script := next((n for n in names if re.fullmatch(r"app\.config\.[cm]?[jt]s", n)), None):
            path = f"{self.project}/{script}"
            return node.wait(node.ask({"operation": "expoConfig"}, path, "cannot load it"))
        for path in (f"{self.project}/app.config.json", f"{self.project}/app.json"):
            if self._files.lookup(path):
                config = read_commented_json(self._files, path)
                return _section(config, "expo") or config
        return {}

    def mapped_paths(self, specifier: str) -> list[str]:
        """Where tsconfig.json's `paths` and `baseUrl` send a bare specifier."""
        paths = self._tsconfig.candidates(specifier, catch_all=True) if self._tsconfig else []
        return [path for path in paths if not path.endswith(".d.ts")]

    def _find_tsconfig(self) -> TsConfig | None:
        """Expo passes over a config's problems, and starts any `baseUrl` from the project."""
        for name in ("tsconfig.json", "jsconfig.json"):
            if (found := self._files.lookup(f"{self.project}/{name}")) and found.is_file:
                config = read_tsconfig(self._files, found.path)
                return config._replace(folders={**config.folders, "baseUrl": self.project})
        return None

    def _find_monorepo(self) -> str | None:
        folder = os.path.dirname(self.project)
        while self._files.is_visible(folder):
            package = self._packages.at(folder)
            is_pnpm = self._files.lookup(f"{folder}/pnpm-workspace.yaml")
            if is_pnpm or (package and "workspaces" in package.fields):
                return folder
            folder = os.path.dirname(folder)
        return None


def expo_asset(asset: Asset) -> tuple[Asset, dict[str, Any]]:
    """The asset as Expo places it, and the metadata by which its updates find the files."""
    hashes = [hashlib.md5(v.data, usedforsecurity=False).hexdigest() for v in asset.variants]
    location = asset.location.replace("../", "_")
    return asset._replace(location=location), {"httpServerLocation": location, "fileHashes": hashes}


def _router_options(config: Mapping[str, Any]) -> Mapping[str, Any]:
    """`extra.router`, under the options of the router's entry in `plugins`, which writes there."""
    options = dict(_section(_section(config, "extra"), "router"))
    for plugin in config.get("plugins") or ():
        match plugin:
            case ["expo-router", dict(own)]:
                options |= own
    return options


def _section(config: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    value = config.get(name)
    return value if isinstance(value, dict) else {}
