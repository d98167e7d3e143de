"""examples:
jsbuild bundle --platform ios --dev false --entry-file index.js --bundle-output out/main.jsbundle
jsbuild bundle --dev false --target :base --ship :shop --bundle-output out/main.jsbundle
cp "$(jsbuild bundle --launcher)" jsbuild.cjs
"""

from __future__ import annotations

import argparse
import os
import sys
from functools import partial
from typing import Any

from jsbuild import native
from jsbuild.adoption import layout
from jsbuild.arguments import make_builder
from jsbuild.native.asset_catalog import CATALOG
from jsbuild.native.choice import Choice, NativeRequest
from jsbuild.native.delivery import Delivery, Destinations
from jsbuild.progress import Progress
from jsbuild.summary import as_text
from jsbuild_engine.blob_store import BlobStore
from jsbuild_engine.errors import UsageError
from jsbuild_engine.places import CacheLayout, find_root, is_within

_ENCODINGS = {"utf8": "utf8", "utf16le": "utf16le", "ucs2": "utf16le"}
_PROFILES = ("default", "hermes", "hermes-stable", "hermes-canary")
_REFUSED = {
    "--transformer": "set `transformer.babelTransformerPath` in metro.config.js",
    "--resolver-option": "let metro.config.js read a variable, and name that with --env",
    "--indexed-ram-bundle": "Hermes bytecode and business bundles load lazily without it",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--entry-file", metavar="FILE", help="if a base_bundle has this entry, that base is built")
    add(
        "--platform", choices=("ios", "android"), type=str.lower, default="ios", help="default: ios"
    )
    add("--dev", **_BOOLEAN, default=True, help="development mode (default: true)")
    add("--minify", **_BOOLEAN, help="default: as the BUILD file says, else unless --dev")
    add("--config", dest="metro_config", metavar="FILE", help="the Metro config")
    add("--bundle-output", metavar="FILE", help="where the bundle goes")
    add("--bundle-encoding", type=_encoding, default="utf8", metavar="NAME", help="utf8 or utf16le")
    add("--sourcemap-output", metavar="FILE", help="where the source map goes")
    add("--sourcemap-sources-root", metavar="DIR", help="the map's paths start here")
    add("--sourcemap-use-absolute-path", action="store_true", help="name the map by its whole path")
    add("--assets-dest", metavar="DIR", help="where the assets go")
    add("--asset-catalog-dest", nargs="?", metavar="DIR", help=f"put images in DIR/{CATALOG}")
    add("--max-workers", dest="jobs", type=_cores, metavar="N", help="how many cores to use")

    add = parser.add_argument_group("jsbuild's own").add_argument
    add("--target", metavar="LABEL", help="the bundle to build, in place of --entry-file")
    add("--ship", action="append", metavar="LABEL", help="also copy these business bundles")
    add("--ship-dest", metavar="DIR", help="default: where the app's main bundle ends up")
    add("--env", action="append", metavar="NAME", help="a variable that the build may see")
    add("--workspace-config", dest="config", metavar="NAME", help="one of WORKSPACE's configs")
    add("--cache-dir", metavar="DIR", help="the local cache (JSBUILD_CACHE_DIR)")
    add("--remote-cache", metavar="URL", help="as for `build`")
    add("--remote-upload", action="store_true", help="as for `build`")
    add("--launcher", action="store_true", help="print the path of the JavaScript launcher")

    add = parser.add_argument_group("accepted, with no effect on the output").add_argument
    add("--reset-cache", action="store_true", help="the cache follows every input, so it stays")
    add("--read-global-cache", action="store_true", help="WORKSPACE names the remote cache")
    add("--unstable-transform-profile", choices=_PROFILES, help="one output serves them all")
    add("--config-cmd", metavar="COMMAND", help="it is not run")
    add("--load-config", metavar="JSON", help="it is not read")
    add("--verbose", action="store_true", help="Gradle always passes it")

    add = parser.add_argument_group("refused").add_argument
    for flag, remedy in _REFUSED.items():
        add(flag, nargs="*", metavar="VALUE", help=remedy)
    parser.set_defaults(keep_going=False)


def _boolean(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise argparse.ArgumentTypeError(f'"{text}" is neither true nor false')
    return text.lower() == "true"


_BOOLEAN: dict[str, Any] = {"nargs": "?", "const": True, "type": _boolean, "metavar": "BOOL"}


def _encoding(text: str) -> str:
    if (known := _ENCODINGS.get(text.lower().replace("-", ""))) is None:
        raise argparse.ArgumentTypeError(f'"{text}" cannot hold every character: use utf8')
    return known


def _cores(text: str) -> int:
    """Metro takes 0 for "in this process"."""
    if not (text.isascii() and text.isdigit()):
        raise argparse.ArgumentTypeError(f'"{text}" is not a number')
    return min(max(int(text[:9]), 1), 9999)


def run(options: argparse.Namespace) -> int:
    if options.launcher:
        print(native.LAUNCHER)
        return 0
    _check(options)
    app = layout.app_folder(os.getcwd())
    root = find_root(os.getcwd()) or layout.implied_root(app)
    request = _request(options, app if is_within(app, root) else root)
    store = BlobStore(CacheLayout(options.cache_dir).blobs)
    delivery = Delivery(root, store, _destinations(options))

    with Progress() as progress, make_builder(options, progress, root) as builder:
        choice = Choice(request, progress.notice)
        reports = [builder.build(choice.main, publish=False)]
        if options.ship and reports[0].succeeded:
            reports.append(builder.build(partial(choice.shipped, options.ship), publish=False))
    for report in reports:
        sys.stderr.write(as_text(report, published=False))
    if not reports[-1].succeeded:
        return 1

    main, *shipped = (report.targets[t.label] for report in reports for t in report.requested)
    delivery.add_main(main)
    for built in shipped:
        delivery.add_shipped(built)
    for place in delivery.write():
        print(f"wrote {place}", file=sys.stderr)
    if delivery.has_assets and not options.assets_dest:
        progress.notice("warning: the assets were not copied: --assets-dest is not set")
    return 0


def _check(options: argparse.Namespace) -> None:
    for flag, remedy in _REFUSED.items():
        if getattr(options, flag[2:].replace("-", "_")) is not None:
            raise UsageError(f"jsbuild bundle: {flag} is not supported: {remedy}")
    if not (options.entry_file or options.target):
        raise UsageError("jsbuild bundle: --entry-file is missing. It is usually index.js.")
    if not options.bundle_output:
        raise UsageError("jsbuild bundle: --bundle-output is missing. Say where the bundle goes.")


def _request(options: argparse.Namespace, app: str) -> NativeRequest:
    config = options.metro_config and os.path.abspath(options.metro_config)
    if config and not os.path.isfile(config):
        raise UsageError(
            f"--config {options.metro_config}: no such file. Here --config names a Metro config, "
            "and --workspace-config one of WORKSPACE's."
        )
    entry = options.entry_file
    if entry:  # React Native takes it from the app's folder, wherever the command runs.
        entry = os.path.abspath(entry if os.path.isfile(entry) else os.path.join(app, entry))
    return NativeRequest(
        app=app,
        entry=entry,
        label=options.target,
        platform=options.platform,
        mode="development" if options.dev else "production",
        minify=options.minify,
        metro_config=config,
        env=options.env or [],
    )


def _destinations(options: argparse.Namespace) -> Destinations:
    is_ios, map_file = options.platform == "ios", options.sourcemap_output
    catalog = options.asset_catalog_dest if is_ios and options.assets_dest else None
    if catalog and not os.path.isdir(os.path.join(catalog, CATALOG)):
        raise UsageError(f"--asset-catalog-dest: there is no {CATALOG} in {catalog}. Create it.")
    # Xcode copies the bundle to the assets' folder; Gradle packs the bundle's own folder.
    packed = (is_ios and options.assets_dest) or os.path.dirname(options.bundle_output)
    whole = options.sourcemap_use_absolute_path
    return Destinations(
        bundle=options.bundle_output,
        encoding=options.bundle_encoding,
        map=map_file,
        map_url=map_file and (map_file if whole else os.path.basename(map_file)),
        sources_root=options.sourcemap_sources_root,
        assets=options.assets_dest,
        catalog=catalog,
        shipped=options.ship_dest or packed,
    )
