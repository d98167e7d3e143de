import pytest

from support import cache_servers


@pytest.fixture(scope="session")
def buildgrid_server(tmp_path_factory):
    with cache_servers.buildgrid(tmp_path_factory.mktemp("buildgrid")) as server:
        yield server


@pytest.fixture(scope="session")
def nginx_server(tmp_path_factory):
    with cache_servers.local_server(tmp_path_factory.mktemp("nginx")) as server:
        yield server


@pytest.fixture
def nginx(nginx_server):
    """An empty cache."""
    return nginx_server.fresh()


@pytest.fixture(params=["nginx", "buildgrid"])
def server(request):
    """Each real server in turn. BuildGrid keeps its entries between tests: use keys of your own."""
    return request.getfixturevalue(f"{request.param}_server").fresh()


@pytest.fixture(autouse=True)
def no_ambient_settings(monkeypatch):
    for scheme in ("http", "https", "grpc", "all", "no"):
        monkeypatch.delenv(f"{scheme}_proxy", raising=False)
        monkeypatch.delenv(f"{scheme.upper()}_PROXY", raising=False)
    for name in ("TOKEN", "USER", "PASSWORD"):
        monkeypatch.delenv(f"JSBUILD_REMOTE_{name}", raising=False)
