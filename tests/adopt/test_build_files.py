"""BUILD.yaml and WORKSPACE as people save them."""

import json
import re

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from jsbuild_engine import yaml_file
from jsbuild_engine.errors import UsageError
from jsbuild_engine.parsing import parse_package, parse_workspace
from jsbuild_rules.catalog import CATALOG
from support.npm import REPOSITORY

BUILD = """\
# Café
targets:
  base:
    rule: base_bundle
    entry: base.js
    platforms: [ios, android]
    minify: false
    define: {VERSION: 1.10, COUNTRY: no}
  商店:
    rule: business_bundle
    entry: 商店/index.js
    base: ":base"
"""
VALUES = {
    "base": {
        "entry": ["base.js"],
        "platforms": ["ios", "android"],
        "minify": False,
        "define": {"VERSION": "1.10", "COUNTRY": "no"},
    },
    "商店": {"entry": ["商店/index.js"], "base": [":base"]},
}
ANCHORS = """\
defaults: &defaults
  rule: base_bundle
  minify: true
  platforms: [ios, android]
x-define: &define {VERSION: 1.10, COUNTRY: no}
targets:
  base: {<<: *defaults, entry: base.js, minify: false, define: *define}
  商店: {rule: business_bundle, entry: 商店/index.js, base: [":base"], deps: }
"""
HEAD = "targets:\n  a:\n    rule: base_bundle\n    entry: a.js\n"


def load(text):
    data = text if isinstance(text, bytes) else text.encode()
    return {name: t[1] for name, t in parse_package(data, "app", CATALOG.rules, []).items()}


@pytest.mark.parametrize(
    "text",
    [
        BUILD,
        "\ufeff" + BUILD.replace("\n", "\r\n"),
        BUILD.replace("\n", "\r"),
        BUILD.encode("utf-16"),
        BUILD.replace("ios, android", "iOS, Android").replace("false", "False"),
        BUILD.replace('":base"', ":base").replace("\n", "  \n").rstrip(),
        f"---\n{BUILD}---\n",
        ANCHORS,
        "\ufeff" + ANCHORS,
    ],
)
def test_every_way_to_save_it_means_the_same(text):
    assert load(text) == VALUES


@pytest.mark.parametrize("text", ["", "\ufeff", "# Nothing yet\r\n", "---\n", "{}"])
def test_an_empty_file_declares_nothing(text):
    assert load(text) == {}
    assert parse_workspace(text.encode())[0] == {}


@pytest.mark.parametrize(
    ("rest", "place", "cause"),
    [
        ("    entry: b.js", "5:5", 'duplicate key "entry", first at app/BUILD.yaml:4:5'),
        ("  a: {}", "5:3", 'duplicate key "a"'),
        ("\tplatform: ios", "5:1", "a tab"),
        ("    deps: [:base]", "5:12", 'needs quotes: write ":base"'),
        ("    deps: [\n      a,\n      :base,\n    ]", "7:7", 'write ":base"'),
        ("    alias:\n      @app: ./src", "6:7", 'write "@app"'),
        ("    env: [*.txt]", "5:11", 'write "*.txt"'),
        ("    env: [a, !b]", "5:14", "needs quotes"),
        ("    platform:ios\n    minify: true", "5:13", "a space is missing"),
        ("    platform:\xa0ios\n    minify: true", "5:14", "no-break space"),
        ("    base: \u201c:base\u201d", "5:11", "curly quotes"),
        ("    define:\n      A: b ? c : d", "6:16", "needs quotes"),
        ("    platforms: ios, android", "5:16", "Write a list: [ios, android]"),
        ("    platform: andriod", "5:15", 'Did you mean "android"?'),
        ("    inlineRequires: true", "5:5", 'Did you mean "inline_requires"?'),
        ("    minify: 0", "5:13", "must be true or false"),
        ("    <<: *common", "5:9", 'no anchor "&common"'),
        ("<<<<<<< HEAD\n    minify: true\n=======\n>>>>>>> main", "5:1", "merge conflict"),
        ("---\ntargets: {}", "6:1", "a second document"),
        ("  all: {rule: genrule}", "5:3", 'cannot be named "all"'),
        ("  A: {rule: genrule}", "5:3", 'only letter case tells it from "a"'),
        ("target: &t {}", "5:1", 'Did you mean "targets"?'),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_slip_gets_its_cause_and_place(rest, place, cause, newline):
    with pytest.raises(UsageError) as error:
        load(f"{HEAD}{rest}\n".replace("\n", newline))
    assert str(error.value).startswith(f"app/BUILD.yaml:{place}: ")
    assert cause in str(error.value)


def test_another_encoding_is_refused_with_its_line():
    with pytest.raises(UsageError, match=r"BUILD\.yaml:5: .*Save the file as UTF-8"):
        load(f"{HEAD}# caf\xe9 \n".encode("latin-1"))


def aliases(template, levels):
    steps = (f"x{n + 1}: &a{n + 1} {template.replace('*', f'*a{n}')}\n" for n in range(levels))
    return "x0: &a0 [1]\n" + "".join(steps)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("#" * (yaml_file.MAX_BYTES + 1), "larger than 1,000,000 bytes"),
        ("- " * 50_000, "more than 32 deep"),
        (aliases("[*]", 40), "more than 32 deep"),
        (aliases("[*, *, *, *, *, *, *, *]", 20), "more than 100,000 values"),
        (f"x: &a {'a' * 100_000}\ny: [{'*a,' * 100}]", "4,000,000 characters"),
        ("a: &a [*a]", "no anchor"),
    ],
    ids=["bytes", "depth", "alias depth", "values", "characters", "cycle"],
)
def test_input_past_a_limit_is_refused(text, limit):
    with pytest.raises(UsageError, match=limit):
        load(text)


