"""SPMF's sequence databases: items between spaces, with -1 after each itemset and -2 after each sequence."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from seqmine.data.building import from_codes
from seqmine.data.ragged import Integers, part_of
from seqmine.data.sequences import Sequences, Source
from seqmine.data.texts import joined
from seqmine.data.times import Times
from seqmine.errors import option, quote
from seqmine.io.capacity import fitted
from seqmine.io.identifiers import numbered
from seqmine.io.numbered import LINE, Lines
from seqmine.io.options import ReadOptions
from seqmine.io.spelling import element_times, write_lines
from seqmine.io.words import Words, allow_items, as_kind

_STAMP = r"<[^<>]*>"
# Some of SPMF's miners take words for items. A word has a letter, which tells it from numbers run together.
_WORD = rf"-1|-2|{_STAMP}|[0-9]+|[^<>\[\]]*\pL[^<>\[\]]*"
# SPMF reads items as 32-bit integers.
_PLAIN = r"^[1-9][0-9]{0,8}$"


def read_content(path: Path, content: bytes, options: ReadOptions) -> Sequences:
    lines, account = Lines.of(path, content), ["SPMF format"]
    allow_items(options, f"{lines.name} is an SPMF file")
    words = Words.of(lines.filled(comments="#%@"))
    closing, ending, stamped = words.match("-1|-2"), words.match("-2"), words.match(_STAMP)
    words.lines.refuse(
        ~ending[words.offsets[1:] - 1],
        "the sequence does not end in -2. Check that the file is complete, "
        f"or pass {option('input_format', 'lines')} if it holds only items.",
    )
    words.refuse(~words.match(_WORD), "is not an item, a time such as <3>, -1 or -2. Correct or remove it.")
    at = np.flatnonzero(~(closing | stamped))
    # The last word is -2, so position -1 serves as the word before the first.
    fresh = (closing | stamped)[at - 1]
    if (words.match("-1") & np.roll(closing | stamped, 1)).any():
        account.append("skipped empty itemsets")
    codes, alphabet = words.items(at, _names(lines, words, account))
    times = _times(words, closing, stamped, at[fresh])[fresh.cumsum() - 1] if stamped.any() else None
    offsets = np.append(0, at.searchsorted(np.flatnonzero(ending)))
    source = Source(lines.name, tuple(account))
    items = from_codes(codes, offsets, alphabet, times=None if times is None else Times(times), source=source)
    return as_kind(items, fresh, options.kind, lambda item: words.lines.place(int(part_of(words.offsets, at[item]))))


def _names(lines: Lines, words: Words, account: list[str]) -> pl.Series | None:
    """The vocabulary, with the name in place of each item that a line @ITEM=number=name gives one."""
    if not (named := lines.where(LINE.str.starts_with("@ITEM="))):
        return None
    pairs = named.each(LINE.str.extract_groups(r"^@ITEM=\s*(?<item>[^=\s]+)\s*=\s*(?<name>.+)")).struct.unnest()
    named.refuse(pairs["name"].is_null(), "an item's name is written as in @ITEM=1=bread. Correct the line.")
    first = pairs["item"].is_first_distinct()
    named.refuse(
        ~first & pairs.to_struct().is_first_distinct(),
        lambda row: f"the item {quote(pairs['item'][row])} has another name above. Remove one of the two.",
    )
    items, names = pairs.filter(first & ~pl.col("item").is_in(["-1", "-2"]))
    account.append("names from @ITEM lines")
    # Numbering follows the order of the vocabulary, which must not be left to chance.
    order = words.vocabulary.arg_sort()
    marks = words.vocabulary.str.contains(f"^(?:-1|-2|{_STAMP})$")
    order = order.filter(~marks[order])
    renamed = numbered(words.vocabulary[order].replace(items, names), "names", account)
    return words.vocabulary.clone().scatter(order, renamed)


def _times(words: Words, closing: NDArray[np.bool_], stamped: NDArray[np.bool_], firsts: Integers) -> Integers:
    """The time of each itemset, given where its first item is."""
    words.refuse(stamped & ~np.roll(closing, 1), "is inside an itemset. Put -1 before it.")
    wrong = np.zeros_like(stamped)
    wrong[firsts] = ~stamped[firsts - 1]
    words.refuse(wrong, "starts an itemset with no time, but others have one. Put one such as <3> before it.")
    times = words.integers(firsts - 1, "a time", brackets="<>")
    sequences = words.match("-2").cumsum()[firsts]
    wrong[firsts[1:] - 1] = (times[1:] < times[:-1]) & (sequences[1:] == sequences[:-1])
    words.refuse(wrong, "is earlier than the time before it. Put the itemsets in order.")
    return times


def write(data: Sequences, file: BinaryIO, notes: list[str]) -> None:
    data = fitted(data, "spmf", notes)
    assert data.alphabet is not None
    symbols = data.alphabet.column()
    if symbols.str.contains(_PLAIN).all():
        numbers = symbols.cast(pl.Int64)
    else:
        numbers = pl.Series(np.arange(1, len(symbols) + 1))
        file.write(b"@CONVERTED_FROM_TEXT\n")
        write_lines("@ITEM=" + numbers.cast(pl.String) + "=" + symbols, file)
        file.write(b"@ITEM=-1=|\n")
    items = numbers.to_numpy()[data.values]
    if data.item_offsets is None:
        itemsets = pl.Series(items).cast(pl.String)
    else:
        # SPMF's miners count on items that rise as numbers, and codes rise as text.
        items = items[np.lexsort((items, part_of(data.item_offsets, np.arange(len(items)))))]
        itemsets = joined(pl.Series(items).cast(pl.String), data.item_offsets, " ")
    if (times := element_times(data)) is not None:
        itemsets = "<" + times.cast(pl.Int64).cast(pl.String) + "> " + itemsets
    write_lines(joined(itemsets + " -1 ", data.offsets, "") + "-2", file)
