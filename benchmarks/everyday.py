"""The builds of a working day, for any split app, beside Metro's split recipe."""

from collections.abc import Callable
from dataclasses import dataclass

from measure import cold, edit, jsbuild, median, nothing_to_do, row
from metro import Metro
from services import watched_edit
from support.project import Project


@dataclass
class SplitApp:
    project: Project
    package: str
    metro: Metro
    assert_renders: Callable  # Takes bundles' files, and their platform.

    def labels(self, platform="ios"):
        return [f"//{self.package}:{name}_{platform}" for name in self.metro.entries]

    def outputs(self, platform="ios"):
        return [self.project.output(label) for label in self.labels(platform)]

    def check(self, platform="ios"):
        self.assert_renders(self.outputs(platform), platform)
        self.assert_renders(self.metro.outputs(platform), platform)

    def cold(self):
        """Gives jsbuild's cost and Metro's."""
        ours, theirs = cold(self.project, *self.labels(), times=5), self.metro.cold()
        self.check()
        sizes = [
            sum(f.stat().st_size for f in files) for files in (self.outputs(), self.metro.outputs())
        ]
        row(f"cold ({sizes[0]:,} bytes; Metro's {sizes[1]:,})", ours, "Metro", theirs)
        return ours, theirs

    def warm(self, business, base_file):
        """After `cold`. Edits the entry of the bundle `business`, and then a file of the base."""
        project, metro, labels = self.project, self.metro, self.labels()
        row("nothing to do", nothing_to_do(project, *labels), "Metro", median(metro.build, 3))
        ours = jsbuild(project, *self.labels("android"))
        row("second platform", ours, "Metro", metro.build(platform="android"))
        self.check("android")

        label, entry = f"//{self.package}:{business}_ios", metro.app / metro.entries[business]
        theirs = median(lambda: metro.build(business), 5, lambda: edit(entry))
        ours = median(lambda: jsbuild(project, label), 11, lambda: edit(entry))
        row("one edit", ours, "Metro, that bundle", theirs)
        row("one edit under `watch`", watched_edit(project, entry, label), "the same", theirs)
        ours = median(lambda: jsbuild(project, label), 5, lambda: edit(entry, imports=True))
        theirs = median(lambda: metro.build(business), 3, lambda: edit(entry, imports=True))
        row("one edit that adds a module", ours, "Metro, that bundle", theirs)

        shared = project.root / base_file
        theirs = median(metro.build, 3, lambda: edit(shared))
        ours = median(lambda: jsbuild(project, *labels), 5, lambda: edit(shared))
        row("a base edit", ours, "Metro, all bundles", theirs)
        self.check()
