"""Drives the compiler alone, with no engine around it, and runs what it gives."""

import json
import posixpath
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from jsbuild_engine.errors import BuildError
from jsbuild_engine.file_system import RecordingFileSystem
from jsbuild_engine.job import Job, Memo
from jsbuild_engine.observation import Disk
from jsbuild_toolchain.node import node_tool
from jsbuild_toolchain.options import CompileOptions
from jsbuild_toolchain.transform import Transformer
from support.npm import packages
from support.project import Project

# The part of Metro's contract that factories may use, with paths for ids.
_LOADER = """
var factories = {}, loaded = {};
globalThis.log = function () {
  var text = Array.prototype.map.call(arguments, function (v) { return JSON.stringify(v); });
  (typeof print === 'function' ? print : console.log)(text.join(' '));
};
function load(id) {
  if (!loaded[id]) {
    var module = loaded[id] = {exports: {}}, entry = factories[id];
    if (!entry) { delete loaded[id]; throw new Error('no module ' + id); }
    entry[0].call(module.exports, globalThis, load, null, all, module, module.exports, entry[1],
      '/app/' + id, '/app');
  }
  return loaded[id].exports;
}
load.resolve = function (id) { return 'resolved ' + id; };
function all(id) {
  var value = load(id);
  return value && value.__esModule ? value : Object.assign({}, value, {default: value});
}
"""


@dataclass
class Compiler:
    project: Project
    job: Job = field(init=False)

    def write(self, files):
        self.project.write(files)
        return self

    def start(self, platform="ios", env=None, jobs=2, **options):
        """A Transformer in a new job, as at the start of a build."""
        root = str(self.project.root)
        files = RecordingFileSystem(Disk(root))
        memo = Memo(str(self.project.cache), "test")
        self.job = Job(files, memo, "", "", env=env or {}, tool=node_tool().paths, jobs=jobs)
        return Transformer(self.job, CompileOptions(platform, **options), root)

    @property
    def transformed(self):
        return self.job.counts.get("modules_transformed", 0)

    def results(self, *names, kind="module", **options):
        transformer = self.start(**options)
        for name in names:
            transformer.submit(f"{self.project.root}/{name}", kind)
        done = iter(transformer.next, None)
        return {self.job.files.relative(path): result for path, _, result in done}

    def compile(self, source, name="a.js", **options):
        result = self.write({name: source}).results(name, **options)[name]
        if isinstance(result, BuildError):
            raise result
        return result

    def error(self, source, name="a.js", **options):
        try:
            result = self.compile(source, name, **options)
        except BuildError as error:
            return str(error)
        raise AssertionError(f"it compiled: {result.code}")

    def program(self, entry, **options):
        """A script that runs `entry`. Specifiers name files exactly, or a package's index.js."""
        transformer = self.start(**options)
        root = self.project.root
        transformer.submit(f"{root}/{entry}")
        seen, definitions = {entry}, []
        for path, _, result in iter(transformer.next, None):
            if isinstance(result, BuildError):
                raise result
            name = path.removeprefix(f"{root}/")
            ids = [self._find(name, dependency) for dependency in result.dependencies]
            for found in set(ids) - seen - {None}:
                seen.add(found)
                transformer.submit(found if found.startswith("@jsbuild/") else f"{root}/{found}")
            definitions.append(f"factories[{json.dumps(name)}]=[{result.code},{json.dumps(ids)}];")
        script = root.parent / "program.js"
        script.write_text("\n".join([_LOADER, *definitions, f"load({json.dumps(entry)});"]))
        return script

    def _find(self, importer, dependency):
        specifier = dependency.specifier
        if dependency.kind == "helper":
            return specifier
        if specifier.startswith("."):
            names = [posixpath.normpath(posixpath.join(importer, "..", specifier))]
        else:
            names = [f"node_modules/{specifier}{ending}" for ending in ("/index.js", ".js")]
        found = next((name for name in names if (self.project.root / name).is_file()), None)
        assert found or dependency.optional, f"{importer} needs {specifier}"
        return found

    def run(self, entry, **options):
        """The lines that Node prints, after checking that a real Hermes VM prints the same."""
        script = self.program(entry, **options)
        lines = _output("node", script)
        if options.get("platform") != "node":
            assert _output(_hermes(), "-w", script) == lines
        return lines


def _hermes():
    folder = "osx-bin" if Path("/System").exists() else "linux64-bin"
    return packages("transform") / "hermes-engine-cli" / folder / "hermes"


def _output(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()
