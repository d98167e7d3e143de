"""`jsbuild init` on the shapes that apps come in. What it writes must build unedited."""

import pytest
import yaml

from jsbuild.adoption.variables import variables_of
from support.project import Project

PACKAGES = {
    f"node_modules/{name}/index.js": f"console.log('{name} loads');"
    for name in ("both", "one", "types", "lazy")
}
REGISTER = "globalThis.registerComponent?.call(); if (0) registerComponent('X');"


@pytest.fixture
def app(tmp_path):
    return Project(tmp_path / "app", tmp_path / "cache").write({"package.json": {"name": "@a/b"}})


def init(project, *entries, cwd="", build_file="BUILD.yaml"):
    done = project.run("init", *entries, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return yaml.safe_load((project.root / build_file).read_text())["targets"]


def test_one_entry_with_a_file_for_each_platform(app):
    app.write({f"index.{name}.js": f"console.log('{name}');" for name in ("ios", "android")})
    assert list(init(app)) == ["app"]
    app.build("//...")
    assert app.execute("//:app_android") == "android\n"


def test_several_entries_get_a_base_of_what_they_share(app):
    rest = f"import type {{T}} from 'types';\nconst f = () => require('lazy');\n{REGISTER}"
    app.write(
        {
            **PACKAGES,
            "base.ts": "export const taken = true;",
            "src/common.js": "import {\n  x,\n} from 'both';\nexport const y = x;",
            "src/商店 1/index.ts": f"import {{y}} from '../common';\nimport 'one';\ny;{rest}",
            "src/all.tsx": f"// import 'one';\nconst both = require('both');\n{rest}",
            "src/__tests__/a.js": REGISTER,
        }
    )
    assert list(init(app)) == ["base", "all2", "商店-1"]
    assert (app.root / "base2.js").read_text().splitlines()[1:] == ['import "both";']
    app.build("//...")
    assert app.execute("//:base_ios", "//:商店-1_ios") == "both loads\none loads\n"


def test_what_the_main_entry_imports_is_no_entry(app):
    app.write({"index.js": "import './a';", "a.js": REGISTER, "b.js": REGISTER})
    targets = init(app)
    assert list(targets) == ["base", "b"]
    assert targets["base"]["entry"] == ["base.js", "index.js"]


def test_entries_that_are_named(app):
    app.write({**PACKAGES, "a.js": "import 'both';", "b.js": "import 'both';", "index.js": ""})
    assert "no such file" in app.error("init", "a.js", "c.js", exit_code=2)
    assert list(init(app, "a.js", "b.js")) == ["base", "a", "b"]


def test_the_two_config_recipe(app):
    command = "react-native bundle --entry-file {} --config={} --bundle-output x"
    scripts = {
        "shop": command.format("index.js", "metro.business.js"),
        "first": command.format("./deps.js", "metro.common.js"),
    }
    business_config = "module.exports = {serializer: {processModuleFilter: () => false}};"
    base_config = """
        const fs = require('fs');
        fs.mkdirSync(`${__dirname}/dist`, {recursive: true});
        fs.writeFileSync(`${__dirname}/list.txt`, '');
        module.exports = {
          resolver: {sourceExts: ['js', process.env.EXTENSION]},
          serializer: {
            createModuleIdFactory: () => path => path,
            processModuleFilter: module => (fs.appendFileSync('list.txt', module.path), true),
          },
        };
    """
    app.write({**PACKAGES, "package.json": {"scripts": scripts}, "metro.common.js": base_config})
    app.write(
        {"metro.business.js": business_config, "list.txt": "released", "deps.js": "import 'both';"}
    )
    app.write({"index.js": "import 'both'; import './page';", "page.mjs": "console.log('page');"})
    assert init(app)["base"]["entry"] == "deps.js"
    env = {"EXTENSION": "mjs", "JSBUILD_SANDBOX": "none"}
    app.build("//...", env=env)
    assert app.execute("//:base_ios", "//:main_ios") == "both loads\npage\n"
    assert (app.root / "list.txt").read_text() == "released"
    for script, label in (("shop", "//:main_ios"), ("first", "//:base_ios")):
        assert app.run(*scripts[script].split()[1:], "--dev=false", env=env).returncode == 0
        assert (app.root / "x").read_bytes() == app.output(label).read_bytes()


def test_a_recipe_whose_hooks_lie_in_a_file_of_their_own(app):
    command = "bundle --entry-file {0}.js --config metro.{0}.js --bundle-output x --dev false"
    app.write(
        {
            **PACKAGES,
            "package.json": {"scripts": {name: command.format(name) for name in ("base", "shop")}},
            "metro.base.js": "module.exports = require('./split')(true);",
            "metro.shop.js": "module.exports = require('./split')(false);",
            "split/index.js": """
                module.exports = isBase => {
                  if (isBase) require('fs').writeFileSync('list.txt', '');
                  const sourceExts = [process.env.BRAND + '.js', 'js'];
                  return {resolver: {sourceExts}, serializer: {processModuleFilter: () => isBase}};
                };
            """,
            "list.txt": "released",
            "base.js": "import 'both';",
            "shop.js": "import 'both'; import './page';",
            "page.red.js": "console.log('red');",
        }
    )
    init(app)
    env = {"BRAND": "red", "JSBUILD_SANDBOX": "none"}
    app.build("//:shop_ios", env=env)
    assert app.execute("//:base_ios", "//:shop_ios") == "both loads\nred\n"
    assert (app.root / "list.txt").read_text() == "released"
    assert app.run(*command.format("shop").split(), env=env).returncode == 0
    assert (app.root / "x").read_bytes() == app.output("//:shop_ios").read_bytes()


def test_a_main_that_lies_in_a_hoisted_package(app):
    mobile = {"main": "router/entry", "dependencies": {"react-native": "1", "router": "1"}}
    app.write(
        {
            "pnpm-workspace.yaml": "packages:\n  - 'apps/**'\n",
            "apps/mobile/package.json": mobile,
            "apps/mobile/app.json": {},
            "apps/mobile/android/settings.gradle": "",
            "apps/site/package.json": {},
            "node_modules/router/entry.js": "console.log('routes');",
        }
    )
    targets = init(app, build_file="apps/mobile/BUILD.yaml")
    assert targets["app"]["entry"] == "router/entry"
    assert list(app.statuses("//...")) == ["//apps/mobile:app_android"]
    assert app.execute("//apps/mobile:app_android") == "routes\n"
    entry = ("--entry-file", app.root / "node_modules/router/entry.js", "--bundle-output", "a.js")
    said = app.run("bundle", "--platform=android", "--dev=false", *entry, cwd="apps/mobile").stderr
    assert "cached  //apps/mobile:app_android" in said


def test_in_an_app_of_a_monorepo_the_workspace_is_its_top(app):
    app.write({**PACKAGES, "package.json": {"workspaces": {"packages": ["mobile"]}}})
    app.write(
        {"mobile/package.json": {}, "mobile/src/a.js": "", "mobile/index.js": "import 'one';"}
    )
    init(app, cwd="mobile/src", build_file="mobile/BUILD.yaml")
    assert (app.root / "WORKSPACE").is_file()
    app.build("//...")


def test_a_linked_package_is_made_readable(app):
    app.write({"package.json": {"dependencies": {"ui": "file:../ui"}}, "index.js": "import 'ui';"})
    app.write({**PACKAGES, "../ui/index.js": "console.log('ui');"})
    (app.root / "node_modules/ui").symlink_to("../../ui")
    init(app)
    app.build("//:app_ios")
    assert app.execute("//:app_ios") == "ui\n"


@pytest.mark.parametrize(
    "watched",
    ["require('path').resolve(__dirname, '..', 'ui')", "`${__dirname}/../ui`", "__dirname + '/..'"],
)
def test_a_folder_that_metro_watches_is_readable_before_and_after(app, watched):
    app.write({"metro.config.js": f"module.exports = {{watchFolders: [{watched}]}};"})
    app.write({"index.js": "import '../ui/a';", "../ui/a.js": "console.log('ui');"})
    done = app.run("bundle", "--entry-file", "index.js", "--bundle-output", "out.txt")
    assert done.returncode == 0, done.stderr
    init(app)
    assert list(app.statuses(":app_ios").values()) == ["built"]


INLINE = "'transform-inline-environment-variables'"


@pytest.mark.parametrize(
    ("config", "names"),
    [
        ("const {A, B: b} = process.env; process.env['C'] + process.env.NODE_ENV", ["A", "B", "C"]),
        ("plugins: ['module:react-native-dotenv']", ["APP_ENV", "HOST"]),
        (f"plugins: [{INLINE}, 'other']", ["API", "SECRET"]),
        (f"plugins: [[{INLINE}, {{include: ['API']}}]]", ["API"]),
        (f"plugins: [[{INLINE}, {{exclude: ['SECRET']}}]]", ["API"]),
        (f"const include = ['API']; plugins: [[{INLINE}, {{include}}]]", ["API"]),
    ],
)
def test_env_names_what_the_configs_read_and_no_more(app, config, names):
    app.write(
        {
            "babel.config.js": config,
            ".env": "# A=1\nHOST=a",
            "index.js": "process.env.API + process.env.SECRET",
        }
    )
    assert variables_of(str(app.root)).env == names


def test_a_variable_that_only_a_config_needs_stays_out_of_the_bundle(app):
    app.write(
        {
            "settings.js": "exports.token = process.env.TOKEN;",
            "metro.config.js": "if (!require('./settings').token) throw new Error('no token');",
            "index.js": "console.log(require('./settings').token);",
        }
    )
    env = {"TOKEN": "hush"}
    flags = ("--entry-file", "index.js", "--bundle-output", "whole.js")
    assert app.run("bundle", *flags, env=env).returncode == 0
    init(app)
    app.build("//:app_ios", env=env)
    for bundle in (app.root / "whole.js", app.output("//:app_ios")):
        assert "process.env.TOKEN" in bundle.read_text()
        assert "hush" not in bundle.read_text()


def test_nothing_is_overwritten(app):
    mine = {"WORKSPACE": "# Mine", "BUILD.yaml": "# Mine", "jsbuild.cjs": "// Mine"}
    app.write({**mine, "ios/Podfile": "", "a.js": REGISTER, "b.js": REGISTER})
    before = sorted(app.root.iterdir())
    assert app.run("init").stderr.count("kept ") == 3
    assert sorted(app.root.iterdir()) == before
    assert {name: (app.root / name).read_text() for name in mine} == mine


def test_where_there_is_no_app_nothing_is_written(app):
    assert "found no app" in app.error("init", exit_code=2)
    assert "package.json:1:2: " in app.write({"package.json": "{,"}).error("init", exit_code=2)
    assert [path.name for path in app.root.iterdir()] == ["package.json"]
