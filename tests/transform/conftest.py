import pytest

from support.compiler import Compiler


@pytest.fixture
def compiler(project):
    return Compiler(project)
