"""Input lists on real servers, with no build around them."""

import itertools
import json
import os
import threading
import uuid
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jsbuild_engine.action import Blob
from jsbuild_engine.blob_store import BlobStore
from jsbuild_engine.file_system import RecordingFileSystem
from jsbuild_engine.keys import list_key
from jsbuild_engine.observation import CONTENT, ENTRIES, LISTING, VARIABLE, Disk
from jsbuild_engine.remote import connect, index, input_lists, results
from jsbuild_engine.remote.endpoint import read_endpoint
from jsbuild_engine.remote.server import Server
from jsbuild_engine.remote.transport import DamageError, Digest
from jsbuild_engine.remote_cache import RemoteSettings
from support import cache_servers
from support.cache_servers import relay, stand_in


@pytest.fixture
def key():
    return uuid.uuid4().hex


def client(url):
    return Server(read_endpoint(RemoteSettings(url=url, timeout=60), "/"))


def add(server, key, number):
    data = str(number).encode()
    server.upload({Digest.of(data): lambda: data})
    index.add_list(server, key, Digest.of(data))
    return Digest.of(data)


def test_racing_builders_all_get_in(server, key):
    with stand_in(relay(server.port, lambda _: 0.05)) as port, ThreadPoolExecutor(16) as pool:
        url = server.url.replace(str(server.port), str(port))
        added = set(pool.map(lambda number: add(client(url), key, number), range(16)))
    assert set(index.recent_lists(client(server.url), key)) == added


def test_a_stalled_builder_restores_what_it_overwrites(nginx, key):
    has_read, may_write = threading.Event(), threading.Event()

    def hold_entries(request):
        if request.startswith(b"PUT /ac"):
            has_read.set()
            may_write.wait()
        return 0

    with stand_in(relay(nginx.port, hold_entries)) as port, ThreadPoolExecutor() as pool:
        stalled = pool.submit(add, client(f"http://127.0.0.1:{port}"), key, 0)
        assert has_read.wait(60)
        quick = add(client(nginx.url), key, 1)
        may_write.set()
        assert {stalled.result(), quick} == set(index.recent_lists(client(nginx.url), key))


def test_a_server_that_drops_uploads_is_not_asked_for_long(tmp_path, key):
    rules = "if ($request_method = PUT) { return 201; } return 404;"
    with cache_servers.nginx(tmp_path, rules) as server:
        add(client(server.url), key, 0)
    assert (tmp_path / "access.log").read_text().count("PUT /ac") == 4  # Two tries and two slots.


def test_the_32_lists_uploaded_last_are_kept(nginx, key, monkeypatch):
    monkeypatch.setattr(index.time, "sleep", lambda _: None)
    server, uploaded = client(nginx.url), []
    for number in [*range(60), 0, *range(60, 91), 70, *range(91, 110)]:
        uploaded.append(add(server, key, number))
        recent = index.recent_lists(server, key)
        assert set(uploaded[-32:]) <= set(recent)
        assert len(recent) <= 64


@pytest.fixture
def open_cache(tmp_path):
    names = itertools.count()
    (tmp_path / "workspace").mkdir()

    def open_cache(url):
        store = BlobStore(str(tmp_path / f"store{next(names)}"))
        files = RecordingFileSystem(Disk(str(tmp_path / "workspace")))
        return connect(RemoteSettings(url=url, upload=True), files, store, pytest.fail), store

    return open_cache


def test_the_oldest_of_many_lists_is_found_with_its_many_files(
    server, key, open_cache, monkeypatch
):
    monkeypatch.setattr(index.time, "sleep", lambda _: None)
    lists = [((CONTENT, f"{number}.js", ()),) for number in range(32)]

    def result_key(inputs):
        return key + list_key(inputs)

    cache, store = open_cache(server.url)
    result = {f"assets/{n} é.png": store.add(os.urandom(n * 100)) for n in range(150)}
    cache.upload(key, lists[0], result_key(lists[0]), result)
    cache.close()
    for inputs in lists[1:]:
        cache, _ = open_cache(server.url)
        cache.upload(key, inputs, key + "another", {})
        cache.close()

    cache, store = open_cache(server.url)
    assert cache.find(key, True, result_key) == (lists[0], result)
    assert all(store.read(blob) is not None for blob in result.values())
    assert cache.close()["remote_bytes_downloaded"] > sum(blob.size for blob in result.values())


def test_a_list_may_ask_only_about_what_builds_can_read(tmp_path):
    root = tmp_path / "workspace"
    root.mkdir()
    (tmp_path / "secret").write_text("")
    (root / "file").write_text("")
    (root / "inside").symlink_to("file")
    (root / "outside").symlink_to(tmp_path / "secret")
    (root / "up").symlink_to("..")
    os.mkfifo(root / "pipe")
    bounds = input_lists.Bounds(RecordingFileSystem(Disk(str(root))))
    allowed = [(CONTENT, name, ()) for name in ("file", "inside", "absent/file")]
    assert bounds.allow((*allowed, (ENTRIES, ".", ("a",))))
    paths = ("../secret", str(tmp_path / "secret"), "outside", "up/secret", "pipe", "a\0", "\ud800")
    refused = [(CONTENT, path, ()) for path in paths]
    refused += [(LISTING, path, ("",)) for path in ("..", "up", "a\0", "\ud800")]
    for question in [*refused, (VARIABLE, "TOKEN", ()), ("unknown", "file", ())]:
        assert not bounds.allow((*allowed, question)), question


JSON = st.recursive(st.none() | st.integers() | st.text(max_size=3), st.lists, max_leaves=8)


@given(JSON)
def test_any_json_is_a_list_of_questions_or_refused(value):
    try:
        inputs = input_lists.unpack(zlib.compress(json.dumps(value).encode()))
    except DamageError:
        return
    assert input_lists.unpack(input_lists.pack(inputs)) == inputs
    assert all(isinstance(word, str) for *words, detail in inputs for word in (*words, *detail))


@given(st.sets(st.text("a./\0", max_size=5), max_size=3))
def test_an_accepted_result_can_be_written_inside_its_folder(tmp_path_factory, paths):
    result = dict.fromkeys(paths, Blob("0" * 64, 1))
    try:
        assert results.from_files("key", results.to_files("key", result)) == result
    except DamageError:
        return
    folder = tmp_path_factory.mktemp("result")
    for path in result:
        assert (folder / path).resolve().is_relative_to(folder)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text("")
    assert {str(p.relative_to(folder)) for p in folder.rglob("*") if p.is_file()} == paths
