import os
import random
import resource
import shutil
import subprocess
import time

import pytest

from support.apps import HELLO, IOS, base, business, genrule, targets
from support.project import JSBUILD, Project


@pytest.fixture
def clean(project, tmp_path):
    """The outputs of a clean build of `project`, which is left unbuilt."""
    project.write(HELLO)
    other = Project(shutil.copytree(project.root, tmp_path / "clean"), tmp_path / "clean cache")
    other.build("//...")
    return other.outputs()


def start(project, **options):
    quiet = subprocess.DEVNULL
    command = [JSBUILD, "//..."]
    return subprocess.Popen(
        command, cwd=project.root, env=project.environment(), stderr=quiet, **options
    )


def cache_files(project):
    return sorted(path for path in project.cache.rglob("*") if path.is_file())


def test_after_kill_9_at_random_moments(project, clean):
    began = time.monotonic()
    project.build("//...")
    whole = time.monotonic() - began
    moments = random.Random(9)
    for _ in range(8):
        for folder in (project.cache, project.root / "jsbuild-out"):
            shutil.rmtree(folder, ignore_errors=True)
        build = start(project)
        time.sleep(whole * moments.uniform(0.2, 1))
        build.kill()
        build.wait()
        project.build("//...")
        assert project.outputs() == clean


@pytest.mark.parametrize("limit", [0, 300, 3000])
def test_after_writes_that_fail_part_way(project, clean, limit):
    def restrict():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    assert start(project, preexec_fn=restrict).wait() == 1
    project.build("//...")
    assert project.outputs() == clean


@pytest.mark.skipif(not shutil.which("unshare"), reason="mounting a tiny disk needs unshare")
def test_a_full_disk_is_a_clear_error_and_then_forgotten(project, clean):
    project.cache.mkdir()
    script = f"""
        mount -t tmpfs -o size=2m tmpfs "$JSBUILD_CACHE_DIR" || exit 77
        head -c 2030000 /dev/zero > "$JSBUILD_CACHE_DIR/filler"
        '{JSBUILD}' //... && exit 1
        rm "$JSBUILD_CACHE_DIR/filler"
        '{JSBUILD}' //...
    """
    done = subprocess.run(
        ["unshare", "--map-root-user", "--mount", "sh", "-c", script],
        cwd=project.root,
        env=project.environment(),
        capture_output=True,
        text=True,
    )
    if done.returncode == 77 or done.stderr.startswith("unshare:"):
        pytest.skip("this system lets no test mount a disk")
    assert done.returncode == 0, done.stderr
    assert "No space left on device" in done.stderr
    assert "Traceback" not in done.stderr
    assert project.outputs() == clean


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: data[:-1] + bytes([data[-1] ^ 1])],
    ids=["truncated", "one bit"],
)
@pytest.mark.parametrize("share", [0.3, 1])
def test_with_damaged_cache_files(project, clean, damage, share):
    project.build("//...")
    chance = random.Random(1)
    for path in cache_files(project):
        if path.stat().st_size and chance.random() < share:
            path.write_bytes(damage(path.read_bytes()))
    shutil.rmtree(project.root / "jsbuild-out")
    project.build("//...")
    assert project.outputs() == clean


def test_hand_edited_outputs_are_put_right(project, clean):
    project.build("//...")
    project.build("//...")
    edits = [
        lambda: project.output(IOS[0]).write_text("edited"),
        lambda: project.output(IOS[1], "stray.txt").touch(),
        lambda: (os.remove(project.output(IOS[1])), project.output(IOS[1]).mkdir()),
        lambda: shutil.rmtree(project.output(IOS[0]).parent),
    ]
    for edit in edits:
        edit()
        assert set(project.statuses("//...").values()) == {"cached"}
        assert project.outputs() == clean


def test_four_builds_at_once_in_two_checkouts_with_one_cache(project, clean, tmp_path):
    twin = Project(shutil.copytree(project.root, tmp_path / "twin"), project.cache)
    builds = [start(checkout) for checkout in (project, twin, project, twin)]
    assert [build.wait() for build in builds] == [0] * 4
    assert project.outputs() == twin.outputs() == clean


def test_the_cache_keeps_to_its_limit_and_touches_nothing_else(project, clean):
    project.write({"../cache/state/mine.txt": "not jsbuild's"})

    def size():
        return sum(path.stat().st_size for path in cache_files(project))

    project.build("//...")
    assert size() > 20_000
    assert project.run("gc", "--max-size", "10 KB").returncode == 0
    assert size() < 10_500
    project.build("//...", "-j1", env={"JSBUILD_CACHE_SIZE": "1"})
    assert not [path for path in cache_files(project) if "blobs" in path.parts]
    assert (project.cache / "state/mine.txt").exists()
    assert project.outputs() == clean
    assert project.run("clean").returncode == 0
    assert project.outputs() == {}


def test_the_cache_may_be_deleted_during_a_build(project):
    slow = genrule("touch started; sleep 0.5; echo 'console.log(1);' > $OUTS", "made.js")
    declared = targets(base=base(), slow=slow, business=business("made.js", deps=":slow"))
    build = start(project.write({"BUILD.yaml": declared, "base.js": ""}))
    while not any(project.cache.glob("*/staging/*/workspace/started")):
        assert build.poll() is None
        time.sleep(0.02)
    project.cache.rename(project.cache.with_name("gone"))
    assert build.wait() == 0
    assert project.execute("//:base", "//:business") == "1\n"
