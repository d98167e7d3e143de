"""How an app wants to be bundled: its framework's defaults, under its Metro config."""

import os
from typing import TYPE_CHECKING, Any, NamedTuple

from jsbuild_engine.job import Job
from jsbuild_toolchain.metro_config.evaluation import applied, evaluate
from jsbuild_toolchain.metro_config.location import find_config, stock_framework
from jsbuild_toolchain.metro_config.node_calls import NodeCalls
from jsbuild_toolchain.metro_config.settings import MetroSettings
from jsbuild_toolchain.request import BundleRequest
from jsbuild_toolchain.resolve import stock_options
from jsbuild_toolchain.resolve.packages import Packages

if TYPE_CHECKING:
    from jsbuild_toolchain.expo.app import ExpoApp


class AppSettings(NamedTuple):
    """Paths are absolute."""

    folder: str  # Where Metro would be started.
    config: str | None
    metro: MetroSettings
    expo: "ExpoApp | None"
    env: dict[str, str]  # What the app's own code sees, beside the bundle's `env`.


def load_app(job: Job, request: BundleRequest, packages: Packages) -> AppSettings:
    files, platform, mode = job.files, request.compile.platform, request.compile.mode
    folder = os.path.normpath(f"{files.root}/{request.project}")
    stock = MetroSettings(folder, stock_options(files, platform, folder))
    if platform == "node":
        return AppSettings(folder, None, stock, None, {})
    if request.metro_config:
        config: str | None = os.path.normpath(f"{files.root}/{request.metro_config}")
    else:
        config = find_config(files, packages, folder)
    framework = stock_framework(files.read(config)) if config else None
    is_expo = framework != "react-native" and _depends_on_expo(packages, folder)
    env: dict[str, str] = {}
    if is_expo:
        from jsbuild_toolchain.expo.app import load_environment

        env = dict(request.expo_env)
        env |= load_environment(NodeCalls(job, mode, folder, env), folder, mode)
    node = NodeCalls(job, mode, folder, env)
    values: dict[str, Any] = {}
    set_by_config: dict[str, str] = {}
    if config and framework:
        stock = stock._replace(project=os.path.dirname(config))
    elif config:
        is_expo, values, set_by_config = evaluate(node, config, request, is_expo)
    if not is_expo:
        return AppSettings(folder, config, applied(node, values, stock), None, set_by_config)
    from jsbuild_toolchain.expo.app import ExpoApp

    env |= set_by_config
    expo = ExpoApp(node, packages, folder, request.compile, {**env, **job.env})
    return AppSettings(folder, config, applied(node, values, expo.stock(stock)), expo, env)


def _depends_on_expo(packages: Packages, folder: str) -> bool:
    package = packages.nearest(folder)
    lists = [package.fields.get(k) for k in ("dependencies", "devDependencies") if package]
    return any(isinstance(names, dict) and "expo" in names for names in lists)
