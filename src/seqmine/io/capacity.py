"""What each format can hold, and what becomes of the rest.

Values that do not fit are refused. Ids, times and attributes that do not fit are left out or mended, with a note.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import polars as pl

from seqmine.data.sequences import Kind, Sequences
from seqmine.data.times import Times
from seqmine.errors import InputError, listing, quote
from seqmine.io.formats import Format
from seqmine.io.table import distinct


@dataclass(frozen=True)
class _Capacity:
    """What one format holds.

    Attributes:
        kinds: The kinds of values.
        symbol: A pattern for a whole symbol, and the same in words.
        lengths: Whether sequences may be of any lengths, of any but 0, or all of one.
        channels: Whether numbers may have several channels.
        ids: If it keeps ids, a pattern for what they cannot contain.
        times: The sort of times that it keeps.
        attributes: The one attribute that it keeps, or None for all, and a pattern for what they cannot contain.
    """

    kinds: tuple[Kind, ...]
    symbol: tuple[str, str] = (r"[^\p{Cc}]*", "text with no control characters")
    lengths: Literal["any", "filled", "equal"] = "any"
    channels: bool = False
    ids: str | None = None
    times: Literal["whole", "dates"] | None = None
    attributes: tuple[str | None, str] | None = None


_WORD = (r"[^\s\p{Cc}]+", "words with no spaces")
_RESIDUE = (r"[A-Za-z*.-]", 'single letters, "*", "-" or "."')
_SPACE = r"[\s\p{Cc}]|^$"
_NOT_XML = r"\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff"
_DESCRIPTION = ("description", r"[\p{Cc}&&[^\t]]")

_CAPACITIES: dict[Format, _Capacity] = {
    "spmf": _Capacity(
        ("symbols", "itemsets"),
        (r"[^\s\p{Cc}](?:[^\p{Cc}]*[^\s\p{Cc}])?", "names of one line with no space at either end"),
        times="whole",
    ),
    "cspade": _Capacity(("symbols", "itemsets"), _WORD, "filled", ids=rf"{_SPACE}|^#", times="whole"),
    "lines": _Capacity(("symbols",), _WORD, "filled"),
    "xes": _Capacity(
        ("symbols",),
        (rf"[^{_NOT_XML}]*", "text with no control characters"),
        ids=rf"[{_NOT_XML}]|^$",
        times="dates",
        attributes=(None, rf"[{_NOT_XML}]"),
    ),
    "fasta": _Capacity(("symbols",), _RESIDUE, ids=_SPACE, attributes=_DESCRIPTION),
    "stockholm": _Capacity(("symbols",), _RESIDUE, "equal", ids=rf"{_SPACE}|^#|^//", attributes=_DESCRIPTION),
    "ts": _Capacity(("numbers",), lengths="filled", channels=True, attributes=("label", rf"{_SPACE}|:")),
    "ucr": _Capacity(("numbers",), lengths="filled", attributes=("label", rf'{_SPACE}|[",;|]|^#')),
    "npy": _Capacity(("numbers", "symbols"), lengths="equal", channels=True),
    "alz": _Capacity(("numbers", "symbols"), (r"[^\s\p{Cc},;]", 'single characters other than "," and ";"'), "equal"),
}


def fitted(data: Sequences, format: Format, notes: list[str]) -> Sequences:
    """As much of `data` as the format can hold. `notes` gains a phrase for each thing that is lost."""
    capacity = _CAPACITIES[format]
    if obstacle := _obstacle(data, capacity):
        raise refusal(data, format, obstacle)
    names = _ids(data, capacity, notes)
    times_kept = data.times is None or _sort_of(data.times) == capacity.times is not None
    if not times_kept:
        notes.append("times")
    if data.tied is not None and "itemsets" not in capacity.kinds:
        data = data.untied()
        if not times_kept:
            notes.append("which events were simultaneous")
    elif data.tied is not None and len(data.tied.codes) > len(data.values):
        notes.append("repeats of an item at one time")
    if data.channels:
        notes.append("the names of channels")
    attributes = _attributes(data, capacity, notes)
    return replace(data, names=names, times=data.times if times_kept else None, attributes=attributes)


def refusal(data: Sequences, format: Format, reason: str) -> InputError:
    others = [name for name, capacity in _CAPACITIES.items() if name != format and not _obstacle(data, capacity)]
    return InputError(
        f"{data.source.name} cannot be written as {format}: {reason}. "
        f"Write it as {', '.join([*others, 'csv'])} or parquet."
    )


def _obstacle(data: Sequences, capacity: _Capacity) -> str | None:
    """Why the values do not fit, if they do not."""
    if data.kind not in capacity.kinds and (data.tied is None or "symbols" not in capacity.kinds):
        return f"it holds {data.kind}, and that format only {' or '.join(capacity.kinds)}"
    if "itemsets" not in capacity.kinds:
        data = data.untied()
    if data.width > 1 and not capacity.channels:
        return f"it has {data.width} channels, and that format only one"
    if data.alphabet is not None:
        symbols, (pattern, allowed) = data.alphabet.column(), capacity.symbol
        if len(unfit := symbols.filter(~symbols.str.contains(f"^(?:{pattern})$"))):
            return f"it has the symbol {quote(unfit[0])}, and that format only {allowed}"
    if data.item_offsets is not None and (empty := np.flatnonzero(np.diff(data.item_offsets) == 0)).size:
        return f"that format has no empty itemsets, such as the one in {data.place(int(empty[0]))}"
    if capacity.lengths != "any" and not data.lengths.all():
        return f"the sequence {quote(data.id(int(data.lengths.argmin())))} is empty, and that format has no such thing"
    if capacity.lengths == "equal" and data.common_length is None:
        return f"its lengths run from {data.lengths.min():,} to {data.lengths.max():,}, and that format has only one"
    return None


def _sort_of(times: Times) -> str | None:
    if times.dated:
        return "dates"
    return "whole" if ((times.values % 1 == 0) & (np.abs(times.values) < 2.0**63)).all() else None


def _ids(data: Sequences, capacity: _Capacity, notes: list[str]) -> pl.Series | None:
    if data.names is None or (data.names == pl.Series(np.arange(len(data))).cast(pl.String)).all():
        return None
    if capacity.ids is None:
        notes.append("ids")
        return None
    names = _mended(data.names, capacity.ids, "ids", notes)
    return names if names.n_unique() == len(names) else pl.Series(distinct(names))


def _attributes(data: Sequences, capacity: _Capacity, notes: list[str]) -> pl.DataFrame | None:
    wanted, banned = capacity.attributes or ("", "")
    kept, lost = [], []
    for column in () if data.attributes is None else data.attributes:
        if not banned or wanted not in (None, column.name) or column.dtype.is_nested():
            lost.append(column.name)
        elif wanted is None and column.dtype != pl.String:
            kept.append(column)
        else:
            text = column.cast(pl.String)
            kept.append(_mended(text if wanted is None else text.fill_null(""), banned, quote(column.name), notes))
    if lost:
        notes.append(f"the attribute{'s' * (len(lost) > 1)} {listing(lost, most=5)}")
    return pl.DataFrame(kept) if kept else None


def _mended(texts: pl.Series, banned: str, noun: str, notes: list[str]) -> pl.Series:
    mended = texts.str.replace_all(banned, "_")
    for row in (mended != texts).arg_true()[:1]:
        notes.append(f"some characters of {noun} ({quote(texts[row])} is written {quote(mended[row])})")
    return mended
