import os
import shutil
import subprocess

import pytest

BUILD = """
    targets:
      lib: {rule: library_bundle, entry: src/index.ts, declarations: true, deps: ":unit"}
      unit:
        rule: genrule
        outs: unit.ts
        cmd: echo "export const unit = 'cm' as const" > unit.ts
"""
SOURCES = {
    "lib/BUILD.yaml": BUILD,
    "lib/src/index.ts": """
        import {area} from '~/shapes/square';
        import type {Named} from './named';
        export * from './shapes/square';
        export {unit} from '../unit';
        export const describe = (thing: Named) => `${thing.name} ${area({side: LIMIT})}`;
    """,
    "lib/src/shapes/square.ts": """
        export interface Square { side: number }
        export const area = (square: Square) => square.side ** 2;
    """,
    "lib/src/named.d.ts": "export interface Named { name: string }",
    "lib/src/globals.d.ts": "declare const LIMIT: number;",
    "lib/src/unused.test.ts": "const wrong: number = 'is not part of the library';",
    "lib/tsconfig.json": {
        "compilerOptions": {
            "strict": True,
            "noEmit": True,
            "module": "esnext",
            "moduleResolution": "bundler",
            "lib": ["es5"],
            "types": [],
            "paths": {"~/*": ["./src/*"]},
        }
    },
    "user.ts": """
        import {area, describe, unit} from './jsbuild-out/lib/lib/lib';
        const right: [number, string, 'cm'] = [area({side: 1}), describe({name: ''}), unit];
        // @ts-expect-error
        describe({name: 1});
    """,
}


@pytest.mark.parametrize("package", ["typescript", "typescript-native"])
def test_declarations_and_type_errors(with_packages, package):
    project, modules = with_packages.write(SOURCES), with_packages.root / "node_modules"
    shutil.copytree(modules / "typescript", modules / "checker", copy_function=os.link)
    if package != "typescript":
        shutil.rmtree(modules / "typescript")
        (modules / package).rename(modules / "typescript")
    project.build("//lib:lib")
    assert [name for name in sorted(project.outputs()) if name.endswith(".d.ts")] == [
        "lib/lib/lib.d.ts",
        "lib/lib/types/lib/src/named.d.ts",
        "lib/lib/types/lib/src/shapes/square.d.ts",
        "lib/lib/types/lib/unit.d.ts",
    ]
    tsc = ["node", modules / "checker/bin/tsc", "--noEmit", "--strict", "--lib", "es5"]
    checked = subprocess.run(
        [*tsc, "--typeRoots", "none", "user.ts"], cwd=project.root, capture_output=True, text=True
    )
    assert checked.returncode == 0, checked.stdout
    project.write(dict.fromkeys(("lib/.DS_Store", "lib/src/README.md", "lib/.git/HEAD"), ""))
    assert project.statuses("//lib:lib")["//lib:lib"] == "cached"
    for path in ("lib/src/more.d.ts", "lib/new/more.d.mts"):
        assert f"{path}:1:" in project.write({path: "declare const A: Nil;"}).error("//lib:lib")
        (project.root / path).unlink()

    project.write({"lib/src/globals.d.ts": "declare const LIMIT: string;"})
    assert "lib/src/index.ts:5:66: TS2322: Type 'string'" in project.error("//lib:lib")

    (project.root / "lib/tsconfig.json").unlink()
    project.write({"lib/src/index.ts": "export default (n: number) => [n];"}).build("//lib:lib")
    assert "number[]" in project.output("//lib:lib", ".d.ts").read_text()
