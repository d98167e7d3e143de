"""React Native's and Expo's templates after `jsbuild init`, beside their own release commands."""

import os
import shutil

from measure import cold, edit, heading, jsbuild, median, nothing_to_do, row, run
from support import templates
from support.project import Project

TITLES = {"template": "React Native's template", "expo": "Expo's default template"}
EDITED = {"template": "App.tsx", "expo": "src/app/index.tsx"}


def suite(scratch):
    for name, title in TITLES.items():
        heading(title)
        _app(name, scratch / name)


def _app(name, folder):
    project = Project(templates.fresh_app(name, folder / "app"), folder / "cache")
    env, temporary, out = templates.environment(), folder / "tmp", folder / "out"
    out.mkdir()
    jsbuild(project, "init", env=env)

    def metro(platform="ios", **options):
        temporary.mkdir(exist_ok=True)  # Metro keeps its caches there.
        whole = {**os.environ, **env, "TMPDIR": str(temporary)}
        return run(templates.metro_command(name, platform, out), project.root, whole, **options)

    def check(*outputs):
        for file, text in templates.observe(name, "ios", project.root, *outputs).items():
            assert text == (templates.expected_folder(name) / file).read_text(), file

    def check_out():
        check(out / "ios.bundle", out / "ios.map", out / "ios-assets")
        shutil.rmtree(out / "ios-assets")

    ours, theirs = cold(project, "//:app_ios", env=env), metro(sample_every=0.25)
    check(*(project.output("//:app_ios", end) for end in (".bundle", ".bundle.map", "assets")))
    check_out()
    row("cold", ours, "Metro", theirs)
    warm = median(metro, 3)
    row("nothing to do", nothing_to_do(project, "//:app_ios", env=env), "Metro", warm)
    row("second platform", jsbuild(project, "//:app_android", env=env), "Metro", metro("android"))

    flags = templates.metro_command(name, "ios", out)[2:]
    row("`jsbuild bundle`, cold", cold(project, "bundle", *flags, env=env), "Metro", theirs)
    check_out()
    ours = nothing_to_do(project, "bundle", *flags, env=env)
    row("`jsbuild bundle`, nothing to do", ours, "Metro", warm)

    file = project.root / EDITED[name]
    jsbuild(project, "//:app_ios", env=env)
    ours = median(lambda: jsbuild(project, "//:app_ios", env=env), 5, lambda: edit(file))
    row("one edit", ours, "Metro", median(metro, 3, lambda: edit(file)))
