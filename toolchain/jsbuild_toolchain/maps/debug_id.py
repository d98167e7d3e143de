"""The id by which crash reporters match a bundle with its source map."""

from __future__ import annotations

from jsbuild_engine.observation import sha256

PATTERN = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def debug_id_of(code: bytes) -> str:
    """A version 4 UUID in form, as Sentry's own are."""
    digits = sha256(code)
    variant = "89ab"[int(digits[16], 16) % 4]
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:32]}"


def registration(debug_id: str) -> str:
    """Sentry's SDK reads the file's name from the stack that the id is filed under."""
    return (
        "try{(globalThis._sentryDebugIds=globalThis._sentryDebugIds||{})"
        f'[new Error().stack]="{debug_id}";'
        f'globalThis._sentryDebugIdIdentifier="sentry-dbid-{debug_id}"}}catch(e){{}};'
    )


def comment(debug_id: str) -> str:
    return f"//# debugId={debug_id}"


def map_fields(debug_id: str) -> dict[str, str]:
    """Older Sentry tools read only the second."""
    return {"debugId": debug_id, "debug_id": debug_id}
