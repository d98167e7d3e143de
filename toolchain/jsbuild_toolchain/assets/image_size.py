"""An image's width and height. As in Metro, its bytes decide the format, not its name."""

from __future__ import annotations

import io
import math
import struct

IMAGE_TYPES = frozenset(("bmp", "gif", "jpeg", "jpg", "ktx", "png", "psd", "svg", "tiff", "webp"))

_LIBRARY_SIGNATURES = (b"\xff\xd8", b"GIF8", b"BM", b"RIFF", b"II*\0", b"MM\0*")


def image_size(data: bytes) -> tuple[float, float] | None:
    """Pixels as stored, whatever EXIF says of rotation. None for what is no readable image."""
    try:
        size = _measure(data)
    except struct.error:
        return None
    return (size[0], size[1]) if size and all(0 < side < math.inf for side in size) else None


def _measure(data: bytes) -> tuple[float, ...] | None:
    # The library lacks these formats, and the PNG that Xcode writes, whose IHDR comes second.
    if data.startswith(b"\x89PNG\r\n\x1a\n"):
        header = data.find(b"\0\0\0\x0dIHDR", 8, 64)
        return struct.unpack_from(">II", data, header + 8) if header > 0 else None
    if data.startswith(b"8BPS"):
        return struct.unpack_from(">II", data, 14)[::-1]
    if data.startswith(b"\xabKTX 11\xbb"):
        return struct.unpack_from("<II" if data[12:13] == b"\x01" else ">II", data, 36)
    if data.startswith(b"\xabKTX 20\xbb"):
        return struct.unpack_from("<II", data, 20)
    if data.startswith(b"BM") and data[14:18] == b"\x0c\0\0\0":  # OS/2's bitmap.
        return struct.unpack_from("<HH", data, 18)
    if data.startswith(_LIBRARY_SIGNATURES):
        import imagesize

        return tuple(imagesize.get(io.BytesIO(data), exif_rotation=False))
    from jsbuild_toolchain.assets.svg_size import svg_size

    return svg_size(data)
