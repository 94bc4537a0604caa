"""A table's layout, and what each of its columns is for."""

from seqmine.errors import InputError, option, quote
from seqmine.io.cells import content_of
from seqmine.io.headings import ID, ITEM, LABEL, NUMBERED, OWNER, TIME
from seqmine.io.long_roles import is_long, long_roles
from seqmine.io.options import Layout, ReadOptions
from seqmine.io.survey import NUMERIC, Roles, Survey
from seqmine.io.table import Table


def roles_of(table: Table, options: ReadOptions) -> Roles:
    """Follow the options, and work out the rest where only one reading fits."""
    survey = Survey(table, options)
    if lists := _lists(survey):
        options.refuse("ties", because=f"{table.name} has a list for each sequence")
        return _by_row(survey, lists)
    if options.layout == "long" or (options.layout is None and is_long(survey)):
        return long_roles(survey)
    time = survey.time()
    layout = options.layout or _layout(survey, time)
    because = f"{table.name} is read with {option('layout', layout)}"
    options.refuse("item", "ties", *(["time"] if layout == "rows" else ["id", "label"]), because=because)
    if options.kind == "itemsets" or (options.kind, layout) == ("symbols", "channels"):
        options.refuse("kind", because=because)
    if layout == "rows":
        return _by_row(survey, [])
    survey.check_time(time)
    symbols = options.kind == "symbols"
    values = _some(survey, survey.picked or (survey.unreserved(time) if symbols else survey.measurements(time)))
    return Roles(layout, values, survey.others(values + time), symbols, time)


def _lists(survey: Survey) -> list[int]:
    """The columns of lists, if each row holds a sequence in them."""
    chosen = survey.given["item"] + survey.picked
    lists = survey.holding("lists", among=chosen or None)
    if not lists or survey.options.layout not in (None, "rows"):
        return []
    if survey.options.layout is None and not survey.holding("lists", among=survey.named(TIME) + survey.given["time"]):
        ids, time = survey.given["id"] or survey.named(ID)[:1], survey.time()
        baskets = survey.count(ids) < survey.table.height if ids else time and survey.named(ITEM, lists)
        if baskets or (time and not ids and not chosen and survey.measurements(time)):
            return []
    return lists


def _layout(survey: Survey, time: list[int]) -> Layout:
    table, given = survey.table, survey.given
    if given["id"] or (given["label"] and not given["time"]):
        return "rows"
    owners = [column for column in survey.named(ID) + survey.names() if column not in time]
    ids = [column for column in owners[:1] if survey.is_distinct(column)]
    if time and ids == [survey.first] and not given["time"] and len(survey.measurements(time)) > 1 < table.height:
        raise _unclear(table, f"{table.listing(ids)} could give ids, or {table.listing(time)} times")
    if time or len(table.columns) == 1:
        return "columns"
    if ids or survey.first in survey.named(LABEL) or (table.height == 1 and not table.headed):
        # Sequences of one number each are of no use, so that is a series with names beside it.
        return "rows" if len(survey.picked or _run(survey, ids + survey.named(LABEL))) > 1 else "columns"
    if table.headed:
        return "columns"
    labelled = f" If each row starts with a class label, as in UCR files, pass {option('input_format', 'ucr')}."
    raise _unclear(table, "it has no header, ids or times", labelled if table.verbatim else "")


def _by_row(survey: Survey, lists: list[int]) -> Roles:
    table, given = survey.table, survey.given
    label = (given["label"] or survey.named(LABEL))[:1]
    likely = [*survey.names(), *survey.named(OWNER), *survey.holding("dates", among={survey.first} & {*survey.free})]
    likely = [column for column in likely + survey.index if column not in label + lists]
    id = given["id"] or (survey.named(ID, survey.others(lists)) or list(filter(survey.is_distinct, likely)))[:1]
    if id and survey.count(id) < table.height:
        ids = table.ids(id)
        row = ids.is_first_distinct().arg_min() or 0
        raise InputError(
            f"{table.place(row, id[0])}: {quote(ids[row])} comes again. Name a column of distinct ids with "
            f"{option('id')}, or pass {option('layout', 'long')} if there is a row for each event or reading."
        )
    time = (given["time"] or survey.named(TIME, lists) * (len(lists) > 1))[:1]
    values = [column for column in lists if column not in time] or survey.picked or _run(survey, id + label)
    items = (
        _mostly_text(survey, _some(survey, values)) or survey.named(ITEM, values) or table.titles[values[0]] == "item_0"
    )
    kind = survey.options.kind or ("symbols" if items or given["item"] else "numbers")
    return Roles("rows", values, survey.others(values + time + id + label), kind != "numbers", time, id, label)


def _run(survey: Survey, keys: list[int]) -> list[int]:
    """The columns that hold each row's sequence: those named for times, else from the first number to the last."""
    table, kind = survey.table, survey.options.kind
    columns = [column for column in survey.free if column not in keys + survey.index]
    if numbered := survey.named(NUMBERED, columns):
        return numbered
    looks = {column: content_of(table.titles[column]) for column in columns}
    for look in ("dates", "numbers"):
        if len(timed := [column for column in columns if looks[column] == look]) > 1:
            return [column for column in columns if timed[0] <= column <= timed[-1]]
    numeric = survey.holding(*NUMERIC, among=columns)
    if kind == "symbols" or not numeric:
        return columns
    if _mostly_text(survey, columns) and kind is None:
        text = table.listing(survey.holding("text", among=columns))
        raise InputError(
            f"{table.name} has numbers in {table.listing(numeric)} and text in {text}. "
            f"Say which are the sequences with {option('columns', 'first:last')}."
        )
    first, *_, last = survey.holding(*NUMERIC, "empty", among=columns) * 2
    # Without names, nothing says that text after the numbers is not one of them, mistyped.
    return [column for column in columns if first <= column and (column <= last or not table.headed)]


def _mostly_text(survey: Survey, columns: list[int]) -> bool:
    return len(survey.holding("text", among=columns)) > len(survey.holding(*NUMERIC, among=columns))


def _some(survey: Survey, values: list[int]) -> list[int]:
    if not values:
        raise InputError(
            f"{survey.table.name} has no column of numbers to read among {survey.table.listing(survey.others([]))}. "
            f"Name the values with {option('columns')}, or pass {option('kind', 'symbols')} if they are text."
        )
    return values


def _unclear(table: Table, reason: str, remedy: str = "") -> InputError:
    return InputError(
        f"{table.name} may hold a sequence in each row or in each column: {reason}. Pass "
        f"{option('layout', 'rows')}, {option('layout', 'columns')} or {option('layout', 'channels')}.{remedy}"
    )
