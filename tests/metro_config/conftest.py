import pytest

from support.project import Project

BUILD = """
targets:
  app: {rule: base_bundle, entry: index.js, platform: ios}
"""


@pytest.fixture
def app(project) -> Project:
    """A workspace whose target //:app bundles index.js."""
    return project.write({"BUILD.yaml": BUILD, "package.json": {"name": "app"}})
