"""The action that turns a shipped base into an interface."""

from __future__ import annotations

from jsbuild_engine.errors import BuildError
from jsbuild_engine.job import Job
from jsbuild_toolchain.manifest import Manifest, decode_manifest, encode_manifest
from jsbuild_toolchain.release.checks import enforce
from jsbuild_toolchain.release.interface import Base, encode_interface
from jsbuild_toolchain.release.prebuilt_request import PrebuiltRequest
from jsbuild_toolchain.request import INTERFACE, MANIFEST


def adopt(job: Job, request: PrebuiltRequest) -> None:
    data = job.read_input(request.path)
    manifest = _with_attributes(_read(data, request), request)
    if request.below:
        enforce(job, manifest, [Base(request.below[0], [job.tables[t] for t in request.below])])
    job.write(MANIFEST, encode_manifest(manifest))
    job.write(INTERFACE, encode_interface(manifest, shipped=True))
    if request.form == "bundle":
        job.write(f"{request.label.rpartition(':')[2]}.bundle", data)


def _read(data: bytes, request: PrebuiltRequest) -> Manifest:
    if request.form != "manifest":
        from jsbuild_toolchain.release.metro_base import from_bundle, from_list

        if request.form == "bundle":
            return from_bundle(data, request.path, request.label, request.platform)
        return from_list(data, request.path, request.root, request.label, request.platform)
    manifest = decode_manifest(data, request.path)
    if fault := _misfit(manifest, request):
        raise BuildError(f"{request.path}: {manifest.label} {fault}")
    return manifest


def _misfit(manifest: Manifest, request: PrebuiltRequest) -> str:
    if manifest.role == "business":
        return "is a business bundle\n  Give the manifest of a base."
    if manifest.platform != request.platform:
        return f"is built for {manifest.platform}, but {request.label} says {request.platform}"
    if manifest.role == "layer" and not request.below:
        return f"is a layer\n  Set `base` in {request.label} to the base that it lies over."
    if manifest.role == "base" and request.below:
        return f"is no layer\n  Remove `base` from {request.label}."
    return ""


def _with_attributes(manifest: Manifest, request: PrebuiltRequest) -> Manifest:
    singletons = tuple(sorted({*manifest.settings.singletons, *request.singletons}))
    native = manifest.native_packages
    if request.native_packages:
        native = {**dict.fromkeys(request.native_packages, ""), **(native or {})}
    return manifest._replace(
        settings=manifest.settings._replace(singletons=singletons), native_packages=native
    )
