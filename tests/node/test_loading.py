"""The ways in which bundles reach Node, and what lies around them."""

import shutil
import subprocess

import pytest

from support.project import node

FILES = {
    "package.json": {"type": "module"},
    "app/package.json": {},
    "app/BUILD.yaml": """
        targets:
          base: {rule: base_bundle, entry: base.js, platform: node}
          main: {rule: business_bundle, entry: main.js, base: ":base"}
          disk: {rule: business_bundle, entry: disk.js, base: ":base"}
          typed: {rule: business_bundle, entry: typed.ts, base: ":base"}
          shaken: {rule: business_bundle, entry: typed.ts, base: ":base", tree_shake: true}
          native: {rule: business_bundle, entry: native.mjs, base: ":base"}
          joined: {rule: business_bundle, entry: imports.mjs, base: ":base", tree_shake: true}
          last: {rule: business_bundle, entry: [plain.ts, main.js], base: ":base", tree_shake: true}
          mixed: {rule: business_bundle, entry: mixed.ts, base: ":base", tree_shake: true}
          versioned: {rule: business_bundle, entry: versioned.js, base: ":base"}
    """,
    "app/base.js": "exports.lib = require('lib'); console.log('base', require.main === module);",
    "app/main.js": "console.log('main', require.main === module, require('./base').lib.name, require('os').EOL.length);",
    "app/disk.js": """
        console.log(require('fs').readFileSync(require.resolve('./note.txt'), 'utf8'), __dirname);
        const plugin = require('./plugins/' + process.argv[2]);
        console.log(plugin.lib === require('lib'), plugin.late === require('./late'), plugin.late);
    """,
    "app/note.txt": "a note",
    "app/late.js": "module.exports = {from: 'the bundle'};",
    "app/plugins/one.js": "exports.lib = require('lib'); exports.late = require('../late');",
    "app/typed.ts": """
        import {sep} from 'node:path';
        import {lib} from './base.js';
        const name: string = lib.name;
        import('./late.js').then(late => console.log(name, sep, late.default.from, __DEV__));
    """,
    "app/native.mjs": """
        import {fileURLToPath} from 'node:url';
        import './imports.mjs';
        console.log(process.argv[1] === fileURLToPath(import.meta.url));
    """,
    "app/imports.mjs": """
        import whole, {named} from 'compiled';
        import * as all from 'compiled';
        import own from '../typed-by-package.js';
        console.log(whole.default, whole.named, named, all.default === whole, own);
    """,
    "typed-by-package.js": "import whole from 'compiled'; export default whole.named;",
    "app/mixed.ts": "import './imports.mjs'; import inner from 'compiled'; console.log(inner);",
    "app/plain.ts": "export const unused = 1;",
    "node_modules/compiled/index.js": """
        Object.defineProperty(exports, '__esModule', {value: true});
        exports.default = 'inner'; exports.named = 'named';
    """,
    "app/versioned.js": "const version = require('./version'); (global.askers ??= []).push(() => require('./version')); console.log(version);",
    "app/version.js": "module.exports = 'A';",
    "node_modules/lib/index.js": "exports.name = 'lib';",
}
BOTH = "base false\nmain true lib 1\n"
IN_CONTEXT = (
    "for (const f of process.argv.slice(1)) vm.runInThisContext(fs.readFileSync(f, 'utf8')%s)"
)


@pytest.fixture(scope="module")
def built(workspace):
    workspace.write(FILES).build("//app:all")
    return workspace


@pytest.fixture
def pair(built, tmp_path):
    return [shutil.copy(built.output(f"//app:{name}"), tmp_path) for name in ("base", "main")]


def joined(built, *names):
    return "".join(built.output(f"//app:{name}").read_text() for name in names)


def test_a_base_alone_is_the_main_module(built, pair):
    assert node(pair[0]) == node(input=joined(built, "base")) == "base true\n"


