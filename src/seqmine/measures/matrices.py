"""A cost or a score for each pair of symbols, in the forms that users give one."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from seqmine.data.alphabet import Alphabet
from seqmine.data.ragged import Floats
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, LimitError, listing, option, printable, quote, suggestion
from seqmine.files import expanded

MOST_SYMBOLS = 5000


@dataclass(frozen=True, eq=False)
class SymbolMatrix:
    """Rows are the query's symbols. Without `symbols`, both sides follow the data's alphabet in sorted order."""

    symbols: tuple[str, ...] | None
    values: Floats

    @property
    def symmetric(self) -> bool:
        return bool((self.values == self.values.T).all())

    def over(self, alphabet: Alphabet, name: str) -> Floats:
        """The matrix by the codes of an alphabet, all of which it must have."""
        symbols = self.symbols or tuple(
            sorted(alphabet.symbols, key=int if all(map(str.isdecimal, alphabet.symbols)) else None)
        )
        if len(symbols) != len(self.values):
            raise InputError(
                f"{option(name)} has {len(self.values)} rows and no labels, but there are {len(symbols)} symbols: "
                f"{listing(symbols)}. Give it as a dict of dicts, or with a row and a column for each in that order."
            )
        places = {symbol: place for place, symbol in enumerate(symbols)}
        if absent := [symbol for symbol in alphabet.symbols if symbol not in places]:
            raise InputError(f"{option(name)} has nothing for {listing(absent)}. It covers {listing(symbols)}.")
        order = [places[symbol] for symbol in alphabet.symbols]
        return self.values[np.ix_(order, order)]


def symbol_matrix(given: Any, name: str, *, of_costs: bool) -> SymbolMatrix:
    """From a file, a dict of dicts or by pairs, a labelled data frame, or bare rows. Costs cannot be negative."""
    try:
        if isinstance(given, str | os.PathLike):
            given = _from_file(expanded(given))
        elif type(given).__name__ == "DataFrame":
            given = _from_frame(given)
        if isinstance(given, Mapping):
            matrix = _from_mapping(given, name, of_costs)
        else:
            # Biopython's matrices, and those of scoring-matrices, carry their symbols.
            matrix = SymbolMatrix(tuple(getattr(given, "alphabet", ())) or None, np.array(given, float))
    except InputError:
        raise
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError):
        matrix = SymbolMatrix(None, np.empty(0))
    values = matrix.values
    if values.ndim != 2 or not len(values) == values.shape[1] > 0 or not (np.abs(values) < 1e100).all():
        raise InputError(
            f"{option(name)} is not a square matrix of finite numbers. Give a file, a dict of dicts, or rows."
        )
    if of_costs and values.min() < 0:
        raise InputError(f"{option(name)} has a cost below zero. For scores, where higher is closer, use scoring.")
    return matrix


def by_rank(order: Sequence[object], name: str) -> SymbolMatrix:
    """Two symbols cost the number of places between them."""
    symbols = tuple(str(symbol).strip() for symbol in order)
    if len(set(symbols)) < len(symbols):
        raise InputError(f"{option(name)} lists a symbol twice. Give each once, in order.")
    check_size(len(symbols))
    ranks = np.arange(len(symbols), dtype=float)
    return SymbolMatrix(symbols, np.abs(ranks[:, None] - ranks))


def by_rates(population: Sequence[Sequences], size: int) -> Floats:
    """Symbols that often follow each other are cheap to exchange: 2 - P(a, then b) - P(b, then a)."""
    check_size(size)
    counts = np.zeros(size * size)
    for data in population:
        within = np.ones(len(data.values) + 1, bool)
        within[data.offsets] = False
        steps = data.values[:-1].astype(np.int64) * size + data.values[1:]
        counts += np.bincount(steps[within[1:-1]], minlength=size * size)
    rates = counts.reshape(size, size) / np.maximum(counts.reshape(size, size).sum(axis=1, keepdims=True), 1)
    return (2 - (rates + rates.T)) * ~np.eye(size, dtype=bool)


@cache
def built_in(name: str) -> SymbolMatrix:
    from scoring_matrices import ScoringMatrix

    if name.upper() not in ScoringMatrix.BUILTIN_MATRICES:
        hint = suggestion(name, ["BLOSUM62", "PAM250", "NUC.4.4", *sorted(ScoringMatrix.BUILTIN_MATRICES)])
        raise InputError(f"{option('matrix')} is {quote(name)}, which is neither a file nor a built-in matrix. {hint}")
    matrix = ScoringMatrix.from_name(name.upper())
    # The library keeps float32, in which the published decimals are not exact.
    return SymbolMatrix(tuple(matrix.alphabet), np.array(matrix, np.float64).round(5))


def check_size(symbols: int) -> None:
    if symbols > MOST_SYMBOLS:
        raise LimitError(
            f"A matrix over {symbols:,} symbols is too large; the limit is {MOST_SYMBOLS:,}. Use plain costs."
        )


def _from_frame(frame: Any) -> dict[Any, dict[Any, Any]]:
    """Rows are labelled by a first column that is extra, by a pandas index, or else as the columns are."""
    columns, rows = list(frame.columns), frame.to_numpy().tolist()
    if len(columns) > len(rows):
        return {row[0]: dict(zip(columns[1:], row[1:], strict=True)) for row in rows}
    labels = list(getattr(frame, "index", ()))
    labels = labels if set(map(str, labels)) == set(map(str, columns)) else columns
    return {label: dict(zip(columns, row, strict=True)) for label, row in zip(labels, rows, strict=True)}


def _from_mapping(given: Mapping[Any, Any], name: str, of_costs: bool) -> SymbolMatrix:
    """A pair that is left out takes its mirror image's value, and a symbol costs nothing against itself."""
    nested = all(isinstance(row, Mapping) for row in given.values())
    pairs = {(a, b): value for a, row in given.items() for b, value in row.items()} if nested else given
    cells = {(str(a), str(b)): float(value) for (a, b), value in pairs.items()}
    symbols = tuple(dict.fromkeys(symbol for pair in cells for symbol in pair))
    cells = {(a, a): 0.0 for a in symbols if of_costs} | {(b, a): value for (a, b), value in cells.items()} | cells
    try:
        return SymbolMatrix(symbols, np.array([[cells[a, b] for b in symbols] for a in symbols]))
    except KeyError as absent:
        raise InputError(f"{option(name)} has nothing for the pair {listing(absent.args[0])}. Add it.") from None


