"""After any change, an incremental build equals a clean one.

JSBUILD_TEST_STEPS and JSBUILD_TEST_SEED make a longer or a different run.
"""

import json
import os
import random
import shutil
import subprocess
import time

from support.apps import base, business, genrule, targets
from support.npm import REFERENCE_APP, installed
from support.project import JSBUILD, Project

STEPS = int(os.environ.get("JSBUILD_TEST_STEPS", "30"))
SEED = int(os.environ.get("JSBUILD_TEST_SEED", "1"))
MODULES = [f"app/m{n}" for n in range(5)]
EXTENSIONS = [".js", ".ts", ".ios.js", ".native.js", "/index.js"]
PLUGIN = """
const fs = require('fs');
module.exports = (_, {mark}) => ({visitor: {StringLiteral({node}) {
  if (node.value !== 'WORD') return;
  const file = __dirname + '/word.txt';
  node.value = mark + (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : 'no word');
}}});
"""


class Changes:
    """Each public method makes one kind of change."""

    def __init__(self, project, chance):
        self._project, self._chance, self._root = project, chance, project.root
        project.write(
            {
                "app/BUILD.yaml": targets(
                    made=genrule("cat data/* > $OUTS", "made.js", srcs="data/*"),
                    base=base(),
                    business=business(deps=":made"),
                ),
                "app/data/a": "console.log(1);",
                "app/base.js": "import './m0'; import 'pkg'; import './values.json';",
                "app/index.js": "import './m3'; import './made'; import './link';",
                "plugin.js": PLUGIN,
                **{f"node_modules/pkg/{name}.js": f"console.log('{name}');" for name in "ab"},
                **{f"{name}.js": self._source() for name in MODULES},
            }
        )
        self.edit_json()
        self.edit_package_json()
        self.move_link()

    def _number(self):
        return self._chance.randint(100, 103)  # Few values, so that old states come back.

    def _source(self):
        used = self._chance.sample(range(len(MODULES)), self._chance.randint(0, 2))
        imports = "".join(f"try {{ require('./m{n}'); }} catch {{}}\n" for n in used)
        return imports + f"console.log('WORD', {self._number()});\n"

    def _module(self):
        files = [self._root / (m + e) for m in MODULES for e in EXTENSIONS]
        return self._chance.choice([file for file in files if file.is_file()] or [files[0]])

    def _name(self):
        return self._chance.choice(MODULES) + self._chance.choice(EXTENSIONS)

    def edit(self):
        self._module().write_text(self._source())

    def edit_a_body(self):
        """Keeps the imports, so that the last walk is used again."""
        for path in [self._module() for _ in range(self._chance.randint(1, 3))]:
            imports = path.read_text().splitlines(keepends=True)[:-1] if path.exists() else []
            word = self._chance.choice(["'WORD'", "'other'", "[...arguments]", "1 +"])
            path.write_text("".join(imports) + f"console.log({word}, {self._number()});\n")
            if word == "1 +":  # A failed build, and its mend.
                self._project.run("//...", "--keep-going")
                path.write_text(path.read_text().replace(word, "1"))

    def edit_with_the_same_size_and_mtime(self):
        path = self._module()
        if not path.exists():
            return
        before = path.stat()
        path.write_text(path.read_text()[:-6] + f"{self._number()});\n")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def add_a_shadowing_file(self):
        self._project.write({self._name(): self._source()})

    def delete(self):
        self._module().unlink(missing_ok=True)

    def rename(self):
        old, new = self._module(), self._root / self._name()
        new.parent.mkdir(exist_ok=True)
        if old.exists():
            old.rename(new)

    def move_link(self):
        link = self._root / "app/link.js"
        link.unlink(missing_ok=True)
        link.symlink_to(f"../node_modules/pkg/{self._chance.choice('ab')}.js")

    def edit_package_json(self):
        fields = {"name": "pkg", "version": f"1.{self._number()}.0"}
        field = self._chance.choice(["main", "browser", "exports"])
        fields[field] = f"./{self._chance.choice('ab')}.js"
        self._project.write({"node_modules/pkg/package.json": fields})

    def edit_babel_config(self):
        config = {"plugins": [["./plugin.js", {"mark": self._number()}]]}
        self._project.write({"babel.config.js": f"module.exports = {json.dumps(config)};"})
        if self._chance.random() < 0.4:
            (self._root / "babel.config.js").unlink()

    def edit_a_file_that_a_plugin_reads(self):
        (self._root / "word.txt").unlink(missing_ok=True)
        if self._chance.random() < 0.7:
            self._project.write({"word.txt": str(self._number())})

    def have_the_plugin_read_a_module(self):
        (self._root / "word.txt").unlink(missing_ok=True)
        (self._root / "word.txt").symlink_to(self._module().relative_to(self._root))

    def edit_json(self):
        self._project.write({"app/values.json": {"value": self._number()}})

    def edit_a_genrules_sources(self):
        self._project.write({f"app/data/{self._chance.choice('abc')}": f"f({self._number()});"})

    def edit_during_a_build(self):
        self.edit()
        command = [JSBUILD, "//...", "--keep-going"]
        env, quiet = self._project.environment(), subprocess.DEVNULL
        build = subprocess.Popen(command, cwd=self._root, env=env, stderr=quiet)
        for _ in range(3):
            time.sleep(self._chance.uniform(0.02, 0.25))
            self._chance.choice(
                [
                    self.edit_with_the_same_size_and_mtime,
                    self.edit,
                    self.rename,
                    self.edit_a_file_that_a_plugin_reads,
                ]
            )()
        build.wait()

    def wait_until_stamps_are_trusted(self):
        if self._chance.random() < 0.3:
            time.sleep(2.05)


def result(project):
    """Each target's error, or its outputs' bytes."""
    done = project.run("//...", "--json", "--keep-going")
    assert "Traceback" not in done.stderr
    return {
        label: target.get("error")
        or {p: (project.root / p).read_bytes() for p in target["outputs"]}
        for label, target in json.loads(done.stdout)["targets"].items()
    }


def test_incremental_outputs_equal_clean_ones(project, tmp_path):
    chance = random.Random(SEED)
    # A node_modules above the workspace, as in a monorepo, brings Babel.
    (tmp_path / "node_modules").symlink_to(installed(REFERENCE_APP) / "node_modules")
    changes = Changes(project, chance)
    kinds = [name for name in vars(Changes) if not name.startswith("_")]
    likely = [*kinds, *["edit_a_body"] * 4]
    clean = Project(tmp_path / "clean", tmp_path / "clean cache")
    succeeded = 0
    for step in range(STEPS):
        kind = kinds[step] if step < len(kinds) else chance.choice(likely)
        getattr(changes, kind)()
        for folder in (clean.root, clean.cache):
            shutil.rmtree(folder, ignore_errors=True)
        ignore = shutil.ignore_patterns("jsbuild-out")
        shutil.copytree(project.root, clean.root, symlinks=True, ignore=ignore)
        incremental = result(project)
        assert incremental == result(clean), f"step {step}: {kind}"
        if all(value and isinstance(value, dict) for value in incremental.values()):
            succeeded += 1
        else:
            project.write({f"{name}.js": "f('WORD', 100);\n" for name in ("app/m0", "app/m3")})
    print(f"{STEPS} steps, of which {succeeded} built every target")
    assert succeeded > STEPS / 2
