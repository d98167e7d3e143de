"""A shaken bundle does what the same bundle does unshaken, without its dead code."""

import json
import random

import pytest

from support import hermes
from support.apps import base, business, targets
from support.images import png
from support.project import Project, node

BUNDLES = ("plain", "shaken", "readable")
MIXED = {
    "BUILD.yaml": targets(
        base=base(define={"VERSION": "'7'"}, env="REGION"),
        plain=business(),
        shaken=business(tree_shake=True),
        readable=business(tree_shake=True, minify=False),
    ),
    "base.js": "import './shared'; import './host'; import 'react-native/Libraries/Image/AssetRegistry';",
    "host.js": "global.log = (...all) => (global.print || console.log)(JSON.stringify(all));",
    "shared.js": "export let count = 0; export const bump = () => ++count; export default 'shared';",
    "node_modules/react-native/package.json": {"name": "react-native", "version": "0.86.0"},
    "node_modules/react-native/index.js": "exports.Platform = {};",
    "node_modules/react-native/Libraries/Core/InitializeCore.js": "",
    "node_modules/react-native/Libraries/Image/AssetRegistry.js": "exports.registerAsset = a => a;",
    "node_modules/@react-native/js-polyfills/index.js": "",
    "index.js": """
        import './first';
        import 'views';
        import shared, {bump, count} from './shared';
        import {Platform} from 'react-native';
        import {used, Box, Missing} from './typed';
        import {flowing} from './flow';
        import common, {named} from './common';
        import * as whole from './common';
        import compiled from './compiled';
        import data, {list} from './data.json';
        import {one} from 'pure';
        import {even} from './even';
        import {fail} from './fail';
        import './writes';
        import './interop';
        bump();
        log(shared, count, Platform.OS, Platform.select({ios: 1, default: 2}), VERSION);
        log(process.env.REGION, __DEV__, used(), new Box().size, Missing, flowing);
        log(common(), named, whole.named, whole.default === common, compiled, data, list, one);
        log(even(4), require('./mixed'), require('./lazy') === require('./lazy'));
        log(require('./logo.png').width, require('./sloppy'));
        for (let i = 0; i < 2; i++) {
          try { require('absent'); } catch (error) { log(error.message); }
          try { require('./throws'); } catch (error) { log(error.message); }
        }
        if (__DEV__) require('./never');
        global.fail = fail;
        import('./later').then((later) => log(later.default));
    """,
    "first.js": "log('first'); export {};",
    "node_modules/views/package.json": {"name": "views", "version": "1.0.0"},
    "node_modules/views/index.js": """
        log('views');
        export const View = () => requireNativeComponent('KEPT_WHOLE');
    """,
    "typed.tsx": """
        export {Missing} from './types';
        enum Size { Large = 3 }
        export class Box { #size: number = Size.Large; get size() { return this.#size; } }
        export const used = (): string => 'used';
        export function unused() { return ['DEAD', require('./unused.png')]; }
    """,
    "types.ts": "export type Missing = 1;",
    "flow.js": "// @flow\nexport const flowing: string = 'flow'; export const dead = 'DEAD';",
    "common.js": "module.exports = () => 'common'; module.exports.named = typeof Box;",
    "compiled.js": "exports.__esModule = true; exports.default = 'compiled';",
    "mixed.js": "import {used} from './lazy'; module.exports = used();",
    "lazy.js": "log('lazy'); export const used = () => 'mixed';",
    "sloppy.js": "implicit = 010; module.exports = [implicit, this === exports];",
    "writes.js": "import * as all from './compiled'; all.extra = 1; log(require('./compiled').extra);",
    "interop.js": """
        import * as all from './methods';
        import late, * as growing from './growing';
        import {twice, onlySecond} from './barrel';
        import './calls';
        growing.grow();
        const unwrap = (module) => (module.__esModule ? module.default : module);
        log(late, growing.added, twice, onlySecond, unwrap(all), String(all));
        log(all === require('./methods'));
    """,
    "calls.js": "import * as all from './methods'; import './passed'; log(all.outer());",
    "passed.js": "import {all} from './passes'; log(all.outer());",
    "passes.js": "export * as all from './methods';",
    "methods.js": """
        export function outer() { return this.inner(); }
        export const inner = () => 'inner';
        export default 'default';
    """,
    "growing.js": """
        exports.__esModule = true;
        exports.grow = () => { exports.default = 'late'; exports.added = 'added'; };
    """,
    "barrel.js": "export * from './star1'; export * from './star2';",
    "star1.js": "export const twice = 1, unusedStar = 'DEAD';",
    "star2.js": "export const twice = 2, onlySecond = 2;",
    "throws.js": "log('runs once'); throw new Error('thrown');",
    "even.js": "import {odd} from './odd'; export function even(n) { return !n || odd(n - 1); }",
    "odd.js": "import {even} from './even'; export function odd(n) { return !!n && even(n - 1); }",
    "later.js": "export default 'later';",
    "fail.js": "// é\nimport {deep} from './deep';\nexport function fail() {\n  return [deep()];\n}",
    "deep.js": "exports.deep = function () {\n  throw new Error('deep');\n};",
    "data.json": {"list": [1, 2]},
    "logo.png": png(3, 3),
    "unused.png": png(4, 4),
    "node_modules/pure/package.json": {"name": "pure", "version": "1.0.0", "sideEffects": False},
    "node_modules/pure/index.js": "export {one} from './one'; export {two} from './two';",
    "node_modules/pure/one.js": "export const one = [1];",
    "node_modules/pure/two.js": "global.effect = 'DEAD'; export const two = 2;",
}


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    project = Project(folder / "workspace", folder / "cache").write({"WORKSPACE": "", **MIXED})
    project.build("//:all", env={"REGION": "eu"})
    return project


