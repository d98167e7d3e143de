"""What a finished build prints."""

from __future__ import annotations

import json
import os
from collections import Counter

from jsbuild import colour
from jsbuild_engine.report import BuildReport, TargetReport
from jsbuild_engine.sizes import format_size

_STATUS_COLOURS = {
    "built": colour.GREEN,
    "remote": colour.CYAN,
    "cached": colour.DIM,
    "skipped": colour.YELLOW,
    "failed": colour.RED,
}
_MOST_ROWS = 50  # A longer table leaves out the targets to which nothing happened.


def as_json(report: BuildReport) -> str:
    targets = {
        str(label): {"status": target.status, "outputs": list(target.outputs)}
        | ({"error": target.error} if target.error else {})
        for label, target in report.targets.items()
    }
    stats = {"modules_transformed": 0, **report.stats}
    return json.dumps({"targets": targets, "stats": stats}) + "\n"


def as_text(report: BuildReport, published: bool = True) -> str:
    targets = list(report.targets.values())
    lines = []
    if errors := dict.fromkeys(target.error for target in targets if target.error):
        from jsbuild.errors_text import plug_n_play_note, shown

        lines += [f"{shown(error)}\n" for error in errors]
        lines.append(plug_n_play_note())
    is_short = len(targets) <= _MOST_ROWS
    lines += _table([t for t in targets if is_short or t.status not in ("cached", "skipped")])
    lines += [_totals(report), _remote_use(report), _place(report) if published else ""]
    return "".join(f"{line}\n" for line in lines if line)


def _table(targets: list[TargetReport]) -> list[str]:
    width = max((len(str(target.target.label)) for target in targets), default=0)
    rows = []
    for target in targets:
        status = colour.paint(f"{target.status:<8}", _STATUS_COLOURS[target.status])
        seconds = f"{target.seconds:.1f} s" if target.status in ("built", "remote") else ""
        size, bytecode = _sizes(target)
        note = colour.paint(bytecode and f"bytecode {bytecode}", colour.DIM)
        label = str(target.target.label)
        rows.append(f"{status}{label:<{width}}  {size:>8}  {seconds:>7}  {note}".rstrip())
    return rows


def _sizes(target: TargetReport) -> tuple[str, str]:
    """Of a bundle's code and of its bytecode; for any other target, of all but its maps."""
    sizes = {os.path.basename(path): blob.size for path, blob in target.outputs.items()}
    name = target.target.label.name
    whole = sum(blob.size for path, blob in target.outputs.items() if not path.endswith(".map"))
    code, bytecode = sizes.get(f"{name}.bundle", whole), sizes.get(f"{name}.hbc")
    return format_size(code) if sizes else "", format_size(bytecode) if bytecode else ""


def _totals(report: BuildReport) -> str:
    counts = Counter[str](target.status for target in report.targets.values())
    parts = [", ".join(f"{counts[name]} {name}" for name in _STATUS_COLOURS if counts[name])]
    if compiled := int(report.stats.get("modules_transformed", 0)):
        parts.append(f"{compiled:,} module{'s' * (compiled > 1)} compiled")
    if report.spans and counts.keys() - {"cached"}:
        start = min(span.start for span in report.spans)
        slowest = max(target.seconds for target in report.targets.values())
        parts.append(f"{max(slowest, *(span.end - start for span in report.spans)):.1f} s")
    return colour.paint("; ".join(parts) or "no targets", colour.BOLD)


def _remote_use(report: BuildReport) -> str:
    names = ("hits", "misses", "uploads", "bytes_downloaded", "bytes_uploaded")
    hits, misses, uploads, down, up = (int(report.stats.get(f"remote_{n}", 0)) for n in names)
    if not (hits or misses or uploads):
        return ""
    return (
        f"remote cache: {hits} hit, {misses} missed, {uploads} uploaded; "
        f"{format_size(down)} down, {format_size(up)} up"
    )


def _place(report: BuildReport) -> str:
    outputs = (report.targets[target.label].outputs for target in report.requested)
    folders = {os.path.dirname(path) for paths in outputs for path in paths}
    if not (folders and report.succeeded):
        return ""
    return colour.paint(f"outputs are in {os.path.commonpath(folders)}/", colour.DIM)
