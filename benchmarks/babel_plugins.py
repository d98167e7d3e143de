"""tests/apps/second: a workspace on React Native 0.81, with Reanimated and five more Babel plugins."""

from everyday import SplitApp
from measure import heading
from metro import Metro
from support.npm import REPOSITORY, copy_app
from support.project import HOST, Project, node

APP = REPOSITORY / "tests/apps/second"
PACKAGE = "apps/mobile"
ENTRIES = {
    "base": "src/base.ts",
    "trips": "src/trips/index.tsx",
    "account": "src/account/index.tsx",
}


def assert_renders(bundles, platform):
    trees = node(HOST, "--platform", platform, "--run", "Trips", "--run", "Account", *bundles)
    assert trees == (APP / "expected" / f"{platform}.txt").read_text()


def suite(scratch):
    heading("An app with the usual Babel plugins")
    project = Project(copy_app(APP, scratch / "workspace"), scratch / "cache")
    env = {"METRO_WORKSPACE": str(project.root), "NODE_ENV": "production"}
    metro = Metro(project.root / PACKAGE, scratch / "metro", ENTRIES, **env)
    app = SplitApp(project, PACKAGE, metro, assert_renders)
    app.cold()
    app.warm("trips", f"{PACKAGE}/src/shared/session.ts")
