"""Arrays, lists and dicts as sequences."""

from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqmine.data.building import from_itemsets, from_letters, from_numbers, from_symbols
from seqmine.data.ragged import offsets_of
from seqmine.data.sequences import Kind, Sequences, Source
from seqmine.errors import InputError, counted, option, quote


def read_object(value: Any, kind: Kind | None, source: Source) -> Sequences:
    """Read a collection of sequences, or a single series of numbers."""
    parts: dict[str, Any] = {"source": source}
    if isinstance(value, Mapping):
        import polars as pl

        parts["names"] = pl.Series(values=[str(id) for id in value], dtype=pl.String)
        value = list(value.values())
    elif hasattr(value, "__array__"):
        value = _as_array(value)
        if value.dtype.kind in "biuf" and kind in (None, "numbers"):
            return _from_array(value, source)
        if value.dtype.kind in "mM":
            raise InputError(f"{source.name} holds dates or durations. Give the values that were measured at them.")
        value = value.tolist()
    if not _is_list(value) or isinstance(value, AbstractSet):
        raise InputError(
            f"{source.name} is of type {type(value).__name__}. Give a file, a data frame, an array, a list or a dict."
        )
    sequences = list(value)
    if "names" not in parts and any(isinstance(first, Number) for first in sequences[:100]):
        sequences, kind = [sequences], kind or "numbers"
    ids = parts.get("names", range(len(sequences)))
    for id, sequence in zip(ids, sequences, strict=True):
        if not (_is_list(sequence) or isinstance(sequence, str)):
            raise InputError(
                f"{source.name}, sequence {quote(id)}: a {type(sequence).__name__} is not a list or a str."
            )
    return _from_lists(sequences, ids, kind or _kind_of(sequences), parts)


def _as_array(value: Any) -> NDArray[Any]:
    if isinstance(value, np.ma.MaskedArray):
        value = np.ma.filled(value.astype(np.float64), np.nan)
    return np.asarray(value)


def _is_list(value: object) -> bool:
    if isinstance(value, str | bytes | Mapping):
        return False
    return isinstance(value, Sequence | AbstractSet) or (hasattr(value, "__array__") and np.ndim(value) > 0)


def _from_array(array: NDArray[Any], source: Source) -> Sequences:
    if not 1 <= array.ndim <= 3:
        raise InputError(
            f"{source.name} has {array.ndim} dimensions. Give 1 (one series), 2 (a series a row) "
            "or 3 (series by time by channel)."
        )
    count, length = (1, len(array)) if array.ndim == 1 else array.shape[:2]
    width = array.shape[2] if array.ndim == 3 else 1
    return from_numbers(array.reshape(count * length, width), np.arange(count + 1) * length, source=source)


def _kind_of(sequences: list[Any]) -> Kind:
    """The kind that the first element of the first sequence with any suggests."""
    for sequence in sequences:
        for element in sequence:
            if isinstance(element, str):
                return "symbols"
            if isinstance(element, AbstractSet) or (_is_list(element) and any(isinstance(i, str) for i in element)):
                return "itemsets"
            if element is not None:
                return "numbers"
    return "symbols" if sequences and isinstance(sequences[0], str) else "numbers"


def _from_lists(sequences: list[Any], ids: Any, kind: Kind, parts: dict[str, Any]) -> Sequences:
    places = (f"{parts['source'].name}, sequence {quote(id)}" for id in ids)
    if kind == "numbers":
        series = [_numbers(sequence, place) for sequence, place in zip(sequences, places, strict=True)]
        for id, one in zip(ids, series, strict=True):
            if one.shape[1] != series[0].shape[1]:
                raise InputError(
                    f"{parts['source'].name}, sequence {quote(id)} has {counted(one.shape[1], 'channel')}, "
                    f"but the first has {series[0].shape[1]}. All need the same channels."
                )
        return from_numbers(np.concatenate(series or [np.empty(0)]), offsets_of([len(s) for s in series]), **parts)
    if kind == "itemsets":
        itemsets = [
            [_symbols(items if _is_list(items) else [items], place) for items in sequence]
            for sequence, place in zip(sequences, places, strict=True)
        ]
        return from_itemsets(itemsets, **parts)
    if all(isinstance(sequence, str) for sequence in sequences):
        return from_letters("".join(sequences), offsets_of([len(s) for s in sequences]), **parts)
    return from_symbols([_symbols(s, place) for s, place in zip(sequences, places, strict=True)], **parts)


def _numbers(sequence: Any, place: str) -> NDArray[Any]:
    """One series, as elements by channels."""
    if not len(sequence):
        raise InputError(f"{place} is empty. A series needs at least one number.")
    try:
        array = _as_array(sequence)
        if array.dtype.kind == "O" and not any(isinstance(v, str) for v in array.flat):
            array = array.astype(np.float64)
        if array.dtype.kind in "biuf" and array.ndim in (1, 2):
            return array.reshape(len(array), -1)
    except (TypeError, ValueError, OverflowError):
        pass
    for position, element in enumerate(sequence):
        for value in element if _is_list(element) else [element]:
            if value is not None and (not isinstance(value, Number) or isinstance(value, complex)):
                raise InputError(
                    f"{place}, position {position}: {quote(value)} is not a number. "
                    f"Correct it, write None for a gap, or pass {option('kind', 'symbols')}."
                )
    raise InputError(f"{place} is not a series: each element must be a number, or one number for each channel.")


def _symbols(sequence: Any, place: str) -> list[str]:
    symbols = list(sequence)
    for kind in set(map(type, symbols)):
        if not issubclass(kind, str | int | np.integer):
            odd = next(symbol for symbol in symbols if type(symbol) is kind)
            raise InputError(f"{place}: {quote(odd)} is not a symbol. Symbols are text or whole numbers.")
    return list(map(str, symbols))
