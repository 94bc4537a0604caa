"""The result of `predict` from mined rules."""

import os
from typing import Any

import numpy as np

from seqmine.data.alphabet import Alphabet
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, counted, option, quote
from seqmine.files import expanded
from seqmine.io.model_file import is_model_file
from seqmine.results.result import Result
from seqmine.verbs.given_patterns import names_a_table
from seqmine.verbs.requesting import limited, taxonomy_of
from seqmine.verbs.typed import typed_pattern

TIME_LIMITS = ("min_gap", "max_gap", "max_span")
_NEEDED = ("antecedent", "consequent", "confidence")


def holds_rules(model: Any) -> bool:
    """Whether what was given as a model is a result, a data frame or a file of a table."""
    if isinstance(model, str | os.PathLike):
        return names_a_table(model) and not is_model_file(expanded(model))
    return isinstance(model, Result) or type(model).__name__ == "DataFrame"


def limits_of(model: Any, given: dict[str, Any]) -> dict[str, Any]:
    """Those that a result was mined under, unless others are given. A saved table does not keep them."""
    mined = model.settings if isinstance(model, Result) else {}
    return {name: mined.get(name, value) if value is None or value is False else value for name, value in given.items()}


def following(data: Sequences, model: Any, k: int, limits: dict[str, Any]) -> tuple[Any, str]:
    """For each sequence, the `k` items that its most confident pending rules expect; and what to call the rules."""
    import polars as pl

    from seqmine.data.columns import PATTERN
    from seqmine.mining.pending import pending

    taxonomy = taxonomy_of(data, limits["taxonomy"])
    antecedents, consequents, confidences = _read(model, taxonomy.alphabet)
    name = counted(len(confidences), "rule")
    taxonomy = taxonomy.extended(item for steps in (*antecedents, *consequents) for step in steps for item in step)
    rules = pl.DataFrame(
        {"symbol": [steps[0] for steps in consequents], "probability": confidences, "antecedent": antecedents},
        {"symbol": pl.List(pl.String), "probability": pl.Float64, "antecedent": PATTERN},
    )
    rules = rules.sort("probability", descending=True, maintain_order=True).explode("symbol")
    times = {limit: limits[limit] for limit in TIME_LIMITS}
    events = limited(
        data, taxonomy, **times, contiguous=limits["contiguous"], window=np.inf if limits["any_order"] else None
    )
    codes = taxonomy.alphabet.codes
    coded = [[[codes[item] for item in step] for step in steps] for steps in rules["antecedent"].to_list()]
    rows, chosen = pending(events, coded, taxonomy.alphabet.encode(rules["symbol"].to_list()).astype(np.int64))
    order = np.lexsort((chosen, rows))
    order = order[np.arange(len(order)) - rows.searchsorted(rows) < k]
    return pl.DataFrame({"id": data.id_column(rows[order])}).hstack(rules[chosen[order]]), name


def _read(model: Any, alphabet: Alphabet) -> tuple[list[Any], list[Any], Any]:
    from seqmine.io.cells import numbers
    from seqmine.io.listings import column_places, read_listing

    if isinstance(model, Result) and not len(model):
        raise InputError("There are no rules to predict from. Mine them again with lower thresholds.")
    table = read_listing(model.table if isinstance(model, Result) else model, header=True)
    places = column_places(table)
    if absent := [name for name in _NEEDED if name not in places]:
        raise InputError(
            f"{table.name} has no column {quote(absent[0])}, so it is not a table of rules. For {option('model')}, "
            "give what rules or fit wrote."
        )
    sides = [table.columns[places[name]].to_list() for name in _NEEDED[:2]]
    confidences, rules = numbers(table, [places["confidence"]])[:, 0], []
    for row, (*cells, confidence) in enumerate(zip(*sides, confidences.tolist(), strict=True)):
        before, after = (
            typed_pattern(str(c).strip(), alphabet) if isinstance(c, str | int) else c or [] for c in cells
        )
        steps = [
            list(map(str, step)) for step in (*before, *after) if isinstance(step, list) and step and "" not in step
        ]
        if not (before and len(after) == 1 and len(steps) == len(before) + 1 and 0 <= confidence <= 1):
            raise InputError(
                f'{table.name}, {table.locate(row)}: a rule needs an antecedent such as "a + b -> c", a consequent '
                "of one step, and a confidence from 0 to 1."
            )
        rules.append(steps)
    return [steps[:-1] for steps in rules], [steps[-1:] for steps in rules], confidences
