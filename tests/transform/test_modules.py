"""Imports, exports, requires and build-time constants."""

import json

import pytest

from jsbuild_engine.errors import BuildError


def needs(compiled):
    return {d.specifier: d for d in compiled.dependencies if d.kind != "helper"}


@pytest.mark.parametrize("inline_requires", [True, False])
def test_imports_and_exports(compiler, inline_requires):
    compiler.write(
        {
            "a.js": """
                log(hoisted());
                import main, {hoisted, count, bump, who, Made, 'odd name' as odd} from './b.js';
                import * as all from './all.js';
                import common, {named} from './common.js';
                import anonymous from './anonymous.js';
                import {Made as Lazy, who as tag} from './all.js';
                var exports = 1, module = 2, Object = {}, require = x => x;
                bump();
                log(main, count, {count}, who(), tag``, new Made().x, new Lazy().x, odd);
                log(globalThis.Object.keys(all).sort(), all.space.named, all.count, all.renamed);
                log(common, named, anonymous(), exports, module, require('./nothing'));
                try { count = 1 } catch (error) { log(error.message) }
                (function (count, {who = 5}) { log(count, who) })(9, {});
                export {exports as shadowed};
            """,
            "b.js": """
                export function hoisted() { return 'hoisted' }
                export let count = 0;
                export const bump = () => count++, {deep: [odd = 3]} = {deep: []};
                export function who() { 'use strict'; return typeof this }
                export class Made { x = 1 }
                export {odd as 'odd name'};
                export default (1, 2);
            """,
            "all.js": """
                export * from './b.js';
                export * as space from './common.js';
                export {default as renamed} from './b.js';
                export const hoisted = 'mine';
            """,
            "common.js": "exports.named = 'n'",
            "anonymous.js": "export default function () { return 'f' }",
        }
    )
    assert compiler.run("a.js", inline_requires=inline_requires) == [
        '"hoisted"',
        '2 1 {"count":1} "undefined" "undefined" 1 1 3',
        '["Made","bump","count","hoisted","odd","odd name","renamed","space","who"] "n" 1 2',
        '{"named":"n"} "n" "f" 1 2 "./nothing"',
        '"\\"count\\" is read-only."',
        "9 5",
    ]


def test_exports_can_be_patched_and_functions_cross_a_cycle(compiler):
    compiler.write(
        {
            "a.js": """
                import './b.js';
                import Text from './text.js';
                export function early() { return 'early' }
                require('./text.js').default = 'patched';
                log(Text);
            """,
            "b.js": "import {early} from './a.js'; log(early())",
            "text.js": "export default 'text'",
        }
    )
    assert compiler.run("a.js") == ['"early"', '"patched"']


@pytest.mark.parametrize("platform", ["ios", "node"])
def test_an_export_is_set_before_the_next_variable_of_its_statement(compiler, platform):
    compiler.write(
        {
            "a.js": """
                import {sum} from './b.js';
                export const one = 1, [two, three] = [2, 3], total = sum();
                log(total);
            """,
            "b.js": """
                import {one, two, three} from './a.js';
                export function sum() { return one + two + three }
            """,
        }
    )
    assert compiler.run("a.js", platform=platform) == ["6"]


def test_inline_requires_follow_metro(compiler):
    names = ["named", "default", "alias", "member", "pattern", "changed", "unused"]
    compiler.write({f"{name}.js": f"log('{name}'); exports.v = 1" for name in names})
    compiler.write(
        {
            "node_modules/react/index.js": "log('react')",
            "a.js": """
                import {v} from './named.js';
                import d from './default.js';
                import {useState} from 'react';
                import {u} from './unused.js';
                const alias = require('./alias.js'), member = require('./member.js').v;
                const {v: p} = require('./pattern.js');
                let changed = require('./changed.js');
                changed = 0;
                log('body');
                log(v + alias.v + member + p);
            """,
        }
    )
    order = [json.loads(line) for line in compiler.run("a.js")]
    eager, lazy = ["default", "react", "changed"], ["named", "alias", "member", "pattern"]
    assert order == [*eager, "body", *lazy, 4]


