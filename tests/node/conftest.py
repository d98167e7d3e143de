import pytest

from support.project import Project


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """An empty workspace for a whole file's tests, which share one build."""
    folder = tmp_path_factory.mktemp("node")
    return Project(folder / "work space", folder / "cache").write({"WORKSPACE": ""})
