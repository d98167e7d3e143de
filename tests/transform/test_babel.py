"""The app's Babel config is honoured, and no result outlives what it was made from."""

import json
import shutil
import subprocess
from contextlib import suppress

import pytest

from jsbuild_engine.errors import BuildError, InputChangedError
from jsbuild_engine.observation import LOCATION, Disk
from jsbuild_toolchain.transform.pool import POOL
from support.compiler import Compiler
from support.npm import REPOSITORY, installed
from support.project import Project

PRESET = "module:@react-native/babel-preset"
# Replaces the string "WORD" with what `word` evaluates to, for each file.
PLUGIN = """() => ({visitor: {StringLiteral(path, state) {
  if (path.node.value === 'WORD') path.node.value = String(%s);
}}})"""


@pytest.fixture(scope="module")
def installed_app(tmp_path_factory):
    """A workspace with Babel and the popular plugins. Copying them once keeps the tests quick."""
    root = tmp_path_factory.mktemp("babel") / "workspace"
    root.mkdir()
    packages = installed(REPOSITORY / "tests" / "apps" / "second") / "node_modules"
    subprocess.run(["cp", "-al", packages, root], check=True)
    return root


@pytest.fixture
def app(installed_app, tmp_path):
    for path in installed_app.iterdir():
        if path.name != "node_modules":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return Compiler(Project(installed_app, tmp_path / "cache")).write({"package.json": {}})


@pytest.fixture
def requests(monkeypatch):
    """The requests that reach Node."""
    sent, run = [], POOL.run

    def spy(task, *rest):
        sent.append(json.loads(task.message[8 : 8 + int.from_bytes(task.message[:4])]))
        run(task, *rest)

    monkeypatch.setattr(POOL, "run", spy)
    return sent


def config(*plugins, **more):
    return {"babel.config.json": {"presets": [PRESET], "plugins": plugins, **more}}


def words(app, *names, **options):
    """What each file's "WORD" became."""
    results = app.write(dict.fromkeys(names, "log('WORD')")).results(*names, **options)
    for result in results.values():
        assert not isinstance(result, BuildError), result
    return [results[name].code.split("`")[1] for name in names]


def test_known_plugins_run_only_where_they_are_needed(app, requests):
    app.write(
        config(
            ["module-resolver", {"root": ["./src"], "alias": {"@": "./src"}}],
            "module:react-native-dotenv",
            ["@babel/plugin-proposal-decorators", {"version": "legacy"}],
            "@babel/plugin-transform-export-namespace-from",
            ["transform-remove-console", {"exclude": ["error"]}],
            "react-native-worklets/plugin",
        )
        | {
            ".env": "API=one",
            "a.js": """
                import '@/env.ts'; import 'decorated.ts'; import './src/inline.js';
                import './src/worklet.ts';
                console.log(log('removed')); console.warn.call(console, 1);
                globalThis.console ??= {};
                console.error = () => 'kept';
                log(console.info(), console.error(), [1].map(console.log));
            """,
            "src/env.ts": "import {API} from '@env'; log(API as string, process.env.API)",
            "src/decorated.ts": """
                const twice = (_, __, d: any) => ({initializer: () => d.initializer() * 2});
                class A {
                  @twice n = 2;
                }
                log(new A().n);
            """,
            "src/inline.js": "const d = () => {}; class B { @d m() { return 1 } } log(new B().m())",
            "src/worklet.ts": """
                const n: number = 1;
                function w(a: number) { 'worklet'; return a + n }
                log(w(1), (w as any).__closure);
            """,
        }
    )
    lines = app.run("a.js")
    assert lines == ['"one" "one"', "4", "1", '2 {"n":1}', ' "kept" [null]']
    through_babel = {r["file"].rpartition("/")[2] for r in requests if "babel" in r}
    assert through_babel == {"env.ts", "decorated.ts", "inline.js", "worklet.ts"}
    assert app.job.warnings == []

    app.write({"src/inline.js": "log(1)"}).run("a.js")
    requests.clear()
    assert app.run("a.js") == lines
    assert requests == []

    app.write({"src/inline.js": "log(2)"}).run("a.js")
    assert [(r["operation"], "project" in r) for r in requests] == [("compile", False)]

    assert app.write({".env": "API=two"}).run("a.js")[0] == '"two" "two"'
    assert app.write({".env.production": "API=new"}).run("a.js")[0] == '"new" "new"'
    assert app.run("a.js", env={"API": "set"})[0] == '"set" "set"'


