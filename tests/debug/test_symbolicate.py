import json
import re
import shlex
import shutil

import pytest

from support import hermes
from support.npm import packages
from support.project import _LOAD, Project, node

BUILD = """
    targets:
      base: {rule: base_bundle, entry: base.js, platforms: [ios, android], hermes: true}
      shop: {rule: business_bundle, entry: shop.ts, base: ":base"}
"""
THROWN = [("app/prices.js", 3), ("app/shop.ts", 3), ("app/shop.ts", 7)]
OUT = "jsbuild-out/app"


def frames(text):
    """The function, file, line and column of each frame that is in the app's sources."""
    found = re.findall(r"(?:([\w.]+)(?: \(|@))?[\w/.-]*?(app/\w+\.[jt]s):(\d+):(\d+)", text)
    return [(name, path, int(line), int(column)) for name, path, line, column in found]


def symbolicate(app, stack, *maps):
    done = app.run("symbolicate", *(maps or [OUT]), input=stack)
    assert done.returncode == 0, done.stderr
    return done.stdout, done.stderr


def assert_crash(app, text):
    found = frames(text)[:3]
    assert [(path, line) for _, path, line, _ in found] == THROWN, text
    assert [name for name, *_ in found[:2]] == ["checkPrice", "addToCart"], text
    for (_, path, line, column), call in zip(found, ["new Error(", "checkPrice("], strict=False):
        source = (app.root / path).read_text().split("\n")[line - 1]
        start = len(source[: source.index(call)].encode("utf-16-le")) // 2
        assert start < column <= start + len(call), text


def evaluation(bundle):
    return f"(0,eval)({json.dumps(bundle.read_text() + f'{chr(10)}//# sourceURL={bundle.name}')});"


@pytest.fixture(scope="module")
def app(tmp_path_factory, crash_sources):
    folder = tmp_path_factory.mktemp("crash")
    app = Project(folder / "workspace", folder / "cache")
    app.write({"WORKSPACE": "", "app/BUILD.yaml": BUILD, **crash_sources})
    hermes.install_hermesc(app)
    app.build("//app:all")
    return app


@pytest.fixture(scope="module")
def stack(app):
    return app.execute("//app:base_ios", "//app:shop_ios")


def test_a_stack_from_node(app, stack, tmp_path):
    outside = Project(tmp_path, tmp_path)
    text, notes = symbolicate(outside, stack, app.root / OUT)
    assert_crash(app, text)
    assert notes == ""
    untouched = [line for line in stack.split("\n") if ".bundle" not in line]
    assert len(untouched) > 1 and set(untouched) <= set(text.split("\n"))


@pytest.mark.parametrize("setting", ["tree_shake: true", "minify: false"])
def test_other_forms_of_a_bundle(project, crash_sources, setting):
    build = BUILD.replace(", hermes: true", "").replace("shop.ts", f"index.js, {setting}")
    project.write({"app/BUILD.yaml": build, "app/index.js": "import './shop';", **crash_sources})
    project.build("//app:shop_ios")
    stack = project.execute("//app:base_ios", "//app:shop_ios")
    assert_crash(project, symbolicate(project, stack)[0])


def test_places_that_no_bundle_has_stay_as_they_are(app):
    stack = "".join(f"at f (shop_ios.bundle:{line}:1)\n" for line in (0, 9999))
    assert app.run("symbolicate", "jsbuild-out", input=stack).stdout == stack


def test_a_stack_from_source_on_hermes(app, tmp_path):
    bundles = [app.output(f"//app:{name}_ios") for name in ("base", "shop")]
    (tmp_path / "host.js").write_text("".join(map(evaluation, bundles)))
    assert_crash(app, symbolicate(app, hermes.run(tmp_path / "host.js"))[0])


