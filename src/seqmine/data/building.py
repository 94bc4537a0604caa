"""Checked constructors of `Sequences`. Every reader ends in one of these, so kernels can trust what they are given."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seqmine.compute.blocks import run_blocks, slices
from seqmine.data.alphabet import Alphabet
from seqmine.data.ragged import Integers, offsets_of
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, quote

# Squares, and their sums over any length, must stay finite.
LARGEST = 1e100
_CHECKED_AT_ONCE = 1 << 21
_IN_CACHE = 1 << 18


def from_numbers(values: NDArray[Any], offsets: Integers, **parts: Any) -> Sequences:
    """Wrap numbers, given flat or as elements by channels. Contiguous float32 and float64 are not copied.

    `parts` are the other fields of `Sequences`.
    """
    dtype = values.dtype if values.dtype in (np.float32, np.float64) else np.float64
    values = np.ascontiguousarray(values[:, None] if values.ndim == 1 else values, dtype)
    data = _checked(Sequences(values, offsets, **parts))
    if not values.size:
        raise InputError(f"{data.source.name} holds no values.")
    blocks = slices(0, values.size, _CHECKED_AT_ONCE)
    missing = sum(run_blocks(lambda block: _count_gaps(data, block), blocks, "Checking values"))
    return replace(data, missing=missing) if missing else data


def from_codes(codes: NDArray[Any], offsets: Integers, alphabet: Alphabet, **parts: Any) -> Sequences:
    """Wrap symbols that are already encoded."""
    return _checked(Sequences(np.ascontiguousarray(codes, alphabet.dtype), offsets, alphabet=alphabet, **parts))


def from_letters(text: str, offsets: Integers, **parts: Any) -> Sequences:
    """Encode sequences whose symbols are single characters, given end to end."""
    if text.isascii():
        points: NDArray[Any] = np.frombuffer(text.encode(), np.uint8)
    else:
        points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    seen = np.zeros(int(points.max(initial=0)) + 1, bool)
    seen[points] = True
    alphabet = Alphabet(tuple(map(chr, np.flatnonzero(seen))))
    return from_codes((seen.cumsum() - 1).astype(alphabet.dtype)[points], offsets, alphabet, **parts)


def from_symbols(sequences: Sequence[Sequence[str]], **parts: Any) -> Sequences:
    """Encode lists of symbols."""
    symbols = list(chain.from_iterable(sequences))
    alphabet = Alphabet.of(symbols)
    return from_codes(alphabet.encode(symbols), offsets_of([len(s) for s in sequences]), alphabet, **parts)


def from_itemsets(sequences: Sequence[Sequence[Sequence[str]]], **parts: Any) -> Sequences:
    """Encode lists of itemsets. An item that is repeated within an itemset counts once."""
    itemsets = from_symbols([sorted(set(items)) for sequence in sequences for items in sequence] or [[]])
    offsets = offsets_of([len(s) for s in sequences])
    item_offsets = itemsets.offsets[: offsets[-1] + 1]
    return _checked(Sequences(itemsets.values, offsets, item_offsets, itemsets.alphabet, **parts))


def _checked(data: Sequences) -> Sequences:
    if not len(data):
        raise InputError(f"{data.source.name} holds no sequences.")
    if data.names is not None and data.names.n_unique() < len(data):
        twice = data.names.filter(data.names.is_duplicated())[0]
        raise InputError(f"{data.source.name}: the id {quote(twice)} names more than one sequence. Ids must differ.")
    return data


def _count_gaps(data: Sequences, block: slice) -> int:
    gaps, flat = 0, data.values.reshape(-1)
    for part in slices(block.start, block.stop, _IN_CACHE):
        values = flat[part]
        # Both comparisons fail on a NaN, so clean data takes only these two passes.
        if float(values.min()) >= -LARGEST and float(values.max()) <= LARGEST:
            continue
        if (wild := np.abs(values, dtype=np.float64) > LARGEST).any():
            at = part.start + int(wild.argmax())
            cause = "is not a finite number" if np.isinf(flat[at]) else f"is beyond the limit of {LARGEST:g}"
            raise InputError(f"{data.place(at // data.width)}: {flat[at]} {cause}. Correct it, or make it a gap (NaN).")
        gaps += int(np.isnan(values).sum())
    return gaps
