"""The action that completes a bundle's bytecode: its map to the sources, and the manifest."""

from __future__ import annotations

import json

from jsbuild_engine.job import Job
from jsbuild_engine.observation import sha256
from jsbuild_toolchain.hermes.bytecode import bytecode_version
from jsbuild_toolchain.hermes.request import BUNDLE, BUNDLE_MAP, BYTECODE, COMPILER_MAP
from jsbuild_toolchain.manifest import Hermes, decode_manifest, encode_manifest
from jsbuild_toolchain.maps.compose import compose
from jsbuild_toolchain.release.checks import check_bytecode
from jsbuild_toolchain.request import MANIFEST, BundleRequest


def complete(job: Job, request: BundleRequest) -> None:
    file = f"{request.name}.hbc"
    manifest = decode_manifest(job.read_input(MANIFEST), MANIFEST)
    bytecode = job.read_input(BYTECODE)
    version = bytecode_version(bytecode, file)
    check_bytecode(job, request, version)
    compiler_map, bundle_map = (json.loads(job.read_input(n)) for n in (COMPILER_MAP, BUNDLE_MAP))
    composed = compose(compiler_map, bundle_map, job.read_input(BUNDLE), file)
    source_map = json.dumps(composed, separators=(",", ":")).encode()
    outputs = {**manifest.outputs, file: sha256(bytecode), f"{file}.map": sha256(source_map)}
    job.write(f"{file}.map", source_map)
    job.write(MANIFEST, encode_manifest(manifest._replace(hermes=Hermes(version), outputs=outputs)))
