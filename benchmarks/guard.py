"""What the load guard adds to the reference app's business bundles, in bytes and in time.

Each sample is a new process that loads the base and then defines one bundle's modules, with its
guard or without.
"""

import statistics
import subprocess

from reference import checkout
from support import hermes
from support.apps import base, business
from support.project import node
from support.releases import Release, guard_of, targets

RUNS = 21
ENTRIES = {"shop": "app/shop/index.tsx", "wallet": "app/wallet/index.tsx"}
# Hermes has only Date.now, in whole milliseconds. The mean of many samples is still right.
TIMED = """
var report = typeof print == 'function' ? print : console.log.bind(console);
var clock = typeof performance == 'object' ? performance : Date;
{base}
function define() {{
var start = clock.now();
{bundle}
report(clock.now() - start);
}}
define();
"""


def definitions(bundle):
    """The bundle without the calls that run it."""
    lines = bundle.read_text().split("\n")
    return "\n".join(line for line in lines if not line.startswith("__r("))


def added_time(folder, base_code, codes):
    """Milliseconds with the guard less those without, in Node and on Hermes."""
    scripts = [folder / "with.js", folder / "without.js"]
    for script, code in zip(scripts, codes, strict=True):
        script.write_text(TIMED.format(base=base_code, bundle=code))
        compiler = [hermes.program("hermesc"), "-w", "-O", "-emit-binary"]
        subprocess.run([*compiler, "-out", script.with_suffix(".hbc"), script], check=True)
    in_node = [float(node(scripts[0])) - float(node(scripts[1])) for _ in range(RUNS)]
    first, second = (script.with_suffix(".hbc") for script in scripts)
    on_hermes = [float(hermes.run(first)) - float(hermes.run(second)) for _ in range(10 * RUNS)]
    return statistics.median(in_node), statistics.mean(on_hermes)


def suite(scratch):
    print("\n### The load guard\n")
    print("| bundle | ids | bytes | ms in Node | ms on Hermes |\n|---|---|---|---|---|")
    project = checkout(scratch)
    for ids in ("hash", "path"):
        bundles = {name: business(entry) for name, entry in ENTRIES.items()}
        project.write(targets(base=base("app/base.js", module_ids=ids), **bundles))
        built = Release(project, ids)
        for name in ENTRIES:
            guard, code = guard_of(built[name]), definitions(built[name])
            codes = code, code.replace(guard, "")
            times = added_time(scratch, definitions(built["base"]), codes)
            print(f"| {name} | {ids} | {len(guard):,} | {times[0]:.2f} | {times[1]:.2f} |")