def test_a_package_goes_through_babel_only_for_a_real_decorator(app, requests):
    files = {
        "node_modules/marked/member.ts": "const d = () => { log(1) };\nclass A {\n@d n = 1 }",
        "node_modules/marked/class.ts": "const d = () => { log(2) };\n@d export class A {}",
        "node_modules/marked/plain.js": "const d = () => { log(3) };\n@d class A {}",
        "node_modules/marked/comment.js": "/*\n@example\n*/ log(4)",
    }
    decorators = ["@babel/plugin-proposal-decorators", {"version": "legacy"}]
    imports = "".join(f"import './{name}';" for name in files)
    assert app.write(config(decorators) | files | {"a.js": imports}).run("a.js") == list("1234")
    through_babel = {r["file"].rpartition("/")[2] for r in requests if "babel" in r}
    assert through_babel == {"member.ts", "class.ts", "plain.js"}


def test_an_unknown_plugin_runs_everywhere_and_says_so(app):
    app.write(config("./plugin.js") | {"plugin.js": "module.exports = " + PLUGIN % "1"})
    assert words(app, "a.js", "src/b.ts") == ["1", "1"]
    [warning] = app.job.warnings
    assert "every file" in warning and "./plugin.js" in warning


@pytest.mark.parametrize(
    ("word", "before", "after"),
    [
        ("require('./w')", {"w.json": '"1"'}, {"w.json": '"2"'}),
        ("require('./w')", {"w.json": '"1"'}, {"w.js": "module.exports = 2"}),
        ("require('fs').readFileSync('w')", {"w": "1"}, {"w": "2"}),
        ("globalThis.w ??= require('fs').readFileSync('w')", {"w": "1"}, {"w": "2"}),
        ("require('fs').existsSync('w') ? 2 : 1", {}, {"w": ""}),
        ("require('fs').readdirSync('w').length", {"w/a": ""}, {"w/b": ""}),
        ("1", {}, {"plugin.js": "module.exports = " + PLUGIN % "2"}),
    ],
)
def test_what_a_plugin_reads_is_an_input(app, word, before, after):
    files = {"plugin.js": "module.exports = " + PLUGIN % word}
    app.write({".babelrc": {"plugins": ["./plugin.js"]}} | files | before)
    assert words(app, "a.js", "b.js", jobs=1) == ["1", "1"]
    observations = app.job.files.observations()
    assert words(app, "a.js", "b.js") == ["1", "1"] and app.transformed == 0
    assert Disk(str(app.project.root)).confirm(observations)
    app.write(after)
    assert not Disk(str(app.project.root)).confirm(observations)
    assert words(app, "b.js", "a.js") == ["2", "2"]


@pytest.mark.parametrize(
    ("word", "before", "added"),
    [
        ("require('fs').readFileSync('w')", {"w": "1"}, "w"),
        ("require('fs').existsSync('w') ? 2 : 1", {}, "w"),
        ("require('fs').readdirSync('w').length", {"w/a": ""}, "w/b"),
    ],
)
def test_a_change_between_two_of_a_plugins_reads_is_forgotten_once_undone(app, word, before, added):
    root, files = app.project.root, dict.fromkeys(("a.js", "b.js"), "log('WORD')")
    plugin = {"plugin.js": "module.exports = " + PLUGIN % word}
    app.write({".babelrc": {"plugins": ["./plugin.js"]}} | plugin | before | files)
    transformer = app.start(jobs=1)
    transformer.submit(f"{root}/a.js")
    transformer.next()
    app.write({added: "2"})
    transformer.submit(f"{root}/b.js")
    with suppress(InputChangedError):  # The engine starts such a build again.
        transformer.next()
    (root / added).unlink()
    assert words(app.write(before), "a.js", "b.js") == ["1", "1"]


