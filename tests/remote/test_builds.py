"""Sharing results through `jsbuild`, with real servers."""

import json
import shutil
import subprocess
import time
import uuid

import pytest

from support import cache_servers
from support.npm import REFERENCE_APP, copy_app, installed
from support.project import JSBUILD, Project


def app(tmp_path, name, salt):
    """A checkout with a cache of its own. Checkouts with different salts share no key."""
    define = {"SALT": json.dumps(salt)}
    business = {"rule": "business_bundle", "base": ":base"}
    targets = {
        "base": {"rule": "base_bundle", "entry": "base.js", "platform": "node", "define": define},
        "shop": {**business, "entry": "shop.js"},
        "wallet": {**business, "entry": "wallet.js"},
    }
    return Project(tmp_path / name / "workspace", tmp_path / name / "cache").write(
        {
            "WORKSPACE": "",
            "app/BUILD.yaml": {"targets": targets},
            "app/base.js": "import './shared';",
            "app/shared/index.js": "export const say = (text) => console.log(text);",
            "app/shop.js": "import {say} from './shared'; say('shop');",
            "app/wallet.js": "import {say} from './shared'; say('wallet');",
        }
    )


@pytest.fixture
def checkout(tmp_path):
    salt = uuid.uuid4().hex
    return lambda name: app(tmp_path, name, salt)


def statuses(report):
    return {label.split(":")[1]: target["status"] for label, target in report["targets"].items()}


def test_a_near_miss_builds_only_what_differs(server, checkout):
    remote = ("//...", "--remote-cache", server.url)
    first = checkout("first")
    assert first.build(*remote)["stats"]["remote_bytes_uploaded"] == 0
    assert server.blobs() == []
    # What was built before uploads were asked for goes up too.
    assert first.build(*remote, "--remote-upload")["stats"]["remote_uploads"] >= 3

    second = checkout("second").write({"app/shop.js": "console.log('edited');"})
    report = second.build(*remote)
    assert statuses(report) == {"base": "remote", "shop": "built", "wallet": "remote"}
    assert report["stats"]["modules_transformed"] == 1
    assert second.execute("//app:base", "//app:shop", "//app:wallet") == "edited\nwallet\n"

    shadowed = checkout("third").write({"app/shared.js": ""})
    assert statuses(shadowed.build("//app:base", *remote[1:])) == {"base": "built"}


def test_bytecode_comes_from_the_cache_too(nginx, checkout):
    def with_hermes(name):
        project = checkout(name)
        build_file = json.loads((project.root / "app/BUILD.yaml").read_text())
        build_file["targets"]["base"] |= {"platform": "ios", "hermes": True}
        compiler = "node_modules/hermes-compiler"
        shutil.copytree(installed(REFERENCE_APP) / compiler, project.root / compiler)
        return project.write({"app/BUILD.yaml": build_file})

    remote = ("//...", "--remote-cache", nginx.url)
    first = with_hermes("first")
    uploads = first.build(*remote, "--remote-upload")["stats"]["remote_uploads"]
    second = with_hermes("second").write({"app/shop.js": "console.log('edited');"})
    report = second.build(*remote)
    assert statuses(report) == {"base": "remote", "shop": "built", "wallet": "remote"}
    assert report["stats"]["remote_hits"] == uploads * 2 // 3 > 2
    for label in ("//app:base", "//app:shop", "//app:wallet"):
        ours, theirs = (project.output(label, ".hbc").read_bytes() for project in (first, second))
        assert (ours == theirs) == (label != "//app:shop")


def test_eight_branches_upload_at_once_and_each_hits(server, checkout):
    def branch(name, number):
        entry = f"import './shared'; import './only{number}';"
        return checkout(f"{name}{number}").write(
            {"app/base.js": entry, f"app/only{number}.js": f"console.log({number});"}
        )

    remote = ("//app:base", "--remote-cache", server.url)
    builders = [branch("builder", number) for number in range(8)]
    processes = [
        subprocess.Popen(
            [JSBUILD, *remote, "--remote-upload"],
            cwd=builder.root,
            env=builder.environment(),
            stderr=subprocess.PIPE,
            text=True,
        )
        for builder in builders
    ]
    for process in processes:
        assert "warning" not in process.communicate()[1]
        assert process.returncode == 0
    for number, builder in enumerate(builders):
        reader = branch("reader", number)
        assert statuses(reader.build(*remote)) == {"base": "remote"}
        assert reader.outputs() == builder.outputs()


