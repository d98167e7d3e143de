import json
import os
import shutil
import signal
import socket
import subprocess
import threading
import time

import pytest

from support.apps import BUILD, HELLO, IOS, genrule, targets
from support.processes import descendants
from support.project import JSBUILD


class Watch:
    def __init__(self, project, arguments):
        self.process = subprocess.Popen(
            ["timeout", "100", JSBUILD, "watch", *arguments, "--json"],
            cwd=project.root,
            env=project.environment({"no_proxy": "127.0.0.1"}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def next(self):
        line = self.process.stdout.readline()
        assert line, "no build came"
        return json.loads(line)

    def until(self, label, status, holds=lambda: True):
        while True:
            report = self.next()
            if report["targets"].get(label, {}).get("status") == status and holds():
                return report


@pytest.fixture
def watch(project):
    started = []

    def start(*arguments):
        started.append(Watch(project, arguments))
        return started[-1]

    yield start
    for one in started:
        one.process.send_signal(signal.SIGINT)
        assert one.process.wait(timeout=20) == 130


def copies(*names):
    """For each name, a target that copies NAME/in."""
    rules = {name: genrule("cp $SRCS $OUTS", srcs=f"{name}/in") for name in names}
    return {"BUILD.yaml": targets(**rules), **{f"{name}/in": "old" for name in names}}


def test_it_rebuilds_after_edits_errors_and_new_files_with_warm_workers(project, watch):
    def until(status, printed=None):
        report = watching.until(IOS[1], status, lambda: printed in (None, project.execute(*IOS)))
        return report["targets"][IOS[1]]

    project.write(HELLO)
    watching = watch(IOS[1])
    until("built")
    workers = descendants(watching.process.pid)
    project.write({"app/index.js": "console.log(1);"})
    until("built", "1\n")
    assert workers.keys() <= descendants(watching.process.pid).keys()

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
    assert any(line.startswith("app/BUILD.yaml:") for line in watching.process.stderr)
    project.write(
        {"app/five.js": "console.log(5);", "app/BUILD.yaml": BUILD.replace("index", "five")}
    )
    until("built", "5\n")


def test_mending_the_source_of_a_failed_command_rebuilds(project, watch):
    check = genrule("grep good $SRCS > $OUTS", srcs="in")
    project.write({"BUILD.yaml": targets(check=check), "in": "bad"})
    watching = watch("//:check")
    watching.until("//:check", "failed")
    project.write({"in": "good"})
    watching.until("//:check", "built")


def test_it_outlives_a_workspace_that_cannot_be_read_for_a_while(project, watch, tmp_path):
    project.write(copies("a"))
    watching = watch("//:a")
    watching.until("//:a", "built")
    (tmp_path / "link").symlink_to(tmp_path / "outside")
    (tmp_path / "link").replace(project.root / "a/in")
    assert "leads out of the workspace" in watching.next()["error"]
    (project.root / "a/in").unlink()
    project.write({"a/in": "new"})
    watching.until("//:a", "built", lambda: project.output("//:a", "out.txt").read_text() == "new")


def test_no_report_misses_a_change_that_sent_no_event(project, watch, tmp_path):
    project.write(copies("a", "b"))
    os.link(project.root / "b/in", tmp_path / "other name")
    time.sleep(2.1)  # From now on their stamps are trusted.
    watching = watch("//:all")
    watching.next()
    time.sleep(0.7)
    (tmp_path / "other name").write_text("new")
    project.write({"a/in": "new"})
    assert watching.next()["targets"]["//:b"]["status"] == "built"


def test_a_replaced_folder_is_noticed_beside_a_file_that_never_rests(project, watch):
    def log():
        while not done.wait(0.03):
            project.write({"server.log": str(time.time())})

    project.write({**copies("a"), "next/in": "new"})
    watching, done = watch("//:a"), threading.Event()
    watching.until("//:a", "built")
    threading.Thread(target=log, daemon=True).start()
    time.sleep(0.3)
    os.rename(project.root / "a", project.root / "last")
    os.rename(project.root / "next", project.root / "a")
    watching.until("//:a", "built", lambda: project.output("//:a", "out.txt").read_text() == "new")
    done.set()


def test_a_silent_cache_server_holds_back_only_the_first_build(project, watch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        project.write({**copies("a"), "WORKSPACE": {"remote_cache": {"url": url, "timeout": 1}}})
        watching = watch("//:a")
        assert watching.until("//:a", "built")["stats"]["remote_misses"] == 1
        project.write({"a/in": "new"})
        assert "remote_misses" not in watching.until("//:a", "built")["stats"]


def test_a_graph_that_stays_in_memory_follows_edits_and_their_undoing(project, watch):
    def texts(a, b):
        return {"app/a.js": f"console.log({a});", "app/b.js": f"console.log({b});"}

    project.write(HELLO | texts(0, 0) | {"app/index.js": "import './a'; import './b';"})
    watching = watch(IOS[1])
    watching.until(IOS[1], "built")
    for a, b in [(1, 0), (1, 2), (0, 2), (0, 3), (4, 0)]:
        project.write(texts(a, b))
        printed = f"{a}\n{b}\n"
        watching.until(IOS[1], "built", lambda printed=printed: project.execute(*IOS) == printed)


def test_a_build_that_gave_up_on_a_restless_file_runs_again_once_it_rests(project, watch):
    def write():
        while not done.wait(0.01):
            project.write({"app/data": str(time.time())})

    config = "require('fs').readFileSync('data'); for (const t = Date.now(); new Date - t < 200;);"
    project.write(HELLO | {"app/metro.config.js": config})
    done = threading.Event()
    threading.Thread(target=write, daemon=True).start()
    watching = watch(IOS[0])
    assert "keeps changing" in watching.until(IOS[0], "failed")["targets"][IOS[0]]["error"]
    done.set()
    watching.until(IOS[0], "built")
