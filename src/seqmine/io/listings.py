"""Small tables that go with the data and are not sequences: a taxonomy, or patterns that were saved."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import combinations, pairwise
from typing import Any

import polars as pl

from seqmine.data.alphabet import Alphabet
from seqmine.errors import InputError, listing, option, printable
from seqmine.files import expanded
from seqmine.io.delimited import parse_table
from seqmine.io.frames import table_of
from seqmine.io.options import ReadOptions
from seqmine.io.reading import unreadable
from seqmine.io.table import Table, spelled, trimmed
from seqmine.io.text import read_text

_STORED: dict[str, Any] = {
    ".parquet": pl.read_parquet,
    ".arrow": pl.read_ipc,
    ".json": pl.read_json,
    ".jsonl": pl.read_ndjson,
    ".xlsx": pl.read_excel,
}


def read_listing(source: Any, header: bool) -> Table:
    """A data frame or a file, with its text as it was written."""
    if not isinstance(source, str | os.PathLike):
        return _as_table(source, "the table")
    path = expanded(source)
    try:
        if (parse := _STORED.get(path.suffix.lower())) is None:
            content = read_text(path)
            bare = header and b"\n" not in content.strip()
            table = parse_table(path, content, ReadOptions(kind="symbols", header=header and not bare))
            # A result with no rows is saved as its header alone.
            titles = [cells[0] or "" for cells in table.columns]
            return replace(table, titles=titles, columns=[cells[:0] for cells in table.columns]) if bare else table
        with path.open("rb") as file:
            return _as_table(parse(file), printable(path.name))
    except OSError as error:
        raise unreadable(path, error) from None
    except ImportError:
        raise InputError("Reading Excel files needs one more package. Run: pip install fastexcel") from None
    except pl.exceptions.PolarsError:
        raise InputError(f"{printable(path.name)} is not a {path.suffix} table, or is damaged.") from None


def column_places(table: Table) -> dict[str, int]:
    """Each column's place by its name in lower case, since a saved table may have been retyped."""
    return {name.strip().lower(): at for at, name in enumerate(table.names)}


def _as_table(frame: Any, name: str) -> Table:
    """Unlike data, a listing may have no rows."""
    if isinstance(frame, pl.DataFrame) and frame.is_empty():
        return Table(name, "", frame.get_columns(), frame.columns, headed=True, locate=str)
    return replace(table_of(frame, ReadOptions()), name=name)


def read_taxonomy(source: Any, items: Alphabet) -> list[tuple[str, str]]:
    """Pairs of a name and the category above it.

    A dict or a table may go from items up to categories or from categories down to items: the items show which. A
    header needs no telling apart, since a row that no item leads to has no effect.
    """
    if isinstance(source, Mapping):
        rows = [
            [str(key), str(value)]
            for key, values in source.items()
            for value in (values if isinstance(values, Iterable) and not isinstance(values, str) else [values])
            if value is not None and value == value
        ]
    elif isinstance(source, str | os.PathLike) or hasattr(source, "columns"):
        table = read_listing(source, header=False)
        if any(column.dtype.is_nested() for column in table.columns):
            raise InputError(f"{table.name} has lists in its cells. Give {option('taxonomy')} a row for each item.")
        cells = zip(*(trimmed(spelled(column)) for column in table.columns), strict=True)
        rows = [[cell or "" for cell in row] for row in (table.titles, *cells)]
    else:
        raise InputError(f"{option('taxonomy')} takes a dict from items to categories, a table, or a file.")
    # A name may be typed in another case than the data's, or than further up.
    spellings = {item.casefold(): item for item in items.symbols}
    rows = [[x if x in items.codes else spellings.setdefault(x.casefold(), x) for x in row] for row in rows]
    rows = [row for row in rows if sum(map(bool, row)) > 1]
    known = [len(set(column) & items.codes.keys()) for column in zip(*rows, strict=True)]
    if not any(known):
        raise InputError(
            f"{option('taxonomy')} puts none of the data's items ({listing(items.symbols, 3)}) in a category. Give it "
            "a column of items, spelled as in the data, and then a column for each level above them."
        )
    at = known.index(max(known))
    lines = [[name for name in (row[at:] if at < len(known) - 1 else row[::-1]) if name] for row in rows]
    levels = [{name for line in lines for name in line[at : at + 1] if name.isdecimal()} for at in range(len(known))]
    levels[0] |= items.codes.keys()
    if shared := sorted({number for one, other in combinations(levels, 2) for number in one & other}):
        raise InputError(
            f"In {option('taxonomy')}, {listing(shared, 3)} can stand for both an item and a category, or for "
            'categories of two levels. Put a word before the numbers of each level, as in "aisle 7".'
        )
    links = {(line[0], name) for line in lines for name in line[1:]}
    # A further column is a level above the last only where it agrees on all of that category's items.
    above = {link for line in lines for link in pairwise(line[1:])}
    parents = Counter(category for category, _ in above)
    return sorted(links | {link for link in above if parents[link[0]] == 1})