def test_many_bundles_are_looked_up_together(nginx, checkout):
    def monorepo(name):
        project = checkout(name)
        for team in range(20):
            target = {"rule": "business_bundle", "base": "//app:base", "entry": "index.js"}
            project.write(
                {
                    f"team{team}/BUILD.yaml": {"targets": {f"team{team}": target}},
                    f"team{team}/index.js": f"console.log({team});",
                }
            )
        return project

    first, second = monorepo("first"), monorepo("second")
    first.build("//...", "--remote-cache", nginx.url, "--remote-upload")
    requests, held, most_held = [], [], []

    def latency(request):
        requests.append(request)
        held.append(request)
        most_held.append(len(held))
        time.sleep(0.05)
        held.remove(request)
        return 0

    with cache_servers.stand_in(cache_servers.relay(nginx.port, latency)) as port:
        done = second.run("//...", "--remote-cache", f"http://127.0.0.1:{port}")
    assert done.stderr.count("remote  //") == 23
    assert "remote cache: 23 hit, 0 missed, 0 uploaded" in done.stderr
    assert second.outputs() == first.outputs()
    # An index, a list and a result for each bundle, and each file once.
    assert len(requests) <= 23 * 3 + len(nginx.blobs())
    assert max(most_held) > 4


def test_a_second_checkout_of_the_reference_app_builds_nothing(nginx, tmp_path):
    first, second = (
        Project(copy_app(REFERENCE_APP, tmp_path / name), tmp_path / f"{name}-cache")
        for name in ("first", "elsewhere/second")
    )
    remote = ("//app:business_ios", "--remote-cache", nginx.url)
    first.build(*remote, "--remote-upload")
    # With neither Node nor a home folder, the toolchain can be neither found nor installed.
    home = tmp_path / "home"
    report = second.build(*remote, env={"PATH": "", "HOME": str(home), "XDG_CACHE_HOME": str(home)})
    assert set(statuses(report).values()) == {"remote"}
    assert report["stats"]["modules_transformed"] == 0
    assert report["stats"]["remote_misses"] == 0
    assert second.outputs() == first.outputs()
    assert not home.exists()


def test_a_dead_server_costs_one_warning_and_the_build_is_right(checkout):
    project, url = checkout("only"), f"http://127.0.0.1:{cache_servers.free_port()}"
    token = {"JSBUILD_REMOTE_TOKEN": "hunter2"}
    done = project.run("//...", "--remote-cache", url, "--remote-upload", "--json", env=token)
    assert done.returncode == 0
    assert done.stderr.count("warning") == 1
    assert f"the remote cache {url} cannot be reached" in done.stderr
    assert project.execute("//app:base", "//app:shop") == "shop\n"
    files = [path for path in project.cache.rglob("*") if path.is_file()]
    assert not any(b"hunter2" in path.read_bytes() for path in files)
    assert "hunter2" not in done.stdout + done.stderr


def test_a_result_whose_walk_was_spared_hits_only_for_the_same_files(nginx, checkout):
    remote = ("//app:shop", "--remote-cache", nginx.url)
    edit = {"app/shop.js": "import './cart'; console.log('edited');", "app/cart.js": ""}
    first = checkout("first").write({**edit, "app/shop.js": "import './cart';"})
    first.build("//app:shop")
    first.write(edit).build(*remote, "--remote-upload")

    same = checkout("same").write(edit)
    assert statuses(same.build(*remote))["shop"] == "remote"
    assert same.outputs() == first.outputs()
    other = checkout("other").write({**edit, "app/cart.js": "console.log('cart');"})
    assert statuses(other.build(*remote))["shop"] == "built"
