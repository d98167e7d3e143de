import json
import shutil
import signal
import subprocess

import pytest

from support.apps import BUILD, HELLO, IOS
from support.processes import descendants
from support.project import JSBUILD


@pytest.fixture
def watch(project):
    project.write(HELLO)
    process = subprocess.Popen(
        ["timeout", "200", JSBUILD, "watch", IOS[1], "--json"],
        cwd=project.root,
        env=project.environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    yield process
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=20) == 130


def test_it_rebuilds_after_edits_errors_and_new_files_with_warm_workers(project, watch):
    def until(status, printed=None):
        while True:
            report = json.loads(watch.stdout.readline())["targets"][IOS[1]]
            if report["status"] == status and printed in (None, project.execute(*IOS)):
                return report

    until("built")
    workers = descendants(watch.pid)
    project.write({"app/index.js": "console.log(1);"})
    until("built", "1\n")
    assert workers.keys() <= descendants(watch.pid).keys()

    project.write({"app/index.js": "import './new/file';"})
    assert "cannot resolve" in until("failed")["error"]
    project.write({"app/new/file.js": "console.log(2);"})
    until("built", "2\n")
    shutil.rmtree(project.root / "app/new")
    project.write({"app/new/file.js": "console.log(3);"})
    until("built", "3\n")
    project.write({"app/new/file.ios.js": "console.log(4);"})
    until("built", "4\n")

    project.write({"app/BUILD.yaml": "targets: ["})
    assert any(line.startswith("app/BUILD.yaml:") for line in watch.stderr)
    project.write(
        {"app/five.js": "console.log(5);", "app/BUILD.yaml": BUILD.replace("index", "five")}
    )
    until("built", "5\n")
