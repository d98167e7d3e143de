"""Makes what the app's own code read in Node into inputs of the build."""

from __future__ import annotations

import os

from jsbuild_engine.errors import BuildError, InputChangedError
from jsbuild_engine.file_system import RecordingFileSystem
from jsbuild_engine.job import Job
from jsbuild_engine.observation import OUTPUT_FOLDER, sha256
from jsbuild_engine.places import is_within
from jsbuild_toolchain.transform.pool import Step

NO_READS = ""


class Reads:
    """One job's view of the records in the memo.

    A record is the key of the record before it, and observations. Its key is their digest.
    """

    def __init__(self, job: Job, endings: tuple[str, ...] = ("",)) -> None:
        """`endings` is for code that is known to ignore the rest of a folder that it lists."""
        self._job = job
        self._endings = endings
        self._holds = {NO_READS: True}

    def adopt(self, key: str) -> bool:
        """Whether a record and all before it still hold. If so, they are the job's inputs."""
        chain = []
        while key not in self._holds:
            record = self._job.memo.get(f"reads {key}")
            if record is None:
                self._holds[key] = False
            else:
                chain.append((key, record))
                key = record[0]
        holds = self._holds[key]
        for link, (earlier, observations) in reversed(chain):
            fork = self._job.files.fork()
            holds = self._holds[link] = holds and fork.adopt(observations)
            if holds:
                now = fork.observations()
                holds = self._holds[link] = self._job.files.adopt(now)
                if now != observations:  # With today's stamps, the next build hashes nothing.
                    self._job.memo.put(f"reads {link}", (earlier, now))
        return holds

    def record(self, step: Step | None) -> str:
        """Adopts all that a worker has read. Raises InputChangedError if it is out of date."""
        unchecked = []
        while step is not None and not (step.record is not None and self.adopt(step.record)):
            unchecked.append(step)
            step = step.earlier
        key = step.record or NO_READS if step else NO_READS
        for step in reversed(unchecked):
            fork = self._job.files.fork()
            for question, path, answer in step.reads:
                if not _agrees(fork, question, path, answer, self._endings):
                    raise InputChangedError(fork.relative(path))
            if observations := fork.observations():
                if not self._job.files.adopt(observations):
                    raise InputChangedError("a file that the Babel config reads")
                answers = sorted((question, known[0]) for question, known in observations.items())
                earlier, key = key, sha256(ascii((key, answers)).encode())
                self._job.memo.put(f"reads {key}", (earlier, observations))
                self._holds[key] = True
            step.record = key
        return key


def _agrees(
    files: RecordingFileSystem, question: str, path: str, answer: str, endings: tuple[str, ...]
) -> bool:
    """Asks what Node asked. What the build cannot see at all is the same for every build."""
    try:
        found = files.lookup(path)
    except BuildError:
        if answer and question != "probe":
            raise
        return True  # A link out of the workspace, which nothing followed.
    if found is None:
        return not answer or _is_hidden(files, path)
    if not answer and not os.path.lexists(found.path):
        return files.is_generated(found.path)  # Only the build sees those. Others were deleted.
    if question == "probe":
        kind, real = answer[:1], answer[1:] or path
        return kind == ("f" if found.is_file else "d") and _is_same(found.path, real)
    if question == "read":
        return answer == (files.read_hashed(path)[1] if found.is_file else "")
    if found.is_file:
        return not answer
    names = set(files.names(path, suffix=endings))
    seen = {
        name for name in answer.split("/") if name and (name in names or name.endswith(endings))
    }
    return all(
        _agrees(files, "probe", f"{path}/{name}", "f" * (name in seen), endings)
        for name in seen ^ names
    )


def _is_same(path: str, other: str) -> bool:
    try:
        return path == other or os.path.samefile(path, other)
    except OSError:
        return False


def _is_hidden(files: RecordingFileSystem, path: str) -> bool:
    """Whether a path exists for Node and never for the build."""
    if not files.is_visible(path) or is_within(path, f"{files.root}/{OUTPUT_FOLDER}"):
        return True
    if not (os.path.isfile(path) or os.path.isdir(path)):
        return os.path.lexists(path)  # A socket or a broken link.
    folder, name = os.path.split(path)
    if files.lookup(folder) is None:
        return _is_hidden(files, folder)
    return name not in os.listdir(folder)  # The letter case differs.
