import pytest
from hypothesis import settings

from support.project import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    """An empty workspace with a cache of its own."""
    return Project(tmp_path / "workspace", tmp_path / "cache").write({"WORKSPACE": ""})
