import json
import shutil

from support.project import Project, node


def targets(**declared):
    return {"targets": {name: {"rule": "library_bundle", **a} for name, a in declared.items()}}


def values(project, label, expression):
    """What an expression over `lib` gives for the CommonJS file, checked to hold for both."""
    script = f"""
        const show = (lib) => Promise.resolve({expression}).then(JSON.stringify).then(console.log);
        import(process.argv[1]).then(show).then(() => show(require(process.argv[2])));
    """
    files = project.output(label, ".mjs"), project.output(label, ".cjs")
    es, cjs = node("-e", script, *files).splitlines()
    assert es == cjs
    return json.loads(cjs)


def test_one_scope_without_dead_code(project):
    project.write(
        {
            "lib/BUILD.yaml": targets(
                lib={
                    "entry": "index.js",
                    "banner": "/* top */",
                    "footer": "/* end */",
                    "intro": "const BUILT = 7;",
                    "outro": "globalThis.ran = BUILT;",
                },
                only={"entry": "index.js", "formats": "es"},
                bare={"entry": "index.js"},
            ),
            "lib/index.js": """
                import {name} from './bar';
                export const greet = () => `hi ${name}`;
                export function fail() {
                  throw new Error('x');
                }
            """,
            "lib/bar.js": "export const name = 'bar';\nexport function noop() {}\n",
        }
    )
    project.build("//lib:all")

    def files(target):
        return sorted(path.name for path in project.output(f"//lib:{target}").parent.iterdir())

    assert files("lib") == ["lib.cjs", "lib.cjs.map", "lib.mjs", "lib.mjs.map"]
    assert files("only") == ["only.mjs", "only.mjs.map"]
    code = project.output("//lib:lib", ".mjs").read_text()
    assert "import" not in code and "noop" not in code
    assert code.startswith("/* top */\nconst BUILT = 7;")
    assert code.split("//# sourceMappingURL")[0].rstrip().endswith("/* end */")
    assert values(project, "//lib:lib", "[lib.greet(), ran]") == ["hi bar", 7]
    script = "try { require(process.argv[1]).fail() } catch (e) { console.log(e.stack) }"
    for label in ("//lib:lib", "//lib:bare"):
        stack = node("--enable-source-maps", "-e", script, project.output(label, ".cjs"))
        assert f"{project.root}/lib/index.js:4:9" in stack
    assert not any(bytes(project.root.parent) in data for data in project.outputs().values())