def test_a_stack_from_bytecode_on_hermes(app, project, crash_sources):
    """The VM runs one file, so each bundle in turn is the bytecode, and evaluates the other."""
    base, shop = (evaluation(app.output(f"//app:{name}_ios")) for name in ("base", "shop"))
    project.write({"app/BUILD.yaml": BUILD, **crash_sources})
    compiler = hermes.install_hermesc(project)
    real = compiler.rename(compiler.with_name("real"))
    # The text goes where no mapped code is: before the first line, or after the last.
    project.write({"after.js": f"\n{shop}", "before.js": base})
    compiler.write_text(f"""#!/bin/sh
        for input; do :; done
        root={shlex.quote(str(project.root))}
        case $input in
          base*) cat "$input" "$root/after.js" > joined;;
          *) cat "$root/before.js" "$input" > joined;;
        esac
        mv joined "$input"
        exec {shlex.quote(str(real))} "$@"
    """)
    compiler.chmod(0o755)
    project.build("//app:shop_ios")
    stacks = [hermes.run(project.output(f"//app:{name}_ios", ".hbc")) for name in ("base", "shop")]
    thrown, called = stacks[0].split("\n")[:2], stacks[1].split("\n")[2:]
    assert "address at base_ios.hbc" in thrown[1] and "address at shop_ios.hbc" in called[0]
    both = "\n".join(thrown + called)
    for text in (*stacks, both):
        assert_crash(project, symbolicate(project, text)[0])

    # As a phone names the files, and as React Native's Android crash report shortens the frames.
    phone = re.sub(r".*base_ios\.bundle.*\n", "", both)
    phone = phone.replace("base_ios.hbc", "/var/My App.app/main.jsbundle")
    phone = phone.replace("shop_ios.hbc", "seg-7.js")
    report = re.sub(r"    at (\S+) \(address at (?:/[^:]+:)?(.*)\)", r"\1@\2", phone)
    assert re.search(r"^\w+@1:\d+$", report, re.MULTILINE)
    for text in (phone, report):
        result, notes = symbolicate(project, text)
        assert_crash(project, result)
        assert "assumed that seg-7.js is jsbuild-out/app/shop_ios/shop_ios.hbc.map" in notes

    result, notes = symbolicate(project, report.replace("seg-7.js:", ""))
    assert not frames(result) and "the file with no name is ambiguous" in notes
    result, notes = symbolicate(project, phone + "    at f (address at seg-8.js:1:99)")
    assert len(frames(result)) == 1 and "no map for seg-8.js" in notes

    result, notes = symbolicate(project, both, f"{OUT}/base_ios/base_ios.bundle.map")
    assert not frames(result) and "base_ios.hbc ran as bytecode, so it needs its .hbc.map" in notes


@pytest.mark.parametrize(
    "place",
    [
        "/data/user/0/com.app/files/My (new) bundles/{}.bundle",
        "file:///var/mobile/0F8FAD5B-D9CB-469F-A165-70867728950E/{}.jsbundle",
        "http://localhost:8081/{}.bundle?platform=ios&dev=false",
        "http://localhost:8081/{}.bundle//&platform=ios&app=com.a/b",
        "https://cdn.example.com/@team/{}.bundle#1",
    ],
)
def test_files_are_known_by_name_wherever_they_lie(app, stack, place):
    moved = re.sub(r"/[^( ]*/(\w+)\.bundle", lambda found: place.format(found[1]), stack)
    javascript_core = re.sub(r" +at (?:(\S+) \((.*)\)|(.*))", r"\1@\2\3", moved)
    logged = "".join(f"01-02 10:00:00.1 E ReactNativeJS: {line}\r\n" for line in moved.split("\n"))
    for text in (moved, javascript_core, logged):
        assert_crash(app, symbolicate(app, text)[0])


def test_an_ambiguous_file_is_left_alone_until_it_is_named(app, stack):
    segment = re.sub(r"/[^( ]*/shop_ios\.bundle", "seg-3.js", stack)
    text, notes = symbolicate(app, segment)
    assert {path for _, path, _, _ in frames(text)} == {"app/prices.js"}
    assert "seg-3.js is ambiguous" in notes and "shop_android.bundle.map" in notes
    identity = json.loads(app.output("//app:shop_ios", ".bundle.map").read_text())["debugId"]
    for name in (f"seg-3.js={OUT}/shop_ios", f"3={OUT}/shop_ios/shop_ios.bundle.map"):
        assert_crash(app, symbolicate(app, segment, OUT, name)[0])
    ios = [f"{OUT}/base_ios", f"{OUT}/shop_ios"]
    assert_crash(app, symbolicate(app, segment, *ios, f"seg-3.js={identity}")[0])
    text, notes = symbolicate(app, segment.replace("seg-3.js", f"/updates/{identity}"), *ios)
    assert_crash(app, text)
    assert notes == ""


