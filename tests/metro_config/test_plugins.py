"""Metro configs that use real packages: transformers, Sentry's wrapper, Metro's own resolver."""

import json
import subprocess

import pytest

from support.npm import REFERENCE_APP, installed, packages

CONFIG = """
    const {getDefaultConfig, mergeConfig} = require('@react-native/metro-config');
    const base = getDefaultConfig(__dirname);
    const {assetExts, sourceExts} = base.resolver;
"""


@pytest.fixture
def real(app):
    """React Native's packages beside the app, and the plugins' in its own node_modules."""
    subprocess.run(["cp", "-al", installed(REFERENCE_APP) / "node_modules", app.root], check=True)
    (app.root / "app").mkdir()
    (app.root / "BUILD.yaml").rename(app.root / "app/BUILD.yaml")
    subprocess.run(["cp", "-al", packages("metro-plugins"), app.root / "app"], check=True)
    return app.write(
        {"app/babel.config.js": "exports.presets = ['module:@react-native/babel-preset'];"}
    )


def run(app):
    report = app.build("//app:app")
    return app.execute("//app:app").split(), report["stats"]


def test_the_svg_transformer_makes_components_under_sentrys_wrapper(real):
    config = """
        module.exports = require('@sentry/react-native/metro').withSentryConfig(mergeConfig(base, {
          transformer: {babelTransformerPath: require.resolve('react-native-svg-transformer/react-native')},
          resolver: {assetExts: assetExts.filter(e => e !== 'svg'), sourceExts: [...sourceExts, 'svg']},
          serializer: {%s},
        }), {includeWebReplay: false});
    """
    real.write(
        {
            "app/metro.config.js": CONFIG + config % "",
            "app/sentry.options.json": {"dsn": "from-file"},
            "app/node_modules/react-native-svg/index.js": "export default 'Svg'; export const Circle = 'Circle';",
            "app/dot.svg": '<svg viewBox="0 0 8 8"><circle fill="#f00"/></svg>',
            "app/index.js": """
                import Dot from './dot.svg';
                const {type, props} = Dot({});
                console.log(type, props.children.type, props.children.props.fill);
                console.log(require('@sentry-internal/replay'), __SENTRY_OPTIONS__.dsn);
            """,
        }
    )
    printed, stats = run(real)
    assert printed == ["Svg", "Circle", "#f00", "{}", "from-file"]
    assert "modules_through_babel" not in stats
    assert run(real.write({"app/.svgrrc": {"replaceAttrValues": {"#f00": "blue"}}}))[0][2] == "blue"

    real.write({"app/metro.config.js": CONFIG + config % "customSerializer() {}"})
    assert "serializer.customSerializer: " in real.error("//app:app")


def test_a_transformer_of_the_apps_own_sees_every_file(real):
    config = """
        const {resolve} = require('metro-resolver');
        process.env.FROM_CONFIG = 'set';
        module.exports = mergeConfig(base, {
          transformer: {babelTransformerPath: require.resolve('./transformer')},
          resolver: {
            sourceExts: [...sourceExts, 'txt'],
            resolveRequest: (context, name, platform) =>
              resolve({...context, resolveRequest: null}, name.replace('@app', '.'), platform),
          },
        });
    """
    real.write(
        {
            "app/metro.config.js": CONFIG + config,
            "app/transformer.js": """
                const upstream = require('@react-native/metro-babel-transformer');
                exports.transform = ({src, filename, options, plugins}) => {
                  if (filename.endsWith('.txt')) src = `export default ${JSON.stringify(src)}`;
                  src = src.replace('MARK', `${options.platform}-${process.env.FROM_CONFIG}`);
                  const result = upstream.transform({src, filename, options, plugins});
                  if (filename === 'tree.ts') result.ast.program.body.at(-1).expression.right.value = 'rewritten';
                  return result;
                };
            """,
            "app/note.txt": "noted",
            "app/tree.ts": "const unused: number = 1;\nmodule.exports = 'original';",
            "app/index.js": "import note from '@app/note'; console.log(note, 'MARK', require('./tree'));",
        }
    )
    assert run(real)[0] == ["noted", "ios-set", "rewritten"]
    source_map = json.loads(real.output("//app:app", ".bundle.map").read_text())
    assert "app/note.txt" in source_map["sources"]
    assert run(real.write({"app/note.ios.txt": "nearer"}))[0][0] == "nearer"
