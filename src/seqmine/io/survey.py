"""What each column of a table could be for, from its name, its cells and the options."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np
import polars as pl

from seqmine.errors import InputError, option
from seqmine.io.cells import Content, contents
from seqmine.io.grouping import Groups
from seqmine.io.headings import CALENDAR, ID, INDEX, LABEL, MAYBE_TIME, ORDER, OWNER, TIME
from seqmine.io.options import Layout, ReadOptions
from seqmine.io.table import Table, evaluate, key

NUMERIC: tuple[Content, ...] = ("numbers", "mixed")
_GLANCE = 10_000


@dataclass(frozen=True)
class Roles:
    """Columns by position. A time or an id may be spread over several, and `others` have no role.

    Attributes:
        symbols: Whether the values are symbols or items, and not numbers.
        groups: In the long layout, which sequence each row belongs to.
    """

    layout: Layout
    values: list[int]
    others: list[int]
    symbols: bool
    time: list[int] = field(default_factory=list)
    id: list[int] = field(default_factory=list)
    label: list[int] = field(default_factory=list)
    groups: Groups | None = None


class Survey:
    """The columns of a table, with what they hold and which of them the options have claimed."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.table, self.options = table, options
        self.contents = contents(table)
        asked = {"time": options.time, "item": options.item, "label": options.label}
        self.given = {role: [] if name is None else [table.find(name, role)] for role, name in asked.items()}
        self.given["id"] = [] if options.id is None else table.pick(options.id, "id")
        claimed = {column for columns in self.given.values() for column in columns}
        self.picked = [] if options.columns is None else table.pick(options.columns, "columns")
        if both := claimed.intersection(self.picked):
            raise InputError(
                f"{table.name}: {table.listing(both)} has another role. Take it out of {option('columns')}."
            )
        claimed.update(self.picked)
        self.free = [column for column in range(len(table.columns)) if column not in claimed]
        self._named: dict[re.Pattern[str], list[int]] = {}
        # Only an unnamed column that comes first, under a header, can be an index.
        self.index = [c for c in self.named(INDEX) if table.titles[c] or (c == 0 and any(table.titles))][:1]
        # The rules about the first column look past an index that numbers the rows.
        self.first = int(self.index == [0] and self.contents[0] == "numbers" and len(table.columns) > 1)

    def named(self, pattern: re.Pattern[str], among: Iterable[int] | None = None) -> list[int]:
        if among is not None:
            return [column for column in among if pattern.fullmatch(self.table.titles[column])]
        # Tables can have thousands of columns, and each rule asks again.
        if pattern not in self._named:
            self._named[pattern] = self.named(pattern, self.free)
        return self._named[pattern].copy()

    def holding(self, *wanted: Content, among: Iterable[int] | None = None) -> list[int]:
        return [column for column in (self.free if among is None else among) if self.contents[column] in wanted]

    def time(self, *, restarts: bool = False, without: Sequence[int] = ()) -> list[int]:
        """The columns that give the time of each row, if any do. It `restarts` where rows are of several sequences."""
        table, free = self.table, [column for column in self.free if column not in without]
        if self.given["time"] or len(table.columns) == 1:
            return self.given["time"]
        clocks, named = self.holding("clocks", among=free), self.named(TIME, free)
        if dates := self.holding("dates", among=free):
            # Of a timestamp and its date, the timestamp is the longer.
            column = max(dates, key=lambda c: (c in named + self.index, len(str(table.columns[c][0]))))
            return [column] if ":" in str(table.columns[column][0]) else [column, *clocks[:1]]
        by_name = {key(table.titles[column]): column for column in free}
        parts = [by_name[part] for part in takewhile(by_name.__contains__, CALENDAR)]
        if len(parts) > 1:
            return parts
        named = sorted(self.holding(*NUMERIC, "text", among=named), key=lambda c: c in parts)
        if self.options.date_format is not None:
            named += self.holding("text", among=free)
        if restarts:
            return (clocks or named or self.holding(*NUMERIC, among=self.named(ORDER, free)))[:1]
        possible = self.holding(*NUMERIC, among=self.named(MAYBE_TIME) + ([] if self._has_own_rows() else self.index))
        return (clocks or named or [column for column in possible if self._is_steady(column)])[:1]

    def names(self) -> list[int]:
        """The columns of text that say whose each row is: those with such a name, and the first."""
        first, *rest = self.table.columns[self.first :]
        # Symbols turn up again further along the rows, and ids do not.
        symbols = self.contents[self.first :][:2] == ["text", "text"] and first.dtype == rest[0].dtype == pl.String
        symbols = symbols and first.head(_GLANCE).drop_nulls().is_in(rest[0].head(_GLANCE).implode()).any()
        named = self.named(OWNER) + ([self.first] if rest and self.first in self.free and not symbols else [])
        return [column for column in self.holding("text", "mixed", among=named) if column not in self.named(LABEL)]

    def unreserved(self, time: list[int]) -> list[int]:
        """The free columns, less those that number, name, label or date the rows."""
        reserved = {*time, *self.index, *self.named(ID), *self.named(LABEL), *(self.named(TIME) if time else [])}
        if self.holding("dates", among=time):
            reserved.update(column for column in self.free if key(self.table.titles[column]) in CALENDAR)
        return self.free if len(self.table.columns) == 1 else [c for c in self.free if c not in reserved]

    def measurements(self, time: list[int]) -> list[int]:
        """The columns of numbers, and beside them any named series that is all gaps."""
        columns = self.unreserved(time)
        numeric = self.holding(*NUMERIC, among=columns)
        return numeric and sorted(numeric + [c for c in self.holding("empty", among=columns) if self.table.titles[c]])

    def others(self, used: Iterable[int]) -> list[int]:
        return sorted(set(range(len(self.table.columns))).difference(used))

    def count(self, columns: Sequence[int], rows: int | None = None) -> int:
        """How many distinct values, or combinations of them, the first `rows` have in these columns."""
        return pl.DataFrame({str(column): self.table.columns[column][:rows] for column in columns}).n_unique()

    def is_distinct(self, column: int) -> bool:
        height = self.table.height
        return all(self.count([column], rows) == rows for rows in sorted({min(_GLANCE, height), height}))

    def is_constant(self, column: int) -> bool:
        return all(self.count([column], rows) == 1 for rows in (_GLANCE, None))

    def _has_own_rows(self) -> bool:
        """Whether the columns after an index make each row a thing of its own, so that the index is left over."""
        if not self.first:
            return False
        ids = (self.named(ID) + self.names())[:1]
        return bool(self.holding("lists")) or self.first in self.named(LABEL) or any(map(self.is_distinct, ids))

    def _is_steady(self, column: int) -> bool:
        """Whether numbers move one way, as times do, and are more than a count of the rows."""
        number = pl.first().str.strip_chars().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        values = evaluate(self.table.spelled(column), number).to_numpy()
        steps = np.diff(values)
        if column in self.index and values[0] in (0, 1) and (steps == 1).all():
            return False
        return bool((steps > 0).all() or (column not in self.index and (steps < 0).all()))
