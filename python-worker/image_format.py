"""The header of a PNG, JPEG, GIF or WebP file. src/core/image-format.ts reads the same."""

import re
import struct


def read_format(data: bytes) -> tuple[str, int, int]:
    """The type, the width and the height. Any other format has no size here."""
    try:
        if found := _read_header(data):
            return f"image/{found[0]}", found[1], found[2]
    except (struct.error, IndexError):
        pass  # It ends inside its header.
    is_svg = re.match(rb"(\xef\xbb\xbf)?\s*<(.*<)?svg\b", data[:1024], re.DOTALL)
    return "image/svg+xml" if is_svg else "application/octet-stream", 0, 0


def extension(mime_type: str) -> str:
    found = re.match(r"image/(?:x-)?([a-z\d]{1,10})\b", mime_type)
    return found[1].replace("jpeg", "jpg") if found else "bin"


def _read_header(data: bytes) -> tuple[str, int, int] | None:
    if data.startswith(b"\x89PNG\r\n\x1a\n"):
        return "png", *struct.unpack_from(">II", data, 16)
    if data.startswith((b"GIF87a", b"GIF89a")):
        return "gif", *struct.unpack_from("<HH", data, 6)
    if data.startswith(b"\xff\xd8\xff"):
        return _read_jpeg(data)
    return _read_webp(data) if data.startswith(b"RIFF") else None


def _read_webp(data: bytes) -> tuple[str, int, int] | None:
    if data[8:16] == b"WEBPVP8 ":
        width, height = struct.unpack_from("<HH", data, 26)
        return "webp", width & 0x3FFF, height & 0x3FFF
    if data[8:16] == b"WEBPVP8X":
        width, height = (int.from_bytes(data[at : at + 3], "little") for at in (24, 27))
        return "webp", width + 1, height + 1
    if data[8:16] == b"WEBPVP8L":
        (bits,) = struct.unpack_from("<I", data, 21)
        return "webp", (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    return None


def _read_jpeg(data: bytes) -> tuple[str, int, int] | None:
    at = 2
    while data[at] == 0xFF:
        marker = data[at + 1]
        if marker >> 4 == 0xC and marker not in (0xC4, 0xC8, 0xCC):
            height, width = struct.unpack_from(">HH", data, at + 5)
            return "jpeg", width, height
        at += 1 if marker == 0xFF else 2 + struct.unpack_from(">H", data, at + 2)[0]
    return None
