"""Small image files of a given size. Only the PNG has pixels; the rest are headers."""

import struct
import zlib


def _chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(width, height, before=b""):
    header = _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    pixels = _chunk(b"IDAT", zlib.compress(bytes((width + 1) * height)))
    return b"\x89PNG\r\n\x1a\n" + before + header + pixels + _chunk(b"IEND", b"")


def jpeg(width, height, frame=0xC0):
    """With EXIF data that says to turn it by a quarter."""
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    start = b"\xff\xd8\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif
    frame = struct.pack(">BBHBHHB3B", 0xFF, frame, 11, 8, height, width, 1, 1, 0x11, 0)
    return start + frame + b"\xff\xd9"


def _webp(kind, body):
    body = body.ljust(32, b"\0")
    return b"RIFF" + struct.pack("<I4s4sI", len(body) + 12, b"WEBP", kind, len(body)) + body


def _tiff(order, mark, width, height):
    tags = struct.pack(order + "HHHIHHHHII", 2, 256, 3, 1, width, 0, 257, 4, 1, height)
    return mark + struct.pack(order + "HI", 42, 8) + tags


def every_format(w, h):
    ktx = b"\xabKTX %d\xbb\r\n\x1a\n"
    headers = [
        png(w, h),
        png(w, h, before=_chunk(b"CgBI", bytes(4))),
        jpeg(w, h),
        jpeg(w, h, frame=0xC2),
        b"GIF89a" + struct.pack("<HH", w, h),
        b"BM" + struct.pack("<12xIiiHH", 40, w, -h, 1, 24),
        b"BM" + struct.pack("<12xIHH", 12, w, h),
        b"8BPS" + struct.pack(">H8xII", 1, h, w),
        ktx % 11 + struct.pack("<I20xII", 0x04030201, w, h),
        ktx % 11 + struct.pack(">I20xII", 0x04030201, w, h),
        ktx % 20 + struct.pack("<8xII", w, h),
        _tiff("<", b"II", w, h),
        _tiff(">", b"MM", w, h),
        _webp(b"VP8 ", b"\0\0\0\x9d\x01\x2a" + struct.pack("<HH", w, h)),
        _webp(b"VP8L", b"\x2f" + struct.pack("<I", (w - 1) | (h - 1) << 14)),
        _webp(b"VP8X", bytes(4) + (w - 1).to_bytes(3, "little") + (h - 1).to_bytes(3, "little")),
    ]
    return [header.ljust(96, b"\0") for header in headers]
