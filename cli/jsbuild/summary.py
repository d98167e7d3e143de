"""What a finished build prints."""

from __future__ import annotations

import json

from jsbuild_engine.report import BuildReport


def as_json(report: BuildReport) -> str:
    targets = {
        str(label): {"status": target.status, "outputs": list(target.outputs)}
        | ({"error": target.error} if target.error else {})
        for label, target in report.targets.items()
    }
    stats = {"modules_transformed": 0, **report.stats}
    return json.dumps({"targets": targets, "stats": stats}) + "\n"


def as_text(report: BuildReport) -> str:
    errors = dict.fromkeys(target.error for target in report.targets.values() if target.error)
    rows = (f"{target.status:<8}{label}\n" for label, target in report.targets.items())
    return "".join([*(f"{error}\n\n" for error in errors), *rows, _remote_use(report)])


def _remote_use(report: BuildReport) -> str:
    names = ("hits", "misses", "uploads", "bytes_downloaded", "bytes_uploaded")
    hits, misses, uploads, down, up = (int(report.stats.get(f"remote_{n}", 0)) for n in names)
    if not (hits or misses or uploads):
        return ""
    return (
        f"remote cache: {hits} hit, {misses} missed, {uploads} uploaded; "
        f"{down:,} bytes down, {up:,} up\n"
    )
