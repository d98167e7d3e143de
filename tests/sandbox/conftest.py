import socket
import sys

import pytest

from jsbuild_engine.sandbox import choose_sandbox
from support.debian import program


@pytest.fixture(params=["bubblewrap", "landlock", "none"])
def sandbox(request, monkeypatch, tmp_path):
    """Each level in turn. `jsbuild` commands that the test runs use it too."""
    level = request.param
    if level != "none" and sys.platform != "linux":
        pytest.skip(f"{level} exists only on Linux")
    if level == "bubblewrap":
        program("bwrap", "bubblewrap")
    monkeypatch.setenv("JSBUILD_SANDBOX", level)
    chosen = choose_sandbox(False, str(tmp_path / "state"))
    if chosen.level != level:
        pytest.skip(f"this kernel or container does not allow {level}")
    return chosen


@pytest.fixture
def server():
    """A TCP listener on which `accept` raises BlockingIOError unless someone has connected."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield listener
