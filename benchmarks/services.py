"""Ways of calling jsbuild that need something running beside it."""

import json
import subprocess
import time
from contextlib import contextmanager

from measure import Cost, edit, median
from support.cache_servers import local_server, relay, stand_in
from support.project import JSBUILD


def watched_edit(project, path, *labels):
    """From saving a file to the report of its rebuild."""
    process = subprocess.Popen(
        [JSBUILD, "watch", *labels, "--json"],
        cwd=project.root,
        env=project.environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )

    def rebuild():
        start = time.perf_counter()
        edit(path)
        while not json.loads(process.stdout.readline())["stats"]["modules_transformed"]:
            pass
        return Cost(time.perf_counter() - start)

    try:
        process.stdout.readline()
        return median(rebuild, 9, before=lambda: time.sleep(0.7))
    finally:
        process.terminate()
        process.wait()


@contextmanager
def remote_cache(folder, latency):
    """The URLs of an nginx on this machine, and of the same behind added latency."""
    folder.mkdir()
    with local_server(folder) as server, stand_in(relay(server.port, lambda _: latency)) as port:
        yield server.url, f"http://127.0.0.1:{port}"
