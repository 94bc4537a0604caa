from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from seqmine.data.alphabet import Alphabet
from seqmine.data.building import from_numbers
from seqmine.data.events import from_events
from seqmine.data.ragged import offsets_of
from seqmine.data.times import Times
from seqmine.errors import InputError
from seqmine.io.reading import read
from seqmine.io.tabulating import as_table

WRITERS = {"csv": "csv", "parquet": "parquet", "arrow": "ipc", "jsonl": "ndjson", "xlsx": "excel"}
WORDS = ["007", "7", "1.10", "NA", "T", "a, b", 'say "é"']


def drawn(random, layout, symbols, clock):
    """Sequences that the layout can hold."""
    count = 1 if layout == "channels" else int(random.integers(2, 6))
    lengths = random.integers(3, 7, count) if layout == "long" else np.full(count, 5)
    ids = {"channels": ["t"], "columns": ["gold", "tin", "zinc", "lead", "iron"]}.get(layout) or random.permutation(
        WORDS
    ).tolist()
    parts = {"names": pl.Series(ids[:count])}
    if layout in ("long", "rows"):
        parts["attributes"] = pl.DataFrame({"label": random.choice(WORDS, count), "age": random.random(count).round(3)})
    if layout == "long":
        ticks = np.concatenate([np.sort(random.choice(6, length, replace=symbols)) for length in lengths])
    else:
        ticks = np.tile(np.arange(5) * 3, count)
    start = {"days": np.datetime64("2020-01-01"), "numbers": 0.5}.get(clock, np.datetime64("2020-01-01T09:30:05"))
    values = (start + ticks).astype("M8[us]") if clock in ("instants", "zoned") else start + ticks
    times = clock and Times(values, zone="UTC" if clock == "zoned" else None)
    if symbols:
        return from_events(random.integers(7, size=len(ticks)), offsets_of(lengths), Alphabet.of(WORDS), times, **parts)
    channels = ("x", "y") if layout == "channels" or (layout == "long" and random.random() < 0.5) else ()
    values = random.standard_normal((len(ticks), len(channels) or 1)).round(12)
    values[1, 0] = np.nan
    return from_numbers(values, offsets_of(lengths), channels=channels, times=times, **parts)


def content(data):
    data = data.untied()
    times = [data.times and data.times_of(row).column().to_list() for row in range(len(data))]
    facts = None if data.attributes is None else data.attributes.rows(named=True)
    elements = list(data) if data.alphabet else repr(data.values.tolist())
    return data.ids, data.channels, data.offsets.tolist(), elements, times, facts


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("clock", [None, "numbers", "days", "instants", "zoned"])
@pytest.mark.parametrize("layout", ["long", "rows", "columns", "channels"])
def test_reading_gives_back_what_was_written(tmp_path, layout, clock, suffix):
    random, path = np.random.default_rng([len(layout), len(str(clock)), len(suffix)]), tmp_path / f"t.{suffix}"
    for symbols in (False, layout != "channels"):
        data, notes = drawn(random, layout, symbols, clock), []
        table = as_table(data, layout, notes)
        if suffix == "xlsx":
            table = table.with_columns(pl.col(pl.Datetime("us", "UTC")).cast(pl.String))
        getattr(table, f"write_{WRITERS[suffix]}")(path)
        asked = {name: value for name, value in (("kind", "symbols"), ("layout", layout)) if value in str(notes)}
        back = read(path, **asked)
        assert (back.kind, content(back)) == (data.kind, content(data))


@pytest.mark.parametrize(
    ("data", "columns"),
    [
        (np.arange(8.0).reshape(1, 4, 2), ["channel_0", "channel_1"]),
        ({"a": [1, 2], "b": [3, 4]}, ["a", "b"]),
        (np.eye(2), ["id", "value_0", "value_1"]),
        ([[1, 2, 3], [4, 5]], ["id", "value"]),
        ([1, 2, 3], ["id", "value"]),
        (["AC", "GT"], ["id", "item"]),
        (["A", "G"], ["id", "item"]),
        ([[["a", "b"], ["c"]], [["a"]]], ["id", "itemset", "item"]),
    ],
)
def test_natural_layouts(data, columns):
    data, notes = read(data), []
    table = as_table(data, None, notes)
    assert table.columns == columns
    assert notes or (read(table).kind, content(read(table))) == (data.kind, content(data))


def test_zones_are_kept():
    data = drawn(np.random.default_rng(0), "long", True, "zoned")
    data = replace(data, times=replace(data.times, zone="Asia/Tokyo"))
    assert read(as_table(data, None, [])).times.zone == "Asia/Tokyo"


def test_losses_are_noted():
    notes = []
    as_table(read(["AC", ""]), "long", notes)
    as_table(read("sample:gapminder"), "columns", notes)
    as_table(read(pl.DataFrame({"t": [1, 1], "item": ["b", "a"]}), ties="order"), "long", notes)
    assert notes == [
        "left out 1 empty sequence",
        'left out the attributes "label"',
        'events share times, so read it with ties="order"',
    ]


@pytest.mark.parametrize(
    ("data", "layout"),
    [
        ([[1, 2], [3]], "rows"),
        ([[["a", "b"]]], "columns"),
        (np.eye(2), "channels"),
        (pl.DataFrame({"id": [1, 1, 2, 2], "t": [1, 2, 1, 3], "x": [1, 2, 3, 4]}), "columns"),
    ],
)
def test_misfits_name_another_layout(data, layout):
    with pytest.raises(InputError, match='Pass layout="long"'):
        as_table(read(data), layout, [])