def test_every_kind_of_module_behaves_as_unshaken(mixed):
    expected = mixed.execute("//:base", "//:plain")
    assert '["shared",1,"ios",1,"7"]' in expected and expected.endswith('["later"]\n')
    for bundle in ("shaken", "readable"):
        assert mixed.execute("//:base", f"//:{bundle}") == expected


def test_it_runs_on_hermes(mixed):
    script = mixed.root / "all.txt"
    script.write_text("\n".join(mixed.output(f"//:{b}").read_text() for b in ("base", "shaken")))
    assert hermes.run(script) == mixed.execute("//:base", "//:plain")


def test_dead_code_and_its_images_go_but_a_singleton_stays_whole(mixed):
    code = mixed.output("//:shaken").read_text()
    assert "DEAD" in mixed.output("//:plain").read_text()
    assert "DEAD" not in code and "KEPT_WHOLE" in code
    images = [
        name.rpartition("/")[2] for name in mixed.outputs() if name.startswith("shaken/assets")
    ]
    assert images == ["logo.png"]
    paths = [
        m["path"]
        for m in json.loads(mixed.output("//:shaken", "manifest.json").read_text())["modules"]
    ]
    assert sorted(paths) == [
        "logo.png",
        *(f"node_modules/{name}/index.js" for name in ("react-native", "views")),
        "shaken.shaken.js",
    ]


@pytest.mark.parametrize("bundle", ["shaken", "readable"])
def test_the_map_leads_to_each_source(mixed, bundle):
    script = """
        const fs = require('fs'), files = process.argv.slice(1);
        console.log = () => {};
        for (const filename of files) require('vm').runInThisContext(fs.readFileSync(filename, 'utf8'), {filename});
        const map = new (require('module').SourceMap)(JSON.parse(fs.readFileSync(`${files[1]}.map`)));
        Error.prepareStackTrace = (_, frames) => frames;
        try { fail(); } catch ({stack}) {
          for (const frame of stack.slice(0, 2)) {
            const at = map.findEntry(frame.getLineNumber() - 1, frame.getColumnNumber() - 1);
            console.info(`${at.originalSource}:${at.originalLine + 1}`);
          }
        }
    """
    frames = node("-e", script, mixed.output("//:base"), mixed.output(f"//:{bundle}"))
    assert frames.split() == ["deep.js:2", "fail.js:4"]


