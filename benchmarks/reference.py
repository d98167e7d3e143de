"""The reference app, examples/react-native: 1,800 modules in three bundles."""

import os
import shutil
import subprocess

from measure import cold, edit, forget, heading, jsbuild, median, nothing_to_do, row, run
from metro import PEERS, Metro
from services import remote_cache, watched_edit
from support.npm import REFERENCE_APP, copy_app, installed
from support.project import HOST, Project, node

ENTRIES = {
    "base": "app/base.js",
    "business": "app/shop/index.tsx",
    "wallet": "app/wallet/index.tsx",
}
IOS = [f"//app:{name}_ios" for name in ENTRIES]
ANDROID = [f"//app:{name}_android" for name in ENTRIES]


def checkout(folder):
    return Project(copy_app(REFERENCE_APP, folder / "app"), folder / "cache")


def assert_renders(bundles, platform="ios"):
    trees = node(HOST, "--platform", platform, "--run", "Shop", "--run", "Wallet", *bundles)
    assert trees == (REFERENCE_APP / "expected" / f"{platform}.txt").read_text()


def suite(scratch):
    heading("The reference app")
    project = checkout(scratch / "first")
    metro = Metro(project.root, scratch / "metro", ENTRIES)
    ours, metro_cold = cold(project, *IOS), metro.build()
    sizes = []
    for bundles in (list(map(project.output, IOS)), metro.outputs()):
        assert_renders(bundles)
        sizes.append(sum(bundle.stat().st_size for bundle in bundles))
    row(f"cold ({sizes[0]:,} bytes; Metro's {sizes[1]:,})", ours, "Metro", metro_cold)
    _other_peers(scratch, ours)
    row("nothing to do", nothing_to_do(project, *IOS), "Metro", metro.build())

    with remote_cache(scratch / "server", 0.05) as (near, far):
        jsbuild(project, *IOS, "--remote-cache", near, "--remote-upload")
        second = checkout(scratch / "second")
        for work, url in (("remote hit", near), ("remote hit, 50 ms away", far)):
            cost = cold(second, *IOS, "--remote-cache", url)
            forget(second)
            assert set(second.statuses(*IOS, "--remote-cache", url).values()) == {"remote"}
            row(work, cost, "Metro, cold", metro_cold)

    theirs = metro.build(platform="android")
    row("second platform", jsbuild(project, *ANDROID), "Metro", theirs)
    assert_renders(map(project.output, ANDROID), "android")

    shop, store = project.root / ENTRIES["business"], project.root / "app/common/store.ts"
    theirs = median(lambda: metro.build("business"), 3, lambda: edit(shop))
    row("one edit", median(lambda: jsbuild(project, *IOS), 7, lambda: edit(shop)), "Metro", theirs)
    row("one edit under `watch`", watched_edit(project, shop, *IOS), "Metro", theirs)
    ours = median(lambda: jsbuild(project, *IOS), 5, lambda: edit(store))
    row("a base edit", ours, "Metro, all three", metro.build())
    assert_renders(map(project.output, IOS))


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
