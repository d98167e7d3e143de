"""`jsbuild run`."""

import shutil
import signal
import subprocess

import pytest

from support.npm import REPOSITORY
from support.project import JSBUILD

FILES = {
    "app/BUILD.yaml": """
        targets:
          base: {rule: base_bundle, entry: base.js, platform: node}
          layer: {rule: base_bundle, entry: layer.js, base: ":base"}
          tool: {rule: business_bundle, entry: tool.js, base: ":base"}
          other: {rule: business_bundle, entry: other.js, base: ":layer"}
          phone: {rule: base_bundle, entry: phone.js, platform: ios, mode: development}
          screen: {rule: business_bundle, entry: screen.js, base: ":phone"}
          shipped: {rule: prebuilt_base, platform: ios, manifest: list.txt, root: /ci}
          update: {rule: business_bundle, entry: other.js, base: ":shipped"}
          files: {rule: js_library}
    """,
    "app/list.txt": "/ci/app/phone.js\n",
    "app/base.js": """
        console.log('base', require.main === module);
        exports.fail = function fail() {
          throw new Error('failed');
        };
    """,
    "app/layer.js": "console.log('layer');",
    "app/other.js": "console.log('other');",
    "app/tool.js": """
        const [action, ...rest] = process.argv.slice(2);
        const cluster = require('cluster');
        if (action === 'fail') require('./base').fail();
        else if (action === 'wait') {
          process.on('SIGTERM', () => process.exit(42));
          setTimeout(() => {}, 60000);
          console.log('waiting');
        } else if (action === 'echo') {
          console.log(rest.join('|'), require('fs').readFileSync(0, 'utf8'), process.cwd());
          process.exitCode = 7;
        } else if (action === 'cluster') {
          if (cluster.isPrimary) cluster.fork();
          else console.log('worker'), cluster.worker.disconnect();
        } else console.log('tool');
    """,
    "app/phone.js": "",
    "app/screen.js": """
        console.log(__DEV__);
        throw new Error('__fbBatchedBridgeConfig is not set, cannot invoke native modules');
    """,
}


@pytest.fixture(scope="module")
def app(workspace):
    for name in ("hello", "node"):
        shutil.copytree(REPOSITORY / "examples" / name, workspace.root / "examples" / name)
    return workspace.write(FILES)


@pytest.mark.parametrize("target", ["business_ios", "business", "all"])
def test_hello(app, target):
    done = app.run("run", f"//examples/hello:{target}")
    assert (done.returncode, done.stdout) == (0, "[Metro Log] hello world\n")
    assert ("running the bundles for ios" in done.stderr) == (target != "business_ios")


def test_the_node_example(app):
    assert app.run("run", "//examples/node:count").stdout == "3 bundle\n2 base\n"


def test_bases_come_first_and_once(app):
    done = app.run("run", "//app:tool", "//app:other", "//app:base", "//app:tool")
    assert done.stdout == "base false\nlayer\ntool\nother\n"
    assert app.run("run", "//app:base").stdout == "base true\n"


def test_arguments_input_and_exit_code(app):
    words = ["echo", "--help", "--", "-j", "a b", ""]
    done = app.run("run", ":tool", "-j", "1", "--", *words, input="typed", cwd="app")
    assert done.stdout == f"base false\n--help|--|-j|a b| typed {app.root}/app\n"
    assert done.returncode == 7


def test_signals_reach_the_program(app):
    command = [JSBUILD, "run", "//app:tool", "--", "wait"]
    options = {"cwd": app.root, "env": app.environment(), "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **options) as process:
        assert b"waiting\n" in process.stdout
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 42


def test_a_cluster_worker_runs_the_bundles(app):
    assert app.run("run", "//app:tool", "--", "cluster").stdout.endswith("worker\n")


def test_stacks_name_the_sources(app):
    said = app.error("run", "//app:tool", "--", "fail")
    assert f"fail ({app.root}/app/base.js:3:" in said
    assert f"{app.root}/app/tool.js:3:" in said


def test_code_that_needs_a_phone(app):
    done = app.run("run", "//app:screen")
    assert (done.returncode, done.stdout) == (1, "true\n")
    assert "screen.bundle needs a phone" in done.stderr


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["//app:files"], "//app:files names no base or business bundle"),
        (["//app:tool", "//app:screen"], "//app:screen is for ios"),
        (["//app:tool", "//examples/node:count"], "a program has one base"),
        (["//app:update"], "//app:shipped is only the manifest of a shipped base"),
    ],
)
def test_refusals(app, labels, message):
    assert message in app.error("run", *labels, exit_code=2)


def test_a_failed_build_runs_nothing(project):
    target = "targets: {base: {rule: base_bundle, entry: a.js, platform: node}}"
    project.write({"BUILD.yaml": target, "a.js": "console.log('old');"}).build("//:base")
    done = project.write({"a.js": "console.log(;"}).run("run", "//:base")
    assert (done.returncode, done.stdout) == (1, "")
