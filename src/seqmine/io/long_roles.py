"""Whether a table has a row for each event or reading, and which columns then say whose it is, when, and what."""

import numpy as np
import polars as pl

from seqmine.errors import InputError, listing, option, quote
from seqmine.io.cells import content_of
from seqmine.io.grouping import Groups, groups_of
from seqmine.io.headings import CASE, ID, ITEM, KEY, LABEL, MAYBE_TIME, ORDER, OWNER, THING, TIME
from seqmine.io.survey import NUMERIC, Roles, Survey
from seqmine.io.table import evaluate, key

_MOST_KEYS = 3


def is_long(survey: Survey) -> bool:
    table, options, given = survey.table, survey.options, survey.given
    if given["item"] or options.ties or options.kind == "itemsets":
        return True
    if given["id"]:
        return bool(given["time"]) or survey.count(given["id"]) < table.height
    time, items = survey.time(restarts=True), survey.named(ITEM)
    first = [column for column in survey.named(ID) + survey.names() if column not in time + items][:1]
    if not time and first and survey.is_distinct(first[0]):
        # Beside an item and an id that comes back, a distinct one numbers the events.
        return bool(items and (_owners(survey, items) or {*survey.unreserved([])} <= {*items, *first}))
    if _owners(survey, time + survey.named(ITEM, survey.others(survey.named(OWNER)))) or _grid_keys(survey, time):
        return True
    # What is left is one sequence of events, or a series with notes beside it.
    columns = survey.unreserved(time)
    if options.kind == "numbers" or survey.picked or {*survey.measurements(time)} - {*items, *_first(survey)}:
        return False
    lone = time and options.kind is None and len(survey.holding("text", among=columns)) == 1
    return bool(lone or survey.named(OWNER, items) or survey.holding("text", "mixed", "lists", among=items))


def long_roles(survey: Survey) -> Roles:
    table, given = survey.table, survey.given
    items = _named_items(survey)
    id = given["id"] or _ids(survey, items)
    groups = groups_of(table, id)
    # A date that never changes within a sequence, such as that of a birth, is a fact about it.
    dates = [column for column in survey.holding("dates") if column not in survey.named(TIME)]
    fixed = [column for column in dates if groups.facts(table.columns[column]) is not None]
    time = survey.time(restarts=True, without=id + items + fixed)
    survey.check_time(time, groups)
    label = given["label"] or [c for c in survey.named(LABEL)[:1] if groups.facts(table.columns[c]) is not None]
    values, symbols = _values(survey, groups, [column for column in items if column not in id], id + label, time)
    if id and not items and not (symbols and time) and survey.options.layout is None:
        _check_ids(survey, groups, id, time)
    return Roles("long", values, survey.others(values + time + id + label), symbols, time, id, label, groups)


def _named_items(survey: Survey) -> list[int]:
    """The columns whose names say best that they hold what happened."""
    if survey.given["item"] or survey.picked or survey.options.kind == "numbers":
        return survey.given["item"]
    items = survey.named(ITEM) or survey.named(THING)
    items = [column for column in items if survey.table.titles[column] in ("concept:name", "item")] or items
    time = survey.time(restarts=True)
    if survey.options.kind or survey.options.ties or not survey.named(OWNER, items):
        return items
    # Numbers beside a product are its readings if nobody buys it, or if everybody does every time.
    owners = survey.given["id"] or _owners(survey, items)
    if not {*survey.measurements(time)} - {*items, *owners, *_first(survey)}:
        return items
    full = time and owners and survey.count(items) > 1 < survey.count(time)
    full = full and survey.count(owners) * survey.count(items) * survey.count(time) == survey.table.height
    return items if (owners or _first(survey)) and not full else []


def _ids(survey: Survey, items: list[int]) -> list[int]:
    table, time = survey.table, survey.time(restarts=True)
    owners = _owners(survey, items + time)
    if len(owners) > 1 and {survey.count([column]) for column in owners} != {survey.count(owners)}:
        both = ",".join(table.names[column] for column in owners[:2])
        raise InputError(
            f"{table.name}: each of {table.listing(owners)} could say which sequence a row belongs to. "
            f"Pass one, as in {option('id', table.names[owners[0]])}, or several, as in {option('id', both)}."
        )
    if owners or (keys := [] if items else _grid_keys(survey, time)):
        return owners[:1] or keys
    if first := [column for column in _first(survey) if column not in items + time]:
        return first
    # There is one sequence, or one for each row, unless all that the column does is count them.
    named = survey.named(CASE) + survey.named(ID) + survey.named(OWNER, survey.names())
    return [column for column in named if column not in items + time and not _counts_rows(survey, column)][:1]


def _counts_rows(survey: Survey, column: int) -> bool:
    steps = survey.table.text(column).cast(pl.Int64, strict=False).diff().fill_null(0)[1:]
    return len(steps) > 0 and (steps > 0).all() and not survey.table.titles[column].lower().startswith("case")