def test_preloaded_and_required(built, pair):
    assert node("-r", *pair) == BOTH
    in_module_folder = [built.output("//app:base"), built.output("//app:main")]
    assert node("-e", "process.argv.slice(1).forEach(f => require(f))", *in_module_folder) == BOTH


@pytest.mark.parametrize("name", ["all.cjs", "all.mjs"])
def test_joined_into_one_file(built, tmp_path, name):
    (tmp_path / name).write_text(joined(built, "base", "main"))
    assert node(tmp_path / name) == BOTH


def test_piped(built):
    assert node(input=joined(built, "base", "main"), cwd=built.root) == BOTH


@pytest.mark.parametrize("options", ["", ", {filename: f}"])
def test_in_a_context_with_no_require(pair, options):
    script = "import fs from 'fs'; import vm from 'vm';" + IN_CONTEXT % options
    assert node("--input-type=module", "-e", script, *pair) == BOTH


def test_without_its_base(pair):
    done = subprocess.run(["node", pair[1]], capture_output=True, text=True)
    assert "Error: Cannot load //app:main: load //app:base before it\n" in done.stderr


def test_no_absolute_path(built):
    assert not any(str(built.root).encode() in data for data in built.outputs().values())


def test_files_on_disk_share_the_bundled_modules(built, tmp_path):
    expected = f"a note {built.root}/app\ntrue true {{ from: 'the bundle' }}\n"
    assert built.run("run", "//app:disk", "--", "one").stdout == "base false\n" + expected
    copies = [shutil.copy(built.output(f"//app:{name}"), tmp_path) for name in ("base", "disk")]
    environment = built.environment({"JSBUILD_ROOT": str(built.root)})
    assert node("-r", *copies, "one", env=environment) == "base false\n" + expected


def test_a_second_copy_from_outside_the_root_is_reported(built, pair):
    script = "require(process.argv[1] + ''); require('lib')"
    command = ["node", "-r", pair[0], "-e", script, built.root / "app/plugins/one.js"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=built.root)
    assert "lib/index.js is a second copy of a bundled module" in done.stderr


@pytest.mark.parametrize("name", ["typed", "shaken"])
def test_typescript_and_import(built, name):
    assert built.execute("//app:base", f"//app:{name}") == "base false\nlib / the bundle false\n"


def test_es_modules_import_commonjs_and_find_the_program_as_in_node(built):
    imports, program = node(built.root / "app/native.mjs").splitlines()
    assert (imports, program) == ("inner named named true named", "true")
    expected = {"native": [imports, program], "joined": [imports], "mixed": [imports, "inner"]}
    for name, lines in expected.items():
        assert built.execute("//app:base", f"//app:{name}").splitlines()[1:] == lines


def test_the_last_entry_is_the_main_module_when_shaken(built):
    assert built.execute("//app:base", "//app:last") == BOTH


def test_update_and_rollback(built, tmp_path):
    first = shutil.copy(built.output("//app:versioned"), tmp_path)
    built.write({"app/version.js": "module.exports = 'B';"}).build("//app:versioned")
    bundles = [built.output("//app:base"), first, built.output("//app:versioned"), first]
    script = IN_CONTEXT % "" + "; console.log(askers.map(ask => ask()).join(''))"
    assert node("-e", script, *bundles) == "base false\nA\nB\nA\nABA\n"


def test_a_missing_module_fails_the_build_unless_the_require_may_not_run(project):
    target = "targets: {base: {rule: base_bundle, entry: a.js, platform: node}}"
    project.write({"BUILD.yaml": target, "a.js": "require('./gone');"})
    assert 'a.js:1:9: cannot resolve "./gone"' in project.error("//:base")
    done = project.write({"a.js": "exports.later = () => require('./gone');"}).run("//:base")
    assert done.returncode == 0
    assert 'a.js:1:31: cannot resolve "./gone", so Node will look for it' in done.stderr
