"""XES, the XML event logs of process mining (IEEE 1849): a log of traces, each of events, each with attributes.

The text streams through expat, and only what is wanted is kept.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO
from xml.parsers import expat

import numpy as np
import polars as pl

from seqmine.data.alphabet import Alphabet
from seqmine.data.events import from_events
from seqmine.data.ragged import Integers, offsets_of
from seqmine.data.sequences import Sequences, Source
from seqmine.data.texts import joined
from seqmine.data.times import Times
from seqmine.errors import InputError, counted, listing, option, printable, quote, suggestion
from seqmine.io.capacity import fitted
from seqmine.io.dates import parse_dates
from seqmine.io.identifiers import identified
from seqmine.io.numbered import Lines
from seqmine.io.options import ReadOptions
from seqmine.io.spelling import element_times, write_lines

_NAME, _TIME, _TRANSITION = "concept:name", "time:timestamp", "lifecycle:transition"
_SIMPLE = ("string", "date", "int", "float", "boolean", "id")
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_OPENING = b"""<?xml version="1.0" encoding="UTF-8"?>
<log xes.version="1849-2016" xes.features="" xmlns="http://www.xes-standard.org/">
  <extension name="Concept" prefix="concept" uri="http://www.xes-standard.org/concept.xesext"/>
  <extension name="Time" prefix="time" uri="http://www.xes-standard.org/time.xesext"/>
