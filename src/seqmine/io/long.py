"""The long layout: a row for each event or reading."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from seqmine.data.building import from_numbers
from seqmine.data.events import from_events
from seqmine.data.ragged import Integers, offsets_of, ranges
from seqmine.data.sequences import Sequences
from seqmine.data.times import Times
from seqmine.errors import InputError, counted, option
from seqmine.io.attributes import as_written, attributes_of
from seqmine.io.axis import ticks, times_in
from seqmine.io.cells import numbers
from seqmine.io.grouping import Groups, items_of
from seqmine.io.lists import exploded
from seqmine.io.options import ReadOptions
from seqmine.io.survey import Roles
from seqmine.io.table import Table, is_list, key


class _Sorted(NamedTuple):
    """The rows in the order of the elements, where each sequence starts among them, and their times."""

    rows: Integers
    offsets: Integers
    times: Times | None


def read_long(table: Table, roles: Roles, options: ReadOptions) -> Sequences:
    groups = roles.groups
    assert groups is not None
    table.account.insert(0, f"a row per {'event' if roles.symbols else 'reading'}")
    table.account.append(f"ids from {table.listing(roles.id)}" if roles.id else "no ids, so one sequence")
    times = times_in(table, roles.time, options.date_format, groups.owners) if roles.time else None
    order = _order(groups, times)
    ordered = _Sorted(
        order, offsets_of(np.bincount(groups.owners)), times and Times(times.values[order], zone=times.zone)
    )
    table.note("items from" if roles.symbols else "values from", roles.values)
    parts = {"names": groups.names, "attributes": _attributes(table, roles, groups)}
    if roles.symbols:
        return replace(_events(table, roles, options, ordered, parts), source=table.source)
    return _readings(table, roles.values, ordered, parts)


def _order(groups: Groups, times: Times | None) -> Integers:
    """The rows by sequence, then time, then their place in the file."""
    order = np.arange(len(groups.owners))
    shift = len(order).bit_length()
    keys = [groups.owners.astype(np.int64)]
    if times is not None:
        when = ticks(times.values)
        plain = when.dtype.kind == "i" and int(when.max()) - int(when.min()) < 1 << 63
        keys.insert(0, when - when.min() if plain else np.unique(when, return_inverse=True)[1])
    # NumPy sorts numbers many times faster than it finds their order. So each key, the least significant first and
    # as many bits as fit at a time, is sorted with the row's position in the bits below it.
    for whole in keys:
        for low in range(0, int(whole.max()).bit_length(), 63 - shift):
            packed = (whole[order] >> low & (1 << 63 - shift) - 1) << shift | np.arange(len(order))
            packed.sort()
            order = order[packed & (1 << shift) - 1]
    return order


def _readings(table: Table, columns: list[int], ordered: _Sorted, parts: dict[str, Any]) -> Sequences:
    order, offsets, times = ordered
    if times is not None:
        again = np.append(False, times.values[1:] == times.values[:-1])
        again[offsets[:-1]] = False
        table.account.extend([f"kept {counted(int(again.sum()), 'repeated time')}"] * bool(again.any()))
    channels = tuple(table.names[column] for column in columns)
    values = numbers(table, columns, "C")[order]
    channels = () if channels == ("value",) else channels
    return from_numbers(values, offsets, channels=channels, times=times, source=table.source, **parts)


def _events(table: Table, roles: Roles, options: ReadOptions, ordered: _Sorted, parts: dict[str, Any]) -> Sequences:
    order, offsets, times = ordered
    if (options.kind, options.ties) == ("symbols", "together"):
        options.refuse("ties", because=f"{option('kind', 'symbols')} takes events one at a time")
    ties = "order" if options.kind == "symbols" else options.ties
    # A column that numbers the itemsets, or a row that lists one, ties events without giving their time.
    numbered = [key(table.titles[column]) for column in roles.time] == ["itemset"] and options.time is None
    listed, timed = is_list(table.columns[roles.values[0]]), times is not None and not numbered
    cells, sizes = exploded(table, roles.values) if listed else (table, None)
    if sizes is not None:
        if not sizes.all():
            place = table.place(int(sizes.argmin()), roles.values[0])
            raise InputError(f"{place}: the list of items is empty. Fill it in, or remove the row.")
        times = times or Times(np.arange(len(order)))
        times = replace(times, values=times.values.repeat(sizes[order]))
        offsets, order = offsets_of(sizes[order])[offsets], ranges(offsets_of(sizes)[order], sizes[order])
    codes, alphabet = items_of(cells, roles.values[0])
    data = from_events(codes[order], offsets, alphabet, times, ties, source=table.source, **parts)
    if data.tied is not None and timed:
        table.account.append("events at one time as itemsets")
    if data.kind == "symbols" and (options.kind == "itemsets" or ((numbered or listed) and ties != "order")):
        data = replace(data, item_offsets=np.arange(len(codes) + 1))
    return data if timed else replace(data, times=None, tied=None)


def _attributes(table: Table, roles: Roles, groups: Groups) -> pl.DataFrame | None:
    """The columns that are constant within each sequence, as are the parts of an id that has several."""
    parts = roles.id * (len(roles.id) > 1)
    facts = {column: groups.facts(table.columns[column]) for column in roles.label + parts + roles.others}
    parsed = [column for column, cells in facts.items() if cells is not None and cells.dtype.is_float()]
    facts |= {column: groups.facts(as_written(table, column)) for column in parsed}
    kept = {column: cells for column, cells in facts.items() if cells is not None and cells.count()}
    if any(facts[column] is None for column in roles.label):
        raise InputError(
            f"{table.name}: {table.listing(roles.label)} changes within a sequence, so it is not its label. "
            f"Pass another {option('label')}, or another {option('id')}."
        )
    columns = [kept.get(column, pl.Series([None] * len(groups.names))) for column in range(len(table.columns))]
    label, others = ([column for column in role if column in kept] for role in (roles.label, parts + roles.others))
    attributes = attributes_of(replace(table, columns=columns, verbatim=None), label, others)
    table.note("left out", [column for column in facts if column not in kept])
    return attributes