SLIPS = st.sampled_from([*"\t\n\r :-[]{},&*!|>'\"#%@`?\\\0\xa0é", "<<: ", "*defaults", "null", ""])


@given(st.lists(st.tuples(st.integers(0, len(ANCHORS)), st.integers(0, 4), SLIPS), max_size=3))
def test_any_damage_loads_or_is_explained(edits):
    text = ANCHORS
    for at, length, slip in edits:
        text = text[:at] + slip + text[at + length :]
    try:
        load(text)
    except UsageError as error:
        assert re.match(r"app/BUILD\.yaml:\d+:", str(error))


TEXTS = st.text("ab1 :#-*&é\n", max_size=6)
TREES = st.recursive(TEXTS, lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner))


@given(TREES, st.booleans())
def test_the_tree_is_what_pyyaml_wrote(tree, flow):
    def plain(node):
        if isinstance(node.value, dict):
            return {key: plain(child) for key, child in node.value.items()}
        return list(map(plain, node.value)) if isinstance(node.value, list) else node.value

    twice = [tree, tree]  # PyYAML writes the second as an alias.
    assert plain(yaml_file.parse(yaml.dump(twice, default_flow_style=flow).encode(), "x")) == twice


def test_files_from_windows_build_and_a_config_cannot_miss_its_target(project):
    workspace = (
        "name: café\nconfigs:\n  a: {targets: {'//:商店': {cmd: echo b > $OUTS}}}\n"
        "  b: {targets: {'//:商店s': {cmd: echo c > $OUTS}}}\n"
    )
    build = (
        "targets:\n  商店:\n    rule: genrule\n    outs: é.txt\n    cmd: |\n      echo a >$OUTS\n"
    )
    saved = {"WORKSPACE": workspace, "BUILD.yaml": build}
    project.write({n: text.replace("\n", "\r\n").encode("utf-8-sig") for n, text in saved.items()})
    for flags, text in (((), "a\n"), (("--config", "a"), "b\n")):
        (output,) = project.build("//:商店", *flags)["targets"]["//:商店"]["outputs"]
        assert (project.root / output).read_bytes() == text.encode()
    said = project.error("//:商店", "--config", "b", exit_code=2)
    assert re.match(r'WORKSPACE:4:\d+: // declares no "商店s". Did you mean "商店"\?', said)


@pytest.mark.parametrize(
    ("attributes", "said"),
    [
        ('entry: ""', "entry is empty"),
        ("entry: index.js, env: [A=b]", 'env lists names, not "A=b"'),
        ('entry: index.js, alias: {a: ""}', "alias has an empty side"),
    ],
)
def test_a_value_that_would_mean_something_else_is_refused(project, attributes, said):
    build = f"targets: {{a: {{rule: base_bundle, platform: ios, {attributes}}}}}"
    assert said in project.write({"BUILD.yaml": build, "index.js": ""}).error("//:a", exit_code=2)


RULE = '''
from dataclasses import dataclass
from jsbuild_engine.api import RuleContext, attribute, rule

@dataclass(frozen=True, kw_only=True)
class Stamp:
    """A stamp."""
    count: int = attribute("How many.")

@rule("stamp")
def stamp(context: RuleContext, target: Stamp) -> None:
    pass
'''


def test_the_schema_for_editors_knows_every_rule(project):
    project.write({"WORKSPACE": "rules: [stamp.py]", "stamp.py": RULE})
    schemas = [json.loads(project.run("schema", *file).stdout) for file in ((), ("workspace",))]
    for schema in schemas:
        jsonschema.Draft7Validator.check_schema(schema)
    build, workspace = map(jsonschema.Draft7Validator, schemas)
    examples = [
        path
        for path in REPOSITORY.glob("examples/**/BUILD.yaml")
        if not {"node_modules", "custom-rule"} & set(path.parts)
    ]
    assert examples
    for text in (
        BUILD,
        "",
        "targets: {a: {rule: stamp, count: 1}}",
        *(p.read_text() for p in examples),
    ):
        build.validate(yaml.safe_load(text))
    for text in (
        "targets: {a: {rule: stamp, count: many}}",
        "targets: {a: {rule: stamp}}",
        "targets: {a: {rule: stomp}}",
        f"{HEAD}    minfy: true",
    ):
        assert not build.is_valid(yaml.safe_load(text))
    assert workspace.is_valid({"remote_cache": "https://cache.example.com", "sandbox": "required"})
    assert not workspace.is_valid({"sandbox": "strict"})
