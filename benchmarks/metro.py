"""Metro's split recipe, one process to a bundle, as teams script it."""

import os
import shutil
from functools import reduce
from operator import add

from measure import run
from support.hermes import SYSTEM
from support.npm import REPOSITORY

PEERS = REPOSITORY / "benchmarks" / "peers"
_HERMESC = f"node_modules/hermes-compiler/hermesc/{SYSTEM}/hermesc"
_RELEASE = ("-w", "-emit-binary", "-max-diagnostic-width=80", "-O", "-output-source-map")


class Metro:
    def __init__(self, app, scratch, entries, **env):
        """`entries` maps bundles' names to their entry files, the base first."""
        self.app, self.entries, self._scratch = app, entries, scratch
        self._env = {**os.environ, "METRO_CACHE": str(scratch / "cache"), **env}

    def output(self, name, platform="ios"):
        return self._scratch / f"{name}_{platform}.bundle"

    def outputs(self, platform="ios"):
        return [self.output(name, platform) for name in self.entries]

    def build(self, *only, platform="ios"):
        costs = []
        for index, (name, entry) in enumerate(self.entries.items()):
            if name in only or not only:
                role, out = "business" if index else "base", self.output(name, platform)
                command = ["node", PEERS / "metro-split.js", role, entry, out, platform]
                costs.append(run(command, self.app, self._env, sample_every=0.25))
        return reduce(add, costs)

    def cold(self):
        """The middle one of three builds, each from an empty cache."""
        costs = []
        for _ in range(3):
            shutil.rmtree(self._scratch, ignore_errors=True)
            costs.append(self.build())
        return sorted(costs)[1]

    def hermesc(self, name, *flags):
        """Compiles a built bundle to <bundle>.hbc, with React Native's flags for a release."""
        bundle = self.output(name).name
        command = [self.app / _HERMESC, *_RELEASE, *flags, "-out", f"{bundle}.hbc", bundle]
        return run(command, self._scratch)
