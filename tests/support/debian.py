"""Programs that tests need from the system's packages."""

import fcntl
import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from support.npm import DOWNLOADS

_APT = ["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"]


@contextmanager
def download_lock(name):
    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    with open(DOWNLOADS / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def program(name, package):
    """The path of a program on PATH, which is installed if it is missing."""
    with download_lock("apt"):
        if not shutil.which(name):
            if os.geteuid() != 0:
                pytest.skip(f"{name} is missing, and only root can install {package}")
            _apt(package, "install", "-y", "--no-install-recommends")
    return shutil.which(name)


def server_program(name, package):
    """The path of a server. A missing one is only unpacked: installing would start it."""
    folder = DOWNLOADS / package
    path = os.pathsep.join([*os.get_exec_path(), "/usr/sbin", str(folder / "usr/sbin")])
    with download_lock("apt"):
        if not shutil.which(name, path=path):
            folder.mkdir(exist_ok=True)
            _apt(package, "download", cwd=folder)
            subprocess.run(["dpkg", "-x", max(folder.glob("*.deb")), folder], check=True)
    return shutil.which(name, path=path)


def _apt(package, *command, cwd=None):
    if not shutil.which("apt-get"):
        pytest.skip(f"{package} is missing, and there is no apt to get it with")
    if os.geteuid() == 0:
        subprocess.run([*_APT, "update"], check=False)
    env = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    subprocess.run([*_APT, *command, package], cwd=cwd, env=env, check=True)