def test_a_name_for_an_inlined_name_is_read_late(compiler):
    compiler.write(
        {
            "a.js": """
                import './b.js';
                export const late = 'late';
                require('./b.js').report();
            """,
            "b.js": """
                import {late} from './a.js';
                const copy = late, whole = require('./a.js'), again = whole, member = again.late;
                const {late: taken, other = 'default'} = whole;
                export const early = late;
                export const report = () => log(copy, member, taken, other, typeof early);
            """,
        }
    )
    assert compiler.run("a.js") == ['"late" "late" "late" "default" "undefined"']


@pytest.mark.parametrize("platform", ["ios", "node"])
def test_a_member_that_is_patched_is_copied_first(compiler, platform):
    source = """
        const b = require('./b.js'), again = require('./b.js'), {f} = b, g = b.g;
        b.f = () => 'new ' + f();
        again.g = () => 'new ' + g();
        log(b.f(), b.g());
    """
    compiler.write({"a.js": source, "b.js": "exports.f = () => 'f'; exports.g = () => 'g'"})
    assert compiler.run("a.js", platform=platform, inline_requires=True) == ['"new f" "new g"']


def test_an_export_that_changes_is_a_plain_property(compiler):
    compiler.write(
        {
            "a.js": """
                'use strict';
                const b = require('./b.js');
                log(b);
                b.count = 'patched';
                b.looped = 'patched';
                log(b.count, b.looped, b.step(), b);
            """,
            "b.js": """first = 'early';
                export var first;
                export let count = 0, other, looped;
                export {count as alias};
                export function step(exports) { [other] = [count = 5]; return count++ }
                for (looped of [1]);
            """,
        }
    )
    assert compiler.run("a.js") == [
        '{"alias":0,"count":0,"first":"early","looped":1}',
        '"patched" "patched" 5 {"alias":6,"count":6,"first":"early","looped":"patched","other":5}',
    ]


def test_a_plain_import_and_export_need_no_helper(compiler):
    user = compiler.compile("import {printLog} from './utils'; printLog('x')")
    assert [d[:2] + d[3:6] for d in user.dependencies] == [
        ("./utils", "import", 1, 24, ("printLog",))
    ]
    library = compiler.compile("export function printLog() {}")
    assert (library.dependencies, library.exports) == ((), ("printLog",))


@pytest.mark.parametrize("minify", [True, False])
def test_dependencies(compiler, minify):
    source = """
        import {Platform} from 'react-native';
        import {used, unused, onlyInDev} from './names';
        export * from './star';
        used();
        if (__DEV__) onlyInDev(require('./dev'));
        if (process.env.NODE_ENV !== 'production') require('./test');
        if (Platform.OS === 'android') require('./android');
        use(Platform.select({ios: require('./ios'), default: require('./other')}));
        try { require('./optional'); require('./both') } catch {}
        require('./both');
        import('./lazy'); import('./handled').catch(use);
        const folder = './con';
        require(folder + `stant`);
        use(require.resolveWeak('./weak'), require.context('./pages', false, /\\.js$/i));
        use(function (require) { require('./shadowed') });
    """
    compiled = compiler.compile(source, minify=minify)
    context = json.dumps(["./pages", False, "\\.js$", "i", "sync"], separators=(",", ":"))
    assert {name: (d.kind, d.optional) for name, d in needs(compiled).items()} == {
        **dict.fromkeys(["react-native", "./names", "./star", "./lazy"], ("import", False)),
        **dict.fromkeys(["./ios", "./both", "./constant"], ("require", False)),
        "./optional": ("require", True),
        "./handled": ("import", True),
        "./weak": ("weak", False),
        context: ("context", False),
    }
    assert needs(compiled)["./names"].names == ("used",)
    assert [compiled.dependencies[i].specifier for i in compiled.star_exports] == ["./star"]


