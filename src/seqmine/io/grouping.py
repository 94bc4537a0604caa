"""Rows told apart by the text in a column: ids as sequences, and items as codes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from seqmine.data.alphabet import Alphabet
from seqmine.data.ragged import Integers
from seqmine.io.table import Table, evaluate, spelled, trimmed

_GLANCE = 10_000


@dataclass(frozen=True, eq=False)
class Groups:
    """The sequence that owns each row, and the ids of the sequences in order of first appearance."""

    owners: NDArray[Any]
    names: pl.Series

    def facts(self, cells: pl.Series) -> pl.Series | None:
        """Each sequence's value, if none has two. Logs often give a fact in one row, and leave the others empty."""
        if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
            return None
        # Most columns that vary show it early.
        if len(cells) > _GLANCE:
            owners = self.owners[:_GLANCE]
            if Groups(owners, self.names[: int(owners.max()) + 1]).facts(cells[:_GLANCE]) is None:
                return None
        cells, rows = trimmed(cells) if cells.dtype == pl.String else cells, self._firsts
        if cells.has_nulls():
            rows, filled = rows.copy(), cells.is_not_null().arg_true().to_numpy()
            rows[self.owners[filled]] = filled
        facts = cells[rows]
        return facts if (cells == facts[self.owners]).all() else None

    @cached_property
    def _firsts(self) -> Integers:
        return np.maximum.accumulate(self.owners).searchsorted(np.arange(len(self.names), dtype=self.owners.dtype))


def groups_of(table: Table, columns: list[int]) -> Groups:
    """With no column of ids, the rows are one sequence."""
    if not columns:
        return Groups(np.zeros(table.height, np.uint32), pl.Series([table.stem]))
    owners, names = _encoded(table.written(columns[0]) if len(columns) == 1 else table.ids(columns))
    if names.has_nulls():
        table.filled(columns[0], "id")
    return Groups(owners, names.alias(""))


def items_of(table: Table, column: int) -> tuple[NDArray[Any], Alphabet]:
    """The code of each row's item."""
    codes, items = _encoded(table.written(column))
    if items.has_nulls():
        table.filled(column, "item")
    alphabet = Alphabet.of(items)
    return alphabet.encode(items.to_list())[codes], alphabet


def _encoded(cells: pl.Series) -> tuple[NDArray[Any], pl.Series]:
    """Codes by first appearance, and their texts. Only the distinct cells are spelled and trimmed, which is faster."""
    codes, seen = _numbered(cells)
    texts = trimmed(spelled(seen))
    if texts.equals(seen):
        return codes, texts
    merged, texts = _numbered(texts)
    return merged[codes], texts


def _numbered(cells: pl.Series) -> tuple[NDArray[Any], pl.Series]:
    seen = evaluate(cells, pl.first().unique(maintain_order=True))
    codes = pl.int_range(len(seen), dtype=pl.UInt32, eager=True)
    return evaluate(cells, pl.first().replace_strict(seen, codes)).to_numpy(), seen
