"""Metro configs in tiny apps that have no Metro."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsbuild_toolchain.metro_config.location import stock_framework
from support.npm import REFERENCE_APP, installed
from support.project import Project


def printed(app, *arguments, **options):
    app.build("//:app", *arguments, **options)
    return app.execute("//:app").split()


def exporting(**files):
    return {name: f"module.exports = {json.dumps(value)};" for name, value in files.items()}


def says(*names):
    """Files that each export their own path."""
    return exporting(**{name: name for name in names})


def logging(*specifiers):
    return "".join(f"console.log(require({json.dumps(text)}));\n" for text in specifiers)


def test_the_resolver_settings_choose_the_files(app):
    app.write(
        {
            "metro.config.js": r"""
                const path = require('path');
                const escape = text => text.replace(/[^\w]/g, '\\$&');
                module.exports = {
                  resolver: {
                    sourceExts: ['e2e.js', 'js', 'json'],
                    resolverMainFields: ['mine', 'main'],
                    unstable_conditionNames: ['brand'],
                    unstable_conditionsByPlatform: {ios: ['apple']},
                    extraNodeModules: {shared: path.join(__dirname, 'lib')},
                    nodeModulesPaths: [path.join(__dirname, 'vendor')],
                    blockList: [new RegExp(`^${escape(__dirname)}/(?<name>old)\\.ios\\.js$`), /UPPER\.ios/i],
                  },
                };
            """,
            "index.js": logging(
                "./api", "fields", "mapped", "mapped/os", "shared/a", "far", "./old", "./upper"
            ),
            "node_modules/fields/package.json": {"mine": "mine.js", "react-native": "no.js"},
            "node_modules/mapped/package.json": {
                "exports": {
                    ".": {"react-native": "./no.js", "brand": "./brand.js"},
                    "./os": {"apple": "./apple.js", "default": "./no.js"},
                }
            },
            **says("api.js", "api.e2e.js", "lib/a.js", "vendor/far/index.js"),
            **says("old.js", "old.ios.js", "upper.js", "upper.ios.js"),
            **says("node_modules/fields/mine.js", "node_modules/fields/no.js"),
            **says(*(f"node_modules/mapped/{name}.js" for name in ("no", "brand", "apple"))),
        }
    )
    expected = [
        "api.e2e.js",
        "node_modules/fields/mine.js",
        "node_modules/mapped/brand.js",
        "node_modules/mapped/apple.js",
        "lib/a.js",
        "vendor/far/index.js",
        "old.js",
        "upper.js",
    ]
    assert printed(app) == expected

    # No path of the first checkout is in what was remembered.
    other = Project(app.root.with_name("other checkout"), app.cache)
    shutil.copytree(app.root, other.root, ignore=shutil.ignore_patterns("jsbuild-out"))
    assert other.statuses("//:app") == {"//:app": "cached"}
    other.write(exporting(**{"old.js": "edited"}))
    assert printed(other) == [*expected[:-2], "edited", "upper.js"]


SETTING = "{resolver: {sourceExts: [flavour + '.js', 'js']}}"
COMMONJS = "const flavour = require('./flavour.cjs');\nmodule.exports = "


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("metro.config.cjs", f"{COMMONJS}async base => ({{...base, ...{SETTING}}});"),
        ("metro.config.js", f"{COMMONJS}Promise.resolve({SETTING});"),
        ("metro.config.mjs", f"import flavour from './flavour.cjs';\nexport default {SETTING};"),
        (
            "metro.config.mjs",
            f"const {{flavour}} = await import('./flavour.mjs');\nexport default {SETTING};",
        ),
    ],
    ids=["function", "promise", "module", "top-level-await"],
)
def test_each_form_of_config_is_loaded_again_when_what_it_read_changes(app, name, text):
    app.write({name: text, "index.js": logging("./a"), **says("a.js", "a.red.js", "a.blue.js")})
    for flavour in ("red", "blue"):
        app.write(exporting(**{"flavour.cjs": flavour}))
        app.write({"flavour.mjs": f"export const flavour = '{flavour}';"})
        assert printed(app) == [f"a.{flavour}.js"]


def test_configs_that_are_data_and_one_that_the_target_names(app):
    def config(flavour):
        return {"resolver": {"sourceExts": [f"{flavour}.js", "js"]}}

    app.write({"index.js": logging("./a"), **says("a.js", "a.1.js", "a.2.js", "a.3.js")})
    assert printed(app) == ["a.js"]
    assert printed(app.write({"package.json": {"metro": config(1)}})) == ["a.1.js"]
    assert printed(app.write({"metro.config.json": config(2)})) == ["a.2.js"]
    build = (
        "targets: {app: {rule: base_bundle, entry: index.js, platform: ios, metro_config: x.json}}"
    )
    assert printed(app.write({"x.json": config(3), "BUILD.yaml": build})) == ["a.3.js"]


RESOLVE_REQUEST = """
    const path = require('path');
    module.exports = {resolver: {
      extraNodeModules: new Proxy({}, {get: (_, name) => path.join(__dirname, 'spare', name)}),
      resolveRequest(context, name, platform) {
        if (name === 'file') return {type: 'sourceFile', filePath: path.join(__dirname, `${platform}.js`)};
        if (name === 'nothing') return {type: 'empty'};
        if (name === 'thrown') throw new Error('not here');
        if (name === 'forgotten') return;
        if (name.startsWith('~/')) name = path.join(__dirname, 'src', name.slice(2));
        if (name === 'legacy') context = {...context, unstable_enablePackageExports: false};
        if (name === 'kind') name = context.isESMImport ? './src/esm' : './src/cjs';
        if (name === 'probed') {
          name = context.doesFileExist(path.join(path.dirname(context.originModulePath), 'flag')) ? './src/on' : './src/off';
        }
        try {
          return context.resolveRequest(context, name + '.brand', platform);
        } catch {
          return context.resolveRequest(context, name, platform);
        }
      },
    }};