def test_packages_typescript_and_externals(project):
    dual = {"main": "main.js", "module": "module.js"}
    project.write(
        {
            "BUILD.yaml": targets(
                lib={"entry": "src/index.ts", "external": ["peer", "/^@scope\\//"], "deps": ":gen"}
            ),
            "tsconfig.base.json": """{ // comments and last commas are allowed
                "compilerOptions": {
                  "paths": {"~/*": ["./src/*"], "*": ["./types/*"]}, "experimentalDecorators": true,
                },
            }""",
            "tsconfig.json": {
                "extends": "./tsconfig.base",
                "compilerOptions": {"target": "es2020"},
            },
            "src/index.ts": """
                import {basename} from 'node:path';
                import common, {named} from 'common';
                import {which} from 'dual';
                import {pure} from 'pure';
                import peer from 'peer/sub';
                import scoped from '@scope/a';
                import longer from 'peer-of-mine';
                import data from './data.json';
                import {Color, type Shade} from '~/color.js';
                import {made} from '../made';
                import {odd} from /* hard to guess */ './odd';
                // require('./nowhere')
                import {Tint as Hue} from './color';
                export {Hue};
                export {Shade, Color} from './color';
                export {Written} from './written';
                const tag = (target: any) => { target.tag = 'decorated'; };
                @tag class Box { unset?: Shade; }
                export const all = [basename('/a/b'), common.named, named, which, pure, peer, scoped,
                  longer, data.n, Color.Red, made, odd, (Box as any).tag, Object.keys(new Box())];
                export const later = () => import('./later').then((m) => m.value);
            """,
            "src/color.ts": "export enum Color { Red = 'red' }\nexport type Shade = 1; export interface Tint {}",
            "src/written.d.ts": "export interface Written {}",
            "types/common.d.ts": "export const named: string;",
            "src/odd.js": "export {which as odd} from 'dual';",
            "src/later.ts": "export const value: number = 5;",
            "src/data.json": {"n": 1},
            "node_modules/common/index.js": """
                exports.named = typeof require('fs').open;
                try { require('optional'); } catch {}
            """,
            "node_modules/dual/package.json": dual,
            "node_modules/dual/main.js": "exports.which = 'main';",
            "node_modules/dual/module.js": "export const which = 'module';",
            "node_modules/pure/package.json": {"sideEffects": ["*.{setup,css}.js"]},
            "node_modules/pure/index.js": """
                import './dropped'; import './a.setup'; export const pure = globalThis.setUp;
            """,
            "node_modules/pure/dropped.js": "throw new Error('dropped');",
            "node_modules/pure/a.setup.js": "globalThis.setUp = 'set up';",
            "node_modules/peer/package.json": {"exports": {"./sub": "./sub.js"}},
            "node_modules/peer/sub.js": "module.exports = 'PEER';",
            "node_modules/@scope/a/index.js": "module.exports = 'SCOPED';",
            "node_modules/peer-of-mine/index.js": "module.exports = 'LONGER';",
        }
    )
    build = json.loads((project.root / "BUILD.yaml").read_text())
    command = "echo 'export const made = 9' > made.js"
    build["targets"]["gen"] = {"rule": "genrule", "outs": "made.js", "cmd": command}
    project.write({"BUILD.yaml": build}).build("//:lib")
    assert values(project, "//:lib", "lib.all") == [
        *("b", "function", "function", "module", "set up", "PEER", "SCOPED", "LONGER"),
        *(1, "red", 9, "module", "decorated", []),
    ]
    assert values(project, "//:lib", "lib.later()") == 5
    assert values(project, "//:lib", "Object.keys(lib).sort()") == ["Color", "all", "later"]
    code = project.output("//:lib", ".mjs").read_text()
    assert "PEER" not in code and "SCOPED" not in code and "LONGER" in code
    assert len([name for name in project.outputs() if name.startswith("lib/")]) == 4


def test_errors_and_cycles_say_where(project):
    cases = ("missing", "syntax", "name", "cycle", "style", "empty")
    project.write(
        {
            "BUILD.yaml": targets(
                **{name: {"entry": f"{name}.js"} for name in cases},
                absent={"entry": "absent.js"},
                regex={"entry": "a.js", "external": "/(/"},
                types={"entry": "a.js", "declarations": True},
                config={"entry": "own/a.js"},
            ),
            "own/a.js": "",
            "own/tsconfig.json": {"extends": "./gone", "compilerOptions": {"paths": {"a": "b"}}},
            "missing.js": "//\nimport 'left-pad';",
            "syntax.js": "//\nlet a = ;",
            "name.js": "import {nope} from './a'; nope();",
            "style.js": "import './a.css';",
            "a.css": ".a {}",
            "empty.js": "",
            "cycle.js": "export {a} from './a';",
            "a.js": "import {b} from './b'; export const a = () => b;",
            "b.js": "import {a} from './a'; export const b = () => a;",
        }
    )
    done = project.run("//:all", "--keep-going", "--json")
    errors = {label: t.get("error") for label, t in json.loads(done.stdout)["targets"].items()}
    assert errors["//:missing"].startswith('missing.js:2:8: cannot resolve "left-pad"')
    assert errors["//:syntax"].startswith("syntax.js:2:9: ")
    assert errors["//:name"].startswith('name.js:1:9: "nope" is not exported by')
    assert 'entry: cannot resolve "./absent.js"' in errors["//:absent"]
    assert "external: Invalid regular expression" in errors["//:regex"]
    assert "needs TypeScript" in errors["//:types"]
    assert errors["//:config"].splitlines() == [
        'own/tsconfig.json: cannot find "./gone", which it extends',
        "own/tsconfig.json: `paths` must give a list of paths for each name",
    ]
    assert errors["//:style"].startswith("a.css:1:1: ") and "`plugins`" in errors["//:style"]
    assert errors["//:cycle"] is errors["//:empty"] is None
    assert "import cycle: a.js -> b.js -> a.js" in done.stderr
    assert str(project.root) not in done.stderr


