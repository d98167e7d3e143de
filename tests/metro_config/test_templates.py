"""Fresh apps from React Native's and Expo's templates, against what Metro made of them."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import templates
from support.project import Project


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Gives an app after `jsbuild init && jsbuild //...`, and that build's report."""
    with ThreadPoolExecutor() as pool:
        list(pool.map(templates.installed_template, templates.TEMPLATES))
    apps = {}

    def build(name):
        if name not in apps:
            folder = tmp_path_factory.mktemp(name)
            app = Project(templates.fresh_app(name, folder / "app"), folder / "cache")
            assert app.run("init", env=templates.environment()).returncode == 0
            apps[name] = app, app.build("//...", env=templates.environment())
        return apps[name]

    return build


def build_probe(app, files, env=None):
    """Adds a package whose index.js is bundled by the app's configs. Gives what that prints."""
    build = "targets: {it: {rule: base_bundle, entry: index.js, platform: ios}}"
    app.write({"probe/BUILD.yaml": build, **files})
    app.build("//probe:it", env={**templates.environment(), **(env or {})})
    return app.execute("//probe:it").split()


@pytest.mark.parametrize("platform", ["ios", "android"])
@pytest.mark.parametrize("name", templates.TEMPLATES)
def test_a_fresh_app_has_metros_modules_and_assets_and_renders_the_same(built, name, platform):
    app, _ = built(name)
    outputs = [
        app.output(f"//:app_{platform}", end) for end in (".bundle", ".bundle.map", "assets")
    ]
    for file, text in templates.observe(name, platform, app.root, *outputs).items():
        expected = (templates.expected_folder(name) / file).read_text()
        assert text.splitlines() == expected.splitlines(), file


def test_babel_sees_only_worklets_and_the_apps_components(built):
    assert "modules_through_babel" not in built("template")[1]["stats"]
    app, report = built("expo")
    assert report["stats"]["modules_through_babel"] < report["stats"]["modules_transformed"] / 8
    sources = json.loads(app.output("//:app_ios", ".bundle.map").read_text())["sources"]
    assert "node_modules/react/compiler-runtime.js" in sources


@pytest.mark.parametrize("name", templates.TEMPLATES)
def test_the_frameworks_own_defaults_give_the_bundle_that_ours_do(built, name, tmp_path):
    original, _ = built(name)
    app = Project(templates.fresh_app(name, tmp_path / "app"), original.cache)
    package = "expo/metro-config" if name == "expo" else "@react-native/metro-config"
    app.write({file: (original.root / file).read_text() for file in ("WORKSPACE", "BUILD.yaml")})
    config = f"""
        const config = require('{package}').getDefaultConfig(__dirname);
        config.resolver.resolveRequest = (context, ...rest) => context.resolveRequest(context, ...rest);
        module.exports = config;
    """
    app.write({"metro.config.js": config}).build("//:app_ios", env=templates.environment())
    assert app.output("//:app_ios").read_bytes() == original.output("//:app_ios").read_bytes()

    changed = "config.serializer.getRunModuleStatement = id => `run(${id})`;"
    message = app.write({"metro.config.js": config + changed}).error(
        "//:app_ios", env=templates.environment()
    )
    assert re.findall(r"^ +(\w+\.\w+): ", message, re.MULTILINE) == [
        "serializer.getRunModuleStatement"
    ]


@pytest.fixture
def expo(tmp_path):
    app = Project(templates.fresh_app("expo", tmp_path / "app"), tmp_path / "cache")
    return app.write({"WORKSPACE": ""})


def test_expo_inlines_public_variables_and_no_others(expo):
    names = (
        "EXPO_PUBLIC_A",
        "EXPO_PUBLIC_B",
        "EXPO_PUBLIC_C",
        "EXPO_PUBLIC_D",
        "SECRET",
        "EXPO_OS",
    )
    files = {
        ".env": "HOST=h\nEXPO_PUBLIC_A=${HOST}/a\nEXPO_PUBLIC_B=base\nEXPO_PUBLIC_C=file\nSECRET=hush",
        ".env.production": "EXPO_PUBLIC_B=release",
        "probe/index.js": f"console.log({', '.join(f'process.env.{name}' for name in names)}, require('lib'))",
        "node_modules/lib/index.js": "module.exports = process.env.EXPO_PUBLIC_A",
    }
    rest = ["undefined", "undefined", "ios", "undefined"]
    assert build_probe(expo, files, {"EXPO_PUBLIC_C": "shell"}) == [
        "h/a",
        "release",
        "shell",
        *rest,
    ]
    assert not any(b"hush" in data for data in expo.outputs().values())
    edit = {".env.production": "EXPO_PUBLIC_B=edited"}
    assert build_probe(expo, edit) == ["h/a", "edited", "file", *rest]


def test_expo_reads_its_configs_and_treats_special_files_as_it_does_on_phones(expo):
    files = {
        "app.config.ts": """
            export default ({config}: {config: object}) =>
              ({...config, experiments: {baseUrl: '/base/'}, plugins: [['expo-router', {root: 'screens'}]]});
        """,
        "babel.config.js": "module.exports = {presets: ['babel-preset-expo']};",
        "tsconfig.json": """
            { // Comments and last commas are allowed.
              "extends": ["expo/tsconfig.base", "./paths"], }
        """,
        "paths.json": {
            "compilerOptions": {"baseUrl": "probe", "paths": {"~/*": ["no/*", "lib/*"]}}
        },
        "probe/index.js": """
            import './plain.css';
            import styles from './x.module.css';
            import {mapped} from '~/mapped';
            import Marked from 'marked';
            import * as route from './hello+api';
            const routes = require.context(process.env.EXPO_ROUTER_APP_ROOT);
            console.log(JSON.stringify(styles), mapped, Marked.mark, route.GET, routes.keys().join());
            console.log(process.env.EXPO_BASE_URL, typeof import.meta);
        """,
        "probe/plain.css": "a {color: red}",
        "probe/x.module.css": ".a {color: red}",
        "probe/lib/mapped.ts": "export const mapped: string = 'mapped';",
        "probe/marked.ts": """
            const mark = (target: any) => { target.mark = 'decorated'; };
            @mark
            export default class Marked {}
        """,
        "probe/hello+api.ts": "export const GET = 'server code';",
        "screens/home.tsx": "export default 1;",
    }
    assert build_probe(expo, files) == [
        *('{"unstable_styles":{}}', "mapped", "decorated", "undefined", "./home.tsx"),
        *("/base", "undefined"),
    ]
    expo.write({"probe/lib/mapped.ts": "// A page.\n'use dom';\nexport default () => null;"})
    message = expo.error("//probe:it", env=templates.environment())
    assert 'probe/lib/mapped.ts: a "use dom" file needs a web page' in message


def test_react_compiler_in_a_babel_config_runs_only_on_the_apps_components(expo):
    component = "export default function Title({text}) { return <b>{text}</b>; }"
    expo.write(
        {
            "package.json": {"name": "no-expo"},
            "babel.config.js": "module.exports = {plugins: ['babel-plugin-react-compiler']};",
            "BUILD.yaml": "targets: {it: {rule: base_bundle, entry: index.js, platform: ios}}",
            "index.js": "require('./Title'); require('lib');",
            "Title.js": component,
            "node_modules/lib/index.js": component,
        }
    )
    assert expo.build("//:it", env=templates.environment())["stats"]["modules_through_babel"] == 1
    assert "react/compiler-runtime.js" in expo.output("//:it", ".bundle.map").read_text()
