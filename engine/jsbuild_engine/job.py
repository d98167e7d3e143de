"""What a Python function gets when it runs as an action, inside the sandbox."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from jsbuild_engine.file_system import RecordingFileSystem
from jsbuild_engine.observation import sha256
from jsbuild_engine.records import Records
from jsbuild_engine.table import Table


class Memo:
    """Steps that actions share on this machine, such as compiling one file.

    A key must cover all that the value depends on but jsbuild's own code, which is added here.
    Values are made of built-in types.
    """

    def __init__(self, folder: str, code_digest: str) -> None:
        self._records = Records(folder)
        self._code_digest = code_digest

    def get(self, key: str) -> Any:
        """The value, or None."""
        return self._records.get(self._salted(key))

    def put(self, key: str, value: Any) -> None:
        self._records.put(self._salted(key), value)

    def _salted(self, key: str) -> str:
        return sha256(f"{self._code_digest}{key}".encode(errors="surrogateescape"))


class Job:
    """One run of an action. Jobs run on threads of one process, which outlives them."""

    def __init__(
        self,
        files: RecordingFileSystem,
        memo: Memo,
        out: str,
        scratch: str,
        inputs: Mapping[str, str] = {},
        tables: Mapping[str, Table] = {},
        env: Mapping[str, str] = {},
        tool: Mapping[str, str] = {},
        jobs: int = 1,
    ) -> None:
        self.files = files
        self.memo = memo
        self.out = out  # An empty folder; whatever the job leaves in it is its result.
        self.scratch = scratch  # An empty folder that is thrown away.
        self.inputs = inputs  # Declared inputs: name to file.
        self.tables = tables
        self.env = env  # The declared variables that are set.
        self.tool = tool  # The paths that its Tool prepared.
        self.jobs = jobs  # How many processes all jobs together should keep busy.
        self.warnings: list[str] = []
        self.counts: dict[str, int] = {}  # Added to the build's `stats`.
        self.spans: list[tuple[str, float, float]] = []

    def read_input(self, name: str) -> bytes:
        with open(self.inputs[name], "rb") as file:
            return file.read()

    def write(self, name: str, data: bytes) -> None:
        """Adds a file to the result."""
        path = os.path.join(self.out, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(data)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def count(self, name: str, amount: int = 1) -> None:
        self.counts[name] = self.counts.get(name, 0) + amount

    @contextmanager
    def span(self, name: str) -> Iterator[None]:
        """Times a stage for `--profile`."""
        start = time.time()
        yield
        self.spans.append((name, start, time.time()))
