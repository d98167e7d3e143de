"""Bazel's HTTP cache protocol: GET and PUT of /ac/<sha256> and /cas/<sha256>."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

import urllib3
from urllib3 import exceptions

from jsbuild_engine.errors import UsageError
from jsbuild_engine.remote.endpoint import CREDENTIALS_HINT, MAX_CONNECTIONS, TRUST_HINT, Endpoint
from jsbuild_engine.remote.messages import encode
from jsbuild_engine.remote.transport import (
    CHUNK_BYTES,
    MAX_ENTRY_BYTES,
    DamageError,
    Digest,
    Key,
    OutputFile,
    PassingError,
    Progress,
    ServerError,
    receive,
    result_fields,
    send,
)

_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


class HttpTransport:
    def __init__(self, endpoint: Endpoint, progress: Progress) -> None:
        self._endpoint = endpoint
        self._progress = progress
        self._pool = _connection_pool(endpoint)

    def get_entry(self, key: Key) -> bytes | None:
        data = self._request("GET", f"ac/{key.digest.hash}", limit=MAX_ENTRY_BYTES)
        if data and data[:100].lstrip().lower().startswith((b"<!doctype html", b"<html")):
            raise ServerError(f"answered with a web page, perhaps to log in. {CREDENTIALS_HINT}")
        if data and len(data) > MAX_ENTRY_BYTES:
            raise DamageError(f"holds an entry past the limit of {MAX_ENTRY_BYTES >> 20} MiB")
        return data

    def put_entry(self, key: Key, files: Sequence[OutputFile]) -> None:
        self._request(
            "PUT", f"ac/{key.digest.hash}", encode("ActionResult", **result_fields(files))
        )

    def batches(self, digests: Sequence[Digest]) -> list[list[Digest]]:
        return [[digest] for digest in digests]

    def read(self, batch: Sequence[Digest]) -> dict[Digest, bytes]:
        (digest,) = batch
        data = self._request("GET", f"cas/{digest.hash}", limit=digest.size_bytes)
        return {} if data is None else {digest: data}

    def missing(self, batch: Sequence[Digest]) -> list[Digest]:
        (digest,) = batch
        return [digest] if self._request("HEAD", f"cas/{digest.hash}") is None else []

    def write(self, batch: Mapping[Digest, bytes]) -> None:
        for digest, data in batch.items():
            self._request("PUT", f"cas/{digest.hash}", data)

    def close(self) -> None:
        self._pool.clear()

    def _request(self, method: str, path: str, body: bytes = b"", limit: int = 0) -> bytes | None:
        """The answer's body, or None for what is not there."""
        headers = {"accept-encoding": "gzip", **self._endpoint.headers}
        if method == "PUT":
            headers |= {
                "content-type": "application/octet-stream",
                "content-length": f"{len(body)}",
            }
        try:
            response = self._pool.urlopen(
                method,
                f"{self._endpoint.url}/{path}",
                body=(chunk for _, chunk in send(body, self._progress)) if body else None,
                headers=headers,
                preload_content=False,
                redirect=False,  # It would take the credentials to another host.
            )
            chunks = response.stream(CHUNK_BYTES)
            if method == "GET" and response.status == 200:
                data = receive(chunks, limit, self._progress)
            else:
                data = receive(chunks, CHUNK_BYTES, lambda _: None)  # To reuse the connection.
            response.close()
            response.release_conn()
        except exceptions.SSLError:
            raise ServerError(f"failed the TLS handshake. {TRUST_HINT}") from None
        except exceptions.ProxyError:
            raise PassingError("cannot be reached through the proxy") from None
        except (exceptions.NewConnectionError, exceptions.TimeoutError):
            raise PassingError("cannot be reached") from None
        except (exceptions.HTTPError, OSError):
            raise PassingError("broke off a transfer") from None
        if method != "PUT" and response.status in (204, 404):
            return None
        _check_status(method, response.status)
        return data


def _check_status(method: str, status: int) -> None:
    answer = f"answered {method} with HTTP {status}"
    if status in (401, 403):
        raise ServerError(f"{answer}. {CREDENTIALS_HINT}")
    if 300 <= status < 400:
        raise ServerError(f"{answer}, a redirect. Check the URL. {CREDENTIALS_HINT}")
    if status in _PASSING_STATUSES:
        raise PassingError(answer)
    if not 200 <= status < 300:
        raise ServerError(answer)


def _connection_pool(endpoint: Endpoint) -> urllib3.PoolManager:
    context = None
    if endpoint.is_secure:  # Shared, as loading the certificates is slow.
        import ssl

        context = ssl.create_default_context(cadata=endpoint.certificates)
    options: dict[str, Any] = {
        "maxsize": MAX_CONNECTIONS,
        "retries": False,
        "ssl_context": context,
        "timeout": 10 * endpoint.timeout,  # Only frees the threads that the watchdog has left.
    }
    proxy = _proxy_for(endpoint.url)
    if proxy is None:
        return urllib3.PoolManager(**options)
    try:
        credentials = urllib3.util.parse_url(proxy).auth
        headers = urllib3.make_headers(proxy_basic_auth=credentials and unquote(credentials))
        return urllib3.ProxyManager(proxy, proxy_headers=headers, **options)
    except ValueError:
        raise UsageError("the remote cache needs a proxy with an http(s):// URL, or none") from None


def _proxy_for(url: str) -> str | None:
    if not any(name.lower().endswith("_proxy") for name in os.environ):
        return None
    from urllib.request import getproxies, proxy_bypass

    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
