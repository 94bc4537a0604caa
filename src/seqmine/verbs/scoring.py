"""`score`: how likely sequences are under a model."""

from functools import partial
from typing import Any

import numpy as np

from seqmine.compute.blocks import row_blocks, run_blocks, slices
from seqmine.compute.memory import Array
from seqmine.data.ragged import Floats, positions_in
from seqmine.data.sequences import Sequences
from seqmine.errors import counted
from seqmine.io.reading import Data
from seqmine.models.model import Model
from seqmine.models.stepping import Normal, bits_of
from seqmine.models.symbols import totals, translation
from seqmine.results.figures import Curve, Panel, panels_figure
from seqmine.results.result import Result
from seqmine.signatures import Count
from seqmine.verbs.drawing import axis_of
from seqmine.verbs.models import ModelLike, Unseen, chosen, ready
from seqmine.verbs.verb import verb

_ELEMENTS_AT_ONCE = 1 << 16
_POINTS_SMOOTHED_TO = 400


@verb
def score(
    data: Data,
    model: ModelLike = None,
    *,
    against: ModelLike = None,
    unseen: Unseen = "error",
    threads: Count | None = None,
) -> Result:
    """How likely is each sequence under a model?

    Fewer bits mean likelier. The log-odds are the bits that the model saves over its background, which takes each
    element by itself. The table `positions` has the bits of every element.

    >>> coin = sm.Markov(transitions=[0.5, 0.25, 0.25], alphabet="abc")
    >>> score(["aab", "c"], coin).table.select("bits", "bits_per_symbol").rows()
    [(4.0, 1.3333333333333333), (2.0, 2.0)]

    Args:
        data: The sequences: a file, or anything else that `read` takes.
        model: A saved model, a HMMER profile, or a model to fit to this data first. The default is markov for
            symbols, and ar for numbers.
        against: Another model to take the log-odds against.
        unseen: Refuse a symbol that the model lacks (error), or take it as a gap (skip).
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine score sample:dna --model markov --order 2
        seqmine score sample:pulse --model ar --plot surprise.html
    """
    import polars as pl

    sequences, form = chosen(data, model, unseen=unseen)
    fitted, name = ready(form, sequences)
    bits, seen = fitted.costs(sequences), fitted.observed(sequences)
    counts = sequences.lengths if seen.all() else totals(seen, sequences.offsets)
    if against is None:
        plain = _background_bits(fitted, sequences, counts)
    else:
        other_data, other = chosen(sequences, against, unseen=unseen)
        other, other_name = ready(other, other_data)
        plain, name = other.costs(other_data), f"{name}, against {other_name}"
    with np.errstate(invalid="ignore", divide="ignore"):
        columns = {"bits": bits, "bits_per_symbol": bits / np.where(counts, counts, np.nan), "log_odds": plain - bits}
    ids = sequences.id_column(np.arange(len(sequences)))
    table = pl.DataFrame({"id": ids, "length": sequences.lengths} | columns, nan_to_null=True)
    possible, gaps = np.isfinite(bits), len(seen) - int(counts.sum())
    rate = bits[possible].sum() / max(counts[possible].sum(), 1)
    summary = f"{counted(len(bits), 'sequence')} at {rate:.4f} bits an element ({name})."
    summary += f" Skipped {counted(gaps, 'gap')}." * bool(gaps)
    summary += f" {counted(int((~possible).sum()), 'sequence')} cannot occur." * (not possible.all())
    stats = {"bits": float(bits.sum()), "parameter_bits": fitted.parameter_bits, "gaps": gaps}
    tables: dict[str, Any] = {"scores": lambda: table, "positions": partial(_positions, fitted, sequences)}
    if not fitted.can("surprise"):
        del tables["positions"]
    figure = partial(_figure, fitted, sequences, table, name)
    return Result(tables, figure, summary, stats | {"impossible": int((~possible).sum())}, model=fitted)


def element_table(data: Sequences) -> Any:
    """A row for each element, with its place and, if it is one value, itself."""
    import polars as pl

    rows, positions = np.arange(len(data)).repeat(data.lengths), positions_in(data.lengths)
    columns = {"id": data.id_column(np.arange(len(data)))[rows], "position": positions}
    if data.times is not None:
        columns["time"] = data.time_column(rows, positions)
    if data.alphabet is not None and data.kind == "symbols":
        columns["symbol"] = data.alphabet.column()[data.values]
    elif data.alphabet is None and data.width == 1:
        columns["value"] = data.values[:, 0]
    return pl.DataFrame(columns, nan_to_null=True)


def _background_bits(model: Model, data: Sequences, counts: Array) -> Floats:
    """A model without a background gets even odds for its symbols, or the data's own mean and spread."""
    background = model.background
    price: Any
    if data.alphabet is None:
        if background is None:
            values = np.ma.masked_invalid(data.values.astype(np.float64))
            sd = values.std(axis=0).filled(0)
            background = values.mean(axis=0).filled(0), np.where(sd > 0, sd, 1)
        price = Normal(*background).bits
    elif background is None:
        return counts * np.log2(len(data.alphabet if model.alphabet is None else model.symbols))
    else:
        price = np.append(bits_of(background), 0)[translation(model.symbols, data)].take

    def add_up(rows: slice) -> Any:
        offsets = data.offsets[rows.start : rows.stop + 1]
        parts = slices(offsets[0], offsets[-1], 2 * _ELEMENTS_AT_ONCE) or [slice(0, 0)]
        return sum(totals(price(data.values[p]), offsets.clip(p.start, p.stop) - p.start) for p in parts)

    return np.concatenate(run_blocks(add_up, row_blocks(data.offsets, _ELEMENTS_AT_ONCE), "Scoring"))


def _positions(model: Model, data: Sequences) -> Any:
    return element_table(data).with_columns(bits=model.surprise(data))


def _figure(model: Model, data: Sequences, table: Any, name: str) -> Any:
    panels, odds = [], table["log_odds"].to_numpy()
    if len(data) > 1:
        dots = Curve("log-odds", data.lengths, np.where(np.isfinite(odds), odds, np.nan), dots=True)
        panels.append(Panel([dots], "Every sequence", "length", "log-odds, in bits", height=0.8))
    if model.can("surprise"):
        row = int(np.nan_to_num(odds, nan=-np.inf).argmax())
        bits = model.surprise(data.take([row]))
        bits[np.isinf(bits)] = np.nan
        (x, x_title), width = (
            axis_of(data, len(bits), row=None if data.alphabet else row),
            len(bits) // _POINTS_SMOOTHED_TO,
        )
        curves = [Curve("each element", x, bits, backdrop=width > 1)]
        if width > 1:
            means = np.nan_to_num(bits[: len(bits) // width * width]).reshape(-1, width).mean(axis=1)
            curves.append(Curve(f"mean of {width:,}", x[width // 2 :: width][: len(means)], means))
        title = f"Along {data.id(row)}" + ", which has the highest log-odds" * (len(data) > 1)
        panels.append(Panel(curves, title, x_title, "bits", height=0.8))
    return panels_figure(panels, "Scores", f"{data.source.name} · {name}")
