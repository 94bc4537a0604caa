"""Sequences from timed events, some of which may share a time."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from seqmine.data.alphabet import Alphabet
from seqmine.data.building import from_codes
from seqmine.data.ragged import Integers
from seqmine.data.sequences import Sequences, Tied
from seqmine.data.times import Times

Ties = Literal["together", "order"]


def from_events(
    codes: NDArray[Any],
    offsets: Integers,
    alphabet: Alphabet,
    times: Times | None,
    ties: Ties | None = None,
    **parts: Any,
) -> Sequences:
    """Wrap events that are in order of sequence, then time, then the file.

    Events of one sequence at one time become one itemset, unless `ties` is "order". With no ties they are symbols.
    """
    data = from_codes(codes, offsets, alphabet, times=times, **parts)
    if times is None or ties == "order" or not len(codes):
        return data
    fresh = np.ones(len(codes) + 1, bool)
    fresh[1:-1] = times.values[1:] != times.values[:-1]
    fresh[offsets] = True
    return data if fresh.all() else grouped(data, fresh)


def grouped(events: Sequences, fresh: NDArray[np.bool_]) -> Sequences:
    """Symbols as itemsets, of which a new one begins at each event that is `fresh`. One more flag closes the last."""
    assert events.alphabet is not None
    edges, size = np.flatnonzero(fresh), len(events.alphabet)
    # One key holds an event's itemset and its item, so a single sort orders the items within every itemset.
    keys = (fresh[:-1].cumsum() - 1) * size + events.values
    keys.sort()
    kept = np.append(True, keys[1:] != keys[:-1])
    return replace(
        events,
        values=(keys[kept] % size).astype(events.values.dtype),
        offsets=edges.searchsorted(events.offsets),
        item_offsets=edges if kept.all() else np.append(0, kept.cumsum())[edges],
        times=events.times and replace(events.times, values=events.times.values[edges[:-1]]),
        tied=Tied(events.values, edges),
    )
