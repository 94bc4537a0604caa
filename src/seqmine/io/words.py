"""What the formats of items between spaces share: SPMF, cSPADE and plain lines.

Each distinct word is examined once. All else is arithmetic on the words' codes.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from seqmine.data.alphabet import Alphabet
from seqmine.data.events import grouped
from seqmine.data.ragged import Integers, offsets_of
from seqmine.data.sequences import Kind, Sequences
from seqmine.errors import InputError, option, quote
from seqmine.io.numbered import LINE, Lines
from seqmine.io.options import ReadOptions


@dataclass(frozen=True, eq=False)
class Words:
    """The words of line `i` are `codes[offsets[i] : offsets[i + 1]]`, as positions in `vocabulary`."""

    lines: Lines
    vocabulary: pl.Series
    codes: NDArray[Any]
    offsets: Integers

    @classmethod
    def of(cls, lines: Lines) -> "Words":
        uneven = lines.each(LINE.str.contains(r"[\s&&[^ ]]|  ").any()).item()
        split = lines.each((LINE.str.replace_all(r"\s+", " ") if uneven else LINE).str.split(" "))
        words = split.explode().to_frame().lazy()
        vocabulary = words.unique().collect().to_series()
        codes = words.select(pl.first().cast(pl.Enum(vocabulary)).to_physical()).collect().to_series()
        return cls(lines, vocabulary, codes.to_numpy().astype(np.intp), offsets_of(split.list.len().to_numpy()))

    def match(self, pattern: str) -> NDArray[np.bool_]:
        """Whether each word is, as a whole, of this pattern."""
        return self.vocabulary.str.contains(f"^(?:{pattern})$").to_numpy()[self.codes]

    def integers(self, at: Integers, what: str, brackets: str = "") -> Integers:
        """The words at these positions as whole numbers."""
        numbers = self.vocabulary.str.strip_chars(brackets).cast(pl.Int64, strict=False)[self.codes[at]]
        if numbers.has_nulls():
            wrong = np.isin(np.arange(len(self.codes)), at[numbers.is_null().to_numpy()])
            self.refuse(wrong, f"is not a whole number, as {what} must be. Correct it.")
        return numbers.to_numpy()

    def items(self, at: NDArray[Any] | slice, names: pl.Series | None = None) -> tuple[NDArray[Any], Alphabet]:
        """Some of the words as symbols. `names` stands for the vocabulary, where items go by other names."""
        codes, names = self.codes[at], self.vocabulary if names is None else names
        used = np.flatnonzero(np.bincount(codes))
        used = used[names[used].arg_sort().to_numpy()]
        alphabet = Alphabet(tuple(names[used].to_list()))
        ranks = np.zeros(len(names), alphabet.dtype)
        ranks[used] = np.arange(len(used))
        return ranks[codes], alphabet

    def refuse(self, wrong: NDArray[np.bool_], message: str) -> None:
        """Stop at the first word that is `wrong`."""
        self.lines.refuse(wrong, lambda at: f"{quote(self.vocabulary[int(self.codes[at])])} {message}", self.offsets)


def allow_items(options: ReadOptions, because: str) -> None:
    kind: Kind = "itemsets" if options.kind == "itemsets" else "symbols"
    options.allow_only("input_format", "max_bytes", kind=kind, because=because)


def as_kind(
    items: Sequences, fresh: NDArray[np.bool_], kind: Kind | None, place: Callable[[int], str] | None = None
) -> Sequences:
    """Itemsets, of which one begins at each item that is `fresh`, or symbols if none has more than one item."""
    fresh = np.append(fresh, True)
    if fresh.all():
        return replace(items, item_offsets=np.arange(len(fresh))) if kind == "itemsets" else items
    if kind == "symbols" and place:
        raise InputError(
            f"{place(int(fresh.argmin()))}: an itemset has several items, so {option('kind', kind)} does not apply. "
            "Leave it out."
        )
    # The file gives these as sets, so the order of their items means nothing.
    return replace(grouped(items, fresh), tied=None)
