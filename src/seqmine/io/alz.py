"""Sequence Analyzer's .alz files: a header, then a sequence a line, as numbers between commas or as bare letters.

The header gives the number of rows, their length and any alphabet. Its layout is not published, so any is accepted
that agrees with the rows.
"""

import re
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from seqmine.data.building import from_letters, from_numbers
from seqmine.data.ragged import Integers
from seqmine.data.sequences import Sequences, Source
from seqmine.data.texts import joined
from seqmine.errors import counted, listing, quote
from seqmine.io.capacity import fitted
from seqmine.io.numbered import LINE, Lines
from seqmine.io.options import ReadOptions
from seqmine.io.spelling import spelled, strings, write_lines

_FIELD = re.compile(r"[^\s,;]+")
_COUNT = re.compile(r"[1-9][0-9]{0,17}")


def read_content(path: Path, content: bytes, options: ReadOptions) -> Sequences:
    lines = Lines.of(path, content).filled()
    (count, length), others, rest = _header(lines)
    commas = rest.text.str.count_matches(",", literal=True).to_numpy().astype(np.int64)
    numeric = commas[-1] > 0 or (not others and (len(rest), 1) == (count, length))
    because = f"{lines.name} is a Sequence Analyzer file of {'numbers' if numeric else 'symbols'}"
    options.allow_only("input_format", "max_bytes", kind="numbers" if numeric else "symbols", because=because)
    sizes = commas + 1 if numeric else rest.text.str.len_chars().to_numpy().astype(np.int64)
    if (sizes[-length:] == count).sum() * count > (sizes[-count:] == length).sum() * length:
        count, length = length, count
    # Lines between the counts and the rows hold the alphabet, in which no symbol comes twice.
    start = 0 if numeric else max(len(rest) - count, 0)
    alphabet = _alphabet([*others, *_FIELD.findall(" ".join(rest.text[:start]))])
    if len(rest) - start != count or bool(alphabet) == numeric or len(set(alphabet)) < len(alphabet):
        below = counted(count, "row") if numeric else f"an alphabet and {counted(count, 'row')}"
        raise lines.error(
            0,
            f"the header calls for {below}, which the {counted(len(rest), 'line')} below the counts do not match. "
            "Correct the header, or check that the file is complete.",
        )
    rows, sizes = rest[start:], sizes[start:]
    rows.refuse(
        sizes != length,
        lambda row: f"the row has {counted(sizes[row], 'value')}, but the header says {length:,}. Correct either.",
    )
    offsets: Integers = np.arange(count + 1) * length
    source = Source(lines.name, ("Sequence Analyzer format",))
    if numeric:
        return from_numbers(rows.floats(rows.text.str.split(",").explode(), offsets), offsets, source=source)
    strays = rows.each(LINE.str.strip_chars_start(alphabet).str.head(1))
    rows.refuse(
        strays != "", lambda row: f"{quote(strays[row])} is not in the alphabet, {listing(alphabet)}. Correct either."
    )
    return from_letters(rows.text.str.join().item(), offsets, source=source)


def _header(lines: Lines) -> tuple[list[int], list[str], Lines]:
    """The first two whole numbers, the other fields of the lines down to theirs, and the lines after those."""
    counts: list[int] = []
    others = []
    for row, line in enumerate(lines.text[: min(len(lines) - 1, 4)]):
        for field in _FIELD.findall(line):
            if len(counts) < 2 and _COUNT.fullmatch(field):
                counts.append(int(field))
            else:
                others.append(field)
        if len(counts) == 2:
            return counts, others, lines[row + 1 :]
    raise lines.error(0, 'there is no header above the rows. Give their number and length, as in "252,256".')


def _alphabet(fields: list[str]) -> str:
    """The symbols, without the count of them that may come first."""
    symbols = "".join(fields[1:])
    return symbols if symbols and fields[0] == str(len(symbols)) else "".join(fields)


def write(data: Sequences, file: BinaryIO, notes: list[str]) -> None:
    data = fitted(data, "alz", notes)
    file.write(f"{len(data)},{data.common_length}\n".encode())
    if data.alphabet is None:
        write_lines(joined(spelled(data), data.offsets, ","), file)
    else:
        write_lines(pl.Series(["".join(data.alphabet.symbols), *strings(data)]), file)
