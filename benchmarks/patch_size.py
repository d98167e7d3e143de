"""How large an over-the-air patch is after a one-line change, for jsbuild and for Metro.

    pip install bsdiff4
    python benchmarks/patch_size.py [--app INSTALLED_COPY_OF_examples/react-native]

Prints a Markdown table. Sizes do not depend on the machine.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bsdiff4

HERE = Path(__file__).resolve().parent
JSBUILD = Path(sys.executable).with_name("jsbuild")
SYSTEM = "osx-bin" if sys.platform == "darwin" else "linux64-bin"
HERMESC = f"node_modules/hermes-compiler/hermesc/{SYSTEM}/hermesc"
BUILD = """
targets:
  base: {{rule: base_bundle, entry: base.js, platform: ios}}
  shop: {{rule: business_bundle, entry: shop/index.tsx, base: ":base", hermes: true{extra}}}
"""
SCREEN = "app/shop/index.tsx"
EDIT = (" cart: {count}", " items in your cart: {count}")


def run(app, *command):
    caches = {"METRO_CACHE": str(app / ".metro"), "JSBUILD_CACHE_DIR": str(app.parent / "cache")}
    subprocess.run(command, cwd=app, env=caches | dict(os.environ), check=True, stdout=sys.stderr)


def with_jsbuild(app, shipped):
    """The bundle, its bytecode and, over shipped bytecode, its bytecode again."""

    def build(extra, *names):
        (app / "app/BUILD.yaml").write_text(BUILD.format(extra=extra))
        run(app, JSBUILD, "//app:shop")
        return [(app / "jsbuild-out/app/shop" / name).read_bytes() for name in names]

    source, bytecode = build("", "shop.bundle", "shop.hbc")
    if not shipped:
        return source, bytecode, bytecode
    (app / "app/shipped.hbc").write_bytes(shipped)
    return source, bytecode, *build(", hermes_base: shipped.hbc", "shop.hbc")


def with_metro(app, shipped):
    def compiled(*flags):
        usual = ["-w", "-emit-binary", "-max-diagnostic-width=80", "-O", "-output-source-map"]
        run(app / "out", app / HERMESC, *usual, *flags, "-out", "shop.hbc", "shop.bundle")
        return (app / "out/shop.hbc").read_bytes()

    script = HERE / "peers/metro-split.js"
    if not shipped:
        run(app, "node", script, "base", "app/base.js", "out/base.bundle", "ios")
    run(app, "node", script, "business", SCREEN, "out/shop.bundle", "ios")
    source, bytecode = (app / "out/shop.bundle").read_bytes(), compiled()
    if not shipped:
        return source, bytecode, bytecode
    (app / "out/shipped.hbc").write_bytes(shipped)
    return source, bytecode, compiled("-base-bytecode=shipped.hbc")


def measure(app, build):
    """For each form: the new file's size, and the patch's."""
    screen = app / SCREEN
    original = screen.read_text()
    assert original.count(EDIT[0]) == 1
    before = build(app, None)
    screen.write_text(original.replace(*EDIT))
    after = build(app, before[1])
    screen.write_text(original)
    sizes = []
    for old, new in zip(before, after, strict=True):
        patch = bsdiff4.diff(old, new)
        assert old != new == bsdiff4.patch(old, patch)
        sizes.append((len(new), len(patch)))
    return sizes


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--app", type=Path, default=HERE.parent / "examples/react-native")
    source = parser.parse_args().app.resolve()
    with tempfile.TemporaryDirectory() as folder:
        app = Path(folder, "app").resolve()
        shutil.copytree(source, app, symlinks=True, ignore=shutil.ignore_patterns("jsbuild-out"))
        if not (app / "node_modules").exists():
            run(app, "npm", "ci")
        ours, metros = measure(app, with_jsbuild), measure(app, with_metro)
    print("| form | jsbuild: file | jsbuild: patch | Metro: file | Metro: patch |")
    print("|---|--:|--:|--:|--:|")
    forms = ("source", "bytecode", "bytecode over the shipped file")
    for form, our, metro in zip(forms, ours, metros, strict=True):
        print(f"| {form} | " + " | ".join(f"{size:,}" for size in (*our, *metro)) + " |")


if __name__ == "__main__":
    main()