def test_a_folder_that_is_gone_when_a_plugin_looks_counts_again_once_it_is_back(app):
    root, word = app.project.root, "require('fs').existsSync('w') ? 1 : 2"
    files = {"plugin.js": "module.exports = " + PLUGIN % word, "w/a": "", "a.js": "log('WORD')"}
    transformer = app.write({".babelrc": {"plugins": ["./plugin.js"]}} | files).start(jobs=1)
    shutil.rmtree(root / "w")
    transformer.submit(f"{root}/a.js")
    with suppress(InputChangedError):
        transformer.next()
    assert words(app.write(files), "a.js") == ["1"]


def point(link, target):
    link.unlink(missing_ok=True)
    link.symlink_to(target)


def test_a_warm_worker_follows_a_link_that_has_moved(app):
    link = app.project.root / "plugin.js"
    plugins = {f"{n}.js": "module.exports = " + PLUGIN % n for n in "12"}
    app.write({".babelrc": {"plugins": ["./plugin.js"]}} | plugins)
    for name in "121":
        point(link, f"{name}.js")
        assert words(app, "a.js", jobs=1) == [name]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("babel.config.mjs", "import w from './own/w.mjs'; export default {plugins: [%s]}"),
        (
            "babel.config.js",
            "exports.plugins = [() => import('./own/w.mjs').then(({default: w}) => (%s)())]",
        ),
    ],
)
def test_the_way_to_what_a_config_imports_is_an_input(app, name, source):
    def package(main):
        return {"own/node_modules/w/package.json": {"exports": f"./{main}.mjs"}}

    app.write({name: source % (PLUGIN % "w"), "own/one.mjs": "export default 1"} | package(2))
    app.write({f"own/node_modules/w/{n}.mjs": f"export default {n}" for n in "23"})
    app.write({"own/other.mjs": "export {default} from 'w'"})
    point(app.project.root / "own/w.mjs", "one.mjs")
    assert words(app, "a.js") == ["1"]
    point(app.project.root / "own/w.mjs", "other.mjs")
    assert words(app, "a.js") == ["2"]
    assert words(app.write(package(3)), "a.js") == ["3"]


def test_what_an_es_module_imports_is_an_input(app):
    source = "import w from './lib/w.mjs'; export default {plugins: [%s]}" % (PLUGIN % "w")
    files = {"lib/w.mjs": "export {default} from './v.mjs'", "lib/v.mjs": "export default 1"}
    assert words(app.write({"babel.config.mjs": source} | files), "a.js") == ["1"]
    assert words(app.write({"lib/v.mjs": "export default 2"}), "a.js") == ["2"]
    assert words(app.write({"babel.config.mjs": "export default {}"}), "a.js") == ["WORD"]


def test_caller_env_overrides_and_babelrc(app, monkeypatch):
    monkeypatch.setenv("SECRET", "leaked")
    word = "[api.caller(c => c.name + c.platform), api.env(), process.env.A, process.env.SECRET]"
    app.write(
        {
            "babel.config.js": f"""
                module.exports = api => {{
                  console.log('noise'); process.stdout.write('{{');
                  const word = {word};
                  return {{overrides: [{{test: /special/, plugins: [{PLUGIN % "word"}]}}]}};
                }}
            """,
            "own/.babelrc.js": f"exports.env = {{development: {{plugins: [{PLUGIN % 7}]}}}}",
        }
    )
    names = "special.js", "plain.js", "own/deep/a.js"
    assert words(app, *names, env={"A": "a"}) == ["metroios,production,a,", "WORD", "WORD"]
    assert app.job.warnings == []
    found = words(app, *names, platform="android", mode="development")
    assert found == ["metroandroid,development,,", "WORD", "7"]


