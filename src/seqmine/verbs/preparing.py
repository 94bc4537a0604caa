"""The steps that prepare data for a question. Each returns new `Sequences`, whose account says what was done."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np

from seqmine.data.durations import duration
from seqmine.data.periods import Periods
from seqmine.data.ragged import offsets_of, positions_in, ranges
from seqmine.data.sequences import Sequences
from seqmine.data.spans import whole
from seqmine.errors import InputError, counted, listing, option, quote, suggestion
from seqmine.io.reading import Data
from seqmine.signatures import Between, Count
from seqmine.transforms.normalizing import MODES
from seqmine.transforms.resampling import Summary, filled, in_bins, to_length
from seqmine.transforms.symbolizing import Method, as_levels
from seqmine.verbs.checks import check_some_as_long
from seqmine.verbs.index import opened
from seqmine.verbs.positions import moment, whole_number
from seqmine.verbs.queries import Ids, Length, Position, listed
from seqmine.verbs.verb import verb

Levels = Annotated[int, Between(2, 26)]


@verb
def select(
    data: Data,
    ids: Ids | None = None,
    *,
    channels: str | Sequence[str] | None = None,
    start: Position | None = None,
    end: Position | None = None,
) -> Sequences:
    """Keep some sequences, some channels, or a stretch of time.

    >>> select("sample:stocks", ["FB", "MSFT"], start="2019-01-01")
    <Sequences: 2 sequences of 52 numbers>

    Args:
        data: A file, or anything else that `read` takes.
        ids: The sequences to keep, in this order.
        channels: The channels to keep, in this order.
        start: Keep what is from this position or date. Sequences with nothing left are dropped, and counted.
        end: Keep what is before this position or date.
    """
    chosen = opened(data)[0]
    if ids is not None:
        rows = chosen.rows(list(dict.fromkeys(map(str, listed(ids, "ids")))))
        chosen = _noted(
            _on_one_axis(chosen.take(rows), chosen), f"kept {len(rows):,} of {counted(len(chosen), 'sequence')}"
        )
    if channels is not None:
        names = chosen.channels or [str(number) for number in range(chosen.width) if chosen.kind == "numbers"]
        wanted = [str(name) for name in listed(channels, "channels")]
        for name in set(wanted).difference(names):
            raise InputError(
                f"{chosen.source.name} has no channel {quote(name)}. {suggestion(name, names) if names else ''}"
            )
        values = chosen.values[:, [names.index(name) for name in wanted]]
        chosen = _noted(chosen.with_numbers(values, channels=tuple(wanted)), f"kept {listing(wanted)}")
    return chosen if start is None and end is None else _between(chosen, start, end)


def _between(data: Sequences, start: Any, end: Any) -> Sequences:
    kept = np.ones(data.offsets[-1], bool)
    for name, edge, keeps in (("start", start, np.greater_equal), ("end", end, np.less)):
        if (position := whole_number(edge)) is not None and position >= 0:
            if data.times is not None and position > data.lengths.max():
                time = quote("2020-01-31" if data.times.dated else f"@{position}")
                raise InputError(
                    f"{option(name, position)} is a position, and no sequence is that long. Write a time like {time}."
                )
            kept &= keeps(positions_in(data.lengths), position)
        elif edge is not None:
            if data.times is None or position is not None:
                raise InputError(
                    f"{option(name)} takes a position from 0, or a date if the data has times; not {quote(edge)}."
                )
            kept &= keeps(
                data.flat_times().values, moment(name, edge, data.times, data.source.options.get("date_format"))
            )
    if not kept.any():
        raise InputError(
            f"Nothing in {data.source.name} is between {option('start')} and {option('end')}; info shows what is."
        )
    counts = np.diff(offsets_of(kept)[data.offsets])
    left = data.gathered(np.flatnonzero(kept), offsets_of(counts))
    note = f"kept {int(kept.sum()):,} of {counted(len(kept), 'element')}"
    if not counts.all():
        left, note = (
            left.take(np.flatnonzero(counts)),
            f"{note}, and none in {counted(int((counts == 0).sum()), 'sequence')}",
        )
    return _noted(_on_one_axis(left, data), note)


@verb
def resample(
    data: Data, every: Length | None = None, *, how: Summary = "mean", points: Count | None = None
) -> Sequences:
    """Put sequences on a regular grid. Events of one period become one itemset.

    >>> resample("sample:stocks", "quarter", how="last").lengths[0]
    np.int64(8)
    >>> resample([0, 10], points=3)[0].tolist()
    [0.0, 5.0, 10.0]

    Args:
        data: A file, or anything else that `read` takes.
        every: A period such as "15min", "day", "2w", "month" or "year", or a number of points. A period with no value
            in it becomes a gap.
        how: How to sum up the numbers in one period, passing over gaps.
        points: Instead, stretch or squeeze every series to this length, by linear interpolation. Times are dropped.
    """
    sequences = opened(data)[0]
    if (every is None) == (points is None):
        raise InputError(f"Give one of {option('every')} and {option('points')}.")
    if points is not None:
        return _noted(
            to_length(_numbers(sequences, "Resampling to a length"), points), f"resampled to {counted(points, 'point')}"
        )
    done = in_bins(sequences, _period_or_count(every, sequences, "every"), how)
    return _noted(done, f"{how if done.kind == 'numbers' else 'one itemset'} for every {every}")


@verb
def interpolate(data: Data, *, max_gap: Count | None = None) -> Sequences:
    """Fill gaps linearly, in time if there are times. Gaps at the ends of a series stay.

    >>> interpolate([1, None, None, 4, None])[0].tolist()
    [1.0, 2.0, 3.0, 4.0, nan]

    Args:
        data: A file, or anything else that `read` takes.
        max_gap: Leave runs of more gaps than this.
    """
    sequences = _numbers(opened(data)[0], "Interpolating")
    done = filled(sequences, max_gap)
    return _noted(done, f"filled {sequences.missing - done.missing:,} of {counted(sequences.missing, 'gap')}")


@verb
def cut(data: Data, by: Length, *, step: Count | None = None) -> Sequences:
    """Cut long sequences into days, weeks or years, or into windows.

    >>> cut("sample:stocks", "year").ids[:3]
    ('GOOG 2018', 'GOOG 2019', 'AAPL 2018')
    >>> [window.tolist() for window in cut([1, 2, 3, 4], 3, step=1)]
    [[1.0, 2.0, 3.0], [2.0, 3.0, 4.0]]

    Args:
        data: A file, or anything else that `read` takes.
        by: A period such as "day", "week", "month", "year" or "6h", or a window's number of points.
        step: How many points apart windows start. By default they lie end to end. Only whole windows are kept.
    """
    from seqmine.transforms.cutting import by_period, into_windows

    sequences = opened(data)[0]
    if not isinstance(size := _period_or_count(by, sequences, "by"), int):
        if step is not None:
            raise InputError(f"{option('step')} goes with windows of a number of points, not with periods.")
        return _noted(by_period(sequences, size), f"cut by {by}")
    check_some_as_long(sequences, size, "The window")
    step = step or size
    over = int(np.where(sequences.lengths < size, sequences.lengths, (sequences.lengths - size) % step).sum())
    note = f"cut into windows of {size:,}, {step:,} apart" + f", leaving {counted(over, 'element')} over" * bool(over)
    return _noted(into_windows(sequences, size, step), note)


@verb
def visits(data: Data, pause: Length | float) -> Sequences:
    """Split each sequence wherever it waits longer than a pause.

    >>> visits("sample:pulse", "10ms").ids
    ('1',)

    Args:
        data: A file, or anything else that `read` takes.
        pause: The longest wait within one visit: a duration such as "30min", or a number if the times are numbers.
    """
    from seqmine.transforms.cutting import at_pauses

    sequences = opened(data)[0]
    if sequences.times is None:
        raise InputError(
            f"{sequences.source.name} has no times, so it has no pauses. Name their column with {option('time')}."
        )
    try:
        longest = duration(pause, "pause") if sequences.times.dated else float(pause)  # type: ignore[arg-type]
    except (TypeError, ValueError) as error:
        plain = InputError(f"The times are plain numbers, so {option('pause')} takes a number, not {quote(pause)}.")
        raise error if isinstance(error, InputError) else plain from None
    return _noted(at_pauses(sequences, longest), f"split at pauses over {pause}")


@verb
def collapse(data: Data) -> Sequences:
    """Keep only the first of each run of equal elements.

    >>> collapse(["aaabba"])[0]
    ['a', 'b', 'a']

    Args:
        data: A file, or anything else that `read` takes.
    """
    from seqmine.transforms.cutting import without_repeats

    done = without_repeats(sequences := opened(data)[0])
    return _noted(done, f"dropped {counted(int(sequences.offsets[-1] - done.offsets[-1]), 'repeat')}")


@verb
def normalize(data: Data, *, how: Literal["shift", "zscore"] = "zscore") -> Sequences:
    """Centre each channel of each series, passing over its gaps. A flat one becomes zeros.

    >>> normalize([1, None, 3])[0].tolist()
    [-1.0, nan, 1.0]

    Args:
        data: A file, or anything else that `read` takes.
        how: Whether to subtract the mean, or also to divide by the standard deviation.
    """
    from seqmine.transforms.staging import without_gaps

    sequences = _numbers(opened(data)[0], "Normalising")
    values = np.full(sequences.values.shape, np.nan)
    for given, column in zip(sequences.values.T, values.T, strict=True):
        kept = without_gaps(whole(replace(sequences, values=np.ascontiguousarray(given)[:, None])), MODES[how])
        column[~np.isnan(given)] = kept.values[ranges(kept.starts, kept.lengths)] if sequences.missing else kept.values
    return _noted(sequences.with_numbers(values), f"normalised ({how})")


@verb
def symbolize(
    data: Data, *, method: Method = "frequency", levels: Levels = 4, segment: Count = 1, each: bool = False
) -> Sequences:
    """Turn numbers into levels named a, b, c..., from the lowest. A gap becomes "?".

    Several channels give an itemset for each point, with items such as "x=a".

    >>> "".join(symbolize([1, 2, 3, 4, 50, 60], levels=3)[0])
    'aabbcc'

    Args:
        data: A file, or anything else that `read` takes.
        method: Levels of equal frequency or equal width; sax, which cuts each series' z-scores into parts that are
            equally likely under a normal curve; or persist, which looks for levels that the series stays in.
        levels: How many. Ties may leave some unused.
        segment: First average each so many points.
        each: Find the levels of each sequence by itself, as suits series on different scales.
    """
    sequences = _numbers(opened(data)[0], "Symbolizing")
    values = normalize(sequences) if method == "sax" else sequences
    done, edges = as_levels(values if segment == 1 else in_bins(values, segment, "mean"), method, levels, each)
    note = f"{levels} levels by {method}" + f", from means of {segment:,} points" * (segment > 1)
    if edges.shape[:2] == (1, 1) and (used := np.unique(edges[np.isfinite(edges)])).size:
        note += f", divided at {', '.join(f'{edge:.6g}' for edge in used)}"
    return _noted(replace(done, source=sequences.source), note)


def _numbers(data: Sequences, doing: str) -> Sequences:
    if data.kind != "numbers":
        raise InputError(f"{doing} applies to numbers, and {data.source.name} holds {data.kind}.")
    return data


def _period_or_count(value: Any, data: Sequences, name: str) -> Periods | int:
    if (count := whole_number(value)) is None:
        return Periods.of(value, data.times, name, data.source.name)
    if count < 1:
        raise InputError(f"{option(name)} takes a period, or a number of points of at least 1, not {quote(value)}.")
    return count


def _on_one_axis(part: Sequences, of: Sequences) -> Sequences:
    """Sequences that shared their times, and were cut alike, still do."""
    axis = part.times_of(0) if of.times is not None and of.times.shared else part.times
    return replace(part, times=axis)


def _noted(data: Sequences, phrase: str) -> Sequences:
    return replace(data, source=replace(data.source, account=(*data.source.account, phrase)))
