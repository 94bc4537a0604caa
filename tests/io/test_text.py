import gzip

import numpy as np
import pytest

from seqmine.errors import InputError, LimitError
from seqmine.io.text import read_text

TEXT = "city,temperature\nZürich,1\nSão Paulo,2\nBesançon,3\n"


@pytest.fixture
def text_of(tmp_path):
    def run(content, max_bytes=None):
        (tmp_path / "t.csv").write_bytes(content)
        return read_text(tmp_path / "t.csv", max_bytes).decode()

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("text", [TEXT, "a,b\n1,2\n3,4\n"])
def test_any_encoding_and_line_end(text_of, encoding, end, text):
    assert text_of(text.replace("\n", end).encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_first_accent_comes_late(text_of, encoding):
    text = "plain,1\n" * 100_000 + TEXT
    assert text_of(text.encode(encoding)) == text


@pytest.mark.parametrize("shift", range(3))
def test_examined_stretch_may_end_inside_a_character(text_of, shift):
    text = "x" * shift + "東京都" * 10_000
    assert text_of(text.encode()) == text


def test_change_of_encoding_names_the_line(text_of):
    with pytest.raises(InputError, match=r"line 10001: .*UTF-8"):
        text_of("Zürich,1\n".encode() * 10_000 + "Zürich,1\n".encode("cp1252"))


def test_gzip_is_known_by_its_content_and_its_limit_is_inclusive(text_of):
    size, packed = len(TEXT.encode()), gzip.compress(TEXT.encode())
    assert text_of(packed, size) == TEXT
    with pytest.raises(LimitError, match="max_bytes"):
        text_of(packed, size - 1)


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[:12] + b"\xff" * 9 + b[21:], lambda b: b[:2]])
def test_damaged_gzip(text_of, damage):
    with pytest.raises(InputError, match="damaged"):
        text_of(damage(gzip.compress(TEXT.encode())))


@pytest.mark.parametrize("content", [np.random.default_rng(0).bytes(5000), np.arange(500.0).tobytes()], ids=len)
def test_binary_file(text_of, content):
    with pytest.raises(InputError, match="not a text file"):
        text_of(content)
