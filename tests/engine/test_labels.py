import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsbuild_engine.errors import UsageError
from jsbuild_engine.globs import matches
from jsbuild_engine.labels import Label, Pattern
from jsbuild_engine.shards import shard
from jsbuild_engine.target import Target
from support.apps import genrule, targets

names = st.text("abcé_-1", min_size=1, max_size=4)
labels = st.builds(Label, st.lists(names, max_size=3).map("/".join), names)


@given(labels, labels)
def test_a_label_reads_back_from_anywhere(label, other):
    assert Label.parse(str(label), other.package) == label
    assert Label.parse(f":{label.name}", label.package) == label


@pytest.mark.parametrize("text", ["//", "//a:", "//../a:b", "//a:b:c", "//a/...:b", ":a b"])
def test_a_wrong_label_is_refused(text):
    with pytest.raises(UsageError, match="is not a label"):
        Pattern.parse(text, "")


@given(st.lists(names, min_size=1, max_size=4))
def test_a_star_stays_within_one_name(parts):
    path = "/".join(parts)
    assert matches("**", path)
    assert matches(f"**/{parts[-1]}", path)
    assert matches("*", path) == (len(parts) == 1)


@given(st.sets(labels, max_size=30), st.integers(1, 6))
def test_shards_are_a_balanced_partition_whatever_the_order(chosen, count):
    every = [Target(label, "", []) for label in sorted(chosen)]
    parts = [shard(every, index + 1, count) for index in range(count)]
    assert sorted(target.label for part in parts for target in part) == sorted(chosen)
    assert max(map(len, parts)) - min(map(len, parts)) <= 1
    assert shard(every[::-1], 1, count) == parts[0][::-1]


def test_adding_a_target_moves_few_to_another_shard():
    every = [Target(Label("app", f"t{n}"), "", []) for n in range(101)]
    moved = sum(len(set(shard(every[1:], i, 4)) - set(shard(every, i, 4))) for i in (1, 2, 3, 4))
    assert moved <= 5


def test_patterns_from_a_subfolder_and_shards_on_the_command_line(project):
    one = targets(t=genrule("touch $OUTS"))
    project.write({f"{p}/BUILD.yaml": one for p in ("a", "a/b", "c", "a/node_modules/x", "a/w")})
    project.write({"a/w/WORKSPACE": ""})
    assert project.run("list", "...", cwd="a").stdout.split() == ["//a:t", "//a/b:t"]
    assert list(project.statuses(":t", cwd="a/b")) == ["//a/b:t"]
    shards = [label for i in (1, 2) for label in project.statuses("//...", "--shard", f"{i}/2")]
    assert sorted(shards) == ["//a/b:t", "//a:t", "//c:t"]
    assert "I/N" in project.error("//...", "--shard", "0/2", exit_code=2)
