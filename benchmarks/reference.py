"""The reference app, examples/react-native: 1,800 modules in three bundles."""

import os
import shutil
import subprocess

from everyday import SplitApp
from measure import cold, forget, heading, jsbuild, row, run
from metro import PEERS, Metro
from services import remote_cache
from support.npm import REFERENCE_APP, copy_app, installed
from support.project import HOST, Project, node

ENTRIES = {
    "base": "app/base.js",
    "business": "app/shop/index.tsx",
    "wallet": "app/wallet/index.tsx",
}
IOS = [f"//app:{name}_ios" for name in ENTRIES]


def checkout(folder):
    return Project(copy_app(REFERENCE_APP, folder / "app"), folder / "cache")


def assert_renders(bundles, platform="ios"):
    trees = node(HOST, "--platform", platform, "--run", "Shop", "--run", "Wallet", *bundles)
    assert trees == (REFERENCE_APP / "expected" / f"{platform}.txt").read_text()


def split_app(folder, **env):
    project = checkout(folder)
    metro = Metro(project.root, folder / "metro", ENTRIES, **env)
    return SplitApp(project, "app", metro, assert_renders)


def suite(scratch):
    heading("The reference app")
    app = split_app(scratch / "first")
    ours, metro_cold = app.cold()
    _other_peers(scratch, ours)
    with remote_cache(scratch / "server", 0.05) as (near, far):
        jsbuild(app.project, *IOS, "--remote-cache", near, "--remote-upload")
        second = checkout(scratch / "second")
        for work, url in (("remote hit", near), ("remote hit, 50 ms away", far)):
            cost = cold(second, *IOS, "--remote-cache", url)
            forget(second)
            assert set(second.statuses(*IOS, "--remote-cache", url).values()) == {"remote"}
            row(work, cost, "Metro, cold", metro_cold)
    app.warm("business", "app/common/store.ts")


def _other_peers(scratch, ours):
    app = shutil.copytree(REFERENCE_APP, scratch / "peers", ignore=shutil.ignore_patterns("node_*"))
    subprocess.run(["cp", "-al", installed(PEERS) / "node_modules", app], check=True)
    env = {**os.environ, "NODE_ENV": "production"}
    theirs = run(["node", PEERS / "repack-build.js"], app, env, sample_every=0.25)
    _peer_row(ours, "Re.Pack", theirs, [app / f"out/{n}.js" for n in ("base", "shop", "wallet")])
    swc = Metro(app, scratch / "swc", ENTRIES, METRO_SWC="1")
    try:
        _peer_row(ours, "Metro with @react-native-swc", swc.build(), swc.outputs())
    except RuntimeError:
        row("cold", ours, "Metro with @react-native-swc: its build fails")


def _peer_row(ours, peer, theirs, bundles):
    try:
        assert_renders(bundles)
    except AssertionError:
        peer += " (its output does not render the app)"
    row("cold", ours, peer, theirs)
