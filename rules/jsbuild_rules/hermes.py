"""The actions of `hermes: true`."""

from __future__ import annotations

from collections.abc import Mapping

from jsbuild_engine.api import Action, Artifact, RuleContext
from jsbuild_toolchain.hermes.request import (
    BASE,
    BUNDLE,
    BUNDLE_MAP,
    BYTECODE,
    COMPILER_MAP,
    HermesRequest,
)
from jsbuild_toolchain.request import MANIFEST, BundleRequest


def declare_hermes(
    context: RuleContext,
    bundle: Action,
    request: BundleRequest,
    tables: Mapping[str, Artifact],
    flags: tuple[str, ...],
    shipped: str | None,
) -> Artifact:
    """Publishes the bytecode and its map, and gives the manifest that lists them."""
    name, options = request.name, request.compile
    code = bundle.output(f"{name}.bundle")
    base = None
    if shipped:
        base = context.source(shipped.replace("{platform}", options.platform), "hermes_base")
    # The slow step sees the code alone: a new comment or image leaves its result valid.
    compiled = context.call(
        "hermesc",
        "jsbuild_toolchain.hermes.hermesc:compile_bundle",
        HermesRequest(
            request.label, name, request.project, options.mode, flags, base and base.path
        ),
        inputs={BUNDLE: code, **({BASE: base} if base else {})},
    )
    completed = context.call(
        "compose",
        "jsbuild_toolchain.hermes.outputs:complete",
        request,
        inputs={
            BUNDLE: code,
            BUNDLE_MAP: bundle.output(f"{name}.bundle.map"),
            MANIFEST: bundle.output(MANIFEST),
            BYTECODE: compiled.output(f"{name}.hbc"),
            COMPILER_MAP: compiled.output(COMPILER_MAP),
        },
        tables=tables,
    )
    context.publish(compiled.output(f"{name}.hbc"), completed.output(f"{name}.hbc.map"))
    return completed.output(MANIFEST)
