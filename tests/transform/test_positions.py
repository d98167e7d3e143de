"""Maps, read by a library that did not write them, and the places that errors name."""

import json
import re

import pytest

from support.npm import packages
from support.project import node

READ_MAP = """
const {SourceMapConsumer} = require(process.argv[1]);
const {code, mappings, names} = JSON.parse(require('fs').readFileSync(0, 'utf8'));
const map = new SourceMapConsumer({version: 3, sources: ['a'], names, mappings});
const found = {};
code.split('\\n').forEach((text, row) => {
  for (const match of text.matchAll(/mark\\d/g)) {
    const {line, column} = map.originalPositionFor({line: row + 1, column: match.index});
    found[match[0]] = [line, column];
  }
});
let last, name;
map.eachMapping(m => { last = m; name = m.name ?? name });
const end = [last.originalLine - 1, last.originalColumn, names.indexOf(name)];
console.log(JSON.stringify([found, ...end]));
"""
BODY = """import {a, b} from './x'; mark1(a, b); mark2();
class K { #p() {} m(longName) { this?.#p(); return mark3(longName, longName); } }
\tconst s = '😀é'; if (__DEV__) gone(); mark4(s, K, require('./y')); mark5(`
`); mark6();
export async function f() { await a; mark7(); }
"""
SOURCES = {
    "plain": BODY.encode(),
    "bom": b"\xef\xbb\xbf" + BODY.encode(),
    "crlf": BODY.replace("\n", "\r\n").encode(),
    "cr": BODY.replace("\n", "\r").encode(),
    "separators": f"/* \u2028 */ use('\u2029', t`\u2028`); mark8();\u2028{BODY}".encode(),
    "hashbang": f"#!/usr/bin/env node\n{BODY}".encode(),
    "invalid": b"use('\xff\xfe'); /* \xc3 */ " + BODY.encode(),
}


@pytest.mark.parametrize("minify", [True, False])
@pytest.mark.parametrize("name", SOURCES)
def test_calls_map_to_where_they_were_written(compiler, name, minify):
    compiled = compiler.compile(SOURCES[name], minify=minify)
    lines = re.split("\r\n|[\r\n\u2028\u2029]", SOURCES[name].decode("utf-8-sig", "replace"))
    expected = {
        match[0]: [number, len(line[: match.start()].encode("utf-16-le")) // 2]
        for number, line in enumerate(lines, 1)
        for match in re.finditer(r"mark\d", line)
    }
    given = json.dumps({"code": compiled.code, **compiled.map._asdict()})
    found, *end = json.loads(
        node("-e", READ_MAP, packages("transform") / "source-map-js", input=given)
    )
    assert found == expected
    assert end == [*compiled.map[2:4], compiled.map.end_name if compiled.map.names else -1]
    assert compiled.map.mappings.startswith("AAAA")
    assert compiled.map.mappings.count(";") <= compiled.code.count("\n")
    assert compiled.code.isascii()


def test_a_syntax_error_has_a_frame(compiler):
    assert compiler.error("let a;\nlet b = (;\n", "src/a.js") == (
        "src/a.js:2:10: Expression expected\n  1 | let a;\n  2 | let b = (;\n    |          ^"
    )


@pytest.mark.parametrize(
    ("name", "source", "start"),
    [
        ("a.ts", "\tconst 茶 = '😀' +;", "a.ts:1:18: "),
        ("a.js", "// @flow\r\ntype A = 1;\r\n\tlet b: = 1", "a.js:3:9: "),
        ("a.js", "const a: number = 1;\nlet b = );", "a.js:2:9: "),
        ("a.tsx", "const a = <b>\n  <c>\n</b>;", "a.tsx:3:"),
        ("a.js", "function f() {\n  g(", "a.js:2:"),
        ("a.js", "let s = `a\nb\nc", "a.js:1:"),
        ("a.js", "x;" * 50_000 + "let = = 1", "a.js:1:100007: "),
        ("a.js", "let a;\nlet a;", "a.js:2:5: "),
        ("a.js", "export {};\nawait 1;", "a.js:2:1: a bundled module cannot use await"),
        ("a.js", "export {};\nuse(import.meta.url)", "a.js:2:5: Hermes has no import.meta"),
        ("a.js", "\n\nuse(import(name))", "a.js:3:5: import() needs a string"),
        ("a.js", "require.context(folder)", "a.js:1:1: require.context takes"),
        ("a.js", "export {missing}", "a.js:1:9: "),
        ("a.ts", "@sealed\nclass A {}", "a.ts:1:1: decorators need"),
        ("a.ts", "class A { accessor b = 1 }", "a.ts:1:11: `accessor` fields need"),
        ("a.js", "use(/(/)", "a.js:1:5: Invalid regular expression"),
        ("a.js", "using a = b()", "a.js:1:1: `using` is not supported"),
        ("a.js", "use(<a:b />)", "a.js:1:6: React has no namespaces"),
        ("a.js", "/** @jsx h */\nuse(<a />)", "a.js:1:1: @jsx and @jsxFrag need"),
        ("a.json", '{\n  "a": 1,\n  "b": }', "a.json:3:8: not valid JSON"),
        ("a.json", '["NaN", NaN]', "a.json:1:9: not valid JSON"),
        ("a.json", "", "a.json:1:1: not valid JSON"),
    ],
    ids=lambda value: value[:24],
)
def test_errors_say_where(compiler, name, source, start):
    message = compiler.error(source.encode(), name)
    assert message.startswith(start)
    assert len(message) < 600