def test_inspect_and_why_see_the_joined_modules(mixed):
    assert "pure" in mixed.run("inspect", mixed.output("//:shaken")).stdout
    chain = mixed.run("why", "//:shaken", "node_modules/pure/one.js", env={"REGION": "eu"})
    assert "node_modules/pure/index.js" in chain.stdout, chain.stderr


def random_program(seed, size=14):
    """Modules of both kinds, which import later ones in every way and log as they run."""
    choose = random.Random(seed)
    files = {}
    for number in range(size):
        is_es = number == 0 or choose.random() < 0.7
        head, terms = [], [str(number)]
        for other in choose.sample(range(number + 1, size), min(3, size - number - 1)):
            path, name = f"'./m{other}'", f"n{other}"
            forms = [
                ("", f"require({path}).value"),
                (f"const {name} = require({path});", f"{name}.get()"),
            ]
            if is_es:
                forms += [
                    (f"import {{value as {name}}} from {path};", name),
                    (f"import * as {name} from {path};", f"{name}.get()"),
                    (f"import {name} from {path};", f"typeof {name}"),
                    (f"export {{get as get{other}}} from {path};", "0"),
                    (f"import {path};", "0"),
                ]
            statement, term = choose.choice(forms)
            head.append(statement)
            terms.append(term)
        body = f"let value = [{', '.join(terms)}].join().slice(-60); const get = () => value;"
        tail = (
            "export {value, get}; export default get;"
            if is_es
            else "module.exports = {value, get};"
        )
        imports = sorted(head, key=lambda statement: statement.startswith("const"))
        files[f"p{seed}/m{number}.js"] = "\n".join(
            [*imports, body, f"console.log({number}, value);", tail]
        )
    return files


def test_random_programs_print_the_same_shaken(project):
    seeds = range(8)
    entries = [f"p{seed}/m0.js" for seed in seeds]
    declared = targets(
        base=base(inline_requires=False),
        plain=business(entries),
        shaken=business(entries, tree_shake=True),
    )
    project.write({"BUILD.yaml": declared, "base.js": ""})
    for seed in seeds:
        project.write(random_program(seed))
    project.build("//:all")
    expected = project.execute("//:base", "//:plain")
    assert expected.count("\n") > 60
    assert project.execute("//:base", "//:shaken") == expected


def test_an_edit_to_side_effects_is_noticed(project):
    project.write(
        {
            "BUILD.yaml": targets(base=base(), shaken=business(tree_shake=True)),
            "base.js": "",
            "index.js": "import 'loud'; console.log('entry');",
            "package.json": {"sideEffects": ["./index.js"]},
            "node_modules/loud/index.js": "console.log('loud');",
        }
    )
    for effects, printed in ((False, "entry\n"), (["index.js"], "loud\nentry\n")):
        project.write({"node_modules/loud/package.json": {"sideEffects": effects}})
        project.build("//:shaken")
        assert project.execute("//:base", "//:shaken") == printed


def test_on_node_commonjs_modules_keep_their_loader(project):
    project.write(
        {
            "BUILD.yaml": targets(base=base(platform="node"), tool=business(tree_shake=True)),
            "base.js": "",
            "index.js": """
                import {basename} from 'node:path';
                import file from './file';
                import {used} from './parts';
                console.log(basename(file), used(), (function () { return this; })());
            """,
            "file.js": "module.exports = __filename;",
            "parts.js": "export const used = () => 'used', unused = () => 'DEAD';",
        }
    )
    done = project.run("run", "//:tool")
    assert done.stdout == "file.js used undefined\n", done.stderr
    assert "DEAD" not in project.output("//:tool").read_text()
