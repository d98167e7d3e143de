"""Three real libraries, built from source by `library_bundle` and by Rollup."""

import shutil
import subprocess
from pathlib import Path

from measure import cold, heading, median, row, run
from support.npm import packages
from support.project import Project, node

PEERS = Path(__file__).with_name("peers")
# Each one's folder of sources in node_modules, and its entry.
LIBRARIES = {
    "lodash-es": ("lodash-es", "lodash.js"),
    "rxjs": ("rxjs/src", "index.ts"),
    "ramda": ("ramda/es", "index.js"),
}
TSCONFIG = {
    "compilerOptions": {
        "target": "es2021",
        "module": "esnext",
        "moduleResolution": "bundler",
        "types": [],
    }
}
LARGEST_RATIO = 1.05


def workspace(name, scratch):
    folder, entry = LIBRARIES[name]
    project = Project(scratch / name, scratch / f"{name}-cache")
    installed = packages("libraries")
    ignored = shutil.ignore_patterns("tsconfig*.json")
    shutil.copytree(installed / folder, project.root / "src", ignore=ignored)
    subprocess.run(["cp", "-al", installed, project.root], check=True)
    shutil.copy(PEERS / "rollup-build.mjs", project.root)
    target = {"rule": "library_bundle", "entry": f"src/{entry}"}
    files = {"WORKSPACE": "", "BUILD.yaml": {"targets": {"library": target}}}
    return project.write({**files, "tsconfig.json": TSCONFIG})


def rollup(project, name):
    return run(["node", "rollup-build.mjs", f"src/{LIBRARIES[name][1]}", "rollup"], project.root)


def compare(project, name):
    """A table row for each format. Raises unless both builds behave alike, at about one size."""
    for ending in (".cjs", ".mjs"):
        files = project.output("//:library", ending), project.root / f"rollup/library{ending}"
        ours, theirs = (node(PEERS / "exercise-library.mjs", file) for file in files)
        if ours != theirs:
            raise AssertionError(f"{files[0]} does not behave as {files[1]} does")
        size, rollups = (file.stat().st_size for file in files)
        if size > rollups * LARGEST_RATIO:
            raise AssertionError(f"{files[0]} has {size} bytes, and Rollup's {rollups}")
        yield f"| {name}{ending} | {size:,} | {rollups:,} | {ours.splitlines()[-1]} |"


def suite(scratch):
    heading("Libraries, as cjs and es with maps")
    sizes = ["\n| file | jsbuild's bytes | Rollup's | with equal results |\n|---|---|---|---|"]
    for name in LIBRARIES:
        project = workspace(name, scratch)
        theirs = median(lambda project=project, name=name: rollup(project, name), 3)
        row(f"{name}, cold", cold(project, "//:library"), "Rollup", theirs)
        sizes += compare(project, name)
    print(*sizes, sep="\n")
