import subprocess

import pytest

from support.npm import packages


@pytest.fixture
def with_packages(project):
    """A workspace with real libraries, Rollup plugins and TypeScript. Their files are hard links."""
    subprocess.run(["cp", "-al", packages("libraries"), project.root], check=True)
    return project
