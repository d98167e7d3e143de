"""Images as the sets of an Xcode asset catalog, under the names that React Native asks for."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping

from jsbuild_engine.errors import BuildError
from jsbuild_toolchain.assets.layout import resource_name

CATALOG = "RNAssets.xcassets"
_IMAGE = re.compile(r"(.+?)(@[\d.]+x)?\.(png|jpg|jpeg)", re.DOTALL)


def split_off_images(assets: Mapping[str, bytes]) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """From files in the layout for iOS: the catalog's files, and those that stay outside it."""
    catalog, others = {}, {}
    owners: dict[str, str] = {}
    listed: dict[str, list[dict[str, str]]] = {}
    for path, data in assets.items():
        image = _IMAGE.fullmatch(path)
        if image is None:
            others[path] = data
            continue
        stem, scale, kind = image.groups("")
        name = resource_name(stem)
        if owners.setdefault(name, f"{stem}.{kind}") != f"{stem}.{kind}":
            raise BuildError(
                f"{path} and {owners[name]} would both become {name}.imageset. Rename one of them."
            )
        file = f"{name}{scale}.{kind}"
        catalog[f"{name}.imageset/{file}"] = data
        entry = {"filename": file, "idiom": "universal", "scale": scale[1:] or "1x"}
        listed.setdefault(name, []).append(entry)
    for name, images in listed.items():
        contents = {"images": images, "info": {"author": "xcode", "version": 1}}
        text = json.dumps(contents, separators=(",", ":"))
        catalog[f"{name}.imageset/Contents.json"] = text.encode()
    return catalog, others
