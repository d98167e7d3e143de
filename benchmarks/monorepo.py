"""A generated monorepo: one base, and many business bundles of 250 TSX modules."""

import os
import random
import shutil

from measure import cold, commit_all, edit, heading, jsbuild, median, nothing_to_do, row, run
from metro import PEERS, Metro
from reference import checkout
from services import remote_cache, watched_edit
from support.apps import base, business, targets
from support.npm import installed
from support.project import HOST, Project, node

MODULES = 250


def _component(team, number, chance):
    children = [child for child in range(4 * number + 1, 4 * number + 5) if child < MODULES]
    imports = "".join(
        f"import {{Part{child}}} from '../g{child // 25}/Part{child}';\n" for child in children
    )
    return f"""import React, {{useCallback, useMemo, useState}} from 'react';
import {{Pressable, StyleSheet, Text, View}} from 'react-native';
import {{Currency}} from '../../../../app/common/store';
{imports}
interface Props {{ title?: string; amounts?: number[] }}

export function Part{number}({{title = '{team}-{number}', amounts = [{chance.randint(1, 999)}]}}: Props) {{
  const [open, setOpen] = useState<boolean>(true);
  const total = useMemo(() => amounts.reduce((sum, n) => sum + n, {chance.randint(1, 999)}), [amounts]);
  const toggle = useCallback(() => setOpen(was => !was), []);
  return (
    <View style={{styles.box}}>
      <Pressable onPress={{toggle}}><Text>{{`${{title}}: ${{total}} ${{Currency.Euro}}`}}</Text></Pressable>
      {{open && <>{"".join(f"<Part{child} />" for child in children)}</>}}
    </View>
  );
}}

const styles = StyleSheet.create({{box: {{padding: {chance.randint(1, 24)}, flex: 1}}}});
"""


def generate(folder, count):
    """The workspace, and each bundle's entry. Every team is an npm workspace too, for Turborepo."""
    project, chance = checkout(folder), random.Random(count)
    project.write({"app/BUILD.yaml": targets(base=base())})
    entries = {"base": "app/base.js"}
    for team in (f"t{n}" for n in range(count)):
        entries[team] = f"teams/{team}/index.tsx"
        files = {f"src/g{n // 25}/Part{n}.tsx": _component(team, n, chance) for n in range(MODULES)}
        files["BUILD.yaml"] = targets(**{team: business("index.tsx", "//app:base")})
        files["package.json"] = {"name": team, "scripts": {"build": "true"}}
        files["index.tsx"] = (
            "import {AppRegistry} from 'react-native';\nimport {Part0} from './src/g0/Part0';\n"
            f"AppRegistry.registerComponent('{team}', () => Part0);\n"
        )
        project.write({f"teams/{team}/{name}": content for name, content in files.items()})
    return project, entries


def _turbo(project):
    """Nothing to do for Turborepo's own binary, with no npm launcher before it."""
    manifest = {"name": "monorepo", "packageManager": "npm@10.0.0", "workspaces": ["teams/*"]}
    copy = Project(project.root.with_name("turbo"), project.cache)
    shutil.copytree(project.root / "teams", copy.root / "teams")
    copy.write(
        {
            "package.json": manifest,
            "package-lock.json": {"lockfileVersion": 3, "packages": {"": manifest}},
            "turbo.json": {"tasks": {"build": {}}},
        }
    )
    commit_all(copy.root, ignored=".turbo")
    (binary,) = (installed(PEERS) / "node_modules").glob("@turbo/*/bin/turbo")
    env = {**os.environ, "TURBO_TELEMETRY_DISABLED": "1", "TURBO_NO_UPDATE_NOTIFIER": "1"}
    return median(lambda: run([binary, "run", "build"], copy.root, env), 11)


def _one_target(project, count):
    label, file = "//teams/t0", project.root / "teams/t0/src/g9/Part249.tsx"
    row(f"{count} bundles, one target: nothing to do", nothing_to_do(project, label))
    row(
        f"{count} bundles, one target: one edit",
        median(lambda: jsbuild(project, label), 5, lambda: edit(file)),
    )
    return file


def suite(scratch):
    heading("A monorepo of 20 business bundles, 5,000 modules")
    project, entries = generate(scratch, 20)
    ours = cold(project, "//...", times=1)
    metro = Metro(project.root, scratch / "metro", entries)
    theirs = metro.build()
    bundles = [project.output("//app:base"), project.output("//teams/t19:t19")]
    trees = [node(HOST, "--run", "t19", b[0], b[-1]) for b in (bundles, metro.outputs())]
    assert trees[0] == trees[1]
    row("cold", ours, "Metro", theirs)
    row("nothing to do", nothing_to_do(project, "//..."), "Turborepo", _turbo(project))
    with remote_cache(scratch / "server", 0.05) as (near, far):
        jsbuild(project, "//...", "--remote-cache", near, "--remote-upload")
        row("remote hit, 50 ms away", cold(project, "//...", "--remote-cache", far))
    file = _one_target(project, 20)
    row("one edit", median(lambda: jsbuild(project, "//..."), 5, lambda: edit(file)))
    row("one edit under `watch`", watched_edit(project, file, "//..."))


def large_suite(scratch):
    heading("A monorepo of 200 business bundles, 50,000 modules")
    project, _ = generate(scratch, 200)
    row("cold", cold(project, "//...", times=0))
    node(HOST, "--run", "t199", project.output("//app:base"), project.output("//teams/t199:t199"))
    row("nothing to do", nothing_to_do(project, "//..."))
    file = _one_target(project, 200)
    row("one edit", median(lambda: jsbuild(project, "//..."), 3, lambda: edit(file)))
