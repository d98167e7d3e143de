"""Files by their content's SHA-256. Nothing leaves it unverified."""

from __future__ import annotations

import hashlib
import os
import time

from jsbuild_engine.action import Blob, Result
from jsbuild_engine.errors import BuildError, TransientError
from jsbuild_engine.observation import sha256
from jsbuild_engine.records import write_atomically

_TOUCH_SECONDS = 3600  # `gc` drops what was used longest ago.


class BlobStore:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._verified: set[str] = set()

    def path(self, digest: str) -> str:
        return f"{self.folder}/{digest[:2]}/{digest}"

    def has(self, blob: Blob) -> bool:
        try:
            status = os.stat(self.path(blob.digest))
            if time.time() - status.st_mtime > _TOUCH_SECONDS:
                os.utime(self.path(blob.digest))
        except OSError:
            return False
        return status.st_size == blob.size

    def add(self, data: bytes) -> Blob:
        digest = sha256(data)
        write_atomically(self.path(digest), data)
        return Blob(digest, len(data))

    def move_in(self, path: str) -> Blob:
        """Takes over a file that lies on the store's file system."""
        with open(path, "rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
            status = os.fstat(file.fileno())
        os.makedirs(os.path.dirname(self.path(digest)), exist_ok=True)
        os.replace(path, self.path(digest))
        return Blob(digest, status.st_size, bool(status.st_mode & 0o100))

    def collect(self, folder: str, names: tuple[str, ...], allowed: str) -> Result:
        """Moves the named files and folders into the store. Links within `allowed` are followed."""
        paths = []
        for name in names:
            top = os.path.normpath(f"{folder}/{name}")
            walked = (
                f"{parent}/{child}"
                for parent, folders, files in os.walk(top)
                for child in [*files, *(f for f in folders if os.path.islink(f"{parent}/{f}"))]
            )
            paths += sorted(walked) if os.path.isdir(top) else [top]
        real = {path: os.path.realpath(path) for path in paths}
        for path, target in real.items():
            if not target.startswith(f"{allowed}/") or not os.path.isfile(target):
                raise BuildError(
                    f"the output {path[len(folder) + 1 :]} is not a file. Copy one there."
                )
        blobs = {target: self.move_in(target) for target in dict.fromkeys(real.values())}
        return {path[len(folder) + 1 :]: blobs[target] for path, target in real.items()}

    def read(self, blob: Blob) -> bytes:
        """A damaged blob is dropped, so that the next attempt makes it again."""
        path = self.path(blob.digest)
        try:
            with open(path, "rb") as file:
                data = file.read()
            if sha256(data) == blob.digest:
                return data
            os.unlink(path)
        except FileNotFoundError:
            pass
        raise TransientError(f"{path} keeps getting damaged. Check the disk that holds the cache.")

    def verified_path(self, blob: Blob) -> str:
        if blob.digest not in self._verified:
            self.read(blob)
            self._verified.add(blob.digest)
        return self.path(blob.digest)

    def copy_out(self, blob: Blob, destination: str) -> None:
        """Makes a new file."""
        mode = 0o777 if blob.executable else 0o666
        data = self.read(blob)
        with open(os.open(destination, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(data)
