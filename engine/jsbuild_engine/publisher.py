"""Makes a target's output folder hold its result, and nothing else."""

from __future__ import annotations

import os

from jsbuild_engine.action import Result
from jsbuild_engine.blob_store import BlobStore
from jsbuild_engine.folders import remove, temporary_folder
from jsbuild_engine.observation import (
    CONTENT,
    EXECUTABLE,
    FOLDER,
    LISTING,
    OUTPUT_FOLDER,
    Disk,
    Observations,
    sha256,
)
from jsbuild_engine.records import write_atomically
from jsbuild_engine.target import Target
from jsbuild_engine.workspace import Workspace


class Publisher:
    """The caller holds the workspace's lock."""

    def __init__(self, workspace: Workspace, store: BlobStore, enabled: bool) -> None:
        self._enabled = enabled
        self._workspace = workspace
        self._store = store
        self._files: Observations = {}
        self._folders: set[str] = set()
        self._staging = f"{workspace.root}/{OUTPUT_FOLDER}/.partial"
        remove(self._staging)

    def publish(self, target: Target, files: Result) -> Result:
        """Gives the files by their workspace-relative paths."""
        workspace = self._workspace
        package, name = target.label
        folder = os.path.join(workspace.output_folder, package, name)
        outputs = {f"{folder}/{path}": blob for path, blob in sorted(files.items())}
        if not self._enabled:
            for blob in files.values():
                self._store.verified_path(blob)  # A damaged one starts the build again.
            return outputs
        key = sha256(ascii(("published", workspace.root, folder)).encode())
        known: Observations = workspace.state.get(key) or {}

        observed: Observations = {}
        changed: Result = {}
        for path, blob in outputs.items():
            wanted = {(CONTENT, path, ()): blob.digest}
            if blob.executable:
                wanted[EXECUTABLE, path, ()] = "x"
            for question, value in wanted.items():
                last = known.get(question)
                is_outdated = last is not None and last[0] != value  # No need to hash it, then.
                observed[question] = (
                    ("", None) if is_outdated else workspace.disk.refresh(question, last)
                )
                if observed[question][0] != value:
                    observed[question] = value, None
                    changed[path] = blob

        # //app:shop and the targets of //app/shop share a folder: there, only what is ours goes.
        ours = {artifact.name for artifact in target.outputs}
        ours |= {path[len(folder) + 1 :] for _, path, _ in known | observed}
        shared = os.path.isdir(os.path.join(workspace.root, package, name))
        tops = {path.partition("/")[0] for path in ours} if shared else None
        self._replace(changed, self._strays(folder, outputs, tops))
        if observed != known:
            workspace.state.put(key, observed)
        self._files.update(observed)
        self._folders.update(os.path.dirname(path) for path in outputs)
        return outputs

    def _strays(self, folder: str, outputs: Result, tops: set[str] | None) -> list[str]:
        root = self._workspace.root
        if os.path.isfile(f"{root}/{folder}"):
            return [folder]
        needed = set()
        for path in outputs:
            while (path := os.path.dirname(path)) != folder:
                needed.add(path)
        self._folders.update(needed)
        disk, strays, pending = Disk(root), [], [folder]
        for parent in pending:
            for name, kind in disk.entries(f"{root}/{parent}")[0].items():
                path = f"{parent}/{name}"
                if kind == FOLDER and path in needed:
                    pending.append(path)
                elif kind == FOLDER and parent == folder and tops is not None and name not in tops:
                    continue
                elif path not in outputs or not os.path.isfile(f"{root}/{path}"):
                    strays.append(path)
        return strays

    def _replace(self, changed: Result, strays: list[str]) -> None:
        """All is written before anything is touched, so a full disk leaves old outputs whole."""
        if not changed and not strays:
            return
        root = self._workspace.root
        with temporary_folder(self._staging) as staging:
            for index, blob in enumerate(changed.values()):
                self._store.copy_out(blob, f"{staging}/{index}")
            for path in strays:
                remove(f"{root}/{path}")
            for index, path in enumerate(changed):
                os.makedirs(os.path.dirname(f"{root}/{path}"), exist_ok=True)
                os.replace(f"{staging}/{index}", f"{root}/{path}")

    def finish(self) -> Observations:
        """What the output folders hold now."""
        root = self._workspace.root
        remove(self._staging)
        ignore = f"{root}/{OUTPUT_FOLDER}/.gitignore"
        if self._files and not os.path.exists(ignore):
            write_atomically(ignore, b"*\n")
        disk = Disk(root)
        listings = [(LISTING, folder, ("", "")) for folder in self._folders]
        return self._files | {question: disk.answer(question) for question in listings}
