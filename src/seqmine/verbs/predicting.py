"""`predict`: the next symbols, or a forecast."""

from functools import partial
from typing import Annotated, Any

import numpy as np

from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, counted, option
from seqmine.io.reading import Data
from seqmine.learning.forecasting import Scaled
from seqmine.learning.prediction import hit_rates, next_symbols
from seqmine.mining.patterns.limits import Wait
from seqmine.models.model import Model
from seqmine.results.figures import bars_figure
from seqmine.results.result import Result
from seqmine.signatures import Between, Count
from seqmine.verbs.following import TIME_LIMITS, following, holds_rules, limits_of
from seqmine.verbs.forecasts import forecasts
from seqmine.verbs.models import ModelLike, Seed, Unseen, chosen, ready, suited
from seqmine.verbs.queries import read_query
from seqmine.verbs.requesting import events_in
from seqmine.verbs.verb import verb

_SYMBOLS, _LEVEL, _ORIGINS, _BARS_SHOWN = 5, 0.95, 50, 30
_AFTER = "the sequence to go on from"


@verb
def predict(
    data: Data,
    model: ModelLike = None,
    *,
    after: Any = None,
    steps: Count | None = None,
    k: Count | None = None,
    level: Annotated[float, Between(0.01, 0.9999)] | None = None,
    backtest: Annotated[int, Between(0)] | None = None,
    min_gap: Wait | None = None,
    max_gap: Wait | None = None,
    max_span: Wait | None = None,
    contiguous: bool = False,
    any_order: bool = False,
    taxonomy: Any = None,
    unseen: Unseen = "error",
    seed: Seed = 0,
    threads: Count | None = None,
) -> Result:
    """What comes next?

    For symbols, the likeliest next ones with their probabilities. For numbers, a forecast with an interval, and in the
    table `backtest` its errors on the series' own past beside those of naive forecasts. A model that lacks parameters
    is fitted first: to all the sequences of symbols together, or to each series of numbers by itself. From rules, the
    items that are still to come, each with the confidence of its best rule.

    >>> predict(["abcabcabcabcabc"], after="ca", k=1).table["symbol"].to_list()
    ['b']

    Args:
        data: The sequences: a file, or anything else that `read` takes.
        model: A saved model, one to fit first, or what `rules` gave or wrote. The default is markov for symbols, and
            for numbers ar, on their logarithms if that describes them better.
        after: For symbols, predict what follows this sequence, such as "a -> b", and only learn from the data.
        steps: How far ahead. The default is 1 for symbols, and for numbers a season or else 10.
        k: For symbols, how many of the likeliest to give. The default is 5.
        level: For numbers, the probability that an interval holds its value. The default is 0.95.
        backtest: For numbers, from how many points in the past to test the forecast: by default up to 50, or 0 for
            none. For symbols, how many of each sequence's last to hide and guess: by default none.
        min_gap: For a saved table of rules, as when they were mined.
        max_gap: For a saved table of rules, as when they were mined.
        max_span: For a saved table of rules, as when they were mined.
        contiguous: For a saved table of rules, as when they were mined.
        any_order: For a saved table of rules, as when they were mined.
        taxonomy: For a saved table of rules, as when they were mined.
        unseen: Refuse a symbol that the model lacks (error), or take it as a gap (skip).
        seed: The seed for fitting a model, and for intervals that come from simulation.
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine predict sample:stocks --steps 4 --plot forecast.html
        seqmine predict sample:tickets --after "Opened -> Triaged"
    """
    limits = dict(zip(TIME_LIMITS, (min_gap, max_gap, max_span), strict=True))
    limits |= {"contiguous": contiguous, "any_order": any_order, "taxonomy": taxonomy}
    if holds_rules(model):
        _refuse({"steps": steps, "level": level, "backtest": backtest}, "The model is rules")
        return _from_rules(events_in(data, "predict with rules"), model, after, k or _SYMBOLS, limits_of(model, limits))
    _refuse(limits, "The model is not rules")
    sequences, form = chosen(data, model, unseen=unseen)
    numeric = sequences.alphabet is None
    form.require("forecast" if numeric else "step")
    _refuse(
        {"after": after, "k": k} if numeric else {"level": level}, f"{sequences.source.name} holds {sequences.kind}"
    )
    if numeric:
        origins = _ORIGINS if backtest is None else backtest
        return forecasts(sequences, Scaled() if model is None else form, steps, level or _LEVEL, origins, seed)
    fitted, name = ready(form, sequences, seed)
    asked = sequences if after is None else suited(read_query(after, sequences, _AFTER), fitted, unseen)
    table = _symbol_table(fitted, asked, steps or 1, k or _SYMBOLS)
    summary, tables = f"What follows {counted(len(asked), 'sequence')} ({name}).", {"next": lambda: table}
    if backtest:
        import polars as pl

        count, rates = hit_rates(form, sequences, backtest, seed)
        tables["backtest"] = lambda: pl.DataFrame({"method": list(rates), "accuracy": rates.values(), "guesses": count})
        ours, *naive = rates.values()
        summary += f" It guessed {ours:.1%} of {counted(count, 'hidden symbol')}, and a naive rule {max(naive):.1%}."
    return Result(tables, partial(_figure, sequences, table, name), summary, {"sequences": len(asked)}, model=fitted)


def _refuse(options: dict[str, Any], because: str) -> None:
    for name, value in options.items():
        if value is not None and value is not False:
            raise InputError(f"{because}, so {option(name)} does not apply. Leave it out.")


def _from_rules(data: Sequences, rules: Any, after: Any, k: int, limits: dict[str, Any]) -> Result:
    asked = data if after is None else events_in(read_query(after, data, _AFTER), "predict with rules")
    if asked.times is None and data.times is not None:
        limits = limits | dict.fromkeys(TIME_LIMITS)
    table, name = following(asked, rules, k, limits)
    silent = len(asked) - table["id"].n_unique()
    summary = f"What may still follow in {counted(len(asked), 'sequence')} ({name})."
    summary += f" No rule is pending for {silent:,}." * bool(silent)
    stats = {"sequences": len(asked), "without_rule": silent}
    return Result({"next": lambda: table}, partial(_figure, data, table, name), summary, stats)


def _symbol_table(model: Model, data: Sequences, steps: int, k: int) -> Any:
    import polars as pl

    codes, chances = next_symbols(model, data, steps, k)
    rows, ahead, _ = np.nonzero(chances)
    columns = {"id": data.id_column(rows), "step": ahead + 1, "symbol": model.symbols.column()[codes[chances > 0]]}
    return pl.DataFrame(columns | {"probability": chances[chances > 0]})


def _figure(data: Sequences, table: Any, name: str) -> Any:
    shown = table.head(_BARS_SHOWN)
    varying = [column for column in ("id", "step") if column in shown and shown[column].n_unique() > 1]
    names = [
        " · ".join([*(f"{column} {row[column]}" for column in varying), row["symbol"]]) for row in shown.to_dicts()
    ]
    subtitle = f"{data.source.name} · {name}" + f" · {len(shown)} of {len(table):,} rows" * (len(shown) < len(table))
    return bars_figure(names, shown["probability"].to_numpy(), "probability", "What comes next", subtitle)
