"""CommonJS programs print the same under plain Node and from a base and a business bundle.

The oracle is `node -r ./base.js ./main.js`. Each program is a folder with a main.js, and perhaps a
base.js for the base to run. All go into one pair of bundles.
"""

import json
import random
import shutil

import pytest

from support.project import node

PRELUDE = """
const root = __dirname;
const format = values => require('util').formatWithOptions({breakLength: Infinity, compact: true}, ...values);
global.say = (...values) => console.log(format(values).replaceAll(root, ''));
global.attempt = action => {
  try { say('gave', action()); } catch (error) { say('threw', error.name, error.code ?? error.message); }
};
global.describe = module => say(
  module.id, module.filename, module.path, module.loaded, module.parent?.id,
  module.children.map(child => child.id).join(), module.paths[0]);
process.removeAllListeners('warning').on('warning', () => {});
"""

PROGRAMS = {
    "exports": {
        "main.js": """
            say(require('./added'), require('./replaced'), require('./rebound'), require('./this'));
            say(require('./returns'), require('./null'), require('./empty'), require('./late'));
            require('./late').swap();
            say(require('./late'), require('./redeclares'));
        """,
        "base.js": "require('./replaced'); require('./late');",
        "added.js": "exports.a = 1; module.exports.b = 2;",
        "replaced.js": "module.exports = function named() {}; exports.lost = 1;",
        "rebound.js": "exports = {lost: 1};",
        "this.js": "this.same = this === exports;",
        "returns.js": "exports.before = 1; if (exports.before) return; exports.after = 1;",
        "null.js": "module.exports = null;",
        "empty.js": "",
        "late.js": "exports.swap = () => { module.exports = 'swapped'; };",
        "redeclares.js": "var exports, module, __dirname; exports.in = __dirname;",
    },
    "language": {
        "main.js": """
            class Refusal extends Error {}
            function outer() { const inner = () => {}; class Point { x = 1; } return [inner, new Point()]; }
            say(new Refusal().constructor.name, outer(), outer.name);
            say(require('./sloppy'), require('./strict'), require('./shebang'), require('./bom'));
            say(typeof __DEV__, '__DEV__' in global, process.env.NODE_ENV, global === globalThis);
            say(typeof require, typeof module.require, Object.keys(require), eval('require')('./bom'));
        """,
        "sloppy.js": "leaked = 010; with ({a: leaked}) exports.a = a; exports.self = (function () { return typeof this; })();",
        "strict.js": "'use strict'; exports.self = (function () { return typeof this; })();",
        "shebang.js": "#!/usr/bin/env node\nmodule.exports = 'shebang';",
        "bom.js": "\ufeffmodule.exports = 'bom é';".encode(),
    },
    "json": {
        "main.js": """
            const data = require('./data');
            say(data, data === require('./data.json'), require('./bom.json'), require('./both'));
            data.changed = true;
            delete require.cache[require.resolve('./data')];
            say(require('./data'));
            describe(require.cache[require.resolve('./bom.json')]);
        """,
        "base.js": "require('./data');",
        "data.json": '{"a": [1, 2.50, null], "__proto__": {"b": 1}}',
        "bom.json": '\ufeff["é"]'.encode(),
        "both.js": "module.exports = 'js';",
        "both.json": '"json"',
    },
    "cache": {
        "main.js": """
            const key = require.resolve('./counted');
            say(key, key in require.cache, require.resolve('./unloaded') in require.cache);
            say(require('./counted'), require('./counted'));
            delete require.cache[key];
            say(require('./counted'), require('./user')());
            require.cache[key] = {exports: 'replaced', loaded: true};
            say(require('./counted'), require('./user')());
            require.cache[require.resolve('./unloaded')] = {exports: 'mocked'};
            say(require('./unloaded'), require.cache[__filename] === module);
            require.cache.os = {exports: 'fake', loaded: true};
            say(require('os'), typeof require('node:os'));
            delete require.cache.os;
            say(Object.keys(require.cache).filter(name => name.startsWith(__dirname + '/')));
        """,
        "base.js": "require('./user')();",
        "counted.js": "module.exports = global.runs = (global.runs ?? 0) + 1;",
        "user.js": "module.exports = () => require('./counted');",
        "unloaded.js": "say('must not run');",
    },
    "throwing": {
        "main.js": """
            for (let i = 0; i < 3; i++) {
              attempt(() => require('./flaky'));
              say(require.resolve('./flaky') in require.cache, module.children.length);
            }
        """,
        "base.js": "try { require('./flaky'); } catch (error) { say(error.message); }",
        "flaky.js": "exports.tries = global.tries = (global.tries ?? 0) + 1; if (tries < 3) throw new Error('try ' + tries);",
    },
    "cycles": {
        "main.js": "say(require('./a'), require('./b'), require('./c'));",
        "base.js": "require('./c');",
        "a.js": "exports.early = 1; exports.b = require('./b'); exports.late = 1;",
        "b.js": "exports.saw = Object.keys(require('./a')); say(require.cache[require.resolve('./a')].loaded);",
        "c.js": "const d = require('./d'); module.exports = {d, self: Object.keys(require('./c'))};",
        "d.js": "exports.stale = require('./c');",
    },
    "fields": {
        "main.js": """
            require('./deep/child'); require('./shared'); require('./deep/child');
            describe(module); module.children.forEach(describe);
            say(__filename, __dirname, require.main.id, require.main.filename, require.main.parent);
            say(require.main === module, require.main === process.mainModule, require('./shared')());
            say(module.require('./shared') === require('./shared'), module instanceof require('module'));
            say(require.resolve.paths('./x'), require.resolve.paths('fs'), require.resolve.paths('x')[0]);
        """,
        "base.js": "require('./shared');",
        "shared.js": "say(require.main === module); module.exports = () => require.main === module;",
        "deep/child.js": "describe(module); say(__filename, __dirname, module.parent.require('./shared').length);",
    },
    "builtins": {
        "main.js": """
            say(require('fs') === require('node:fs'), require('fs/promises') === require('fs').promises);
            say(require.resolve('fs'), require.resolve('node:fs'), require('events/'), require(['p', 'ath'].join('')).sep);
        """,
        "node_modules/events/index.js": "module.exports = 'from npm';",
    },
    "errors": {
        "main.js": """
            attempt(() => require('./missing'));
            attempt(() => require('missing-package'));
            attempt(() => require.resolve('./missing'));
            attempt(() => require('node:missing'));
            attempt(() => require('closed/inner.js'));
            attempt(() => require('closed'));
            for (const bad of ['', 1, null, undefined, {}]) attempt(() => require(bad));
            attempt(() => require.resolve(1));
            try { require('./missing'); } catch (error) { say(error.message, error.requireStack); }
        """,
        "node_modules/closed/package.json": {"exports": "./open.js"},
        "node_modules/closed/open.js": "module.exports = require('./inner.js');",
        "node_modules/closed/inner.js": "module.exports = 'inner';",
    },
    "computed": {
        "main.js": """
            const known = [require('./a'), require('./folder'), require('./packaged'), require('pkg'),
              require('pkg/part'), require('./data'), require('nested')];
            const names = ['./a', './folder/', './packaged', 'pkg', 'pkg/part', './data', 'nested'];
            say(known, names.map((name, at) => require(name) === known[at]), names.map(name => require.resolve(name)));
            say(require(require('path').join(__dirname, 'a.js')) === known[0], require(require.resolve('./lazy')));
            say(require('module').createRequire(__filename)('pkg') === known[3]);
            say(require.resolve('./index', {paths: [__dirname + '/folder']}));
            attempt(() => require('./a' + names.length));
        """,
        "base.js": "require('pkg'); require('./a');",
        "a.js": "exports.a = 1;",
        "lazy.js": "exports.lazy = 1;",
        "data.json": "{}",
        "folder/index.js": "exports.folder = 1;",
        "packaged/package.json": {"main": "lib/start"},
        "packaged/lib/start.js": "exports.packaged = 1;",
        "node_modules/pkg/package.json": {
            "version": "1.0.0",
            "exports": {".": "./lib/main.js", "./part": "./lib/p.js"},
        },
        "node_modules/pkg/lib/main.js": "exports.version = 1;",
        "node_modules/pkg/lib/p.js": "exports.part = 1;",
        "node_modules/nested/index.js": "exports.own = [require('pkg'), require(['pkg'].join())];",
        "node_modules/nested/node_modules/pkg/package.json": {"version": "2.0.0", "main": "two.js"},
        "node_modules/nested/node_modules/pkg/two.js": "exports.version = 2;",
    },
    "indirect": {
        "main.js": """
            const path = require('path');
            say(module.require('./a'), require(__dirname + '/b'), require(`${__dirname}/c`));
            say(require(path.join(__dirname, 'deep', 'd.json')), require('./own.mjs').default);
            attempt(() => module.require('./missing'));
        """,
        **{f"{name}.js": f"exports.{name} = 1;" for name in "abc"},
        "deep/d.json": '"d"',
        "own.mjs": """
            import {createRequire} from 'node:module';
            const require = createRequire(import.meta.url);
            export default [require('only-here'), require('os').EOL];
        """,
        "node_modules/only-here/package.json": {"main": "lib.js"},
        "node_modules/only-here/lib.js": "module.exports = 'only here';",
    },
    "es_modules": {
        "main.js": """
            const counter = require('./counter.mjs');
            counter.add();
            say(counter.count, counter.default, counter.__esModule, counter.here, counter.common);
            say(require('./chosen.mjs'), require(['./chosen.mjs'].join()), counter.named);
        """,
        "counter.mjs": """
            import common from './common.js';
            import {basename} from 'node:path';
            import {fileURLToPath} from 'node:url';
            export let count = 0;
            export const add = () => count++, here = basename(fileURLToPath(import.meta.url));
            export {common};
            export {named} from './chosen.mjs';
            export default 'default';
        """,
        "chosen.mjs": "const value = 'for require'; export const named = 1; export {value as 'module.exports'};",
        "common.js": "module.exports = {common: 1};",
    },
}


