"""Builds the template apps with Metro, and rewrites their expected/ folders.

Run it after a change to a pinned version or to the headless host:

    cd tests && python -m support.record_templates FOLDER

Apps and bundles that are already in FOLDER are used again.
"""

import os
import subprocess
import sys
from pathlib import Path

from support import templates


def record(name, platform, folder):
    app, out = folder / name, folder / f"metro-out-{name}"
    if not app.exists():
        templates.fresh_app(name, app)
    outputs = [out / f"{platform}{end}" for end in (".bundle", ".map", "-assets")]
    if not all(path.exists() for path in outputs):
        out.mkdir(exist_ok=True)
        env = {**os.environ, **templates.environment(), "TMPDIR": str(out)}
        command = [*templates.metro_command(name, platform, out), "--minify", "false"]
        subprocess.run(command, cwd=app, env=env, check=True)
    for file, text in templates.observe(name, platform, app, *outputs).items():
        (templates.expected_folder(name) / file).write_text(text)


if __name__ == "__main__":
    for name in templates.TEMPLATES:
        for platform in ("ios", "android"):
            record(name, platform, Path(sys.argv[1]).resolve())