"""


def test_resolve_request_decides_and_is_asked_again_when_its_inputs_change(app):
    specifiers = ("file", "nothing", "~/a", "legacy", "kind", "probed", "proxied", "aliased")
    app.write(
        {
            "BUILD.yaml": """
                targets:
                  app: {rule: base_bundle, entry: index.js, platform: ios, alias: {aliased: ./ios}}
            """,
            "metro.config.js": RESOLVE_REQUEST,
            "index.js": "import kind from 'kind'; console.log(kind);\n"
            + logging(*specifiers)
            + "try { require('thrown') } catch { console.log('optional') }",
            "node_modules/legacy/package.json": {"main": "main.js", "exports": "./new.js"},
            **says("node_modules/legacy/main.js", "node_modules/legacy/new.js", "ios.js"),
            **says(*(f"src/{name}.js" for name in ("a", "esm", "cjs", "on", "off"))),
            **says("spare/proxied/index.js"),
        }
    )
    assert printed(app) == [
        *("src/esm.js", "ios.js", "{}", "src/a.js", "node_modules/legacy/main.js", "src/cjs.js"),
        *("src/off.js", "spare/proxied/index.js", "ios.js", "optional"),
    ]
    after = printed(app.write({"flag": "", **says("src/a.brand.js")}))
    assert (after[3], after[6]) == ("src/a.brand.js", "src/on.js")

    message = app.write({"index.js": logging("thrown", "forgotten", "~/b")}).error("//:app")
    assert 'index.js:1:21: cannot resolve "thrown": resolveRequest in metro.config.js' in message
    assert "threw: not here" in message
    assert "returned no resolution" in message
    assert "tried src/b" in message


def test_an_edit_runs_neither_the_config_nor_resolve_request_again(app):
    # Each evaluation picks its own file, so a second one would show.
    app.write(
        {
            "metro.config.js": """
                const pick = `./picks/${Math.floor(Math.random() * 200)}`;
                module.exports = {resolver: {resolveRequest: (c, _, p) => c.resolveRequest(c, pick, p)}};
            """,
            "index.js": logging("anything"),
            **says(*(f"picks/{number}.js" for number in range(200))),
        }
    )
    first = printed(app)
    assert printed(app.write({"index.js": logging("anything") + "console.log(1)"})) == [*first, "1"]


def test_polyfills_and_modules_before_main_run_first(app):
    names = ("polyfill", "named", "setup", "unused")
    app.write(
        {
            "metro.config.js": """
                module.exports = {serializer: {
                  getPolyfills: ({platform}) => [require.resolve(`./polyfill.${platform}.js`)],
                  polyfillModuleNames: [require.resolve('./named.ios.js')],
                  getModulesRunBeforeMainModule: () => ['setup', 'unused'].map(n => require.resolve(`./${n}.ios.js`)),
                  createModuleIdFactory: () => path => path,
                  processModuleFilter: () => false,
                }};
            """,
            "index.js": "console.log('main'); globalThis.later = () => require('./setup');",
            **{f"{name}.ios.js": f"console.log('{name}');" for name in names},
        }
    )
    assert "unused.ios.js is in getModulesRunBeforeMainModule" in app.run("//:app").stderr
    assert printed(app) == ["polyfill", "named", "setup", "main"]

    # An older React Native's command overrules the list.
    older = "node_modules/@react-native/metro-config"
    app.write({f"{older}/package.json": {}, f"{older}/index.js": ""})
    assert printed(app) == ["polyfill", "named", "main"]


def test_transform_options_decide_what_is_inlined_unless_the_target_does(app):
    def config(transform):
        options = f"async () => ({{transform: {transform}}})"
        return {
            "metro.config.js": f"module.exports = {{transformer: {{getTransformOptions: {options}}}}};"
        }

    app.write(
        {
            "index.js": """
                import {a} from './a'; import {b} from './b'; import './eager';
                console.log('main'); globalThis.later = () => [a, b];
            """,
            "eager.js": "import {c} from './c'; globalThis.use = () => c;",
            **{f"{name}.js": f"console.log('{name}');" for name in "abc"},
        }
    )
    lists = "{inlineRequires: {blockList: {[require.resolve('./eager')]: true}}, nonInlinedRequires: ['./b']}"
    assert printed(app.write(config(lists))) == ["b", "c", "main"]
    assert printed(app.write(config("{inlineRequires: false}"))) == ["a", "b", "c", "main"]
    build = (
        "targets: {app: {rule: base_bundle, entry: index.js, platform: ios, inline_requires: true}}"
    )
    assert printed(app.write({"BUILD.yaml": build})) == ["main"]


def test_asset_settings_and_plugins_change_the_module_and_the_files(app):
    app.write(
        {
            "metro.config.js": """
                module.exports = {
                  projectRoot: __dirname + '/src',
                  resolver: {assetExts: ['bin']},
                  transformer: {assetPlugins: ['../plugin'], assetRegistryPath: require.resolve('./registry')},
                };
            """,
            "plugin.js": """
                module.exports = async data => {
                  const text = require('fs').readFileSync(data.files[0], 'utf8');
                  return {...data, text, name: `${data.name}-${text}`};
                };
            """,
            "registry.js": "exports.registerAsset = data => data;",
            "index.js": """
                const {text, httpServerLocation, files} = require('./src/data/model.bin');
                console.log(text, httpServerLocation, files);
            """,
        }
    )
    for text in ("one", "two"):
        assert printed(app.write({"src/data/model.bin": text})) == [
            text,
            "/assets/data",
            "undefined",
        ]
        assert app.output("//:app", f"assets/assets/data/model-{text}.bin").read_text() == text


def test_settings_that_would_change_the_bundle_fail_by_name(app):
    config = """
        module.exports = {
          server: {port: 1}, watcher: {}, cacheVersion: '2', maxWorkers: 1, reporter: {update() {}},
          resolver: {useWatchman: false},
        };
        if (%s) Object.assign(module.exports, {
          transformerPath: 'x',
          serializer: {customSerializer() {}},
          transformer: {minifierConfig: {keep_fnames: true}, globalPrefix: 'x'},
        });
    """
    app.write({"index.js": "console.log(1)", "metro.config.js": config % "true"})
    named = [line.split(":")[0].strip() for line in app.error("//:app").splitlines()]
    assert [
        name for name in named if name.startswith(("transformer", "serializer", "resolver"))
    ] == [
        "serializer.customSerializer",
        "transformer.globalPrefix",
        "transformer.minifierConfig",
        "transformerPath",
    ]
    assert printed(app.write({"metro.config.js": config % "!process.env.JSBUILD"})) == ["1"]


def test_defaults_pass_from_an_older_metro_which_hides_its_files_and_makes_a_cache(app):
    package = "node_modules/@react-native/metro-config"
    app.write(
        {
            f"{package}/package.json": {"exports": "./index.js"},
            f"{package}/index.js": """
                exports.getDefaultConfig = () => {
                  require('fs').mkdirSync(require('os').tmpdir() + '/metro-cache/00', {recursive: true});
                  return {transformer: {publicPath: '/assets'}};
                };
            """,
            "metro.config.js": """
                const base = require('@react-native/metro-config').getDefaultConfig(__dirname);
                module.exports = {...base, resolver: {sourceExts: ['x.js', 'js']}};
            """,
            "index.js": logging("./a"),
            **says("a.js", "a.x.js"),
        }
    )
    assert printed(app) == ["a.x.js"]
    other = Project(app.root.with_name("other"), app.cache)
    shutil.copytree(app.root, other.root, ignore=shutil.ignore_patterns("jsbuild-out"))
    assert other.statuses("//:app") == {"//:app": "cached"}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("require('./gone')", "Cannot find module './gone'"),
        ("const a = null;\na.b;", "(reading 'b')\n  at metro.config.js:2\n"),
        ("1;\n2;\nno code", "at metro.config.js:3\n"),
        ("module.exports = 3", "it must export an object"),
        ("exports.resolver = {sourceExts: 'js'}", "resolver.sourceExts must be a list of strings"),
        ("exports.watchFolders = [__dirname + '/../lib']", "sandbox: {read: [../lib]}"),
    ],
)
def test_a_config_that_cannot_be_used_says_why(app, text, said):
    message = app.write({"index.js": "", "metro.config.js": text}).error("//:app")
    assert "metro.config.js: " in message
    assert said in message


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("packages/shop/babel.config.js", "app"),
        ("babel.config.js", "app"),
        ("metro.config.js", "app"),
        ("packages/shop/metro.config.js", "plain"),
    ],
)
def test_a_teams_package_is_built_with_the_apps_configs(project, config, expected):
    base = "targets: {base: {rule: base_bundle, entry: base.js, platform: ios}}"
    shop = "targets: {shop: {rule: business_bundle, entry: index.js, base: //mobile:base}}"
    project.write(
        {
            "mobile/BUILD.yaml": base,
            "mobile/base.js": "",
            "mobile/metro.config.js": "exports.resolver = {sourceExts: ['app.js', 'js']};",
            "packages/shop/BUILD.yaml": shop,
            "packages/shop/index.js": logging("./a"),
            **exporting(**{"packages/shop/a.js": "plain", "packages/shop/a.app.js": "app"}),
            config: "module.exports = {};",
        }
    ).build("//...")
    assert project.execute("//mobile:base", "//packages/shop:shop").split() == [expected]


def test_an_app_with_no_configs_does_not_take_its_monorepos_babel_config(project):
    project.write(
        {
            "babel.config.js": "throw new Error('for the tests of other packages');",
            "mobile/package.json": {},
            "mobile/app.json": {},
            "mobile/BUILD.yaml": "targets: {a: {rule: base_bundle, entry: a.js, platform: ios}}",
            "mobile/a.js": "console.log(1)",
        }
    ).build("//mobile:a")
    assert project.execute("//mobile:a") == "1\n"


def test_nativewind_is_refused_before_it_writes(app):
    wrapper = "exports.withNativeWind = () => require('fs').writeFileSync('styles.js', '');"
    config = "module.exports = require('nativewind/dist/metro').withNativeWind({});"
    app.write({"node_modules/nativewind/dist/metro/index.js": wrapper, "metro.config.js": config})
    assert "withNativeWind is not supported" in app.write({"index.js": ""}).error("//:app")


def test_require_context_lists_a_folder_and_sees_new_files(app):
    app.write(
        {
            "index.js": r"""
                const all = require.context('./pages', true, /^(?!.*skip).*\.JS$/i);
                const top = require.context('./pages', false);
                const lazy = require.context('.', false, /other/, 'lazy');
                const none = require.context('./absent');
                console.log(all.keys().join(), all('./deep/c.js'), top.keys().join(), none.keys().length);
                try { none('./a.js') } catch (error) { console.log(error.code) }
                lazy('./other.js').then(module => console.log(module.default));
            """,
            **says("pages/b.js", "pages/skip.js", "pages/deep/c.js", "pages/__tests__/t.js"),
            **says("other.js", "pages/notes.txt"),
        }
    )
    assert printed(app) == [
        *("./b.js,./deep/c.js", "pages/deep/c.js", "./b.js,./skip.js", "0"),
        *("MODULE_NOT_FOUND", "other.js"),
    ]
    assert printed(app.write(says("pages/deep/a.js")))[0] == "./b.js,./deep/a.js,./deep/c.js"


def test_an_entry_may_be_a_package(project):
    project.write(
        {
            "app/BUILD.yaml": "targets: {app: {rule: base_bundle, entry: router/entry, platform: ios}}",
            "node_modules/router/entry.js": "console.log('routed')",
        }
    ).build("//app:app")
    assert project.execute("//app:app") == "routed\n"


STOCK = [
    *("const", "{", "getDefaultConfig", ",", "mergeConfig", "}", "=", "require", "("),
    *('"@react-native/metro-config"', ")", ";", "const", "config", "=", "{", "}", ";"),
    *("module", ".", "exports", "=", "mergeConfig", "(", "getDefaultConfig", "(", "__dirname", ")"),
    *(",", "config", ")", ";"),
]
GAPS = st.sampled_from([" ", "\r\n", "\t", " /* it's {a: 1} */ ", " // don't\n", "/**\n * é\n */"])


@given(st.lists(GAPS, min_size=len(STOCK), max_size=len(STOCK)))
def test_the_stock_config_is_known_in_any_layout_and_no_other_is(gaps):
    def written(tokens):
        return "".join(gap + token for gap, token in zip(gaps, tokens, strict=True)).encode()

    assert stock_framework(written(STOCK)) == "react-native"
    for index, other in [(15, "{resolver: {}"), (17, "; config.x = 1;"), (26, "'..'")]:
        assert stock_framework(written([*STOCK[:index], other, *STOCK[index + 1 :]])) is None


def test_the_stock_config_is_never_run(app):
    app.write(
        {
            "metro.config.js": " ".join(STOCK),
            "node_modules/@react-native/metro-config/index.js": "throw new Error('loaded')",
            "index.js": "console.log(1)",
        }
    )
    assert printed(app) == ["1"]


def test_a_hook_sees_no_variable_that_the_babel_config_sets(app, tmp_path):
    (tmp_path / "node_modules").symlink_to(installed(REFERENCE_APP) / "node_modules")
    app.write(
        {
            "babel.config.js": "process.env.BRAND = 'blue'; exports.plugins = [() => ({})];",
            "metro.config.js": """
                const early = process.env.BRAND ?? 'red';
                const pick = name => './' + (name === 'early' ? early : process.env.BRAND ?? 'red');
                exports.resolver = {resolveRequest: (c, name, p) => c.resolveRequest(c, pick(name), p)};
            """,
            "index.js": "",
            **exporting(**{"red.js": "red", "blue.js": "blue"}),
        }
    ).build("//:app")
    app.write({"index.js": "console.log(require('early'), require('late'))"})
    assert printed(app, "-j1") == ["red", "red"]