def random_program(seed):
    """Modules that require, replace, evict and inspect each other. `fuel` ends every loop."""
    chance = random.Random(seed)
    count = chance.randint(3, 8)

    def statement(own, lowest):
        other = f"./m{chance.randrange(lowest, count)}"
        return chance.choice(
            [
                f"attempt(() => Object.keys(require('{other}')));",
                f"attempt(() => Object.keys(require('{other}')));",
                f"exports.from{own} = Object.keys(require('{other}.js')).length;",
                f"attempt(() => Object.keys(require(require.resolve('{other}').slice(0, -3))));",
                f"attempt(() => Object.keys(module.require('{other}') && require('{other}')));",
                f"module.exports = {{replaced{own}: 1}};",
                f"exports.set{chance.randrange(9)} = 1;",
                f"if (fuel-- > 0) delete require.cache[require.resolve('{other}')];",
                f"require.cache[require.resolve('{other}')] ??= {{id: 'mock', exports: {{mock: 1}}, loaded: true}};",
                f"if (fuel-- > 0 && fuel % 2) throw new Error('from {own}');",
                f"say(require.cache[require.resolve('{other}')]?.loaded);",
                "describe(module);",
            ]
        )

    # Modules from `split` on require only each other, so the base need not take all of them.
    split = chance.randrange(count)
    files = {}
    for own in range(count):
        body = [statement(own, split if own >= split else 0) for _ in range(chance.randint(2, 6))]
        files[f"m{own}.js"] = "\n".join([f"say('running {own}');", *body])
    calls = [f"attempt(() => require('./m{chance.randrange(count)}'));" for _ in range(5)]
    files["main.js"] = "\n".join(["global.fuel = 6;", *calls, "describe(module);"])
    files["base.js"] = f"global.fuel = 3; attempt(() => require('./m{split}'));"
    return files


