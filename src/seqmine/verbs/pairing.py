"""`pairs`, `distances` and `distance`: how sequences stand to each other."""

from typing import Any

import numpy as np

from seqmine.compute.memory import most_values
from seqmine.data.conforming import conformed_to
from seqmine.data.ragged import Floats
from seqmine.data.spans import whole
from seqmine.errors import InputError, LimitError, counted, option
from seqmine.io.reading import Data
from seqmine.measures.catalog import MeasureLike
from seqmine.results.figures import Curve, heatmap_figure, panels_figure
from seqmine.results.result import Result
from seqmine.results.strips import strips_figure
from seqmine.signatures import Count, Score, Share
from seqmine.transforms.normalizing import Normalize
from seqmine.verbs.comparing import MAX_MATCHES, Job, opened_for, suiting
from seqmine.verbs.drawing import axis_of, channel_panels, symbols_of, value_title
from seqmine.verbs.index import opened
from seqmine.verbs.queries import Query, read_pair
from seqmine.verbs.verb import verb

_PAIRS_SHOWN, _ROWS_SHOWN = 4, 600


@verb
def pairs(
    data: Data,
    *,
    within: float | None = None,
    min_score: Score | None = None,
    k: Count | None = None,
    measure: MeasureLike | None = None,
    normalize: Normalize | None = None,
    min_overlap: Share | None = None,
    max_matches: Count = MAX_MATCHES,
    threads: Count | None = None,
) -> Result:
    """Which pairs are close?

    Each pair comes once, closest first, or in both orders if the measure is not symmetric. Memory grows with the
    number of pairs found, never with the number possible.

    >>> pairs({"a": [0, 0], "b": [9, 9], "c": [0, 1]}, within=2).table.select("id_a", "id_b", "distance").rows()
    [('a', 'c', 1.0)]

    Args:
        data: The sequences: a file, an index, or anything else that `read` takes.
        within: The greatest distance.
        min_score: Under a measure that gives a score, the least that counts.
        k: How many of the closest pairs to return. The default is ten, or all that are `within`.
        measure: How to compare two sequences. The default is euclidean for numbers, and otherwise edit.
        normalize: Ignore level (shift), or level and scale (zscore). The default is none, or that of the index.
        min_overlap: The least share of positions that both sides must have, where there are gaps. The default is
            0.8, or under dtw any.
        max_matches: Refuse a result with more rows than this.
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine pairs sample:gapminder --within 1.5
        seqmine pairs sample:walks --normalize zscore --k 4 --plot pairs.html
    """
    import polars as pl

    from seqmine.retrieval.nearest import close_pairs

    sequences, index = opened_for(data, measure)
    job = Job.of(sequences, sequences, index, measure, normalize, min_overlap)
    job.check_lengths()
    rows = np.arange(len(sequences))
    skips = np.stack([np.zeros_like(rows) if job.measure.symmetric else rows, rows + 1], axis=1)
    found = close_pairs(
        job.measure, job.comparer, job.goal(k, within, min_score, len(rows) ** 2, skips, max_matches), index
    )
    a, b, gaps = found.matches
    details = job.comparer.details(whole(sequences, a), whole(sequences, b)) if job.comparer.has_details else {}
    columns = {"id_a": sequences.id_column(a), "id_b": sequences.id_column(b), job.quantity: job.reported(gaps)}
    table = pl.DataFrame(columns | details | {"row_a": a, "row_b": b})
    summary = f"{counted(len(a), 'pair')} among {counted(len(rows), 'sequence')} ({job.describe()})."
    summary += job.left_out(found.incomparable, "pair")
    result = Result({"pairs": lambda: table}, lambda: _pairs_figure(job, table), summary, job.stats(found))
    result.settings = job.settings
    return result


@verb
def distances(
    data: Data,
    other: Data = None,
    *,
    measure: MeasureLike | None = None,
    normalize: Normalize | None = None,
    min_overlap: Share | None = None,
    max_cells: Count | None = None,
    threads: Count | None = None,
) -> Result:
    """How far is every sequence from every other?

    The result's `matrix` is a NumPy array, with NaN for a pair that gaps leave not comparable. Its table has the same
    numbers, with ids. A measure that gives scores gives them here too.

    >>> distances([[0, 0], [3, 4]]).matrix.tolist()
    [[0.0, 5.0], [5.0, 0.0]]

    Args:
        data: The sequences of the rows: a file, or anything else that `read` takes.
        other: The sequences of the columns. By default, the same ones.
        measure: How to compare two sequences. The default is euclidean for numbers, and otherwise edit.
        normalize: Ignore level (shift), or level and scale (zscore). The default is none, or that of the index.
        min_overlap: The least share of positions that both sides must have, where there are gaps. The default is
            0.8, or under dtw any.
        max_cells: Refuse a larger matrix. By default, one that would take over half of the free memory.
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine distances sample:stocks --normalize zscore
        seqmine distances sample:gapminder --out matrix.npy --plot matrix.html
    """
    from seqmine.retrieval.scanning import matrix

    rows, index = opened_for(data, measure)
    columns = rows if other is None else conformed_to(rows, opened(other)[0])
    job = Job.of(rows, columns, index, measure, normalize, min_overlap, (rows,))
    job.check_lengths()
    _check_cells(len(rows), len(columns), max_cells)
    values = matrix(job.comparer, whole(rows), whole(columns), half=other is None and job.measure.symmetric)
    if job.measure.is_score:
        np.subtract(0, values, out=values)
    incomparable = int(np.isnan(values).sum()) if np.isnan(values.min()) else 0
    summary = f"{len(rows):,} by {len(columns):,} {job.quantity}s ({job.describe()})." + job.left_out(
        incomparable, "cell"
    )
    result = Result(
        {"distances": lambda: _matrix_table(job, values)},
        lambda: _matrix_figure(job, values),
        summary,
        {"compared": values.size, "not_comparable": incomparable} | job.comparer.stats(),
        matrix=values,
    )
    result.settings = job.settings
    return result


