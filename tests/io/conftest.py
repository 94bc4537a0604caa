import pytest

from seqmine.io.reading import read


@pytest.fixture
def read_written(tmp_path):
    """Write text or bytes to a file, and read that."""

    def run(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read(tmp_path / name, **options)

    return run


@pytest.fixture
def by_id():
    """Sequences as lists by id, with None for a gap."""
    return lambda data: {
        id: [None if value != value else value for value in (data[id] if data.alphabet else data[id].tolist())]
        for id in data.ids
    }