def test_a_config_in_package_json_or_in_one_folder(app):
    app.write({"p.js": "module.exports = " + PLUGIN % "1", "in/.babelrc": {"plugins": ["../p.js"]}})
    assert words(app, "a.js", "in/a.js") == ["WORD", "1"]
    assert words(app.write({"package.json": {"babel": {"plugins": ["./p.js"]}}}), "a.js") == ["1"]


def test_output_with_an_absolute_path_belongs_to_its_checkout(app):
    app.write(config("react-native-worklets/plugin") | {"a.js": "log(() => { 'worklet' })"})
    for mode, tied in [("production", False), ("development", True), ("development", True)]:
        code = app.results("a.js", mode=mode)["a.js"].code
        assert (str(app.project.root) in code) is tied
        assert any(kind == LOCATION for kind, *_ in app.job.files.observations()) is tied


def test_transformer_babel(app):
    files = {
        "a.ts": "import {B} from './b.js';\nclass A extends B { y: number = 2 }\nlog(new A())",
        "b.js": "// @flow\nexport class B { x: number = 1 }",
    }
    assert app.write(files).run("a.ts", transformer="babel") == ['{"x":1,"y":2}']
    found = app.results("a.ts", transformer="babel")["a.ts"].dependencies
    kinds = {d.specifier: d.kind for d in found}
    assert (kinds["./b.js"], kinds["@babel/runtime/helpers/inherits"]) == ("import", "require")
    assert [d[3:6] for d in found if d.specifier == "./b.js"] == [(1, 17, ("B",))]
    assert app.error("let a;\nlet b = (;", transformer="babel").startswith("a.js:2:10: ")


@pytest.mark.parametrize("transformer", ["swc", "babel"])
def test_codegen(app, transformer):
    spec = """
        import type {HostComponent, ViewProps} from 'react-native';
        import {codegenNativeCommands, codegenNativeComponent} from 'react-native';
        interface Props extends ViewProps { title?: %s }
        type View = HostComponent<Props>;
        interface Calls { hide: (view: React.ElementRef<View>) => void }
        export const Commands = codegenNativeCommands<Calls>({supportedCommands: ['hide']});
        export default codegenNativeComponent<Props>('Banner');
    """
    compiled = app.compile(spec % "string", "BannerNativeComponent.ts", transformer=transformer)
    assert "Commands" in compiled.exports and "`hide`" in compiled.code
    assert "uiViewClassName:`Banner`,validAttributes:{title:!0}" in compiled.code
    assert compiled.registers_views
    assert "@react-native/codegen: " in app.error(spec % "symbol", "BannerNativeComponent.ts")


def test_a_broken_config_or_plugin_is_named_and_can_be_mended(app):
    app.write({"a.js": "", "babel.config.js": "module.exports = {plugins: ['./plugin.js']}"})
    with pytest.raises(
        BuildError, match=r"^babel.config.js: cannot load the Babel config\n.*plugin"
    ):
        app.results("a.js")
    app.write({"plugin.js": "module.exports = " + PLUGIN % "process.exit(3)"})
    results = app.write({"a.js": "log('WORD')", "b.js": "log(1)"}).results("a.js", "b.js", jobs=1)
    assert str(results["a.js"]).startswith("a.js: Node stopped with exit code 3")
    assert "log(1)" in results["b.js"].code
    app.write({"plugin.js": "module.exports = " + PLUGIN % "missing"})
    assert app.error("log('WORD')") == "a.js: Babel: missing is not defined"


def test_a_config_without_babel_installed(compiler):
    with pytest.raises(BuildError, match="@babel/core is needed and is not installed"):
        compiler.write({".babelrc": {}}).compile("")


def test_a_plugin_in_the_store_of_yarns_pnpm_linker_is_known(app):
    name = "@babel/plugin-transform-export-namespace-from"
    store = "sub/node_modules/.store/plugin-virtual-81ff3cfac1/package"
    app.write({f"{store}/package.json": {"name": name}, **config(f"./{store}/index.js")})
    app.write({f"{store}/index.js": "module.exports = " + PLUGIN % "'ran'"})
    assert words(app, "a.js") == ["WORD"]
