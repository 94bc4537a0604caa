"""The two sides of an evaluation, from results, attributes and files: the patterns planted and those found."""

import os
from typing import Any

import numpy as np
import polars as pl

from seqmine.data.alphabet import Alphabet
from seqmine.data.columns import PATTERN
from seqmine.data.events import grouped
from seqmine.data.ragged import Integers, offsets_of
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, option
from seqmine.io.listings import read_listing
from seqmine.mining.consensus.fitting import as_itemsets
from seqmine.mining.planting import BETWEEN_PATTERNS, KEPT, PLANTED
from seqmine.results.result import Result
from seqmine.verbs.requesting import code_of
from seqmine.verbs.typed import typed_pattern


def planted_patterns(data: Sequences, typed: str | None) -> tuple[Sequences, Integers, float]:
    """The patterns, commonest first, how often each was planted, and the share of their items that was to survive."""
    facts, name = pl.DataFrame() if data.attributes is None else data.attributes, data.source.name
    if typed is not None:
        return _typed_truth(typed, data)
    texts = facts.get_column(PLANTED, default=pl.Series(PLANTED, [None])).cast(pl.String).replace("", None).drop_nulls()
    if texts.is_empty():
        raise InputError(
            f"{name} does not say which patterns were planted in it. Give {option('planted')}, or save generated "
            f'baskets as .csv or .parquet, which keep the attribute "{PLANTED}".'
        )
    counted = (
        texts.str.split(BETWEEN_PATTERNS).explode().value_counts().sort("count", PLANTED, descending=[True, False])
    )
    kept: Any = facts.get_column(KEPT, default=pl.Series([1])).cast(pl.Float64, strict=False).median()
    if kept is None or not 0 < kept <= 1:
        raise InputError(f'{name}: the attribute "{KEPT}" must be a share above 0. Correct it, or leave it out.')
    return _as_sequences(counted[PLANTED], Alphabet(())), counted["count"].to_numpy(), kept


def _typed_truth(typed: str, data: Sequences) -> tuple[Sequences, Integers, float]:
    """An item that the data lacks is a slip of the hand, and would otherwise count as one that was missed."""
    alphabet, place = data.alphabet, option("planted")
    assert alphabet is not None
    patterns = [typed_pattern(text.strip(), alphabet) for text in typed.split(";") if text.strip()]
    if not patterns:
        raise InputError(f'{place} is empty. Write it like "a + b -> c; x -> y".')
    spelled = [
        [[alphabet.symbols[code_of(item, alphabet, place)] for item in step] for step in one] for one in patterns
    ]
    column = pl.Series(spelled, dtype=PATTERN).unique(maintain_order=True)
    return _as_sequences(column, Alphabet(())), np.ones(len(column), np.int64), 1


def found_patterns(found: Any, known: Alphabet) -> Sequences:
    """The patterns of a result, of its table or of a file, other than empty ones."""
    table, given = found.table if isinstance(found, Result) else found, ""
    if isinstance(found, str | os.PathLike) or hasattr(found, "columns"):
        saved = read_listing(found, header=True)
        given = f", but {saved.name} has no column of patterns"
        table = pl.DataFrame(dict(zip(saved.names, saved.columns, strict=True)))
    if not isinstance(table, pl.DataFrame) or table.schema.get("pattern") not in (PATTERN, pl.String):
        raise InputError(f"{option('found')} takes the result of consensus or patterns, or a file of its table{given}.")
    return _as_sequences(table["pattern"], known)


def _as_sequences(patterns: pl.Series, known: Alphabet) -> Sequences:
    """Patterns as lists or as text, over an alphabet that begins with the `known` one."""
    if patterns.dtype == pl.String:
        patterns = patterns.replace("", None).str.split(" -> ").list.eval(pl.element().str.split(" + "))
    patterns = patterns.filter(patterns.list.len() > 0)
    steps = patterns.explode(empty_as_null=False)
    items, edges = steps.explode(empty_as_null=False).fill_null(""), offsets_of(steps.list.len().fill_null(1))
    alphabet = known.extended(items.unique().sort())
    codes = items.cast(pl.Enum(alphabet.symbols)).to_physical().to_numpy().astype(alphabet.dtype)
    events, fresh = (
        Sequences(codes, edges[offsets_of(patterns.list.len())], None, alphabet),
        np.zeros(len(codes) + 1, bool),
    )
    fresh[edges] = True
    return grouped(events, fresh) if len(codes) else as_itemsets(events)
