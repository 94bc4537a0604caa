"""`info`: what is in some data, and how it was read."""

from typing import Any

import numpy as np

from seqmine.data.ragged import part_of
from seqmine.data.sequences import Sequences
from seqmine.errors import listing
from seqmine.io.reading import Data
from seqmine.results.figures import Curve, bars_figure, panels_figure
from seqmine.results.result import Result
from seqmine.verbs.drawing import axis_of, channel_panels
from seqmine.verbs.index import opened
from seqmine.verbs.verb import verb

_SERIES_SHOWN, _SYMBOLS_SHOWN = 10, 30


@verb
def info(data: Data) -> Result:
    """What is in this file?

    The table has a row for each sequence, and the summary says how the file was read.

    >>> info([[1, 2, 6], [4, None, 2]]).table.select("id", "length", "missing", "mean").rows()
    [('0', 3, 0, 3.0), ('1', 3, 1, 3.0)]

    Args:
        data: A file, an index, or anything else that `read` takes.

    Examples:
        seqmine info sample:gapminder --plot countries.html
    """
    sequences, _ = opened(data)
    stats = {
        "kind": sequences.kind,
        "sequences": len(sequences),
        "elements": int(sequences.offsets[-1]),
        "shortest": int(sequences.lengths.min()),
        "longest": int(sequences.lengths.max()),
        "channels": sequences.width,
        "alphabet": len(sequences.alphabet or ()),
        "missing": sequences.missing,
    }
    summary = account_of(sequences)
    if sequences.width > 1 and sequences.channels:
        summary += f" Channels: {listing(sequences.channels, 20)}."
    return Result({"sequences": lambda: _table(sequences)}, lambda: figure_of(sequences), summary, stats)


def account_of(data: Sequences) -> str:
    """One line on what was read, and how."""
    return f"{data.source.name}: {'; '.join([data.describe(), *data.source.account])}."


def _table(data: Sequences) -> Any:
    import polars as pl

    from seqmine.data.texts import texts

    rows = np.arange(len(data))
    columns: dict[str, Any] = {"id": data.id_column(rows), "length": data.lengths}
    if data.times is not None and data.lengths.all():
        columns["start_time"] = data.time_column(rows, np.zeros_like(rows))
        columns["last_time"] = data.time_column(rows, data.lengths - 1)
    columns |= _ranges(data) if data.kind == "numbers" else {"preview": texts(data, data.offsets[:-1], data.lengths)}
    attributes = [] if data.attributes is None else data.attributes.iter_columns()
    return pl.DataFrame(columns | {a.name: a for a in attributes if a.name not in columns}, nan_to_null=True)


def _ranges(data: Sequences) -> dict[str, Any]:
    """Over all of a sequence's channels."""
    values, starts = data.values.reshape(-1), data.offsets[:-1] * data.width
    gaps = np.flatnonzero(np.isnan(values)) if data.missing else np.empty(0, np.int64)
    missing = np.bincount(part_of(data.offsets, gaps // data.width), minlength=len(data))
    sums = np.add.reduceat(np.nan_to_num(values) if data.missing else values, starts, dtype=np.float64)
    counts = data.lengths * data.width - missing
    return {
        "missing": missing,
        "min": np.fmin.reduceat(values, starts),
        "mean": sums / np.where(counts, counts, np.nan),
        "max": np.fmax.reduceat(values, starts),
    }


def figure_of(data: Sequences) -> Any:
    name, about = data.source.name, data.describe()
    if data.alphabet is not None:
        counts = np.bincount(data.values, minlength=len(data.alphabet))
        common = np.argsort(-counts, kind="stable")[:_SYMBOLS_SHOWN]
        return bars_figure(
            data.alphabet.decode(common), counts[common], "occurrences", name, f"{about} · the most common"
        )
    curves, x_title = [], ""
    for row in range(min(len(data), _SERIES_SHOWN)):
        x, x_title = axis_of(data, data.lengths[row], row=row)
        curves.append(Curve(data.id(row), x, data.values[data.offsets[row] : data.offsets[row + 1]], colour=row))
    note = f" · the first {len(curves)}" if len(curves) < len(data) else ""
    return panels_figure(channel_panels(data, curves, "", x_title, "value"), name, about + note)
