"""A tiny workspace, the real command, and Node to run what it builds."""

import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

JSBUILD = str(Path(sys.executable).with_name("jsbuild"))
HOST = Path(__file__).with_name("headless-host.js")
_LOAD = """
for (const file of process.argv.slice(1))
  require('vm').runInThisContext(require('fs').readFileSync(file, 'utf8'), {filename: file});
"""


@dataclass
class Project:
    root: Path
    cache: Path

    def write(self, files):
        """Writes text (dedented), bytes, or anything else as JSON, under each relative path."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, bytes):
                path.write_bytes(content)
            elif isinstance(content, str):
                path.write_text(textwrap.dedent(content).lstrip("\n"))
            else:
                path.write_text(json.dumps(content))
        return self

    def environment(self, extra=None):
        return {**os.environ, "JSBUILD_CACHE_DIR": str(self.cache), **(extra or {})}

    def run(self, *arguments, env=None, cwd="", input=None):
        return subprocess.run(
            [JSBUILD, *map(str, arguments)],
            cwd=self.root / cwd,
            env=self.environment(env),
            input=input,
            capture_output=True,
            text=True,
            timeout=600,
        )

    def build(self, *arguments, **options):
        """The `--json` report of a build that must succeed."""
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def statuses(self, *arguments, **options):
        targets = self.build(*arguments, **options)["targets"]
        return {label: target["status"] for label, target in targets.items()}

    def error(self, *arguments, exit_code=1, **options):
        """What a command that must fail, with no traceback, says."""
        done = self.run(*arguments, **options)
        assert done.returncode == exit_code, done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr

    def output(self, label, name=".bundle"):
        """An output of //package:target. A name that starts with a dot follows the target's."""
        package, target = label.removeprefix("//").split(":")
        name = target + name if name.startswith(".") else name
        return self.root / "jsbuild-out" / package / target / name

    def outputs(self):
        out = self.root / "jsbuild-out"
        return {str(p.relative_to(out)): p.read_bytes() for p in out.rglob("*") if p.is_file()}

    def execute(self, *labels):
        """What the targets' bundles print when they are loaded in order."""
        return node("-e", _LOAD, *map(self.output, labels))

    def render(self, labels, components, platform="ios"):
        """The native view trees of components, from the headless host."""
        runs = [word for name in components for word in ("--run", name)]
        return node(HOST, "--platform", platform, *runs, *map(self.output, labels))


def node(*arguments, **options):
    done = subprocess.run(
        ["node", *map(str, arguments)], capture_output=True, text=True, timeout=600, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