def _owners(survey: Survey, taken: list[int]) -> list[int]:
    """The columns whose values come back, and whose names say best that they are ids."""
    coded = [column for column in survey.named(OWNER) + survey.named(KEY) if _is_code(survey, column)]
    named = [column for column in survey.names() if column != survey.first or column in survey.named(OWNER)]
    events = survey.given["item"] or survey.named(ITEM, taken)
    things = [column for column in survey.named(THING) if events and column in survey.named(ID) + named + coded]

    def recurring(columns: list[int], *, constant: bool = False) -> list[int]:
        able = sorted({*survey.holding("text", *NUMERIC, among=columns)} - {*taken})
        able = [c for c in able if not survey.is_distinct(c) and (constant or not survey.is_constant(c))]
        # An id that only some events have, such as that of a purchase, cannot own them all.
        return [column for column in able if not survey.table.columns[column].has_nulls()] or able

    last = recurring(things)
    for rank, columns in enumerate((survey.named(CASE), survey.named(ID), named + coded, survey.names())):
        able = recurring([column for column in columns if column not in things], constant=rank == 0)
        if rank == 3 and last:
            # What events are about has as good a claim as a first column, unless it is only their code.
            titles = tuple(key(survey.table.titles[column]) for column in events)
            rivals = [column for column in last if not key(survey.table.titles[column]).startswith(titles)]
            return sorted({*(able or _first(survey)), *rivals} - {*taken}) or last
        # A first column of text is only a guess, which needs something else in the table to read.
        if able and (
            rank < 3 or {*survey.unreserved(taken)} - {survey.first} or taken[1:] or survey.named(ITEM, taken)
        ):
            return able
    return []


def _first(survey: Survey) -> list[int]:
    """A first column of codes before the events, which can hardly be anything but their ids."""
    events = survey.named(ITEM) or (not survey.table.headed and survey.holding("text"))
    first = survey.first
    return [first] if events and first in survey.unreserved([]) and _is_code(survey, first) else []


def _is_code(survey: Survey, column: int) -> bool:
    """Whether a column holds text or whole numbers, most of which come back."""
    if survey.contents[column] not in ("text", *NUMERIC):
        return False
    fractions = pl.first().head(1000).cast(pl.String).str.contains(r"^\s*-?\d*[.,]\d*[1-9]").any()
    return (
        not evaluate(survey.table.columns[column], fractions)[0] and survey.count([column]) * 2 <= survey.table.height
    )


def _grid_keys(survey: Survey, time: list[int]) -> list[int]:
    """The leading columns, if times come back and these tell apart the rows that share one."""
    table = survey.table
    columns = survey.holding("text", *NUMERIC, among=survey.unreserved(time))
    columns = [column for column in columns if column not in survey.named(ORDER) + survey.named(MAYBE_TIME)]
    if not time or len(columns) + len(survey.picked) < 2 or (times := survey.count(time)) > 0.9 * table.height:
        return []
    for size in range(1, min(_MOST_KEYS + 1, len(columns) + bool(survey.picked))):
        if survey.count((keys := columns[:size]) + time) == table.height:
            # Numbers may tell rows apart by chance, which a grid that is mostly full rules out.
            least = max(times, 4) if survey.holding("numbers", among=keys) else 4
            return keys if survey.count(keys) * least <= 2 * table.height else []
    return []


def _values(
    survey: Survey, groups: Groups, items: list[int], keys: list[int], time: list[int]
) -> tuple[list[int], bool]:
    """The column of items or those of readings, and whether they are items."""
    table, options = survey.table, survey.options
    events = bool(options.item or options.ties or options.kind in ("symbols", "itemsets"))
    if options.kind == "numbers":
        options.refuse("item", "ties", because=f"{table.name} is read as numbers")
    if survey.picked and not events and (options.kind or not survey.holding("text", among=survey.picked[:1])):
        return survey.picked, False
    if options.item:
        options.refuse("columns", because=f"{option('item')} names the values")

    def varying(columns: list[int]) -> list[int]:
        return [column for column in columns if groups.facts(table.columns[column]) is None]

    columns = [column for column in survey.unreserved(time) if column not in keys]
    # An activity that lasts for a whole sequence of readings is a fact about it.
    if items and not events and not varying(items) and varying(survey.holding("numbers", among=columns)):
        items = []
    if not (items := items or survey.picked):
        columns = survey.holding("text", "lists", *NUMERIC, among=columns)
        columns = varying(columns) or columns
        numeric = survey.holding(*(NUMERIC if options.kind == "numbers" else ["numbers"]), among=columns)
        # Every event has an item, so text with empty cells is a note.
        text = [column for column in columns if column not in numeric]
        text = [column for column in text if not table.columns[column].has_nulls()] or ([] if numeric else text)
        if numeric and not events and (options.kind or not text):
            return numeric, False
        items = [] if options.kind == "numbers" else (text or numeric) if events else sorted(text + numeric)
    if len(items) != 1:
        raise InputError(
            f"{table.name} has a row for each event or reading, but which of "
            f"{listing([table.names[column] for column in items or survey.others([])], most=20)} holds it? "
            f"Name the column of events with {option('item')}, or those of numbers with {option('columns')}."
        )
    return items, True


def _check_ids(survey: Survey, groups: Groups, id: list[int], time: list[int]) -> None:
    """Refuse what may be a sequence in each row with an id given twice, or a series with weekdays beside it."""
    table, count = survey.table, len(groups.names)
    if count == table.height:
        return
    titles = [content_of(table.titles[column]) for column in survey.free]
    wide = not time and (count * 2 > table.height or titles.count("dates") + titles.count("numbers") > 1)
    guessed = not survey.given["id"] and not any(survey.named(pattern, id) for pattern in (CASE, ID, OWNER, KEY))
    scattered = guessed and np.count_nonzero(np.diff(groups.owners)) >= count
    if wide or (scattered and (not time or survey.count(time) == table.height)):
        row = pl.Series(groups.owners).is_first_distinct().arg_min() or 0
        other = f"give each row its own {option('id')}" if wide else f"pass {option('layout', 'columns')}"
        raise InputError(
            f"{table.place(row, id[0])}: {quote(groups.names[int(groups.owners[row])])} comes again. If there is a row "
            f"for each event or reading of several sequences, pass {option('layout', 'long')}. Otherwise {other}."
        )
