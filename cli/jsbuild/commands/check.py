"""examples:
jsbuild check releases/2.4/ios.json jsbuild-out/app/business_ios/manifest.json
jsbuild check base.json layer.json shop.json wallet.json --json
"""

from __future__ import annotations

import argparse
import json
import os
import sys

from jsbuild_engine.errors import UsageError
from jsbuild_toolchain.manifest import Manifest, read_manifest
from jsbuild_toolchain.release.audit import Audit, audit
from jsbuild_toolchain.request import MANIFEST


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("base", metavar="BASE_MANIFEST", help="the manifest of a base")
    parser.add_argument(
        "bundles",
        nargs="+",
        metavar="BUSINESS_MANIFEST",
        help="those of business bundles, and of the layers under them, lowest first",
    )
    parser.add_argument("--json", action="store_true", help="print a report on standard output")


def run(options: argparse.Namespace) -> int:
    base, bundles = _read(options.base), [_read(path) for path in options.bundles]
    if base.role != "base":
        raise UsageError(
            f"{options.base}: {base.label} is no base. Give the base's manifest first."
        )
    for path, bundle in zip(options.bundles, bundles, strict=True):
        if bundle.role == "base":
            raise UsageError(f"{path}: {bundle.label} is a second base. Check one base at a time.")
    result = audit(base, bundles)
    for problem in result.problems:
        print(problem, end="\n\n", file=sys.stderr)
    print(_as_json(result) if options.json else _as_text(result, base, len(bundles)))
    return 1 if result.problems else 0


def _read(path: str) -> Manifest:
    return read_manifest(os.path.join(path, MANIFEST) if os.path.isdir(path) else path)


def _as_json(result: Audit) -> str:
    return json.dumps(
        {
            "problems": result.problems,
            "moved": [moved._asdict() for moved in result.moved],
            "shared": [shared._asdict() for shared in result.shared],
        }
    )


def _as_text(result: Audit, base: Manifest, count: int) -> str:
    lines = []
    if result.moved:
        lines.append("Moved into the base. Until it is built again, the bundle uses its own copy:")
        lines += [f"  {one.name} ({one.size:,} bytes) in {one.bundle}" for one in result.moved]
    if result.shared:
        lines.append("Carried by several bundles. Move those that hold state into the base:")
        for name, bundles, identical in result.shared:
            state = "one instance" if identical else "separate copies"
            lines.append(f"  {name} ({state}) in {', '.join(bundles)}")
    bundles_named = f"{count} bundle{'s' if count > 1 else ''}"
    verdict = "Not safe" if result.problems else "Safe"
    return "\n".join([*lines, f"{verdict} to load: {bundles_named} on {base.label}"])
