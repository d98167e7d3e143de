"""Every command that bundles nothing, and a genrule, on a two-file app and on the reference app."""

import time

from measure import SETTLED, commit_all, edit, jsbuild, median, shown
from reference import checkout
from support import apps
from support.project import Project

OUT = "jsbuild-out/app"
BASE, BUSINESS = f"{OUT}/base_ios", f"{OUT}/business_ios"
STACK = "Error: x\n" + "".join(
    f"    at f ({name}_ios.bundle:{line}:30)\n" for name in ("base", "business") for line in (2, 3)
)
COMMANDS = {
    "--help": ["--help"],
    "list": ["list"],
    "graph": ["graph", "//..."],
    "explain": ["explain", "//app:business_ios"],
    "why": ["why", "//app:business_ios", "{module}"],
    "affected": ["affected", "--since", "HEAD"],
    "check": ["check", f"{BASE}/manifest.json", f"{BUSINESS}/manifest.json"],
    "inspect": ["inspect", BASE, BUSINESS],
    "inspect --html": ["inspect", BASE, BUSINESS, "--html", "jsbuild-out/sizes.html"],
    "symbolicate": ["symbolicate", BASE, BUSINESS],
    "doctor": ["doctor"],
    "schema": ["schema"],
    "gc": ["gc"],
}


def _costs(project, module, edited):
    rule = apps.genrule("wc -c $SRCS > $OUTS", srcs="in.txt")
    project.write({"made/BUILD.yaml": apps.targets(count=rule), "made/in.txt": "text"})
    commit_all(project.root, ignored="node_modules\njsbuild-out")
    edit(project.root / edited)
    jsbuild(project, "//...")
    time.sleep(SETTLED)
    for arguments in COMMANDS.values():
        words = [word.format(module=module) for word in arguments]
        yield median(lambda words=words: jsbuild(project, *words, input=STACK))
    source = project.root / "made/in.txt"
    yield median(lambda: jsbuild(project, "//made:count"), before=lambda: edit(source))


def suite(scratch):
    small = Project(scratch / "hello", scratch / "cache").write({"WORKSPACE": "", **apps.HELLO})
    columns = [
        list(_costs(small, "utils.js", "app/index.js")),
        list(_costs(checkout(scratch / "large"), "lodash-es", "app/shop/index.tsx")),
    ]
    print("\n### Other commands\n\n| command | two files | the reference app |\n|---|---|---|")
    names = [*(f"`{name}`" for name in COMMANDS), "a genrule, after an edit"]
    for name, *costs in zip(names, *columns, strict=True):
        print(f"| {name} | {' | '.join(map(shown, costs))} |")
