"""Bundles that were built at different times, and a phone that loads them together."""

import shutil

from support import apps
from support.project import node

_LOAD = """
for (const file of process.argv.slice(1)) {
  try {
    require('vm').runInThisContext(file.endsWith('.bundle') ? require('fs').readFileSync(file, 'utf8') : file);
  } catch (error) {
    console.log('threw', error.message);
  }
}
"""


def targets(**declared):
    return {"BUILD.yaml": apps.targets(**declared)}


def prebuilt(release, target="base", **attributes):
    manifest = f"releases/{release}/{target}/manifest.json"
    return {"rule": "prebuilt_base", "platform": "ios", "manifest": manifest, **attributes}


def package(name, version, code, folder=None, **files):
    folder = folder or f"node_modules/{name}"
    return {
        f"{folder}/package.json": {"name": name, "version": version},
        f"{folder}/index.js": code,
        **{f"{folder}/{file}.js": text for file, text in files.items()},
    }


def pnpm_install(project, name, version, code, **files):
    """Replaces the installed version, as pnpm does."""
    inner = f".pnpm/{name}@{version}/node_modules/{name}"
    link = project.root / "node_modules" / name
    if link.is_symlink():
        shutil.rmtree(link.resolve().parents[1])
        link.unlink()
    project.write(package(name, version, code, f"node_modules/{inner}", **files))
    link.symlink_to(inner)


class Release:
    """Builds targets of the root package, and keeps their outputs in releases/<name>."""

    def __init__(self, project, name, *labels):
        project.build(*labels or ["//:all"])
        self.folder = project.root / "releases" / name
        shutil.copytree(project.root / "jsbuild-out", self.folder)

    def __getitem__(self, target):
        return self.folder / target / f"{target}.bundle"

    def manifest(self, target):
        return self.folder / target / "manifest.json"


def load(*scripts):
    """The lines printed by bundles and pieces of code, with "threw ..." for each that throws."""
    return node("-e", _LOAD, *scripts).splitlines()


def guard_of(bundle):
    (line,) = (line for line in bundle.read_text().splitlines() if line.startswith("typeof __js"))
    return line
