"""Where a cache server is and how to prove who we are. No message here repeats a secret."""

from __future__ import annotations

import os
import re
from binascii import b2a_base64
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from jsbuild_engine.errors import UsageError
from jsbuild_engine.remote_cache import RemoteSettings

MAX_CONNECTIONS = 64

_TOKEN, _USER, _PASSWORD = (f"JSBUILD_REMOTE_{name}" for name in ("TOKEN", "USER", "PASSWORD"))
CREDENTIALS_HINT = f"Check {_TOKEN} or your other credentials"
TRUST_HINT = "If its certificate comes from a private CA, set remote_cache.ca_file in WORKSPACE"


@dataclass(frozen=True)
class Endpoint:
    url: str  # With no trailing slash.
    is_secure: bool
    headers: Mapping[str, str] = field(repr=False)  # Names are in lower case.
    certificates: str | None  # PEM, to trust in place of the system's.
    timeout: float  # Seconds.


def read_endpoint(settings: RemoteSettings, root: str) -> Endpoint:
    url = _checked_url(settings.url)
    if settings.timeout < 1:
        raise UsageError("WORKSPACE: remote_cache.timeout must be 1 second or more")
    is_secure = url.startswith(("https:", "grpcs:"))
    ca_file = is_secure and (settings.ca_file or os.environ.get("SSL_CERT_FILE"))
    certificates = _certificates(root, ca_file) if ca_file else None
    return Endpoint(url, is_secure, _headers(settings.headers), certificates, settings.timeout)


def _checked_url(text: str) -> str:
    if "@" in text or "?" in text:
        raise UsageError(
            "the remote cache's URL must hold no credentials or query\n"
            f"  set {_TOKEN}, or {_USER} and {_PASSWORD}, in the environment"
        )
    try:
        url = urlsplit(text)
        is_valid = url.hostname and url.port != 0 and re.fullmatch(r"[!-~]+", text)
        if is_valid and url.scheme in ("http", "https", "grpc", "grpcs"):
            return f"{url.scheme}://{url.netloc}{url.path.rstrip('/')}"
    except ValueError:
        pass
    raise UsageError(
        "the remote cache's URL must look like https://host[:port][/path]\n"
        "  its scheme is http, https, grpc or grpcs"
    )


def _headers(variables: Mapping[str, str]) -> dict[str, str]:
    headers = {}
    if token := _secret(_TOKEN):
        headers["authorization"] = f"Bearer {token}"
    elif user := os.environ.get(_USER):
        pair = os.fsencode(f"{user}:{os.environ.get(_PASSWORD, '')}")
        headers["authorization"] = f"Basic {b2a_base64(pair, newline=False).decode()}"
    for name, variable in variables.items():
        if not re.fullmatch(r"[A-Za-z0-9_.-]+", name) or name.lower().endswith("-bin"):
            raise UsageError("WORKSPACE: remote_cache.headers has a key that is no header name")
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable):
            raise UsageError(
                f"WORKSPACE: remote_cache.headers.{name} must name the environment variable "
                "that holds the value, such as CACHE_API_KEY"
            )
        if value := _secret(variable):
            headers[name.lower()] = value
    return headers


def _secret(variable: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[ -~]*", value):
        raise UsageError(f"{variable} goes into a header, so it must be one line of plain ASCII")
    return value


def _certificates(root: str, ca_file: str) -> str:
    import ssl

    try:
        with open(os.path.join(root, os.path.expanduser(ca_file)), "rb") as file:
            text = file.read().decode("ascii", "ignore")  # Bundles have comments in any script.
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=text)
    except (ssl.SSLError, ValueError):
        raise UsageError(f"{ca_file}: the remote cache's CA file has no PEM certificate") from None
    except OSError as error:
        raise UsageError(f"{ca_file}: cannot read the CA file: {error.strerror}") from None
    return text
