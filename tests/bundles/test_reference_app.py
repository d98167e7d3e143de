from support.npm import REFERENCE_APP, copy_app

METRO_BYTES = 2_767_236  # The three iOS bundles from benchmarks/peers/metro-split.js.


def test_it_renders_what_metros_build_renders_and_is_then_cached(project):
    copy_app(REFERENCE_APP, project.root)
    assert set(project.statuses("//app:all").values()) == {"built"}
    for platform in ("android", "ios"):
        labels = [f"//app:{name}_{platform}" for name in ("base", "business", "wallet")]
        expected = (REFERENCE_APP / "expected" / f"{platform}.txt").read_text()
        assert project.render(labels, ["Shop", "Wallet"], platform) == expected
    assert sum(project.output(label).stat().st_size for label in labels) <= METRO_BYTES
    assert set(project.statuses("//app:all").values()) == {"cached"}