def test_every_read_is_an_input(project, tmp_path):
    plugin = """
        import {existsSync} from 'node:fs';
        import {suffix} from 'suffix';
        export default ({file}) => ({
          name: 'stamp',
          resolveId: (id) => (id === 'stamp' ? '\\0stamp' : null),
          async load(id) {
            if (id !== '\\0stamp') return null;
            const text = await this.fs.readFile(existsSync('local.txt') ? 'local.txt' : file, 'utf8');
            return `export default ${JSON.stringify(text + suffix)}`;
          },
        });
    """
    stamp = {"name": "./stamp.mjs", "options": {"file": "stamp.txt"}}
    project.write(
        {
            "lib/BUILD.yaml": targets(lib={"entry": "index.ts", "plugins": [stamp]}),
            "lib/stamp.mjs": plugin,
            "lib/stamp.txt": "a",
            "lib/index.ts": """
                import stamp from 'stamp'; import 'effect'; import {v} from './v';
                export const all = [stamp, globalThis.effect ?? 0, v, 'x' in new (class { x; })()];
            """,
            "lib/v.ts": "export const v = 'ts';",
            "node_modules/effect/index.js": "globalThis.effect = 1; export {};",
            "node_modules/suffix/package.json": {"exports": "./one.mjs"},
            "node_modules/suffix/one.mjs": "export const suffix = '1';",
            "node_modules/suffix/two.mjs": "export const suffix = '2';",
        }
    )
    fields = {"compilerOptions": {"useDefineForClassFields": False}}
    steps = [
        ({}, ["a1", 1, "ts", True]),
        ({"lib/stamp.txt": "b"}, ["b1", 1, "ts", True]),
        ({"lib/local.txt": "c"}, ["c1", 1, "ts", True]),
        ({"node_modules/suffix/package.json": {"exports": "./two.mjs"}}, ["c2", 1, "ts", True]),
        ({"node_modules/suffix/two.mjs": "export const suffix = 3;"}, ["c3", 1, "ts", True]),
        ({"lib/node_modules/suffix/index.js": "exports.suffix = 4;"}, ["c4", 1, "ts", True]),
        ({"node_modules/effect/package.json": {"sideEffects": False}}, ["c4", 0, "ts", True]),
        ({"lib/v.js": "export const v = 'js';"}, ["c4", 0, "js", True]),
        ({"tsconfig.json": fields}, ["c4", 0, "js", False]),
    ]
    for change, expected in steps:
        project.write(change).build("//lib:lib")
        assert values(project, "//lib:lib", "lib.all") == expected, change
    assert project.write({"lib/notes.md": ""}).statuses("//lib:lib") == {"//lib:lib": "cached"}

    elsewhere = Project(tmp_path / "else" / "where", tmp_path / "another cache")
    shutil.copytree(project.root, elsewhere.root, ignore=shutil.ignore_patterns("jsbuild-out"))
    assert elsewhere.statuses("//lib:lib") == {"//lib:lib": "built"}
    assert elsewhere.outputs() == project.outputs()


