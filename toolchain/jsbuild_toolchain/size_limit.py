"""The action that holds a bundle to its `max_size`. A new limit bundles nothing again."""

from __future__ import annotations

import os

from jsbuild_engine.errors import BuildError
from jsbuild_engine.job import Job
from jsbuild_engine.sizes import format_size
from jsbuild_toolchain.manifest import decode_manifest
from jsbuild_toolchain.reading.contents import parts_of
from jsbuild_toolchain.reading.package_sizes import by_package
from jsbuild_toolchain.request import MANIFEST

_PACKAGES_SHOWN = 8


def check(job: Job, limit: int) -> None:
    size = os.path.getsize(job.inputs["bundle"])
    if size <= limit:
        return
    manifest = decode_manifest(job.read_input(MANIFEST), MANIFEST)
    largest = list(by_package(parts_of(manifest)).items())[:_PACKAGES_SHOWN]
    raise BuildError(
        f"{manifest.label}: the bundle is {size:,} bytes, {format_size(size - limit)} over its "
        f"max_size of {limit:,}. The largest packages:"
        + "".join(f"\n  {format_size(share):>9}  {package}" for package, share in largest)
        + "\n  `jsbuild why` shows what imports one. Drop it, or raise max_size."
    )
