"""`jsbuild doctor`."""

import re
import socket

from hypothesis import given
from hypothesis import strategies as st

from jsbuild.adoption.comparison import compare

APP = {
    "BUILD.yaml": "targets: {a: {rule: base_bundle, entry: index.js, platform: ios}}",
    "index.js": "import './src/os'; import 'dep';",
    "src/os.ios.js": "",
    "node_modules/dep/index.js": "",
}


def findings(done):
    assert "Traceback" not in done.stderr
    return {
        name.strip(): verdict for verdict, name in re.findall(r"(?m)^(\w+) +(.{14})", done.stdout)
    }


def test_a_sound_machine(project):
    assert project.run("fetch").returncode == 0
    done = project.write(APP).run("doctor")
    assert done.returncode == 0
    checked = findings(done)
    assert {checked[name] for name in ("node", "toolchain", "workspace", "remote cache")} == {"ok"}


def test_each_fault_is_told_and_none_hides_the_next(project, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        project.write(
            {"WORKSPACE": f"sandbox: required\nremote_cache: {url}", "BUILD.yaml": "a: 1"}
        )
        bare = {"PATH": "", "XDG_CACHE_HOME": str(tmp_path / "new"), "JSBUILD_SANDBOX": "none"}
        done = project.run("doctor", env=bare)
    assert done.returncode == 1
    faults = [name for name, verdict in findings(done).items() if verdict == "fault"]
    assert faults == ["node", "workspace", "sandbox", "remote cache"]
    assert "jsbuild fetch" in done.stdout


def test_modules_are_compared_with_a_map_from_another_machine(project):
    def doctor(*paths):
        own = ["node_modules/@babel/runtime/helpers/a.js", "node_modules/dep/index.js", "index.js"]
        sources = ["__prelude__", *(f"/ci/job/{path}" for path in (*own, *paths))]
        project.write({**APP, "metro.map": {"sources": sources}})
        return project.run("doctor", "//:a", "--metro-map", "metro.map")

    assert "the same 3 as Metro's" in doctor("src/os.ios.js").stdout
    done = doctor("src/os.js")
    assert done.returncode == 1
    assert re.search("only in Metro's: src/os.js\n +only in jsbuild's: src/os.ios.js", done.stdout)
    assert "is no source map" in project.run("doctor", "//:a", "--metro-map", "index.js").stdout


def test_expos_stand_in_for_the_asset_registry_is_no_difference():
    registry = "node_modules/@react-native/assets-registry/registry.js"
    assert compare(["a.js", registry], ["/a.js", "\0polyfill:assets-registry"]) == (1, [], [])
    assert compare(["a.js", registry], ["/a.js"]) == (1, [], [registry])


PATHS = st.sets(st.from_regex(r"([ab]/){0,2}[cd]\.js", fullmatch=True))


@given(PATHS, st.sampled_from(["", "/", "/a/", "C:/work/b/"]))
def test_the_place_of_metros_checkout_does_not_matter(paths, start):
    ours = {"index.js", *paths}
    assert compare(ours, [start + path for path in ours]) == (len(ours), [], [])
