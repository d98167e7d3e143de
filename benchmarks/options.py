"""The reference app with `hermes` and with `tree_shake`."""

from measure import cold, edit, heading, jsbuild, median, row, run
from reference import ENTRIES, IOS, split_app

COMPOSE = "node_modules/react-native/scripts/compose-source-maps.js"


def _compiled(metro, *only):
    """Metro's build, and then what React Native's Xcode script and Gradle task do with it."""
    cost = metro.build(*only)
    for name, bundle in zip(ENTRIES, metro.outputs(), strict=True):
        if name in only or not only:
            cost += metro.hermesc(name)
            maps = [f"{bundle}.map", f"{bundle}.hbc.map", "-o", f"{bundle}.composed.map"]
            cost += run(["node", COMPOSE, *maps], metro.app)
    return cost


def _rows(folder, setting, after, peer, peers_build):
    app = split_app(folder)
    project, metro, name = app.project, app.metro, setting.partition(":")[0]
    file = project.root / "app/BUILD.yaml"
    file.write_text(file.read_text().replace(after, f"{after}\n    {setting}"))
    ours, theirs = cold(project, *IOS), peers_build(metro)
    app.check()
    sizes = [sum(f.stat().st_size for f in files[1:]) for files in (app.outputs(), metro.outputs())]
    business = f"business bundles: {sizes[0]:,} bytes; Metro's {sizes[1]:,}"
    row(f"`{name}`, cold ({business})", ours, peer, theirs)
    shop = project.root / ENTRIES["business"]
    ours = median(lambda: jsbuild(project, IOS[1]), 5, lambda: edit(shop))
    theirs = median(lambda: peers_build(metro, "business"), 3, lambda: edit(shop))
    row(f"`{name}`, one edit", ours, peer, theirs)


def suite(scratch):
    heading("The reference app, with options")
    _rows(scratch / "hermes", "hermes: true", "entry: base.js", "Metro and hermesc", _compiled)
    _rows(
        scratch / "shaken",
        "tree_shake: true",
        'base: ":base"',
        "Metro",
        lambda metro, *only: metro.build(*only),
    )
