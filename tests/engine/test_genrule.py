import json
import os
import signal
import subprocess
import time

from support.apps import genrule, targets
from support.processes import descendants, is_running
from support.project import JSBUILD


def test_it_reads_globs_libraries_and_other_outputs(project):
    project.write(
        {
            "lib/BUILD.yaml": targets(
                lib={"rule": "js_library"},
                made=genrule("mkdir -p $OUTS; echo made > tree/x", "tree"),
            ),
            "lib/deep/a.js": "library\n",
            "app/BUILD.yaml": targets(
                joined=genrule(
                    "./join.sh data/*/*.txt ../lib/deep/a.js ../lib/tree/x > $OUTS; echo $SRCS $V >> $OUTS",
                    srcs=["join.sh", "data/**/*.txt", "!**/skip.txt"],
                    deps=["//lib", "//lib:made"],
                    env=["V"],
                )
            ),
            "app/join.sh": '#!/bin/sh\ncat "$@"\n',
            "app/data/1/a.txt": "a\n",
            "app/data/1/skip.txt": "skipped\n",
        }
    )
    output = project.output("//app:joined", "out.txt")
    assert "Permission denied" in project.error("//app:joined")
    (project.root / "app/join.sh").chmod(0o755)
    project.build("//app:joined", env={"V": "1"})
    assert output.read_text() == "a\nlibrary\nmade\njoin.sh data/1/a.txt 1\n"

    project.write({"app/data/2/b.txt": "b\n"})
    assert project.statuses("//app:joined", env={"V": "1"})["//lib:made"] == "cached"
    assert output.read_text().startswith("a\nb\n")
    project.build("//app:joined", env={"V": "2"})
    assert output.read_text().endswith(" 2\n")


def test_an_undeclared_read_says_what_to_declare(project):
    project.write({"a/BUILD.yaml": targets(t=genrule("cat in.txt > $OUTS")), "a/in.txt": ""})
    assert 'a/in.txt is not an input. Add "in.txt" to srcs.' in project.error("//a:t")


def test_an_output_must_be_made_and_cannot_link_out(project):
    link = genrule(f"ln -s {project.root}/WORKSPACE $OUTS")
    project.write({"BUILD.yaml": targets(lazy=genrule("true"), link=link)})
    assert "did not make out.txt" in project.error("//:lazy")
    assert "out.txt is not a file" in project.error("//:link")


def test_keep_going_builds_all_that_a_failure_does_not_block(project):
    declared = targets(
        broken=genrule("echo oops >&2; false"),
        blocked=genrule("touch $OUTS", "b", deps=":broken"),
        free=genrule("touch $OUTS"),
    )
    project.write({"BUILD.yaml": declared})
    for flags, free in ([], "skipped"), (["--keep-going"], "built"):
        done = project.run("//:all", "-j1", "--json", *flags)
        reported = json.loads(done.stdout)["targets"]
        assert done.returncode == 1
        assert [target["status"] for target in reported.values()] == ["failed", "skipped", free]
        assert "oops" in reported["//:broken"]["error"]


def test_jobs_limits_how_many_run_at_once(project):
    command = "date +%s%N > $OUTS; sleep 0.5; date +%s%N >> $OUTS #"
    for jobs in (1, 2):
        project.write({"BUILD.yaml": targets(**{n: genrule(f"{command}{n}{jobs}") for n in "ab"})})
        project.build("//:all", "-j", jobs)
        first, second = sorted(
            project.output(f"//:{n}", "out.txt").read_text().split() for n in "ab"
        )
        assert (second[0] < first[1]) == (jobs == 2)


def test_ctrl_c_stops_every_child(project):
    project.write({"BUILD.yaml": targets(t=genrule("sleep 600 & sleep 600"))})
    build = subprocess.Popen([JSBUILD, "//:t"], cwd=project.root, env=project.environment())
    while list((children := descendants(build.pid)).values()).count("sleep") < 2:
        assert build.poll() is None
        time.sleep(0.05)
    os.kill(build.pid, signal.SIGINT)
    assert build.wait(timeout=20) == 130
    deadline = time.monotonic() + 20
    while any(map(is_running, children)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_targets_whose_output_folders_nest_keep_each_others_files(project):
    project.write({f"{p}BUILD.yaml": targets(app=genrule("touch $OUTS")) for p in ("", "app/")})
    project.build("//app:app")
    project.build("//:app")
    assert {"app/out.txt", "app/app/out.txt"} <= project.outputs().keys()


def test_a_chain_of_targets_needs_no_deep_stack(project):
    chain = {f"t{n}": {"rule": "js_library", "deps": f":t{n + 1}"} for n in range(1500)}
    project.write({"BUILD.yaml": targets(**chain, t1500={"rule": "js_library"})})
    assert len(project.statuses("//:t0")) == 1501
