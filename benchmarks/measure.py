"""Wall time and peak memory of whole commands, and the table that they go into."""

import shutil
import statistics
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from support.processes import descendants
from support.project import JSBUILD

SETTLED = 2.1  # Seconds after which jsbuild trusts a file's stat.


class Cost(NamedTuple):
    seconds: float
    megabytes: float | None = None  # The peak of all processes' resident memory, summed.

    def __add__(self, other):
        return Cost(self.seconds + other.seconds, max(self.megabytes or 0, other.megabytes or 0))


def _resident(pid):
    total = 0
    for process in (pid, *descendants(pid)):
        with suppress(OSError):
            total += int(Path(f"/proc/{process}/statm").read_text().split()[1]) * 4096
    return total / 1e6


def run(command, cwd, env=None, sample_every=None, input=None):
    """Sampling memory takes processor time, so quick commands are timed without it."""
    peak, done = 0, threading.Event()

    def sample():
        nonlocal peak
        while not done.wait(sample_every):
            peak = max(peak, _resident(process.pid))

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), cwd=cwd, env=env, text=True, **pipes)
    if sample_every:
        threading.Thread(target=sample).start()
    printed = process.communicate(input)
    seconds = time.perf_counter() - start
    done.set()
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{''.join(printed)[-2000:]}")
    return Cost(seconds, peak or None)


def median(measure, times=5, before=lambda: None):
    costs = []
    for _ in range(times):
        before()
        costs.append(measure().seconds)
    return Cost(statistics.median(costs))


def jsbuild(project, *arguments, env=None, **options):
    return run([JSBUILD, *arguments], project.root, project.environment(env), **options)


def forget(project):
    for folder in (project.cache, project.root / "jsbuild-out"):
        shutil.rmtree(folder, ignore_errors=True)


def cold(project, *arguments, times=3, **options):
    """From an empty cache. One more run comes first, which measures memory."""
    forget(project)
    sampled = jsbuild(project, *arguments, sample_every=0.05, **options)
    if not times:
        return sampled
    timed = median(lambda: jsbuild(project, *arguments, **options), times, lambda: forget(project))
    return Cost(timed.seconds, sampled.megabytes)


def nothing_to_do(project, *arguments, **options):
    jsbuild(project, *arguments, **options)
    time.sleep(SETTLED)
    return median(lambda: jsbuild(project, *arguments, **options), 11)


def edit(path, imports=False):
    """Gives a file code that no cache has seen, or the import of a new file that has it."""
    number = time.time_ns() % 10**9
    code = f"\nglobalThis.edited = {number};\n"
    if imports:
        path.with_name(f"added{number}.js").write_text(code)
        code = f"\nimport './added{number}';\n"
    with open(path, "a") as file:
        file.write(code)


def commit_all(folder, ignored):
    (folder / ".gitignore").write_text(ignored)
    identity = "-c user.name=benchmark -c user.email=benchmark@example.com"
    script = f"git init -q && git add -A && git {identity} commit -qm all"
    subprocess.run(script, shell=True, cwd=folder, check=True)


def shown(cost):
    if cost is None:
        return ""
    time_taken = f"{cost.seconds:.2f} s" if cost.seconds >= 1 else f"{cost.seconds * 1000:.0f} ms"
    return time_taken + (f", {cost.megabytes:.0f} MB" if cost.megabytes else "")


def heading(title):
    print(
        f"\n### {title}\n\n| work | jsbuild | peer | peer's cost | ratio |\n|---|---|---|---|---|"
    )


def row(work, ours, peer="", theirs=None):
    ratio = f"{theirs.seconds / ours.seconds:.1f}x" if theirs else ""
    print(f"| {work} | {shown(ours)} | {peer} | {shown(theirs)} | {ratio} |", flush=True)
