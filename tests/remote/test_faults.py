"""Failing servers and damaged entries, through `jsbuild`."""

import json
import socket
import time
import uuid

import pytest

from jsbuild_engine.remote.messages import decode
from support import cache_servers
from support.cache_servers import stand_in
from support.project import Project

SIZES = {"empty": 0, "small": 10, "large": 5_000_000}  # The last is past a gRPC message's limit.


@pytest.fixture
def build(tmp_path):
    """Builds in a new checkout, checks the outputs, and gives the status and the warnings."""
    salt = uuid.uuid4().hex
    lines = [f"(yes {salt} || :) | head -c {size} > {name}" for name, size in SIZES.items()]
    target = {"rule": "genrule", "outs": list(SIZES), "cmd": "; ".join([*lines, "chmod +x small"])}

    def build(url, *flags, env=None, **settings):
        top = tmp_path / uuid.uuid4().hex
        project = Project(top / "workspace", top / "cache").write(
            {
                "WORKSPACE": {"remote_cache": {"url": url, **settings}},
                "a/BUILD.yaml": {"targets": {"files": target}},
            }
        )
        done = project.run("//a:files", "--json", *flags, env=env)
        assert done.returncode == 0, done.stderr
        for name, size in SIZES.items():
            path = project.output("//a:files", name)
            assert path.read_text() == (f"{salt}\n" * 200_000)[:size]
            assert bool(path.stat().st_mode & 0o100) == (name == "small")
        assert "s3cret" not in done.stdout + done.stderr
        warnings = [line for line in done.stderr.splitlines() if "warning" in line]
        assert len(warnings) <= 1
        return json.loads(done.stdout)["targets"]["//a:files"]["status"], "".join(warnings)

    return build


def assert_built(outcome, warning):
    assert outcome[0] == "built"
    assert warning in outcome[1]


@pytest.mark.parametrize("size", [SIZES["small"], SIZES["large"]])
@pytest.mark.parametrize("harm", ["evicted", "wrong"])
def test_a_damaged_blob_is_a_miss_and_an_upload_mends_it(server, build, harm, size):
    assert build(server.url, "--remote-upload") == ("built", "")
    (blob,) = (path for path in server.blobs() if path.stat().st_size == size)
    blob.unlink() if harm == "evicted" else blob.write_bytes(b"x" * size)
    status, warning = build(server.url, "--remote-upload")
    assert status == "built"
    # BuildGrid hides an entry whose blob it has lost, and never overwrites a blob that it has.
    is_buildgrid = server.url.startswith("grpc")
    assert ("lost a file, or sent wrong bytes" in warning) == (harm == "wrong" or not is_buildgrid)
    if harm == "evicted" or not is_buildgrid:
        assert build(server.url) == ("remote", "")


def _edit(change):
    def edit(data):
        result = decode("ActionResult", data)
        change(result.output_files)
        return result.SerializeToString()

    return edit


@pytest.mark.parametrize(
    ("edit", "warning"),
    [
        (_edit(lambda files: setattr(files[1], "path", "out/../../../x")), "leaves its folder"),
        (_edit(lambda files: setattr(files[1].digest, "size_bytes", 1 << 40)), "256 MiB"),
        (_edit(lambda files: setattr(files[1].digest, "hash", "../ac/x")), "malformed digest"),
        (_edit(lambda files: files[1].digest.CopyFrom(files[2].digest)), "altered"),
        (_edit(lambda files: files.pop()), "incomplete"),
        (lambda data: b"", "incomplete"),
        (lambda data: data[:-9], "no cache entry"),
        (lambda data: data * 20_000, "4 MiB"),
    ],
)
def test_a_bad_entry_is_refused_and_an_upload_mends_it(nginx, build, edit, warning):
    build(nginx.url, "--remote-upload")
    (entry,) = nginx.entries()
    entry.write_bytes(edit(entry.read_bytes()))
    assert_built(build(nginx.url, "--remote-upload"), warning)
    assert build(nginx.url) == ("remote", "")


@pytest.mark.parametrize(
    ("answer", "warning"),
    [
        ("500", "HTTP 500"),
        ("401 $http_authorization", "HTTP 401. Check JSBUILD_REMOTE_TOKEN"),
        ("302 /login?$http_authorization", "a redirect"),
        ("200 '<!DOCTYPE html><title>Sign in</title>'", "web page"),
    ],
)
def test_error_answers(tmp_path, build, answer, warning):
    with cache_servers.nginx(tmp_path / "nginx", f"return {answer};") as server:
        env = {"JSBUILD_REMOTE_TOKEN": "s3cret"}
        assert_built(build(server.url, "--remote-upload", env=env), warning)


def hang(connection):
    while connection.recv(1 << 16):
        pass


def drip(start):
    def serve(connection):
        connection.sendall(start)
        while True:
            connection.sendall(b"x")
            time.sleep(0.05)

    return serve


def flood(connection):
    connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
    while True:
        connection.sendall(b"x" * (1 << 16))


