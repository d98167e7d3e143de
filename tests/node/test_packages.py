"""Real npm packages run from bundles that were copied to a folder with nothing else in it."""

import json
import shutil
import subprocess

import pytest

from support.npm import packages
from support.project import node

FILES = {
    "BUILD.yaml": """
        targets:
          base: {rule: base_bundle, entry: base.js, platform: node}
          server: {rule: business_bundle, entry: server.js, base: ":base"}
          native: {rule: business_bundle, entry: native.js, base: ":base"}
    """,
    "base.js": "require('express'); require('@node-rs/crc32');",
    "server.js": """
        const express = require('express');
        const app = express().use(express.json());
        app.get('/items/:id', (request, response) => response.json({id: request.params.id, ...request.query}));
        app.post('/echo', (request, response) => response.status(201).send(request.body));
        const server = app.listen(0, '127.0.0.1', async () => {
          const post = {method: 'POST', body: '{"é":1}', headers: {'content-type': 'application/json'}};
          for (const [path, options] of [['/items/7?q=x'], ['/echo', post], ['/none']]) {
            const response = await fetch(`http://127.0.0.1:${server.address().port}${path}`, options);
            console.log(response.status, response.headers.get('etag'), await response.text());
          }
          console.log(app.get('env'));
          server.close();
        });
    """,
    # One addon of each kind: required by name, found by node-gyp-build, and found by bindings.
    "native.js": """
        console.log(require('@node-rs/crc32').crc32('123456789').toString(16));
        for (const {unmask} of [require('bufferutil'), require('compiled')]) {
          const bytes = Buffer.from([1, 2, 3, 4]);
          unmask(bytes, Buffer.from([1, 1, 1, 1]));
          console.log(bytes.toString('hex'), String(unmask).includes('[native code]'));
        }
    """,
    "node_modules/compiled/package.json": {"name": "compiled", "main": "lib/index.js"},
    "node_modules/compiled/lib/index.js": "module.exports = require('bindings')('util');",
}
ADDON = "node_modules/compiled/build/Release/util.node"


@pytest.fixture(scope="module")
def built(workspace):
    subprocess.run(["cp", "-al", packages("node"), workspace.root], check=True)
    find = "require('node-gyp-build').path('node_modules/bufferutil')"
    with open(node("-p", find, cwd=workspace.root).strip(), "rb") as binary:
        workspace.write(FILES | {ADDON: binary.read()})
    workspace.build("//:all")
    return workspace


def deployed(project, name, folder):
    shutil.copytree(project.root / "jsbuild-out", folder / "app")
    assert not list(folder.rglob("node_modules"))
    return node("-r", "./app/base/base.bundle", f"app/{name}/{name}.bundle", cwd=folder)


def test_express(built, tmp_path):
    output = deployed(built, "server", tmp_path)
    assert '{"id":"7","q":"x"}' in output
    assert output == node("server.js", cwd=built.root)


def test_addons(built, tmp_path):
    expected = "cbf43926\n00030205 true\n00030205 true\n"
    assert node("native.js", cwd=built.root) == expected
    assert deployed(built, "native", tmp_path) == expected


def test_the_installed_addon_serves_when_its_copy_does_not_load(built, tmp_path):
    shutil.copytree(built.output("//:base", ""), tmp_path, dirs_exist_ok=True)
    for copy in tmp_path.rglob("*.node"):
        copy.unlink()
        copy.write_text("damaged")
    environment = built.environment({"JSBUILD_ROOT": str(built.root)})
    script = "require('@node-rs/crc32').crc32('123456789').toString(16)"
    assert (
        node("-r", tmp_path / "base.bundle", "-p", script, cwd=built.root, env=environment)
        == "cbf43926\n"
    )


def test_a_changed_addon_is_copied_again_under_a_new_id(built):
    def entries():
        return json.loads(built.output("//:native", "manifest.json").read_text())["entries"]

    before, changed = entries(), (built.root / ADDON).read_bytes() + b"\0"
    built.write({ADDON: changed}).build("//:native")
    copy = built.output("//:native", "assets") / ADDON.replace("node_modules", "_node_modules_")
    assert copy.read_bytes() == changed
    assert entries() != before
