"""What each column of a table could be for, from its name, its cells and the options."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np
import polars as pl

from seqmine.errors import InputError, option
from seqmine.io.axis import UNIX_1990
from seqmine.io.cells import Content, contents
from seqmine.io.dates import parse_dates
from seqmine.io.grouping import Groups
from seqmine.io.headings import CALENDAR, ID, INDEX, LABEL, MAYBE_TIME, ORDER, OWNER, STAMP, TIME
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
            return self._time_beside(dates, free, restarts)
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

    def check_time(self, time: list[int], groups: Groups | None = None) -> None:
        """Refuse a guess among columns that have as good a claim to be the time, and put rows in different orders."""
        table, named = self.table, self.named(TIME)
        if self.given["time"] or not self.holding("dates", among=time[:1]):
            return
        if time[0] in named + self.index:
            exact = time[1:] or self._has_clock(time[0])
            rivals = [] if exact else self.holding("numbers", among=self.named(STAMP, named))
        else:
            plain = [column for column in self.holding("numbers") if groups and key(table.titles[column]) == "time"]
            rivals = self.holding("dates") + plain
        for rival in rivals:
            if rival != time[0] and self._disagree(time[0], rival, groups):
                raise InputError(
                    f"{table.name}: each of {table.listing(sorted([time[0], rival]))} could give the time, and they "
                    f"put the rows in different orders. Pass one, as in {option('time', table.names[time[0]])}."
                )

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

    def _time_beside(self, dates: list[int], free: list[int], restarts: bool) -> list[int]:
        """The columns that give the time, where some hold dates."""
        table, named = self.table, self.named(TIME, free)

        def claim(column: int) -> tuple[int, int]:
            if column in named + self.index:
                # Of a timestamp and its date, the timestamp is the longer.
                return 2, len(str(table.columns[column][0]))
            return not table.columns[column].has_nulls(), self._has_clock(column)

        column = max(dates, key=claim)
        timed = self._has_clock(column)
        clocks = [] if timed else self.holding("clocks", among=free)[:1]
        if column in named + self.index and (timed or clocks):
            return [column, *clocks]
        for stamp in self.holding("numbers", among=named):
            unix = (self._as_numbers(stamp, 1)[0] or 0) >= UNIX_1990
            if unix or (column not in named + self.index and self.named(STAMP, [stamp])):
                return [stamp]
        if timed or clocks:
            return [column, *clocks]
        by_name = {key(table.titles[c]): c for c in self.holding("numbers", among=free)}
        parts = [by_name[part] for part in takewhile(by_name.__contains__, CALENDAR[3:])]
        return [column, *parts] if restarts and parts and not self.is_distinct(column) else [column]

    def _has_clock(self, column: int) -> bool:
        """Whether dates come with times of day. Spreadsheets and pandas hold a date as its midnight."""
        cells = self.table.columns[column]
        if isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone is None:
            return any((part != part.dt.truncate("1d")).any() for part in (cells.head(100), cells))
        return ":" in str(cells[0])

    def _as_numbers(self, column: int, rows: int | None = None) -> pl.Series:
        number = pl.first().cast(pl.String).str.strip_chars().str.replace(",", ".", literal=True)
        return evaluate(self.table.columns[column][:rows], number.cast(pl.Float64, strict=False))

    def _disagree(self, one: int, other: int, groups: Groups | None) -> bool:
        """Whether a row comes before another of its sequence by one column, and after it by the other."""
        owners = groups.owners if groups else np.zeros(self.table.height, np.uint8)
        cells = {"one": self._sortable(one), "other": self._sortable(other)}
        rows = pl.DataFrame({"owner": owners, **cells}).drop_nulls().sort("owner", "one", "other")
        owner, then = rows["owner"], rows["other"]
        return ((owner == owner.shift()) & (then < then.shift())).any()

    def _sortable(self, column: int) -> pl.Series:
        """A column of dates or numbers as what sorts in order of time, with null where that cannot be told."""
        cells = self.table.columns[column]
        if cells.dtype.is_temporal():
            return cells
        if self.contents[column] != "dates":
            return self._as_numbers(column)
        text = self.table.text(column)
        written = text.drop_nulls().unique(maintain_order=True)
        for date_format in dict.fromkeys([self.options.date_format, None]):
            with suppress(InputError):
                return text.replace_strict(written, parse_dates(written, date_format, str), default=None)
        return pl.repeat(None, len(cells), dtype=pl.Int64, eager=True)

    def _has_own_rows(self) -> bool:
        """Whether the columns after an index make each row a thing of its own, so that the index is left over."""
        if not self.first:
            return False
        ids = (self.named(ID) + self.names())[:1]
        return bool(self.holding("lists")) or self.first in self.named(LABEL) or any(map(self.is_distinct, ids))

    def _is_steady(self, column: int) -> bool:
        """Whether numbers move one way, as times do, and are more than a count of the rows."""
        values = self._as_numbers(column).to_numpy()
        steps = np.diff(values)
        if column in self.index and values[0] in (0, 1) and (steps == 1).all():
            return False
        return bool((steps > 0).all() or (column not in self.index and (steps < 0).all()))
