"""Splitting targets among machines that do not talk to each other."""

from __future__ import annotations

from jsbuild_engine.observation import sha256
from jsbuild_engine.target import Target


def shard(targets: list[Target], index: int, count: int) -> list[Target]:
    """Shard `index` (from 1) of `count`. Sizes differ by at most one.

    Each target goes to the shard with room that it hashes highest with, so that adding a target
    moves few others, and a machine's local cache stays useful.
    """
    size, larger = divmod(len(targets), count)
    room = [size + (at < larger) for at in range(min(count, len(targets)))]
    wishes = sorted(
        (sha256(f"{target.label} {at}".encode()), target.label, at)
        for target in targets
        for at in range(len(room))
    )
    placed = {}
    for _, label, at in wishes:
        if label not in placed and room[at]:
            placed[label] = at
            room[at] -= 1
    return [target for target in targets if placed[target.label] == index - 1]
