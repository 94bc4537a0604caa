"""Tables whose cells are lists, so that one cell holds a sequence."""

from dataclasses import replace

import numpy as np
import polars as pl

from seqmine.data.building import from_codes, from_numbers
from seqmine.data.events import grouped
from seqmine.data.ragged import Integers, offsets_of, part_of
from seqmine.data.sequences import Sequences
from seqmine.data.times import Times
from seqmine.errors import InputError, option
from seqmine.io.attributes import attributes_of
from seqmine.io.axis import times_in
from seqmine.io.cells import numbers
from seqmine.io.grouping import items_of
from seqmine.io.options import ReadOptions
from seqmine.io.survey import Roles
from seqmine.io.table import Table, is_list


def read_lists(table: Table, roles: Roles, options: ReadOptions) -> Sequences:
    """Lists of numbers side by side are channels, as are those within a list. Lists of text within one are itemsets."""
    table.account.insert(0, f"a sequence per row, from the lists in {table.listing(roles.values)}")
    table.note("ids from", roles.id)
    names = table.ids(roles.id) if roles.id else None
    cells, lengths = exploded(table, roles.values + roles.time)
    offsets, first = offsets_of(lengths), roles.values[0]
    times = _times(cells, roles.time, options, lengths) if roles.time else None
    parts = {"names": names, "attributes": attributes_of(table, roles.label, roles.others), "times": times}
    nested = is_list(cells.columns[first])
    cells, sizes = exploded(cells, roles.values) if nested else (cells, np.ones(cells.height, np.int64))
    if options.kind == "numbers" or (cells.columns[first].dtype.is_numeric() and not roles.symbols):
        if (uneven := sizes != sizes[0]).any():
            raise InputError(
                f"{table.place(int(part_of(offsets, uneven.argmax())), first)}: the inner lists differ in length, so "
                f"they are not channels. If they are itemsets, pass {option('kind', 'itemsets')}."
            )
        channels = tuple(table.names[column] for column in roles.values if len(roles.values) > 1 and not nested)
        values = numbers(cells, roles.values, "C").reshape(len(sizes), -1)
        return from_numbers(values, offsets, channels=channels, source=table.source, **parts)
    if len(roles.values) > 1:
        raise InputError(f"{table.name} has lists in {table.listing(roles.values)}. Name one with {option('item')}.")
    if not sizes.all():
        place = table.place(int(part_of(offsets, sizes.argmin())), first)
        raise InputError(f"{place} has an empty itemset. Remove it.")
    if sizes.max() > 1 and options.kind == "symbols":
        options.refuse("kind", because=f"{table.listing([first])} holds itemsets")
    codes, alphabet = items_of(cells, first)
    edges = offsets_of(sizes)
    data = from_codes(codes, edges[offsets], alphabet, source=table.source, **parts)
    if (options.kind or ("itemsets" if nested else "symbols")) == "symbols":
        return data
    fresh = np.bincount(edges).astype(bool)
    return replace(grouped(replace(data, times=None), fresh), times=times, tied=None)


def exploded(table: Table, columns: list[int]) -> tuple[Table, Integers]:
    """The table with these columns' lists end to end, and the length of each row's. Messages name the old rows."""
    if plain := [column for column in columns if not is_list(table.columns[column])]:
        raise InputError(f"{table.name}: {table.listing(plain)} holds no lists, as the values do. Leave it out.")
    lists = {column: table.columns[column] for column in columns}
    lists |= {column: cells.arr.to_list() for column, cells in lists.items() if cells.dtype == pl.Array}
    lengths, *others = (cells.list.len().fill_null(0).to_numpy().astype(np.int64) for cells in lists.values())
    for column, other in zip(columns[1:], others, strict=True):
        if (differs := other != lengths).any():
            raise InputError(
                f"{table.place(int(differs.argmax()), column)}: the list is not as long as that in "
                f"{table.listing(columns[:1])}. Correct it, or name the values with {option('columns')}."
            )
    if not lengths.any():
        raise InputError(f"{table.name} holds no values.")
    flat = {column: cells.explode(empty_as_null=False, keep_nulls=False) for column, cells in lists.items()}
    spread = [flat.get(column, flat[columns[0]]) for column in range(len(table.columns))]
    offsets = offsets_of(lengths)
    return replace(table, columns=spread, locate=lambda at: table.locate(int(part_of(offsets, at)))), lengths


def _times(cells: Table, columns: list[int], options: ReadOptions, lengths: Integers) -> Times:
    owners = np.arange(len(lengths)).repeat(lengths)
    times = times_in(cells, columns, options.date_format, owners)
    if (falls := (times.values[1:] < times.values[:-1]) & (owners[1:] == owners[:-1])).any():
        raise InputError(f"{cells.place(int(falls.argmax()), columns[0])}: the times go backwards. Sort the lists.")
    return replace(times, shared=False)
