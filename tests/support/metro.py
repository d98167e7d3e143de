"""What Metro and React Native's command line would do, asked of installed copies."""

import json
import tempfile
from pathlib import Path

from support.npm import REFERENCE_APP, installed
from support.project import node

_ORACLE = Path(__file__).with_name("metro-oracle.js")


def _ask(kind, app=REFERENCE_APP, **question):
    text = json.dumps({"kind": kind, **question}, default=str)
    return json.loads(node(_ORACLE, installed(app), input=text))


def resolutions(root, imports, app=REFERENCE_APP, **resolver):
    """For each (platform, origin, specifier, is_import): a path, "" if empty, None on failure."""
    with tempfile.TemporaryDirectory() as scratch:
        return _ask("resolve", app, root=root, scratch=scratch, resolver=resolver, imports=imports)


def save_assets(project, platform, paths, destination):
    """Writes `--assets-dest`, and returns each asset's metadata."""
    return _ask("assets", project=project, platform=platform, paths=paths, destination=destination)


def image_sizes(images):
    """For each image's bytes: [width, height], or None where Metro refuses it."""
    return _ask("sizes", images=[image.hex() for image in images])
