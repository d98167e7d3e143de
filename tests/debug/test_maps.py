"""Joining, reading and composing maps, against readers that others wrote."""

import json
import random
import re
import subprocess

from hypothesis import given
from hypothesis import strategies as st

from jsbuild_toolchain.maps.compose import compose
from jsbuild_toolchain.maps.joined import JoinedMap, Original, vlq
from jsbuild_toolchain.maps.mappings import Mappings, Utf16Columns, decode
from jsbuild_toolchain.module import ModuleMap
from support import hermes
from support.npm import packages
from support.project import node


def codec(function, values):
    script = f"""
        const values = JSON.parse(require('fs').readFileSync(0, 'utf8'));
        console.log(JSON.stringify(values.map(one => require(process.argv[1]).{function}(one))));
    """
    library = packages("debug") / "@jridgewell/sourcemap-codec"
    return json.loads(node("-e", script, library, input=json.dumps(values)))


def random_piece(rng):
    """Rows of segments that keep ModuleMap's promises, and how many sources they point into."""
    sources, names, rows = rng.choice([1, 1, 1, 3]), 0, [[[0, 0, 0, 0]]]
    for row in range(rng.randint(1, 4)):
        rows += [[]] * bool(row)
        column = 0
        for _ in range(rng.choice([0, 1, 2, 8])):
            column += rng.choice([1, 15, 16, 600])
            segment = [column, rng.randrange(sources), rng.randrange(2000), rng.randrange(70)]
            if rng.random() < 0.4:
                segment.append(rng.randint(0, names))
                names = max(names, segment[4] + 1)
            rows[-1].append(segment if rng.random() < 0.9 or len(segment) > 4 else [column])
    if sources > 1:
        rows[-1].append([column + 1, sources - 1, 5, 5])
    return rows, sources, names


def test_joined_maps_keep_every_segment():
    rng = random.Random(1)
    bundles = [[random_piece(rng) for _ in range(rng.randint(1, 6))] for _ in range(300)]
    texts = iter(codec("encode", [rows for pieces in bundles for rows, _, _ in pieces]))
    documents, expectations = [], []
    for pieces in bundles:
        joined, expected = JoinedMap(), []
        for index, (rows, sources, names) in enumerate(pieces):
            skipped, indent, spare = rng.choice([0, 0, 2]), rng.choice([0, 4]), rng.choice([0, 2])
            joined.skip(skipped)
            expected += [[[0]]] * skipped
            segments = [segment for row in rows for segment in row if len(segment) > 1]
            last_name = [0, *(segment[4] for segment in segments if len(segment) > 4)][-1]
            words = tuple(f"name {index} {at}" for at in range(names))
            piece = ModuleMap(next(texts), words, *segments[-1][2:4], last_name)
            if rng.random() < 0.1:
                joined.add(piece, (), len(rows), indent)
                expected += [[[0]]] * len(rows)
                continue
            originals = tuple(Original.of(f"{index}/{at}", b"") for at in range(sources))
            joined.add(piece, originals, len(rows) + spare, indent)
            for at, row in enumerate(rows + [[]] * spare):
                shifted = [[s[0] + indent * (at == 0), *s[1:]] for s in row]
                expected.append([named(s, [o.path for o in originals], words) for s in shifted])
        documents.append(json.loads(joined.encode({})))
        expectations.append([*expected, []])
    decoded = codec("decode", [document["mappings"] for document in documents])
    for document, rows, expected in zip(documents, decoded, expectations, strict=True):
        assert [
            [named(s, document["sources"], document["names"]) for s in r] for r in rows
        ] == expected
        assert_reads_alike(document["mappings"], rows, rng)


def named(segment, sources, names):
    if len(segment) == 1:
        return segment
    return [segment[0], sources[segment[1]], *segment[2:4], *(names[at] for at in segment[4:])]


def assert_reads_alike(text, rows, rng):
    ours = Mappings(text)
    for line in rng.sample(range(len(rows)), len(rows)):
        for column in {0, 10**6, *(s[0] + step for s in rows[line] for step in (-1, 0, 1))} - {-1}:
            segment = [[0], *(s for s in rows[line] if s[0] <= column)][-1]
            assert ours.find(line, column) == ((*segment[1:], None)[:4] if segment[1:] else None)


def test_segments_out_of_order():
    rows = [[[9, 0, 1, 1], [3, 0, 2, 2], [5]], [[1, 0, 0, 0]]]
    assert_reads_alike(codec("encode", [rows])[0], [sorted(row) for row in rows], random.Random(1))


