"""Metro's split recipe, one process to a bundle, as teams script it."""

import os
from functools import reduce
from operator import add

from measure import run
from support.npm import REPOSITORY

PEERS = REPOSITORY / "benchmarks" / "peers"


class Metro:
    def __init__(self, app, scratch, entries, **env):
        """`entries` maps bundles' names to their entry files, the base first."""
        self._app, self._scratch, self._entries = app, scratch, entries
        self._env = {**os.environ, "METRO_CACHE": str(scratch / "cache"), **env}

    def outputs(self, platform="ios"):
        return [self._scratch / f"{name}_{platform}.bundle" for name in self._entries]

    def build(self, *only, platform="ios"):
        costs = []
        for index, (name, entry) in enumerate(self._entries.items()):
            if name in only or not only:
                role, out = "business" if index else "base", self.outputs(platform)[index]
                command = ["node", PEERS / "metro-split.js", role, entry, out, platform]
                costs.append(run(command, self._app, self._env, sample_every=0.25))
        return reduce(add, costs)
