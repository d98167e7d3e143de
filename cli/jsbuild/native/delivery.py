"""Lays built bundles out where a native build wants them."""

from __future__ import annotations

import json
import os
import re
from typing import NamedTuple

from jsbuild.native.asset_catalog import CATALOG, split_off_images
from jsbuild_engine.blob_store import BlobStore
from jsbuild_engine.errors import BuildError
from jsbuild_engine.folders import remove
from jsbuild_engine.records import write_atomically
from jsbuild_engine.report import TargetReport
from jsbuild_toolchain.request import ASSETS

_KEEP_FILE = "raw/keep.xml"
_KEPT = re.compile(rb'(?<=tools:keep=")[^"]*')


class Destinations(NamedTuple):
    """As they were typed."""

    bundle: str
    encoding: str
    map: str | None
    map_url: str | None
    sources_root: str | None
    assets: str | None
    catalog: str | None  # The folder that holds the asset catalog.
    shipped: str


class Delivery:
    """Nothing is written until every file is known."""

    def __init__(self, root: str, store: BlobStore, destinations: Destinations) -> None:
        self._root = root
        self._store = store
        self._to = destinations
        self._files: dict[str, bytes] = {}
        self._assets: dict[str, bytes] = {}

    def add_main(self, built: TargetReport) -> None:
        name, to = built.target.label.name, self._to
        outputs = self._outputs(built)
        code = outputs[f"{name}.bundle"]
        if to.map:
            self._add(to.map, self._map(outputs[f"{name}.bundle.map"], to.bundle))
        code = code.replace(f"\n//# sourceMappingURL={name}.bundle.map".encode(), b"")
        if to.map_url:
            code += b"\n//# sourceMappingURL=" + re.sub(rb"[\r\n]", b"", os.fsencode(to.map_url))
        self._add(to.bundle, code if to.encoding == "utf8" else code.decode().encode("utf-16-le"))
        self._add_assets(built, outputs)

    def add_shipped(self, built: TargetReport) -> None:
        outputs, name = self._outputs(built), built.target.label.name
        file = f"{name}.hbc" if f"{name}.hbc" in outputs else f"{name}.bundle"
        self._add(os.path.join(self._to.shipped, file), outputs[file])
        if self._to.map:
            beside = os.path.join(os.path.dirname(self._to.map), f"{file}.map")
            self._add(beside, self._map(outputs[f"{file}.map"], file))
        self._add_assets(built, outputs)

    def write(self) -> list[str]:
        """Says what went where."""
        said = list(self._files)
        assets, to = self._assets, self._to
        if to.assets and to.catalog:
            catalog = os.path.join(to.catalog, CATALOG)
            image_sets, assets = split_off_images(assets)
            for name in os.listdir(catalog):
                if name.endswith(".imageset"):
                    remove(f"{catalog}/{name}")
            self._files |= {f"{catalog}/{path}": data for path, data in image_sets.items()}
            said.append(f"images in {catalog}")
        if to.assets and assets:
            self._files |= {f"{to.assets}/{path}": data for path, data in assets.items()}
            said.append(f"{len(assets)} asset file{'s' * (len(assets) > 1)} in {to.assets}")
        for path, data in self._files.items():
            _write(path, data)
        return said

    @property
    def has_assets(self) -> bool:
        return bool(self._assets)

    def _outputs(self, built: TargetReport) -> dict[str, bytes]:
        """By their names in the target's folder, which starts their shortest path."""
        folder = os.path.dirname(min(built.outputs, key=lambda path: path.count("/")))
        return {p[len(folder) + 1 :]: self._store.read(blob) for p, blob in built.outputs.items()}

    def _add(self, path: str, data: bytes) -> None:
        path = os.path.normpath(path)
        if path in self._files:
            raise BuildError(f"{path}: two files would be written here. Give one another name.")
        self._files[path] = data

    def _add_assets(self, built: TargetReport, outputs: dict[str, bytes]) -> None:
        for name, data in outputs.items():
            folder, _, path = name.partition("/")
            if folder != ASSETS or (known := self._assets.setdefault(path, data)) == data:
                continue
            if path != _KEEP_FILE:
                raise BuildError(
                    f"{built.target.label}: its asset {path} differs from another bundle's "
                    "of that name. Rename one of the two files."
                )
            names = b",".join([*_KEPT.findall(known), *_KEPT.findall(data)]).split(b",")
            self._assets[path] = _KEPT.sub(b",".join(dict.fromkeys(names)), known)

    def _map(self, data: bytes, bundle: str) -> bytes:
        document = json.loads(data)
        document["file"] = os.path.basename(bundle)
        if (start := self._to.sources_root) is not None:
            paths = (os.path.join(self._root, source) for source in document["sources"])
            real_start = os.path.realpath(start)
            document["sources"] = [os.path.relpath(path, real_start) for path in paths]
        return json.dumps(document, separators=(",", ":")).encode()


def _write(path: str, data: bytes) -> None:
    if os.path.exists(path) and not os.path.isfile(path):  # /dev/null must not be replaced.
        with open(path, "wb") as file:
            file.write(data)
    else:
        write_atomically(os.path.realpath(path), data)