ALL = PROGRAMS | {f"random{seed}": random_program(seed) for seed in range(60)}
SETTINGS = {"minified": {}, "paths": {"module_ids": "path", "mode": "development"}}


def by_program(output):
    sections = {}
    for section in output.split("=== ")[1:]:
        name, _, text = section.partition("\n")
        sections[name] = sections.get(name, "") + text
    return sections


@pytest.fixture(scope="module")
def expected(workspace):
    def runs(file):
        names = [name for name in ALL if file in ALL[name]]
        return "".join(f"say('=== {name}'); require('./{name}/{file}');\n" for name in names)

    workspace.write({f"{name}/{path}": text for name in ALL for path, text in ALL[name].items()})
    targets = {}
    for name, settings in SETTINGS.items():
        targets[f"{name}_base"] = {
            "rule": "base_bundle",
            "entry": "base.js",
            "platform": "node",
            **settings,
        }
        targets[name] = {"rule": "business_bundle", "entry": "main.js", "base": f":{name}_base"}
    workspace.write(
        {
            "BUILD.yaml": json.dumps({"targets": targets}),
            "base.js": PRELUDE + runs("base.js"),
            "main.js": runs("main.js")
            + "say('=== entry'); describe(module); say(require.main === module);",
        }
    )
    workspace.build("//:all")
    sections = by_program(node("-r", "./base.js", "main.js", cwd=workspace.root))
    assert sections.keys() == {*ALL, "entry"}
    return sections


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.parametrize("place", ["in the workspace", "with no sources"])
def test_programs_print_what_node_prints(workspace, expected, tmp_path, name, place):
    bundles = [workspace.output(f"//:{name}_base"), workspace.output(f"//:{name}")]
    if place == "with no sources":
        bundles = [shutil.copy(bundle, tmp_path) for bundle in bundles]
    actual = by_program(node("-r", *bundles, cwd=tmp_path))
    for program, text in expected.items():
        assert actual[program] == text, program


def test_both_bundles_carry_random_modules(workspace, expected):
    for label in ("//:minified_base", "//:minified"):
        modules = json.loads(workspace.output(label, "manifest.json").read_text())["modules"]
        assert sum(m["path"].startswith("random") and m["path"][-4].isdigit() for m in modules) > 80
