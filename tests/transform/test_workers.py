"""What is compiled once, and how Node is found."""

import os
import shutil
import subprocess
import sys

import pytest

from jsbuild_engine.errors import BuildError
from jsbuild_toolchain.node import node_tool


def test_results_are_shared_as_far_as_settings_allow(compiler):
    names = "plain.js", "platform.js", "defined.js"
    compiler.write(
        dict(zip(names, ["log(1) // Meta Platforms", "log(Platform.OS)", "log(NAME)"], strict=True))
    )
    counts = []
    for options in [
        {},
        {},
        {"platform": "android"},
        {"define": (("NAME", "1"),)},
        {"minify": False},
    ]:
        compiler.results(*names, **options)
        counts.append(compiler.transformed)
    assert counts == [3, 0, 1, 1, 3]
    compiler.write({"moved.js": "log(1) // Meta Platforms"}).results("moved.js")
    assert compiler.transformed == 0


def test_two_jobs_compute_a_file_once(compiler):
    compiler.write({f"{n}.js": f"class A{n} {{}}" for n in range(200)})
    started = [(compiler.start(platform), compiler.job) for platform in ("ios", "android")]
    for n in range(200):
        for transformer, _ in started:
            transformer.submit(f"{compiler.project.root}/{n}.js")
    first, second = (sorted(iter(transformer.next, None)) for transformer, _ in started)
    assert first == second and len(first) == 200
    assert sum(job.counts.get("modules_transformed", 0) for _, job in started) == 200


def test_long_and_deep_files(compiler):
    source = f"var n = Date.now() && 1; log({'n+' * 1500}0, [{'n,' * 200_000}].length)"
    assert compiler.write({"a.js": source}).run("a.js", platform="node") == ["1500 200000"]


def fake_node(folder, script):
    (folder / "node").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "node").chmod(0o755)


def test_missing_old_and_shimmed_node(tmp_path, monkeypatch):
    real = node_tool().paths["node"]
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BuildError, match="cannot find `node` on PATH"):
        node_tool()
    fake_node(tmp_path, "echo v18.20.1 /old/node")
    with pytest.raises(BuildError, match=r"is Node 18\.20: jsbuild needs Node 20\.19"):
        node_tool()
    fake_node(tmp_path, f'exec "{real}" "$@"')
    assert node_tool().paths["node"] == real


def test_a_failed_install_leaves_nothing_that_counts(tmp_path):
    env = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
    command = [sys.executable, "-c", "from jsbuild_toolchain.node import *; print(node_tool())"]
    offline = {"npm_config_offline": "true", "npm_config_cache": str(tmp_path / "empty")}
    failed = subprocess.run(command, env=env | offline, capture_output=True, text=True)
    assert "cannot install jsbuild's compilers with npm" in failed.stderr
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    both = [subprocess.Popen(command, env=env, **pipes) for _ in range(2)]
    (out_a, said_a), (out_b, said_b) = (process.communicate() for process in both)
    assert out_a == out_b and "node_modules" in out_a
    assert (said_a + said_b).count("Installing") == 1
    assert not list(tmp_path.glob("jsbuild/toolchain/*/partial-*"))
    shutil.rmtree(tmp_path / "jsbuild")
