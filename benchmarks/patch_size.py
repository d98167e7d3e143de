"""How large an over-the-air patch is after a one-line change, for jsbuild and for Metro."""

from pathlib import Path

import bsdiff4

from reference import ENTRIES, split_app
from support.apps import base, business, targets

EDIT = (" cart: {count}", " items in your cart: {count}")
FORMS = ("source", "bytecode", "bytecode over the shipped file")


def _with_jsbuild(app, shipped):
    """The bundle in each of the forms."""

    def build(ending, **attributes):
        shop = business("shop/index.tsx", hermes=True, **attributes)
        app.project.write({"app/BUILD.yaml": targets(base=base(), shop=shop)}).build("//app:shop")
        return app.project.output("//app:shop", ending).read_bytes()

    source, bytecode = build(".bundle"), build(".hbc")
    app.project.write({"app/shipped.hbc": shipped})
    return source, bytecode, build(".hbc", hermes_base="shipped.hbc") if shipped else bytecode


def _with_metro(app, shipped):
    bundle = app.metro.output("business")

    def compiled(*flags):
        app.metro.hermesc("business", *flags)
        return Path(f"{bundle}.hbc").read_bytes()

    app.metro.build("base", "business")
    bytecode = compiled()
    bundle.with_name("shipped.hbc").write_bytes(shipped)
    over_shipped = compiled("-base-bytecode=shipped.hbc") if shipped else bytecode
    return bundle.read_bytes(), bytecode, over_shipped


def _sizes(app, build):
    """For each form: the new file's size, and the patch's."""
    screen = app.project.root / ENTRIES["business"]
    original = screen.read_text()
    before = build(app, b"")
    screen.write_text(original.replace(*EDIT))
    after = build(app, before[1])
    screen.write_text(original)
    for old, new in zip(before, after, strict=True):
        patch = bsdiff4.diff(old, new)
        assert old != new == bsdiff4.patch(old, patch)
        yield len(new), len(patch)


def suite(scratch):
    app = split_app(scratch)
    ours, metros = (list(_sizes(app, build)) for build in (_with_jsbuild, _with_metro))
    print("\n### Patch sizes\n")
    print("| form | jsbuild: file | jsbuild: patch | Metro: file | Metro: patch |")
    print("|---|--:|--:|--:|--:|")
    for form, our, metro in zip(FORMS, ours, metros, strict=True):
        print(f"| {form} | " + " | ".join(f"{size:,}" for size in (*our, *metro)) + " |")
