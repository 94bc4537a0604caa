"""The two sides of an evaluation, from results, attributes and files: the patterns planted and those found."""

import os
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import Any

import polars as pl

from seqmine.data.alphabet import Alphabet
from seqmine.data.columns import PATTERN
from seqmine.data.ragged import Integers, offsets_of
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, option, printable, quote
from seqmine.files import expanded
from seqmine.io.reading import unreadable
from seqmine.io.writing import format_of
from seqmine.mining.planting import BETWEEN_PATTERNS, KEPT, PLANTED
from seqmine.results.result import Result

_READERS: dict[str, Callable[[BytesIO], pl.DataFrame]] = {
    "csv": partial(pl.read_csv, infer_schema=False),
    "tsv": partial(pl.read_csv, infer_schema=False, separator="\t"),
    "parquet": pl.read_parquet,
    "arrow": pl.read_ipc,
    "json": partial(pl.read_json, schema={"pattern": PATTERN}),
    "jsonl": partial(pl.read_ndjson, schema={"pattern": PATTERN}),
}


def planted_patterns(data: Sequences) -> tuple[Sequences, Integers, float]:
    """The patterns, commonest first, how often each was planted, and the share of their items that was to survive."""
    facts, name = pl.DataFrame() if data.attributes is None else data.attributes, data.source.name
    texts = facts.get_column(PLANTED, default=pl.Series(PLANTED, [None])).cast(pl.String).replace("", None).drop_nulls()
    if texts.is_empty():
        raise InputError(
            f"{name} does not say which patterns were planted in it. Generate baskets with some patterns, and save "
            f'them as .csv or .parquet, which keep the attribute "{PLANTED}".'
        )
    counted = (
        texts.str.split(BETWEEN_PATTERNS).explode().value_counts().sort("count", PLANTED, descending=[True, False])
    )
    kept: Any = facts.get_column(KEPT, default=pl.Series([1])).cast(pl.Float64, strict=False).median()
    if kept is None or not 0 < kept <= 1:
        raise InputError(f'{name}: the attribute "{KEPT}" must be a share above 0. Correct it, or leave it out.')
    return _as_sequences(counted[PLANTED]), counted["count"].to_numpy(), kept


def found_patterns(found: Any) -> Sequences:
    """The patterns of a result, of its table or of a file, other than empty ones."""
    table = (
        found.table if isinstance(found, Result) else _saved(found) if isinstance(found, str | os.PathLike) else found
    )
    if not isinstance(table, pl.DataFrame) or table.schema.get("pattern") not in (PATTERN, pl.String):
        given = f", but {quote(found)} has no column of patterns" * isinstance(found, str | os.PathLike)
        raise InputError(f"{option('found')} takes the result of consensus or patterns, or a file of its table{given}.")
    return _as_sequences(table["pattern"])


def _saved(name: str | os.PathLike[str]) -> pl.DataFrame:
    path = expanded(name)
    try:
        return _READERS[format_of(path, tuple(_READERS))](BytesIO(path.read_bytes()))
    except OSError as error:
        raise unreadable(path, error) from None
    except pl.exceptions.PolarsError:
        raise InputError(f"{printable(str(path))} is not a table of patterns. Save the result again.") from None


def _as_sequences(patterns: pl.Series) -> Sequences:
    if patterns.dtype == pl.String:
        # A saved table has an apostrophe before whatever a spreadsheet would take for a formula.
        texts = patterns.str.replace(r"^'('*\s*[=+\-@])", "$1").replace("", None)
        patterns = texts.str.split(" -> ").list.eval(pl.element().str.split(" + "))
    patterns = patterns.filter(patterns.list.len() > 0)
    steps = patterns.explode(empty_as_null=False).list.unique().list.sort()
    items = steps.explode(empty_as_null=False)
    alphabet = Alphabet.of(items.unique())
    codes = items.cast(pl.Enum(alphabet.symbols)).to_physical().to_numpy().astype(alphabet.dtype)
    return Sequences(codes, offsets_of(patterns.list.len()), offsets_of(steps.list.len()), alphabet)