@verb
def distance(
    a: Query,
    b: Query = None,
    *,
    measure: MeasureLike | None = None,
    normalize: Normalize = "none",
    min_overlap: Share | None = None,
) -> float:
    """How far apart are these two?

    >>> distance([1, 3, 2], [10, 30, 20], normalize="zscore")
    0.0

    Args:
        a: One sequence, or a file with both. An array with two dimensions is time by channel.
        b: The other.
        measure: How to compare them. The default is euclidean for numbers, and otherwise edit.
        normalize: Ignore level (shift), or level and scale (zscore).
        min_overlap: The least share of positions that both sides must have, where there are gaps. The default is
            0.8, or under dtw any.

    Examples:
        seqmine distance --text "0 0" "3 4" --measure manhattan
    """
    first, second = (suiting(side, measure) for side in read_pair(a, b, "distance"))
    job = Job.of(first, second, None, measure, normalize, min_overlap, (first, second))
    job.check_lengths()
    value = float(job.comparer.grid(whole(first), whole(second), np.array([np.inf]))[0, 0])
    if np.isnan(value):
        raise InputError(f"Gaps leave these two without a distance:{job.left_out(1, 'pair')}")
    return float(job.reported(value))


def _check_cells(height: int, width: int, most: int | None) -> None:
    if height * width > (most := most or most_values(height * width)):
        raise LimitError(
            f"A matrix of {height:,} by {width:,} takes {height * width * 8 / 1e9:,.1f} GB, and the limit is {most:,} "
            f"cells. Use pairs to get only the close ones, or raise {option('max_cells')}."
        )


def _matrix_table(job: Job, values: Floats) -> Any:
    import polars as pl

    first = "id"
    while first in job.data.ids:
        first += "_"
    ids = job.queries.id_column(np.arange(len(values)))
    return pl.DataFrame({first: ids} | dict(zip(job.data.ids, values.T, strict=True)), nan_to_null=True)


def _matrix_figure(job: Job, values: Floats) -> Any:
    down, across = (slice(None, None, -(-size // _ROWS_SHOWN)) for size in values.shape)
    shown = values[down, across]
    note = "" if shown.shape == values.shape else " · an even sample of {} by {}".format(*shown.shape)
    subtitle = f"{job.queries.source.name} · {job.describe()}{note}"
    return heatmap_figure(
        shown, job.queries.ids[down], job.data.ids[across], job.quantity, f"{job.quantity.capitalize()}s", subtitle
    )


def _pairs_figure(job: Job, table: Any) -> Any:
    data, panels = job.data, []
    shown = table.head(_PAIRS_SHOWN if data.width == 1 else 1)
    subtitle = f"{data.source.name} · {job.describe()} · {len(shown)} of {counted(len(table), 'pair')}"
    if data.kind != "numbers":
        rows = []
        for pair in shown.iter_rows(named=True):
            names = pair["id_a"], f"{pair['id_b']} ({pair[job.quantity]:.4g})"
            rows += [*zip(names, (symbols_of(data, pair[row]) for row in ("row_a", "row_b")), strict=True), ("", [])]
        return strips_figure(rows[:-1], "position", "The closest pairs", subtitle)
    for pair in shown.iter_rows(named=True):
        sides = [job.shown(data, pair["row_a"]), job.comparer.fitted(job.shown(data, pair["row_b"]), pair)]
        axes = [axis_of(data, len(side), shared=True) for side in sides]
        curves = [Curve(pair[f"id_{'ab'[n]}"], axes[n][0], sides[n], colour=n) for n in range(2)]
        title = f"{pair['id_a']} and {pair['id_b']} ({pair[job.quantity]:.4g})"
        panels += channel_panels(data, curves, title, axes[0][1], value_title(job.normalize), height=0.55)
    return panels_figure(panels, "The closest pairs", subtitle)