@given(st.lists(st.integers(-(2**31) + 1, 2**31 - 1)))
def test_numbers_survive_encoding(numbers):
    assert decode("".join(map(vlq, numbers))) == numbers


@given(st.text("aé日😀"), st.text("aé日😀"))
def test_hermes_columns_become_utf16_columns(before, after):
    columns = Utf16Columns(f"日\n{before}{after}".encode())
    assert columns.of(1, len(before.encode())) == len(before.encode("utf-16-le")) // 2


def test_built_maps_point_at_the_same_text(project):
    """Each marker is a property's name, which no compiler changes."""
    files = {
        "a.js": "\ufeffimport './b'; import './c'; import d from './d.json'; use('é😀'.markA, d);",
        "b.ts": "// 😀\r\nconst x: any = /日😀/; use(x.markB,\r\n  String.raw`é😀`, x.markC);",
        "c.js": "use(`😀\n日${x.markD}`); /*\u2028*/ use('\u2029', x.markE, t`\u2028`.markF);",
        "d.json": '{"日": "😀\u2028"}',
        "e.js": "import './a'; use(class 日 { é = use.markG }, use.markH);",
    }
    targets = {
        name: {"rule": "base_bundle", "entry": "e.js", "platform": "ios", "mode": name}
        for name in ("production", "development")
    }
    project.write({name: text.encode() for name, text in files.items()})
    project.write({"BUILD.yaml": {"targets": targets}}).build("//:all")
    script = r"""
        const [library, file] = process.argv.slice(1), fs = require('fs');
        const {TraceMap, originalPositionFor, sourceContentFor} = require(library);
        const map = new TraceMap(fs.readFileSync(file + '.map', 'utf8'));
        const lines = text => text.split(/\r\n|[\n\r\u2028\u2029]/);
        lines(fs.readFileSync(file, 'utf8')).forEach((text, row) => {
          for (const {0: marker, index} of text.matchAll(/mark[A-Z]\b/g)) {
            const {source, line, column} = originalPositionFor(map, {line: row + 1, column: index});
            const original = source && lines(sourceContentFor(map, source))[line - 1];
            console.log(marker, original?.substr(column, 5));
          }
        });
    """
    reader = packages("debug") / "@jridgewell/trace-mapping"
    for name in targets:
        found = node("-e", script, reader, project.output(f"//:{name}"))
        assert sorted(found.splitlines()) == [f"mark{c} mark{c}" for c in "ABCDEFGH"]


def test_composing_agrees_with_metro(metro_app, tmp_path):
    bundle = metro_app.root / "metro" / "base.bundle"
    # Metro takes Hermes's byte columns for UTF-16 ones, so the two agree only on ASCII.
    code = re.sub(
        r"[^\0-~]", lambda c: "x" * (len(c[0].encode("utf-16-le")) // 2), bundle.read_text()
    )
    (tmp_path / "x.js").write_text(code)
    flags = ["-w", "-O", "-emit-binary", "-output-source-map", "-out", "x.hbc", "x.js"]
    subprocess.run([hermes.program("hermesc"), *flags], cwd=tmp_path, check=True)
    paths = [tmp_path / "x.hbc.map", bundle.with_name("base.bundle.map")]
    ours = compose(*(json.loads(path.read_text()) for path in paths), code.encode(), "x.hbc")
    script = """
        const [modules, library, ...paths] = process.argv.slice(1), fs = require('fs');
        const {TraceMap, eachMapping, originalPositionFor} = require(library);
        const maps = paths.reverse().map(path => JSON.parse(fs.readFileSync(path, 'utf8')));
        const theirs = new TraceMap(require(modules + '/metro-source-map').composeSourceMaps(maps));
        const ours = new TraceMap(fs.readFileSync(0, 'utf8'));
        eachMapping(theirs, ({generatedLine: line, generatedColumn: column}) => {
          // Two segments start at such an address, and readers differ on which one counts.
          if (maps[1].x_hermes_function_offsets[0].includes(column)) return;
          const [a, b] = [ours, theirs].map(map => originalPositionFor(map, {line, column}));
          console.log(JSON.stringify(a) === JSON.stringify(b) ? 'same' : [column, a.line, b.line]);
        });
    """
    libraries = metro_app.root / "node_modules", packages("debug") / "@jridgewell/trace-mapping"
    verdicts = node("-e", script, *libraries, *paths, input=json.dumps(ours)).splitlines()
    assert len(verdicts) > 1000 and set(verdicts) == {"same"}