@pytest.mark.parametrize(
    ("scheme", "serve", "warning"),
    [
        ("http", hang, "does not answer"),
        ("https", hang, "does not answer"),
        ("grpc", hang, "does not answer"),
        ("http", drip(b"HTTP/1.1 200 OK\r\nx-endless: "), "too slow"),
        ("http", drip(b"HTTP/1.1 200 OK\r\ncontent-length: 999999\r\n\r\n"), "too slow"),
        ("http", flood, "past the limit"),
        ("http", lambda connection: None, "broke off"),
        ("grpc", lambda connection: None, "cannot be reached"),
    ],
)
def test_servers_that_never_finish_an_answer(build, scheme, serve, warning):
    with stand_in(serve) as port:
        assert_built(build(f"{scheme}://127.0.0.1:{port}", "--remote-upload", timeout=1), warning)


def test_an_upload_that_is_cut_gives_no_hit(server, build):
    sent = []

    def cut(piece):
        sent.append(len(piece))
        if sum(sent) > 2_000_000:
            raise ConnectionResetError
        return 0

    with stand_in(cache_servers.relay(server.port, cut)) as port:
        url = server.url.replace(str(server.port), str(port))
        assert_built(build(url, "--remote-upload"), "Nothing more is uploaded")
    assert build(server.url) == ("built", "")


def test_a_reading_token_cannot_upload_but_still_reads(tmp_path, build):
    rules = """
      if ($http_authorization !~ "^Bearer s3cret-(read|write)$") { return 401; }
      set $attempt "$request_method $http_authorization";
      if ($attempt = "PUT Bearer s3cret-read") { return 403; }"""
    with cache_servers.nginx(tmp_path / "nginx", rules + cache_servers.WEBDAV) as server:
        reader, writer = ({"JSBUILD_REMOTE_TOKEN": f"s3cret-{to}\n"} for to in ("read", "write"))
        assert_built(build(server.url, "--remote-upload", env=reader), "PUT with HTTP 403")
        assert build(server.url, "--remote-upload", env=writer) == ("built", "")
        assert build(server.url, env=reader) == ("remote", "")


def test_tls_with_a_private_authority_basic_authentication_and_headers(tmp_path, server, build):
    authority, listen = cache_servers.private_tls(tmp_path)
    scheme, _, rest = server.url.partition(":")
    (tmp_path / "users").write_text("ci:{PLAIN}s3cret é\n")
    location = f"""
      auth_basic cache; auth_basic_user_file {tmp_path}/users;
      if ($http_x_api_key != "s3cret-key") {{ return 403; }}
      {"grpc" if scheme == "grpc" else "proxy"}_pass {scheme}://127.0.0.1:{server.port};"""
    with cache_servers.nginx(tmp_path / "front", location, listen) as front:
        url = f"{scheme}s:{rest}".replace(str(server.port), str(front.port))
        env = {"JSBUILD_REMOTE_USER": "ci", "JSBUILD_REMOTE_PASSWORD": "s3cret é"}
        env["KEY"] = "s3cret-key"
        settings = {"ca_file": str(authority), "headers": {"X-Api-Key": "KEY"}}
        assert build(url, "--remote-upload", env=env, **settings) == ("built", "")
        assert build(url, env=env, **settings) == ("remote", "")
        assert_built(build(url, env=env, headers=settings["headers"]), "private CA")
        wrong = env | {"JSBUILD_REMOTE_PASSWORD": "s3cret"}
        assert_built(build(url, env=wrong, **settings), "credentials")


def test_a_proxy_is_used_unless_no_proxy_names_the_host(server, build):
    seen = []
    forward = cache_servers.relay(server.port)

    def proxy(connection):
        seen.append(connection.recv(4096, socket.MSG_PEEK))
        if seen[-1].startswith(b"CONNECT"):
            connection.recv(len(seen[-1]))
            connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        forward(connection)

    with stand_in(proxy) as port:
        address = f"http://me:s3cret@127.0.0.1:{port}"
        env = {"http_proxy": address, "https_proxy": address}
        assert build(server.url, "--remote-upload", env=env) == ("built", "")
        assert b"Basic bWU6czNjcmV0" in seen[0]
        seen.clear()
        assert build(server.url, env=env | {"no_proxy": "127.0.0.1"}) == ("remote", "")
        assert not seen


@pytest.mark.parametrize(
    ("settings", "token", "message"),
    [
        ({"url": "http://me:s3cret@127.0.0.1:1"}, "", "no credentials"),
        ({"url": "ftp://127.0.0.1:1"}, "", "http, https, grpc or grpcs"),
        ({"url": "http://127.0.0.1:s3cret"}, "", "must look like"),
        ({"headers": {"x-key": "s3cret"}}, "", "must name the environment variable"),
        ({"ca_file": "missing.pem"}, "", "missing.pem: cannot read"),
        ({"ca_file": "WORKSPACE"}, "", "no PEM certificate"),
        ({}, "s3cret\nx-other: header", "one line"),
    ],
)
def test_wrong_settings(project, settings, token, message):
    project.write(
        {
            "WORKSPACE": {"remote_cache": {"url": "https://127.0.0.1:1", **settings}},
            "BUILD.yaml": {"targets": {"a": {"rule": "genrule", "outs": ["a"], "cmd": ": > a"}}},
        }
    )
    said = project.error("//:a", exit_code=2, env={"JSBUILD_REMOTE_TOKEN": token})
    assert message in said
    assert "s3cret" not in said
