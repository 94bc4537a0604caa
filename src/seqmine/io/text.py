"""A file's text, whatever its compression, encoding and line ends."""

import gzip
import zlib
from io import BytesIO
from pathlib import Path

import chardet
import numpy as np

from seqmine.errors import InputError, LimitError, option, printable

MAX_BYTES = 2_000_000_000
_EXAMINED = 1 << 14
_EXPANDED_AT_ONCE = 1 << 22


def read_text(path: Path, max_bytes: int | None = None) -> bytes:
    """The text in UTF-8, with no byte-order mark and with each line ending in a line feed.

    It stays bytes because parsers want them, and a large file should not be copied to a string and back.
    """
    name, content = printable(path.name), path.read_bytes()
    if content.startswith(b"\x1f\x8b"):
        content = _expanded(content, name, max_bytes)
    content = _as_utf8(content, name)
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content


def check_size(name: str, size: int, max_bytes: int | None) -> None:
    """Refuse a compressed file that expands too far."""
    if size > (limit := max_bytes or MAX_BYTES):
        raise LimitError(
            f"{name} expands to more than {limit:,} bytes. "
            f"If that is expected and memory allows, raise {option('max_bytes')}."
        )


def _expanded(content: bytes, name: str, max_bytes: int | None) -> bytes:
    expanded = BytesIO()
    try:
        with gzip.open(BytesIO(content)) as stream:
            while expanded.write(stream.read(_EXPANDED_AT_ONCE)):
                check_size(name, expanded.tell(), max_bytes)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{name} is a damaged or incomplete gzip file. Download or compress it again.") from None
    return expanded.getvalue()


def _as_utf8(content: bytes, name: str) -> bytes:
    plain = content.isascii()
    # Encodings differ only outside ASCII, so the stretch examined starts just before that, on a UTF-32 boundary.
    first = 0 if plain else int((np.frombuffer(content, np.uint8) > 127).argmax())
    start = max(first - 64, 0) // 4 * 4
    # Bytes that are all ASCII can only hide a wide encoding, which shows at once.
    stretch = content[start : start + (1024 if plain else 2 * _EXAMINED)]
    encoding = chardet.detect(
        stretch, max_bytes=_EXAMINED, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )["encoding"]
    if encoding is None:
        raise InputError(f"{name} is not a text file. Unpack it, or export it from its program as CSV.")
    if plain and not encoding.lower().startswith(("utf-16", "utf-32", "iso")):
        return content
    try:
        return content.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}, line {line}: the text is not {encoding} like that before it. Save the file again as UTF-8."
        ) from None