"""


def read_content(path: Path, content: bytes, options: ReadOptions) -> Sequences:
    name, account = printable(path.name), ["XES event log"]
    allowed = ("item", "label", "ties", "date_format", "input_format", "max_bytes")
    options.allow_only(*allowed, because=f"{name} is an XES log, in which tied times make the itemsets")
    item, ties = options.given.get("item", _NAME), options.given.get("ties")
    log = _Log(name, item, content)
    events = Lines(name, pl.Series(values=log.items, dtype=pl.String), pl.Series(values=log.lines, dtype=pl.Int64))
    events.refuse(
        events.text.is_null(),
        f"the event has no {quote(item)}. Add it, or name the attribute that holds the items with {option('item')}.",
    )
    if len(log.transitions) > 1:
        account.append(f"kept the events of every lifecycle transition: {listing(sorted(log.transitions))}")
    if unread := sorted(log.event_keys - {item, _TIME}):
        account.append(f"left out the events' {listing(unread)}")
    if log.loose:
        account.append(f"left out {counted(log.loose, 'event')} outside any trace")
    alphabet, offsets = Alphabet.of(log.items), offsets_of(log.lengths)
    stamps = replace(events, text=pl.Series(values=log.stamps, dtype=pl.String))
    times, order = _times(stamps, offsets, options, account)
    ids = identified(pl.Series(values=[trace.pop(_NAME, "") for trace in log.traces], dtype=pl.String), account)
    codes = alphabet.encode(log.items)[order]
    parts = {"names": ids, "attributes": _attributes(log, options.label), "source": Source(name)}
    data = from_events(codes, offsets, alphabet, times, ties, **parts)
    if data.tied is not None:
        account.append("events at one time form an itemset")
    return replace(data, source=Source(name, tuple(account)))


class _Log:
    """The attributes of each trace, and the item, time and line of each event.

    An element's depth says what it belongs to, so nested attributes and the log's globals are passed over.
    """

    def __init__(self, name: str, item: str, content: bytes) -> None:
        self.name, self.item = name, item
        self.traces: list[dict[str, str]] = []
        self.types: dict[str, set[str]] = {}
        self.lengths: list[int] = []
        self.items: list[Any] = []
        self.stamps: list[str | None] = []
        self.lines: list[int] = []
        self.transitions: set[str] = set()
        self.event_keys: set[str] = set()
        self.loose = 0
        self._tags: dict[str, str] = {}
        # Each open element is "log", "trace", "event", or None for any other.
        self._open: list[str | None] = []
        # The text is UTF-8 by now, whatever its declaration says, and space before that is harmless.
        self._parser = parser = expat.ParserCreate("utf-8", " ")
        text = content.lstrip()
        self._skipped = content.count(b"\n", 0, len(content) - len(text))
        parser.StartDoctypeDeclHandler = self._refuse_doctype
        parser.StartElementHandler = self._start_log
        parser.EndElementHandler = lambda _: self._open.pop()
        try:
            parser.Parse(text, True)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            raise self._error(
                f"the XML is damaged ({cause}). Correct it, or check that the file is complete."
            ) from None

    def _error(self, message: str) -> InputError:
        return InputError(f"{self.name}, line {self._parser.CurrentLineNumber + self._skipped}: {message}")

    def _refuse_doctype(self, *_: object) -> None:
        raise self._error("a DOCTYPE can declare entities, which are never expanded. XES needs none, so remove it.")

    def _start_log(self, tag: str, _: dict[str, str]) -> None:
        namespace, space, local = tag.rpartition(" ")
        if local != "log":
            raise self._error(f"the document is a {quote(local)}, where XES has a log. Export it again as XES.")
        self._tags = {namespace + space + known: known for known in ("trace", "event", *_SIMPLE)}
        self._open.append("log")
        self._parser.StartElementHandler = self._start

    def _start(self, tag: str, fields: dict[str, str]) -> None:
        parent, known, opened = self._open[-1], self._tags.get(tag), None
        if known == "event":
            if parent == "trace":
                opened = known
                self.lengths[-1] += 1
                self.items.append(None)
                self.stamps.append(None)
                self.lines.append(self._parser.CurrentLineNumber + self._skipped)
            self.loose += parent == "log"
        elif known == "trace":
            if parent == "log":
                opened = known
                self.traces.append({})
                self.lengths.append(0)
        elif known and parent and "value" in fields and (key := fields.get("key")):
            if parent == "event":
                self.event_keys.add(key)
                if key == self.item:
                    self.items[-1] = fields["value"]
                if key == _TIME:
                    self.stamps[-1] = fields["value"]
                elif key == _TRANSITION:
                    self.transitions.add(fields["value"].lower())
            elif parent == "trace":
                self.traces[-1][key] = fields["value"]
                self.types.setdefault(key, set()).add(known)
        self._open.append(opened)


def _times(stamps: Lines, offsets: Integers, options: ReadOptions, account: list[str]) -> tuple[Times | None, Any]:
    """The times, and the order of the events that makes them rise within each trace."""
    if not stamps.text.count():
        return None, slice(None)
    stamps.refuse(stamps.text.is_null(), f"the event has no {_TIME}, but others do. Add it, or remove the event.")
    times = parse_dates(stamps.text, options.date_format, stamps.place)
    if zone := getattr(times.dtype, "time_zone", None):
        account.append(f"times in {zone}")
    values = times.to_numpy()
    order = np.lexsort((values, np.arange(len(offsets) - 1).repeat(np.diff(offsets))))
    if (np.diff(order) < 0).any():
        account.append("events sorted by time")
    return Times(values[order], zone=zone), order


def _attributes(log: _Log, label: str | None) -> pl.DataFrame | None:
    keys = [key for key in log.types if key != _NAME]
    if label is not None and label not in keys:
        hint = suggestion(label, keys) if keys else "They have none but their names."
        raise InputError(f"{log.name}: no trace has an attribute {quote(label)} for {option('label')}. {hint}")
    columns = {key: pl.Series(key, [trace.get(key) for trace in log.traces], pl.String) for key in keys}
    if label is not None:
        columns["label"] = columns.pop(label)
    typed = {key: text if key == "label" else _typed(text, log.types[key]) for key, text in columns.items()}
    return pl.DataFrame(typed) if typed else None


def _typed(text: pl.Series, types: set[str]) -> pl.Series:
    """An attribute as the type that its elements declare, if every value is of it."""
    typed = text
    if types <= {"int", "float"}:
        typed = text.cast(pl.Float64 if "float" in types else pl.Int64, strict=False)
    elif types == {"boolean"}:
        truths = {"true": True, "1": True, "false": False, "0": False}
        typed = text.str.to_lowercase().replace_strict(truths, default=None, return_dtype=pl.Boolean)
    elif types == {"date"}:
        with suppress(InputError):
            dates = parse_dates(text.drop_nulls(), None, str)
            typed = dates.clear(len(text)).scatter(text.is_not_null().arg_true(), dates)
    return typed if typed.count() == text.count() else text


def write(data: Sequences, file: BinaryIO, notes: list[str]) -> None:
    data = fitted(data, "xes", notes)
    assert data.alphabet is not None
    events = _elements(_NAME, data.alphabet.column())[data.values.astype(np.uint32)]
    if (times := element_times(data)) is not None:
        events += _elements(_TIME, times)
    traces = "  <trace>\n    " + _elements(_NAME, data.id_column(np.arange(len(data))))
    for column in () if data.attributes is None else data.attributes:
        if column.name == _NAME or not column.name.isprintable():
            notes.append(f"the attribute {quote(column.name)}")
        else:
            traces += _elements(column.name, column)
    file.write(_OPENING)
    write_lines(traces + joined("\n    <event>" + events + "</event>", data.offsets, "") + "\n  </trace>", file)
    file.write(b"</log>\n")


def _elements(key: str, values: pl.Series) -> pl.Series:
    """An attribute's element for each value, and nothing for a null."""
    dtype = values.dtype
    if dtype in (pl.Date, pl.Datetime):
        zone = "%:z" if getattr(dtype, "time_zone", None) else ""
        instants = values.cast(pl.Datetime) if dtype == pl.Date else values
        tag, text = "date", instants.dt.to_string(f"%Y-%m-%dT%H:%M:%S%.f{zone}")
    else:
        tag = "int" if dtype.is_integer() else "float" if dtype.is_float() else "string"
        tag, text = "boolean" if dtype == pl.Boolean else tag, values.cast(pl.String).str.replace_many(_ESCAPES)
    return (f'<{tag} key="{key.translate(str.maketrans(_ESCAPES))}" value="' + text + '"/>').fill_null("")
