import os
import shutil
import time

import pytest

from jsbuild_engine.observation import Disk
from jsbuild_engine.places import CacheLayout
from jsbuild_engine.workspace import Workspace
from jsbuild_rules.catalog import CATALOG
from support.apps import HELLO, IOS, base, targets
from support.project import Project


def test_a_business_bundle_is_rebuilt_only_for_what_it_uses_of_its_base(project):
    def after(files):
        return [*project.write(files).statuses(IOS[1]).values()]

    assert after({**HELLO, "app/index.js": "import './utils'; import './own';", "app/own.js": ""})
    assert after({"app/utils.js": "export function printLog() {}"}) == ["built", "cached"]
    added = {"app/base.js": "import './utils'; import './new';", "app/new.js": "export {};"}
    assert after(added) == ["built", "cached"]
    assert after({"package.json": {"name": "app"}})
    assert after({"app/unrelated.js": "", ".DS_Store": ""}) == ["cached", "cached"]
    assert after({"app/base.js": "import './utils'; import './own';"}) == ["built", "built"]
    assert after({"app/base.js": added["app/base.js"]}) == ["cached", "cached"]


def test_two_checkouts_give_identical_bytes_and_share_a_cache(project, tmp_path):
    project.write(HELLO).build("//...")
    other = Project(tmp_path / "some" / "other place", tmp_path / "other cache")
    shutil.copytree(project.root, other.root, ignore=shutil.ignore_patterns("jsbuild-out"))
    other.build("//...")
    assert other.outputs() == project.outputs()
    shared = Project(shutil.move(other.root, tmp_path / "moved"), project.cache)
    assert set(shared.statuses("//...").values()) == {"cached"}


def test_changes_are_seen_once_stamps_are_trusted(project):
    project.write(HELLO).build(IOS[1])
    time.sleep(2.1)
    project.build(IOS[1])
    project.build(*IOS)
    path = project.root / "app/index.js"
    before = path.stat()
    path.write_text(path.read_text().replace("hello", "jello"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    project.write({"app/utils.ios.js": "export const printLog = console.log;"}).build(IOS[1])
    assert project.execute(*IOS) == "jello world\n"


def test_a_workspace_file_that_is_saved_while_it_loads_stays_an_input(project):
    class SavedAfterReading(Disk):
        def read(self, path):
            data = super().read(path)
            project.write({"WORKSPACE": "name: later"})
            return data

    root = str(project.root)
    workspace = Workspace(SavedAfterReading(root), CATALOG, CacheLayout(str(project.cache)))
    assert Disk(root).confirm(workspace.files.observations()) is None


def test_an_entry_that_names_a_package_makes_no_input_of_the_files_beside_it(project):
    project.write({"BUILD.yaml": targets(app=base("router/entry"))})
    project.write({"node_modules/router/entry.js": ""}).build("//:app")
    assert project.write({".DS_Store": ""}).statuses("//:app") == {"//:app": "cached"}


@pytest.mark.parametrize("config", ["app.json", "app.config.js"])
def test_an_apps_native_projects_are_no_inputs_of_its_bundles(project, config):
    project.write({**HELLO, "app/package.json": {"name": "app"}, f"app/{config}": "{}"})
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/app").symlink_to("../app")
    project.build("//...")
    project.write({"app/ios/Podfile": "", "app/android/build.gradle": "", "app/android/app/a": ""})
    assert set(project.statuses("//...").values()) == {"cached"}


def test_a_context_depends_only_on_what_it_could_hold(project):
    source = "console.log(require.context('./pages').keys().join());"
    project.write({"BUILD.yaml": targets(app=base()), "base.js": source, "pages/a/b.js": ""})
    project.build("//:app")
    project.write({"pages/.DS_Store": "", "pages/a/.b.js.swp": "", "pages/README.md": ""})
    assert project.statuses("//:app") == {"//:app": "cached"}
    project.write({"pages/c/d.json": {}}).build("//:app")
    assert project.execute("//:app") == "./a/b.js,./c/d.json\n"