def _from_file(path: Path) -> dict[str, dict[str, float]]:
    """NCBI's layout, or a table: a header of symbols, and then a row for each with the symbol first."""
    import csv

    from seqmine.io.reading import unreadable
    from seqmine.io.text import read_text

    try:
        lines = read_text(path).decode().split("\n")
    except OSError as error:
        raise unreadable(path, error) from None
    numbered = [
        (n, line) for n, line in enumerate(lines, 1) if line.strip(" \t,;") and not line.lstrip().startswith("#")
    ]
    separator = next((mark for mark in ";\t," if numbered and mark in numbered[-1][1]), None)
    rows = [
        (
            n,
            [
                cell.strip()
                for cell in (next(csv.reader([line], delimiter=separator)) if separator else line.split())
                if cell.strip()
            ],
        )
        for n, line in numbered
    ]
    matrix, count = {}, len(rows[-1][1]) - 1 if rows else 0
    if len(rows) <= count or not 0 < count <= len(rows[-count - 1][1]):
        raise InputError(
            f"{printable(path.name)} is not a matrix. It needs a header of symbols, and a labelled row for each."
        )
    header = rows[-count - 1][1][-count:]
    for number, (symbol, *cells) in rows[-count:]:
        if len(cells) != count or not all(re.fullmatch(r"[-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?", cell) for cell in cells):
            raise InputError(f"{printable(path.name)}, line {number}: a row needs a symbol and then {count} numbers.")
        if symbol not in header or symbol in matrix:
            raise InputError(
                f"{printable(path.name)}, line {number}: {quote(symbol)} fits no column. Give a full, square table."
            )
        matrix[symbol] = {other: float(cell.replace(",", ".")) for other, cell in zip(header, cells, strict=True)}
    return matrix