def test_published_plugins_work_unchanged(with_packages):
    replace = {"preventAssignment": True, "__VERSION__": '"1.2.3"'}
    plugins = [
        {"name": "@rollup/plugin-replace", "options": replace},
        *(f"@rollup/plugin-{name}" for name in ("yaml", "json", "node-resolve", "terser")),
    ]
    project = with_packages.write(
        {
            "BUILD.yaml": targets(lib={"entry": "index.js", "plugins": plugins}),
            "index.js": """
                import settings from './settings.yaml';
                import {size} from './data.json';
                import sum from 'lodash-es/sum.js';
                export function all(aLongName) { return [__VERSION__, settings, size, sum(aLongName)]; }
            """,
            "settings.yaml": "colors: [red]",
            "data.json": {"size": 2, "unused": "UNUSED"},
        }
    )
    project.build("//:lib")
    assert values(project, "//:lib", "lib.all([1, 2])") == ["1.2.3", {"colors": ["red"]}, 2, 3]
    code = project.output("//:lib", ".mjs").read_text()
    assert "aLongName" not in code and "UNUSED" not in code
    assert project.statuses("//:lib") == {"//:lib": "cached"}


def test_a_plugin_is_the_only_function_of_a_commonjs_module(project):
    plugin = "() => ({name: 'text', transform: () => 'export const a = 2;'})"
    names = ("one", "two")
    project.write(
        {
            "BUILD.yaml": targets(**{n: {"entry": "a.js", "plugins": f"{n}.cjs"} for n in names}),
            "a.js": "export const a = 1;",
            "one.cjs": f"exports.text = {plugin};",
            "two.cjs": f"exports.text = {plugin}; exports.other = {plugin};",
        }
    )
    project.build("//:one")
    assert values(project, "//:one", "lib.a") == 2
    assert "two.cjs is no Rollup plugin" in project.error("//:two")


def test_a_hook_that_fails_or_hangs_is_named(project):
    hooks = {
        "drained": "transform: () => new Promise(() => {})",
        "waiting": "buildStart: () => new Promise(() => setInterval(() => {}, 50))",
        "spinning": "renderChunk() { for (;;); }",
        "throwing": "transform() { this.error('no good'); }",
        "slow": """async generateBundle() {
            await new Promise((resolve) => setTimeout(resolve, 900));
            this.warn('at last');
            this.emitFile({type: 'asset', fileName: 'more/note.txt', source: 'emitted'});
        }""",
    }
    limits = {"waiting": 2, "spinning": 2}
    declared = {
        name: {
            "entry": "index.js",
            "formats": "es",
            "plugins": {"name": f"{name}.cjs", "timeout": limits.get(name, 500)},
        }
        for name in hooks
    }
    project.write({"BUILD.yaml": targets(**declared), "index.js": "export const a = 1;"})
    project.write({f"{n}.cjs": f"module.exports = {{name: '{n}', {h}}};" for n, h in hooks.items()})
    done = project.run("//:all", "--keep-going", "--json")
    errors = {label: t.get("error") for label, t in json.loads(done.stdout)["targets"].items()}
    assert (
        "the transform hook of plugin drained (drained.cjs) never finishes" in errors["//:drained"]
    )
    for name, hook in (("waiting", "buildStart"), ("spinning", "renderChunk")):
        late = f"the {hook} hook of plugin {name} ({name}.cjs) has not finished after 2 s"
        assert late in errors[f"//:{name}"]
    assert "index.js: plugin throwing, in transform: no good" in errors["//:throwing"]
    assert "plugin slow" in done.stderr and "at last" in done.stderr
    assert project.output("//:slow", "more/note.txt").read_text() == "emitted"


def test_a_private_library_cannot_be_bundled(project):
    private = {"targets": {"secret": {"rule": "js_library", "visibility": "//friend:all"}}}
    project.write({"secret/BUILD.yaml": private, "secret/key.js": "export const key = 1;"})
    for package in ("friend", "stranger"):
        project.write(
            {
                f"{package}/BUILD.yaml": targets(lib={"entry": "index.js"}),
                f"{package}/index.js": "export {key} from '../secret/key';",
            }
        )
    project.build("//friend:lib")
    refusal = "stranger/index.js:1:19: secret/key.js belongs to //secret:secret, which is not"
    assert refusal in project.error("//stranger:lib")
