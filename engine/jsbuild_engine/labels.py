"""Names of targets, and patterns that stand for many."""

import re
from typing import NamedTuple

from jsbuild_engine.errors import UsageError

# A name becomes a folder and part of file names.
TARGET_NAME = r"^[^\s./:\\][^\s/:\\]{0,199}$"
ALL = "all"
_FORMS = "write //package:name, :name, //package:all or //package/..."


class Label(NamedTuple):
    package: str  # Its folder, from the workspace's; "" for the root.
    name: str

    def __str__(self) -> str:
        return f"//{self.package}:{self.name}"

    @classmethod
    def parse(cls, text: str, package: str) -> "Label":
        """One target's label, as written in `package`."""
        pattern = Pattern.parse(text, package)
        if pattern.name is None:
            raise UsageError(f'"{text}" stands for many targets: name one')
        return cls(pattern.package, pattern.name)


class Pattern(NamedTuple):
    package: str
    name: str | None  # None for every target.
    recursive: bool = False

    @classmethod
    def parse(cls, text: str, package: str) -> "Pattern":
        path, colon, name = text.removeprefix("//").partition(":")
        folders = [folder for folder in path.split("/") if folder not in ("", ".")]
        recursive = folders[-1:] == ["..."]
        if recursive:
            folders.pop()
            name = name or ALL
        elif not colon and folders:  # As in Bazel, //app is //app:app and `base` is :base.
            name = folders[-1] if text.startswith("//") or len(folders) > 1 else folders.pop()
        if not text.startswith("//"):
            folders = [*filter(None, package.split("/")), *folders]
        if ".." in folders or not re.match(TARGET_NAME, name) or (recursive and name != ALL):
            raise UsageError(f'"{text}" is not a label: {_FORMS}')
        return cls("/".join(folders), None if name == ALL else name, recursive)

    def covers(self, package: str) -> bool:
        below = not self.package or package.startswith(f"{self.package}/")
        return package == self.package or (self.recursive and below)