def test_two_releases_are_told_apart_by_their_folders(app, stack, tmp_path):
    for release in ("v1", "v2"):
        shutil.copytree(app.root / OUT / "shop_ios", tmp_path / release)
    older = tmp_path / "v1/shop_ios.bundle.map"
    older.write_text(older.read_text().replace("app/shop.ts", "app/older.ts"))
    for folder, expected in (("v1", {"app/older.ts"}), ("v2", {"app/shop.ts"}), ("v3", set())):
        text = re.sub(r"/[^( ]*/(?=shop_ios\.bundle)", f"/files/{folder}/", stack)
        result, notes = symbolicate(app, text, tmp_path)
        assert {path for _, path, _, _ in frames(result)} == expected
        assert ("is ambiguous" in notes) == (not expected)


def test_one_map_is_not_used_for_another_bundle(app, stack):
    text, notes = symbolicate(app, stack, f"{OUT}/shop_ios")
    assert [(path, line) for _, path, line, _ in frames(text)] == THROWN[1:]
    assert re.search(r"no map for \S+base_ios.bundle", notes)
    others = "    at f (/x/shop_ios.js:3:60)\n    at g (/x/wallet.bundle:3:60)\n"
    assert symbolicate(app, others, f"{OUT}/shop_ios")[0] == others


def test_metros_maps(metro_app):
    bundles = [metro_app.root / "metro" / name for name in ("base.bundle", "shop.bundle")]
    stack = node("-e", f"globalThis.print=console.log;{_LOAD}", *bundles)
    assert_crash(metro_app, symbolicate(metro_app, stack, "metro")[0])


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ('{"version":3,"mappings":"AA', "truncated"),
        ("[]", "no mappings"),
        ('{"sections":[]}', "sections"),
        ('{"mappings":"AAAA;!!","sources":["a"]}', "damaged"),
        ('{"mappings":"AAAA;AEAA","sources":["a"]}', "damaged"),
    ],
)
def test_a_bad_map_is_refused(project, content, problem):
    project.write({"x.bundle.map": content})
    said = project.error("symbolicate", ".", input="    at f (x.bundle:2:1)")
    assert "x.bundle.map: cannot read this source map" in said and problem in said
    assert "does not exist" in project.error("symbolicate", "y.map", input="", exit_code=2)


def test_sentry_finds_each_bundles_debug_id(app):
    script = """
        const [sentry, ...files] = process.argv.slice(1), fs = require('fs');
        const {createStackParser, getFilenameToDebugIdMap} = require(sentry);
        globalThis.print = () => {};
        for (const filename of files)
          require('vm').runInThisContext(fs.readFileSync(filename, 'utf8'), {filename});
        const parser = createStackParser([0, line => {
          const found = /at (?:.* \\()?(.*):\\d+:\\d+/.exec(line);
          return found ? {filename: found[1]} : undefined;
        }]);
        console.log(JSON.stringify(getFilenameToDebugIdMap(parser)));
    """
    labels = ["//app:base_ios", "//app:shop_ios"]
    found = json.loads(
        node("-e", script, packages("debug") / "@sentry/core", *map(app.output, labels))
    )
    assert len(set(found.values())) == 2
    for label in labels:
        identity = found[str(app.output(label))]
        assert re.fullmatch(r"\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}", identity)
        *_, comment, last = app.output(label).read_text().split("\n")
        assert comment == f"//# debugId={identity}" and re.fullmatch(r"__r\(\d+\);", last)
        for name in (".bundle.map", ".hbc.map"):
            document = json.loads(app.output(label, name).read_text())
            assert document["debugId"] == document["debug_id"] == identity
