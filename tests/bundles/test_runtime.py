from support.apps import base, targets


def run(project, files):
    project.write({"BUILD.yaml": targets(base=base(module_ids="path")), **files}).build("//:base")
    return project.execute("//:base").splitlines()


def test_cycles_failures_and_optional_modules_behave_as_under_metro(project):
    files = {
        "a.js": "exports.early = 1; exports.seen = require('./b').seen; exports.late = 2;",
        "b.js": "exports.seen = Object.keys(require('./a')).join();",
        "bad.js": "console.log('bad ran'); throw new Error('bad');",
        "base.js": """
            console.log(require('./a').seen);
            for (const attempt of [1, 2]) try { require('./bad'); } catch (e) { console.log(e.message); }
            try { require('not-installed'); } catch (e) { console.log(e.message); }
            try { __r('nowhere'); } catch (e) { console.log(e.message); }
            import('./a').then(a => console.log(a.late, a.default.late));
        """,
    }
    assert run(project, files) == [
        *("early", "bad ran", "bad", "bad", "Cannot find module"),
        *('Requiring unknown module "nowhere".', "2 2"),
    ]


def test_the_hosts_hooks_are_used(project):
    source = """
        const define = (id, value) => __d((g, r, i, a, m) => { m.exports = value; }, id, []);
        global.nativeRequire = (local, segment) => define((segment << 16) + local, [segment, local]);
        __registerSegment(7, id => define(id, 'from a segment'), [500]);
        console.log(__r(2 * 65536 + 3).join(), __r(500));
        __d(() => { throw new Error('fatal'); }, 9, []);
        setTimeout(() => {
          global.ErrorUtils = {reportFatalError: error => console.log('reported', error.message)};
          __r(9);
          console.log(__c().size);
        });
    """
    assert run(project, {"base.js": source}) == ["2,3 from a segment", "reported fatal", "0"]
