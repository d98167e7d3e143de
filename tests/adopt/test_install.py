"""jsbuild as it reaches users: installed outside the checkout, and working with no registry."""

import shutil
import socket
import subprocess
import sys

from support.npm import REPOSITORY
from support.project import node


def test_an_install_from_git_builds_with_no_registry_after_fetch(project, tmp_path):
    """pip makes a wheel of the URL, so this also shows that the wheel holds all that is needed."""
    source, prefix = tmp_path / "source", tmp_path / "prefix"

    def run(*command, cwd=project.root, **env):
        done = subprocess.run(
            command, cwd=cwd, env=project.environment(env), capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    for name in ("cli", "rules", "toolchain", "engine"):
        shutil.copytree(
            REPOSITORY / name, source / name, ignore=shutil.ignore_patterns("node_modules")
        )
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(REPOSITORY / name, source)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for step in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "-m", "All")):
        run("git", *author, *step, cwd=source)
    run(sys.executable, "-m", "venv", "--without-pip", prefix)
    pip = (sys.executable, "-m", "pip", "--python", prefix / "bin/python")
    run(*pip, "install", "--no-compile", f"git+file://{source}")
    shutil.rmtree(source)

    jsbuild, home = prefix / "bin/jsbuild", {"XDG_CACHE_HOME": str(tmp_path / "home")}
    run(jsbuild, "fetch", **home)
    shutil.copytree(REPOSITORY / "examples/hello", project.root, dirs_exist_ok=True)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        offline = home | {"npm_config_registry": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        run(jsbuild, "//:business_ios", **offline)
        launcher = run(jsbuild, "bundle", "--launcher").strip()
        flags = ("--entry-file", "index.js", "--bundle-output", "whole.js")
        run(shutil.which("node"), launcher, "bundle", *flags, PATH="", **offline)
    assert launcher.startswith(str(prefix))
    assert project.execute("//:base_ios", "//:business_ios") == "[Metro Log] hello world\n"
    assert node(project.root / "whole.js") == "[Metro Log] hello world\n"
