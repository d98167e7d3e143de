"""Real cache servers on 127.0.0.1, and stand-ins for the ways in which servers fail."""

import os
import shutil
import socket
import socketserver
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from support.debian import download_lock, program, server_program
from support.npm import DOWNLOADS, REPOSITORY

WEBDAV = "dav_methods PUT; create_full_put_path on;"
BUILDGRID = "buildgrid==0.4.4"


@dataclass
class CacheServer:
    url: str
    port: int
    storage: Path

    def fresh(self):
        for file in [*self.blobs(), *self.entries()]:
            file.unlink()
        return self

    def blobs(self):
        """The file of each blob."""
        return [path for path in (self.storage / "cas").rglob("*") if path.is_file()]

    def entries(self):
        """The file of each entry; nginx only."""
        return list((self.storage / "ac").glob("*"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _running(argv, port, log, env=None):
    with open(log, "w") as output:
        process = subprocess.Popen(argv, stdout=output, stderr=output, env=env)
    try:
        deadline = time.monotonic() + 120
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.03)
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def local_server(folder):
    """nginx, started by the documented command."""
    port = free_port()
    path = os.pathsep.join([os.path.dirname(server_program("nginx", "nginx")), *os.get_exec_path()])
    argv = [REPOSITORY / "scripts/cache-server", folder, str(port)]
    with _running(argv, port, folder / "log", {"PATH": path}):
        yield CacheServer(f"http://127.0.0.1:{port}", port, folder / "data")


@contextmanager
def nginx(folder, location, listen=""):
    """`listen` follows the address, and may add directives; `location` says how to answer."""
    port = free_port()
    (folder / "data").mkdir(parents=True)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(f"""
      daemon off; master_process off; pid nginx.pid; events {{ worker_connections 2048; }}
      http {{
        access_log access.log; client_max_body_size 0;
        {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
        server {{ listen 127.0.0.1:{port} {listen}; root data; location / {{ {location} }} }}
      }}""")
    user = ["-g", "user root;"] if os.geteuid() == 0 else []
    argv = [server_program("nginx", "nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with _running([*argv, *user], port, folder / "log"):
        yield CacheServer(f"http://127.0.0.1:{port}", port, folder / "data")


@contextmanager
def buildgrid(folder):
    port = free_port()
    (folder / "config.yml").write_text(f"""
server:
  - !channel
    address: "127.0.0.1:{port}"
    insecure-mode: true
authorization:
  method: none
storages:
  - !disk-storage &storage
    path: {folder}/data
caches:
  - !lru-action-cache &cache
    storage: *storage
    max-cached-refs: 100000
instances:
  - name: main
    services:
      - !action-cache
        cache: *cache
      - !cas
        storage: *storage
      - !bytestream
        storage: *storage
thread-pool-size: 200
""")
    argv = [_installed_buildgrid(), "server", "start", folder / "config.yml"]
    with _running(argv, port, folder / "log"):
        yield CacheServer(f"grpc://127.0.0.1:{port}/main", port, folder / "data")


def _installed_buildgrid():
    venv = DOWNLOADS / f"{BUILDGRID.replace('==', '-')}-python3.{sys.version_info.minor}"
    with download_lock("buildgrid"):
        if not (venv / ".installed").exists():
            shutil.rmtree(venv, ignore_errors=True)
            subprocess.run([sys.executable, "-m", "venv", venv], check=True)
            subprocess.run(
                [venv / "bin/pip", "install", "-q", "--no-compile", BUILDGRID], check=True
            )
            (venv / ".installed").touch()
    return venv / "bin/bgd"


@contextmanager
def stand_in(serve):
    """The port of a server that calls `serve(connection)` on a thread for each client."""

    class Server(socketserver.ThreadingTCPServer):
        daemon_threads = True
        request_queue_size = 512

        def finish_request(self, connection, _address):
            with suppress(OSError):
                serve(connection)

    with Server(("127.0.0.1", 0), None) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def relay(port, delay=lambda request: 0):
    """A `serve` that passes bytes on. It holds each piece from the client for `delay` seconds."""

    def serve(client):
        with socket.create_connection(("127.0.0.1", port)) as upstream:
            for end in (client, upstream):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

            def answer():
                with suppress(OSError):
                    while data := upstream.recv(1 << 20):
                        client.sendall(data)
                    client.shutdown(socket.SHUT_RDWR)

            threading.Thread(target=answer, daemon=True).start()
            while data := client.recv(1 << 20):
                time.sleep(delay(data))
                upstream.sendall(data)
            upstream.shutdown(socket.SHUT_RDWR)

    return serve


def private_tls(folder):
    """A certificate for 127.0.0.1 that is its own authority, and nginx's `listen` words for it."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=cache"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    argv = [program("openssl", "openssl"), *request.split(), *names]
    subprocess.run([*argv, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    return certificate, f"ssl http2; ssl_certificate {certificate}; ssl_certificate_key {key}"
