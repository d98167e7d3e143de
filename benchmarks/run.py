"""Times jsbuild beside its peers and prints Markdown tables. Keep the machine quiet meanwhile."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

import babel_plugins
import breakdown
import commands
import fresh_apps
import guard
import libraries
import monorepo
import options
import patch_size
import reference
from support.project import node

SUITES = {
    "reference": reference.suite,
    "options": options.suite,
    "plugins": babel_plugins.suite,
    "templates": fresh_apps.suite,
    "monorepo": monorepo.suite,
    "large": monorepo.large_suite,
    "libraries": libraries.suite,
    "commands": commands.suite,
    "breakdown": breakdown.suite,
    "guard": guard.suite,
    "patches": patch_size.suite,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"of {', '.join(SUITES)}; by default, all")
    chosen = [SUITES[name] for name in parser.parse_args().suites or SUITES]
    versions = f"Python {platform.python_version()}, Node {node('--version').strip()}"
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {versions}")
    for suite in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            suite(Path(scratch).resolve())
