"""A table's layout, and what each of its columns is for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np
import polars as pl

from seqmine.errors import InputError, option, quote
from seqmine.io.cells import Content, content_of, contents
from seqmine.io.headings import CALENDAR, ID, INDEX, LABEL, MAYBE_TIME, OWNER, TIME
from seqmine.io.options import Layout, ReadOptions
from seqmine.io.table import Table, evaluate, key

_NUMERIC: tuple[Content, ...] = ("numbers", "mixed")


@dataclass(frozen=True)
class Roles:
    """Columns by position. `time` has several where a time is spread over them, and `others` have no role."""

    layout: Layout
    values: list[int]
    others: list[int]
    symbols: bool
    time: list[int] = field(default_factory=list)
    id: int | None = None
    label: int | None = None


def roles_of(table: Table, options: ReadOptions) -> Roles:
    """Follow the options, and work out the rest where only one reading fits."""
    survey = _Survey(table, options)
    time = survey.time()
    layout = options.layout or survey.layout(time)
    for name in ("time",) if layout == "rows" else ("id", "label"):
        if getattr(options, name) is not None:
            survey.refuse_repeats(survey.given["id"])
            raise InputError(f"{table.name}: {option(name)} does not apply with {option('layout', layout)}. Drop one.")
    return survey.by_row() if layout == "rows" else survey.by_column(layout, time)


def long_table(place: str, evidence: str, remedy: str) -> InputError:
    """The refusal of a table in the long layout."""
    return InputError(
        f"{place}: {evidence}, so the table seems to have a row for each event or reading of several sequences. "
        f"That layout is not supported: give each sequence a column or a row of its own. {remedy}".strip()
    )


class _Survey:
    """The columns of a table, with what they hold and which of them the options have claimed."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.table, self.options = table, options
        self.contents = contents(table)
        asked = {"id": options.id, "time": options.time, "label": options.label}
        self.given = {role: [] if name is None else [table.find(name, role)] for role, name in asked.items()}
        claimed = {column for columns in self.given.values() for column in columns}
        self.picked = [] if options.columns is None else table.pick(options.columns)
        if both := claimed.intersection(self.picked):
            raise InputError(
                f"{table.name}: {table.listing(both)} has another role. Take it out of {option('columns')}."
            )
        claimed.update(self.picked)
        self.free = [column for column in range(len(table.columns)) if column not in claimed]
        # Only an unnamed column that comes first, under a header, can be an index.
        self.index = [c for c in self.named(INDEX) if table.titles[c] or (c == 0 and any(table.titles))][:1]

    def named(self, pattern: re.Pattern[str]) -> list[int]:
        return [column for column in self.free if pattern.fullmatch(self.table.titles[column])]

    def holding(self, *wanted: Content, among: Iterable[int] | None = None) -> list[int]:
        return [column for column in (self.free if among is None else among) if self.contents[column] in wanted]

    def time(self) -> list[int]:
        """The columns that give the time of each row, if any do."""
        table, clocks = self.table, self.holding("clocks")
        if self.given["time"]:
            return self.given["time"]
        if len(table.columns) == 1:
            return []
        if dates := self.holding("dates"):
            # Of a timestamp and its date, the timestamp is the longer.
            named = self.named(TIME) + self.index
            column = max(dates, key=lambda c: (c in named, len(str(table.columns[c][0]))))
            return [column] if ":" in str(table.columns[column][0]) else [column, *clocks[:1]]
        by_name = {key(table.titles[column]): column for column in self.free}
        parts = [by_name[part] for part in takewhile(by_name.__contains__, CALENDAR)]
        if len(parts) > 1:
            return parts
        named = sorted(self.holding(*_NUMERIC, "text", among=self.named(TIME)), key=lambda c: c in parts)
        if self.options.date_format is not None:
            named += self.holding("text")
        possible = self.holding(*_NUMERIC, among=self.named(MAYBE_TIME) + self.index)
        return (clocks or named or [column for column in possible if self._is_steady(column)])[:1]

    def layout(self, time: list[int]) -> Layout:
        table = self.table
        if self.given["id"] or (self.given["label"] and not self.given["time"]):
            return "rows"
        owners = [column for column in self.named(ID) + self._names() if column not in time]
        ids = [column for column in owners[:1] if self._is_distinct(column)]
        if time or not ids:
            self._refuse_several(owners)
        if time and ids == [0] and not self.given["time"] and len(self._measurements(time)) > 1 < table.height:
            raise self._unclear(f"{table.listing(ids)} could give ids, or {table.listing(time)} times")
        if time or len(table.columns) == 1:
            return "columns"
        if ids or 0 in self.named(LABEL) or (table.height == 1 and not table.headed):
            # Sequences of one number each are of no use, so that is a series with names beside it.
            return "rows" if len(self.picked or self._run(ids + self.named(LABEL))) > 1 else "columns"
        if table.headed:
            return "columns"
        labelled = f" If each row starts with a class label, as in UCR files, pass {option('input_format', 'ucr')}."
        raise self._unclear("it has no header, ids or times", labelled if table.verbatim else "")

    def by_column(self, layout: Layout, time: list[int]) -> Roles:
        symbols = self.options.kind == "symbols"
        values = self.picked or (self._unreserved(time) if symbols else self._measurements(time))
        return Roles(layout, self._some(values), self._others(values + time), symbols, time=time)

    def by_row(self) -> Roles:
        label = (self.given["label"] or self.named(LABEL))[:1]
        likely = [*self._names(), *self.named(OWNER), *self.holding("dates", among={0} & {*self.free}), *self.index]
        id = (self.given["id"] or self.named(ID) or [c for c in likely if c not in label and self._is_distinct(c)])[:1]
        self.refuse_repeats(id, f"Or name a column of distinct ids with {option('id')}.")
        values = self._some(self.picked or self._run(id + label))
        kind = self.options.kind or ("symbols" if self._mostly_text(values) else "numbers")
        roles = {"id": next(iter(id), None), "label": next(iter(label), None)}
        return Roles("rows", values, self._others(values + id + label), kind == "symbols", [], **roles)

    def refuse_repeats(self, columns: Iterable[int], remedy: str = "") -> None:
        """Refuse a table in which an id comes back."""
        for column in columns:
            ids = self.table.text(column)
            if (again := (~ids.is_first_distinct() & ids.is_not_null()).arg_true()).len():
                raise long_table(self.table.place(again[0], column), f"{quote(ids[again[0]])} comes again", remedy)

    def _refuse_several(self, owners: list[int]) -> None:
        several = [column for column in owners if self.table.columns[column].n_unique() > 1]
        self.refuse_repeats(several, f"If these are not ids, say how the table is laid out with {option('layout')}.")

    def _names(self) -> list[int]:
        """The columns of text that say whose each row is: those with such a name, and the first."""
        first, *rest = self.table.columns
        # Symbols turn up again further along the rows, and ids do not.
        symbols = self.contents[:2] == ["text", "text"] and first.dtype == rest[0].dtype == pl.String
        symbols = symbols and first.drop_nulls().is_in(rest[0].implode()).any()
        named = self.named(OWNER) + ([0] if rest and 0 in self.free and not symbols else [])
        return [column for column in self.holding("text", "mixed", among=named) if column not in self.named(LABEL)]

    def _unreserved(self, time: list[int]) -> list[int]:
        """The free columns, less those that number, name, label or date the rows."""
        reserved = {*time, *self.index, *self.named(ID), *self.named(LABEL), *(self.named(TIME) if time else [])}
        if self.holding("dates", among=time):
            reserved.update(column for column in self.free if key(self.table.titles[column]) in CALENDAR)
        return self.free if len(self.table.columns) == 1 else [c for c in self.free if c not in reserved]

    def _measurements(self, time: list[int]) -> list[int]:
        """The columns of numbers, and beside them any named series that is all gaps."""
        columns = self._unreserved(time)
        numeric = self.holding(*_NUMERIC, among=columns)
        return numeric and sorted(numeric + [c for c in self.holding("empty", among=columns) if self.table.titles[c]])

    def _mostly_text(self, columns: list[int]) -> bool:
        return len(self.holding("text", among=columns)) > len(self.holding(*_NUMERIC, among=columns))

    def _run(self, keys: list[int]) -> list[int]:
        """The columns that hold each row's sequence: those named for times, else from the first number to the last."""
        columns = [column for column in self.free if column not in keys + self.index]
        looks = {column: content_of(self.table.titles[column]) for column in columns}
        for look in ("dates", "numbers"):
            if len(timed := [column for column in columns if looks[column] == look]) > 1:
                return [column for column in columns if timed[0] <= column <= timed[-1]]
        numeric = self.holding(*_NUMERIC, among=columns)
        if self.options.kind == "symbols" or not numeric:
            return columns
        if self._mostly_text(columns) and self.options.kind is None:
            text = self.table.listing(self.holding("text", among=columns))
            raise InputError(
                f"{self.table.name} has numbers in {self.table.listing(numeric)} and text in {text}. "
                f"Say which are the sequences with {option('columns', 'first:last')}."
            )
        first, *_, last = self.holding(*_NUMERIC, "empty", among=columns) * 2
        # Without names, nothing says that text after the numbers is not one of them, mistyped.
        return [column for column in columns if first <= column and (column <= last or not self.table.headed)]

    def _others(self, used: list[int]) -> list[int]:
        return sorted(set(range(len(self.table.columns))).difference(used))

    def _some(self, values: list[int]) -> list[int]:
        if not values:
            raise InputError(
                f"{self.table.name} has no column of numbers to read among {self.table.listing(self._others([]))}. "
                f"Name the values with {option('columns')}, or pass {option('kind', 'symbols')} if they are text."
            )
        return values

    def _is_distinct(self, column: int) -> bool:
        return self.table.columns[column].n_unique() == self.table.height

    def _is_steady(self, column: int) -> bool:
        """Whether numbers move one way, as times do, and are more than a count of the rows."""
        number = pl.first().str.strip_chars().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        values = evaluate(self.table.spelled(column), number).to_numpy()
        steps = np.diff(values)
        if column in self.index and values[0] in (0, 1) and (steps == 1).all():
            return False
        return bool((steps > 0).all() or (column not in self.index and (steps < 0).all()))

    def _unclear(self, reason: str, remedy: str = "") -> InputError:
        return InputError(
            f"{self.table.name} may hold a sequence in each row or in each column: {reason}. Pass "
            f"{option('layout', 'rows')}, {option('layout', 'columns')} or {option('layout', 'channels')}.{remedy}"
        )
