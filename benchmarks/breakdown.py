"""Where the reference app's cold build spends its time, and how much of it more cores could share."""

import os
import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from measure import forget, median, run, shown
from reference import IOS, checkout
from support.processes import descendants
from support.project import JSBUILD


def _processor_seconds(project):
    """By kind of process, as last seen before each ended."""
    forget(project)
    options = {"cwd": project.root, "env": project.environment(), "stderr": subprocess.DEVNULL}
    process, seen = subprocess.Popen([JSBUILD, *IOS], **options), {}
    while process.poll() is None:
        for pid, name in {process.pid: "jsbuild", **descendants(process.pid)}.items():
            with suppress(OSError):
                fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
                seen[pid] = name, (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        time.sleep(0.02)
    totals = Counter()
    for name, seconds in seen.values():
        totals["python" if name.startswith("python") else name] += seconds
    return totals


def suite(scratch):
    project = checkout(scratch)
    cores = sorted(os.sched_getaffinity(0))

    def on(count):
        command = ["taskset", "-c", ",".join(map(str, cores[:count])), JSBUILD, *IOS, "-j", count]
        build = lambda: run(command, project.root, project.environment())  # noqa: E731
        return median(build, 5, lambda: forget(project))

    one, two, used = on(1), on(2), _processor_seconds(project)
    print("\n### Where a cold build's time goes\n\n| measure | the reference app |\n|---|---|")
    for what, value in {
        "on one core": shown(one),
        "on two cores": shown(two),
        "serial share, by Amdahl's law from those two": f"{2 * two.seconds / one.seconds - 1:.0%}",
        "processor time in Node: compiling": f"{used['node']:.2f} s",
        "in the Python worker: resolving, linking, maps": f"{used['python']:.2f} s",
        "in the engine: start-up, keys, publishing": f"{used['jsbuild']:.2f} s",
    }.items():
        print(f"| {what} | {value} |")
