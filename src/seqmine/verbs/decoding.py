"""`decode`: the hidden states behind sequences."""

from functools import partial
from typing import Any, Literal

import numpy as np

from seqmine.compute.memory import Array
from seqmine.data.ragged import Floats, part_of
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, counted
from seqmine.io.reading import Data
from seqmine.models.model import Model
from seqmine.results.bands import Path, paths_figure
from seqmine.results.figures import COLOURS, Curve, Panel
from seqmine.results.result import Result
from seqmine.signatures import Count
from seqmine.verbs.drawing import axis_of, channel_panels
from seqmine.verbs.models import ModelLike, Seed, Unseen, chosen, ready
from seqmine.verbs.scoring import element_table
from seqmine.verbs.verb import verb

_SEQUENCES_SHOWN, _SHARES_SHOWN, _LEVELS_SHOWN, _STRETCHES = 4, 4, 20, 100
_NEUTRAL = len(COLOURS)


@verb
def decode(
    data: Data,
    model: ModelLike = None,
    *,
    path: Literal["viterbi", "posterior"] = "viterbi",
    unseen: Unseen = "error",
    seed: Seed = 0,
    threads: Count | None = None,
) -> Result:
    """Which hidden state is each stretch in?

    The table has a row for each run of one state. The table `positions` has the state of every element, and
    `posteriors` the probability of every state there.

    >>> decode([0.1, -0.1, 0.0, 5.1, 4.9, 5.0], sm.HMM(states=2)).table.select("state", "start", "end").rows()
    [('0', 0, 3), ('1', 3, 6)]

    Args:
        data: The sequences: a file, or anything else that `read` takes.
        model: A saved model, a HMMER profile, or a model to fit to this data first. The default is hmm.
        path: The likeliest path as a whole (viterbi), or the likeliest state at each position (posterior).
        unseen: Refuse a symbol that the model lacks (error), or take it as a gap (skip).
        seed: The seed for fitting a model.
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine decode sample:stocks --states 3 --plot states.html
        seqmine decode sample:pulse --model ar --order 2 --frame 5000
    """
    sequences, form = chosen(data, model, "decode", unseen=unseen)
    if path == "posterior":
        form.require("weigh")
    fitted, name = ready(form, sequences, seed)
    names = list(dict.fromkeys(map(str, fitted.state_names)))
    numbers = np.array([names.index(str(state)) for state in fitted.state_names], np.int32)

    def posteriors() -> Floats:
        shares = fitted.posteriors(sequences)
        return shares if len(names) == len(numbers) else shares @ np.eye(len(names))[numbers]

    states = posteriors().argmax(axis=1).astype(np.int32) if path == "posterior" else _checked(fitted, sequences)
    if path != "posterior" and len(names) < len(numbers):
        states = numbers[states]
    table = _runs(sequences, states, names)
    tables = {
        "runs": lambda: table,
        "positions": lambda: element_table(sequences).with_columns(state=_named(names, states)),
    }
    if fitted.can("weigh"):
        titles = [f"p_{state}" for state in names]
        tables["posteriors"] = lambda: element_table(sequences).with_columns(
            **dict(zip(titles, posteriors().T, strict=True))
        )
    summary = f"{counted(len(table), 'run')} in {counted(len(sequences), 'sequence')} ({name})."
    figure = partial(_figure, sequences, states, names, name)
    return Result(tables, figure, summary, {"runs": len(table), "elements": len(states)}, model=fitted, path=states)


def _checked(model: Model, data: Sequences) -> Array:
    states, count = np.asarray(model.decode(data)), len(model.state_names)
    if states.shape != (data.offsets[-1],) or (
        states.size and not (states.dtype.kind in "iu" and 0 <= states.min() <= states.max() < count)
    ):
        raise InputError(f"{model.name}.decode must give, for each element, the number of one of its state_names.")
    return np.require(states, np.int32, ["C", "W"])


def _named(names: list[str], states: Array) -> Any:
    import polars as pl

    return pl.Series(names, dtype=pl.String)[states]


def _runs(data: Sequences, path: Array, names: list[str]) -> Any:
    import polars as pl

    from seqmine.models.kernels.runs import find_runs

    most = np.count_nonzero(path[1:] != path[:-1]) + len(data) + 1
    labels, places = np.empty((2, most), np.uint32), np.empty((3, most), np.int64)
    count = find_runs(path, data.offsets, *labels, *places[:2])
    (rows, states), (starts, ends, lengths) = labels[:, :count], places[:, :count]
    columns = {"id": data.id_column(np.arange(len(data)))[rows], "state": _named(names, states)}
    columns |= {"start": starts, "end": ends, "length": np.subtract(ends, starts, out=lengths)}
    if data.times is not None:
        columns |= {"start_time": data.time_column(rows, starts), "last_time": data.time_column(rows, ends - 1)}
    return pl.DataFrame(columns)


def _figure(data: Sequences, states: Array, names: list[str], name: str) -> Any:
    """The sequences that change state come first."""
    changes = np.flatnonzero(np.diff(states)) + 1
    changing = np.isin(np.arange(len(data)), part_of(data.offsets, np.setdiff1d(changes, data.offsets)))
    rows = [int(row) for row in np.argsort(~changing, kind="stable") if data.lengths[row]]
    rows, charts = rows[: _SEQUENCES_SHOWN if data.width == 1 else 1], []
    for row in rows:
        own = states[data.offsets[row] : data.offsets[row + 1]]
        charts += _number_charts(data, row, own) if data.alphabet is None else [_symbol_chart(data, row, own)]
    shown = f" · {len(rows)} of {len(data):,} sequences" * (len(rows) < len(data))
    titles = [f"state {state}" if state.isdecimal() else state for state in names]
    return paths_figure(charts, titles, "Hidden states", f"{data.source.name} · {name}{shown}")


def _number_charts(data: Sequences, row: int, states: Array) -> list[tuple[Panel, Path]]:
    x, x_title = axis_of(data, len(states), row=row)
    curve = Curve(data.id(row), x, data.values[data.offsets[row] : data.offsets[row + 1]], colour=_NEUTRAL)
    return [(panel, Path(x, states)) for panel in channel_panels(data, [curve], data.id(row), x_title, "value", 0.5)]


def _symbol_chart(data: Sequences, row: int, states: Array) -> tuple[Panel, Path]:
    """A line for each of the commonest symbols: dots where it occurs, or in a long sequence, its share."""
    assert data.alphabet is not None
    x, title = np.arange(len(states)), data.id(row)
    if data.kind != "symbols":
        return Panel([], title, "position", height=0.15), Path(x, states)
    codes = data.values[data.offsets[row] : data.offsets[row + 1]]
    found, counts = np.unique(codes, return_counts=True)
    common = found[np.argsort(-counts, kind="stable")]
    if (width := len(codes) // _STRETCHES) < 10:
        common = np.sort(common[:_LEVELS_SHOWN])
        dots = Curve(
            title, x, np.where(np.isin(codes, common), common.searchsorted(codes), np.nan), lead=True, dots=True
        )
        panel = Panel([dots], title, "position", height=0.1 + 0.06 * len(common))
        return panel, Path(x, states, data.alphabet.decode(common))
    stretches = codes[: width * _STRETCHES].reshape(-1, width)
    curves = [
        Curve(data.alphabet.symbols[code], x[width // 2 :: width][:_STRETCHES], (stretches == code).mean(axis=1), 4 + n)
        for n, code in enumerate(np.sort(common[:_SHARES_SHOWN]))
    ]
    return Panel(curves, title, "position", "share", 0.5), Path(x, states)
