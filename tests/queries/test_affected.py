import json
import shutil
import subprocess

import pytest

from jsbuild_engine.observation import LISTING, Disk
from jsbuild_engine.revision import PastDisk
from jsbuild_toolchain.lockfiles import ChangedPackages
from support.apps import base, business, genrule, targets

BUILD = targets(
    base=base(),
    shop=business("shop.js"),
    wallet=business("wallet.js"),
    docs=genrule("cat $SRCS > $OUTS", srcs="docs/*.md"),
)
EVERY_BUNDLE = ["//:base", "//:shop", "//:wallet"]


def npm_lock(left):
    versions = {"left": left, "right": "1.0.0"}
    return {"packages": {f"node_modules/{name}": {"version": v} for name, v in versions.items()}}


def yarn_lock(left):
    return f'# yarn\n\nleft@^1.0.0:\n  version "{left}"\n\n"right@^1":\n  version "1.0.0"\n'


def pnpm_lock(left):
    return {"packages": {f"left@{left}": {}, "right@1.0.0": {}}}


def git(project, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(
        ["git", *identity, *arguments], cwd=project.root, check=True, capture_output=True
    )


def commit(project, files):
    project.write(files)
    git(project, "add", "-A")
    git(project, "commit", "-m", "change")


def affected(project, since="HEAD"):
    done = project.run("affected", "--since", since)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.fixture
def repository(project):
    git(project, "init")
    files = {
        ".gitignore": "node_modules",
        "BUILD.yaml": BUILD,
        "base.js": "",
        "shop.js": "import 'left'; import './price';",
        "price.js": "",
        "price.native.js": "1;",
        "wallet.js": "import 'right';",
        "docs/a.md": "",
        **{f"node_modules/{name}/index.js": "" for name in ("left", "right")},
    }
    commit(project, files)
    return project


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"README.md": "", "price.js": "shadowed;"}, []),
        ({"price.native.js": "2;"}, ["//:shop"]),
        ({"price.ios.js": ""}, ["//:shop"]),
        ({"base.js": "1;"}, EVERY_BUNDLE),
        ({"docs/b.md": ""}, ["//:docs"]),
        ({"wallet.js": "syntax error"}, ["//:wallet"]),
        ({"BUILD.yaml": json.dumps(BUILD, indent=2)}, []),
        ({"BUILD.yaml": json.dumps(BUILD).replace("shop.js", "wallet.js")}, ["//:shop"]),
        ({"new/BUILD.yaml": targets(t=genrule("touch $OUTS"))}, ["//new:t"]),
    ],
)
def test_a_change_affects_the_same_targets_uncommitted_and_on_a_fresh_checkout(
    repository, files, expected
):
    assert affected(repository.write(files)) == expected
    commit(repository, {})
    shutil.rmtree(repository.cache)
    assert affected(repository, "HEAD~") == expected
    assert not (repository.root / "jsbuild-out").exists()


def test_deleting_a_shadowing_file(repository):
    (repository.root / "price.native.js").unlink()
    assert affected(repository) == ["//:shop"]


@pytest.mark.parametrize(
    ("name", "lock", "expected"),
    [
        ("package-lock.json", npm_lock, ["//:shop"]),
        ("yarn.lock", yarn_lock, ["//:shop"]),
        ("pnpm-lock.yaml", pnpm_lock, ["//:shop"]),
        ("bun.lock", str, EVERY_BUNDLE),
    ],
)
def test_only_a_lockfile_changed(repository, name, lock, expected):
    commit(repository, {name: lock("1.0.0")})
    commit(repository, {name: lock("1.0.1")})
    assert affected(repository, "HEAD~") == expected


@pytest.mark.parametrize(
    ("changed", "expected"),
    [("index.js", ["//:shop"]), ("index.ios.js", ["//:shop"]), ("test.js", [])],
)
def test_a_package_that_is_installed_as_a_copy_of_a_folder(repository, changed, expected):
    """Yarn 1 and pnpm copy a `file:` dependency, and their lockfiles hold no digest of it."""
    for folder in ("vendor/kit", "node_modules/left"):
        repository.write({f"{folder}/package.json": {"name": "kit"}, f"{folder}/index.js": ""})
    commit(repository, {})
    assert affected(repository.write({f"vendor/kit/{changed}": "1;"})) == expected


@pytest.mark.parametrize(
    ("folder", "expected"),
    [("node_modules", True), ("node_modules/@types", True), ("node_modules/@other", False)],
)
def test_a_new_package_reaches_a_listing_of_its_folder(repository, folder, expected):
    lock = "@types/a@^1:\n  version 1\n"
    commit(repository, {"yarn.lock": lock})
    repository.write({"yarn.lock": lock + lock.replace("/a", "/b")})
    root = str(repository.root)
    past = PastDisk(root, "HEAD", ["node_modules"])
    packages = ChangedPackages(past.changed, past, Disk(root))
    assert packages.reach((LISTING, folder, ("", ""))) == expected


@pytest.mark.parametrize(("wanted", "expected"), [("left", ["//:shop"]), ("right", [])])
@pytest.mark.parametrize("by", ["yarn.lock", "tool/package.json"])
def test_a_new_dependent_may_make_yarn_hoist_another_version(repository, by, wanted, expected):
    lock = yarn_lock("1.0.0") + '\nleft@2:\n  version "2.0.0"\n'
    commit(repository, {"yarn.lock": lock})
    files = {
        "yarn.lock": f'{lock}\ntool@1:\n  dependencies:\n    {wanted} "2"\n',
        "tool/package.json": {"dependencies": {wanted: "2"}},
    }
    assert affected(repository.write({by: files[by]})) == expected


def test_an_unknown_revision(repository):
    assert "no revision" in repository.error("affected", "--since", "nowhere", exit_code=2)
