"""How sizes differ between two builds, for a pull request."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from jsbuild.inspection.report import printable
from jsbuild_engine.sizes import format_size
from jsbuild_toolchain.reading.contents import Contents
from jsbuild_toolchain.reading.package_sizes import by_package

_ROWS = 15


class Change(NamedTuple):
    name: str
    before: int | None  # None where a build does not have it.
    after: int | None

    @property
    def growth(self) -> int:
        return (self.after or 0) - (self.before or 0)


class Comparison(NamedTuple):
    bundles: list[Change]
    packages: dict[str, list[Change]]  # By bundle: those that changed, the most first.

    def as_json(self) -> list[dict[str, Any]]:
        return [
            bundle._asdict() | {"packages": [one._asdict() for one in self.packages[bundle.name]]}
            for bundle in self.bundles
        ]

    def as_markdown(self) -> str:
        lines = ["### Bundle sizes", "", *_table("bundle", self.bundles)]
        if len(self.bundles) > 1:
            before = sum(bundle.before or 0 for bundle in self.bundles)
            after = sum(bundle.after or 0 for bundle in self.bundles)
            lines.append(_row("**total**", Change("", before, after)))
        for name, changes in self.packages.items():
            if changes:
                lines += ["", f"#### {_code(name)}", "", *_table("package", changes[:_ROWS])]
            if rest := changes[_ROWS:]:
                lines.append(f"| {len(rest)} more | | | {_signed(sum(c.growth for c in rest))} |")
        return "\n".join(lines) + "\n"


def compare(before: Sequence[Contents], after: Sequence[Contents]) -> Comparison:
    """Bundles are paired by name, but one bundle is compared with one whatever they are called."""
    if len(before) == len(after) == 1:
        before = [before[0]._replace(name=after[0].name)]
    old, new = ({bundle.name: bundle for bundle in build} for build in (before, after))
    bundles = _changes(*({name: one.size for name, one in build.items()} for build in (old, new)))
    packages = {}
    for name, _, _ in bundles:
        sizes = (by_package(build[name].parts) if name in build else {} for build in (old, new))
        changed = [change for change in _changes(*sizes) if change.growth]
        packages[name] = sorted(changed, key=lambda change: -abs(change.growth))
    return Comparison(bundles, packages)


def _changes(before: Mapping[str, int], after: Mapping[str, int]) -> list[Change]:
    return [Change(name, before.get(name), after.get(name)) for name in sorted({*before, *after})]


def _table(heading: str, changes: Sequence[Change]) -> list[str]:
    head = [f"| {heading} | before | after | change |", "|---|--:|--:|--:|"]
    return head + [_row(_code(change.name), change) for change in changes]


def _row(label: str, change: Change) -> str:
    before, after = ("" if size is None else format_size(size) for size in change[1:])
    if not change.before or change.after is None:
        share = " (removed)" if change.before else " (new)"
    else:
        share = f" ({change.growth / change.before:+.1%})" if change.growth else ""
    return f"| {label} | {before} | {after} | {_signed(change.growth)}{share} |"


def _signed(growth: int) -> str:
    return "+" * (growth > 0) + format_size(growth)


def _code(text: str) -> str:
    """As a code span, a name can be no link, tag or mention, and cannot end its table cell."""
    text = printable(text).replace("|", "\\|")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * ("`" in text)
    return f"{fence}{padding}{text}{padding}{fence}"