def test_types_are_not_imported_names(compiler):
    source = """
        import {Type, value} from './a';
        export {MaybeType} from './b';
        export interface Shape {}
        export const x: Type = value;
    """
    compiled = compiler.compile(source, "a.ts")
    assert {name: d.names for name, d in needs(compiled).items()} == {"./a": ("value",), "./b": ()}
    assert compiled.exports == ("MaybeType", "x")
    assert compiler.compile("export const a = 1; exports.b = 2").exports is None


def test_dynamic_import_gives_the_namespace(compiler):
    source = "var Promise = 0; import('./b.js').then(b => log(b.default, b.c))"
    compiler.write({"a.js": source, "b.js": "export default 1; export const c = 2"})
    assert compiler.run("a.js") == ["1 2"]


def test_computed_require_fails_in_the_app_and_throws_in_a_package(compiler):
    source = "try {\n  require(String(1))\n} catch (error) { log(error.message) }"
    assert compiler.error(source).startswith("a.js:2:3: require() needs one string")
    compiler.write({"node_modules/p/index.js": source})
    assert "Dynamic require defined at line 2" in compiler.run("node_modules/p/index.js")[0]
    assert compiler.compile("if (__DEV__) require(name)").dependencies == ()


def test_define_and_env(compiler):
    source = """
        log(VERSION, {VERSION}, config.api.url, process.env.KEY, process.env['KEY'], FLAGS.on);
        log(SUM * 2, typeof UNSET, import.meta.env.MODE);
        (function (VERSION, process) { log(VERSION, process.env.KEY) })(0, {env: {KEY: 'own'}});
        if (!FLAGS) require('./missing');
    """
    define = {
        "VERSION": "'1.0'",
        "config.api.url": '"u"',
        "FLAGS": "{on: true}",
        "SUM": "1 + 2 // three",
        "import.meta.env": "{MODE: 'm'}",
    }
    lines = compiler.write({"a.js": source}).run(
        "a.js", define=tuple(define.items()), env={"KEY": '"</script>\n$&'}
    )
    key = json.dumps('"</script>\n$&')
    assert lines == [
        f'"1.0" {{"VERSION":"1.0"}} "u" {key} {key} true',
        '6 "undefined" "m"',
        '0 "own"',
    ]


@pytest.mark.parametrize("expression", ["hello world", "", "1); evil(); (2", "1; 2"])
def test_a_bad_define_is_refused(compiler, expression):
    with pytest.raises(BuildError, match="define: the value of A is not a JavaScript expression"):
        compiler.start(define=(("A", expression),))


def test_platform_select(compiler):
    compiler.write(
        {
            "node_modules/react-native/index.js": "exports.Platform = {select: () => 'late'}",
            "a.js": """
                import {Platform as P} from 'react-native';
                const ios = 1, rest = {};
                log(P.OS, P.select({ios}), P.select({android: 1, native: 2, default: 3}));
                log(P.select({ios() { return P.OS }})(), P.select({web: 1}), P.select({...rest}));
                log((P => P.OS)({OS: 'own'}), require('react-native').Platform.OS);
            """,
        }
    )
    assert compiler.run("a.js") == ['"ios" 1 2', '"ios"  "late"', '"own" "ios"']


@pytest.mark.parametrize(
    ("source", "registers"),
    [
        ("import {requireNativeComponent as r} from 'react-native'; export default r('V')", True),
        ("module.exports = require('react-native').requireNativeComponent('V')", True),
        ("(0, _codegenNativeComponent.default)('V')", True),
        ("import * as NativeComponentRegistry from 'x'; NativeComponentRegistry.get('V')", True),
        ("// requireNativeComponent('V')\nlog('requireNativeComponent')", False),
    ],
)
def test_registers_views(compiler, source, registers):
    assert compiler.compile(source).registers_views is registers
