"""The symbols of a collection, and their integer codes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Alphabet:
    """Distinct symbols, of any number. A symbol is text, and its code is its position here.

    >>> dna = Alphabet.of("GATTACA")
    >>> dna.symbols, dna.encode("TAG").tolist()
    (('A', 'C', 'G', 'T'), [3, 0, 2])

    Attributes:
        caseless: Whether these are residues in upper case, which a query may also write in lower case.
    """

    symbols: tuple[str, ...]
    caseless: bool = False

    @classmethod
    def of(cls, symbols: Iterable[str]) -> "Alphabet":
        """The sorted alphabet of the symbols given, so that codes do not depend on the order of the input."""
        return cls(tuple(sorted(set(symbols))))

    def __len__(self) -> int:
        return len(self.symbols)

    @property
    def dtype(self) -> type[np.integer[Any]]:
        """The type of the codes. There are only two, since each costs a compilation of every kernel."""
        return np.uint8 if len(self) <= 256 else np.int32

    @cached_property
    def codes(self) -> dict[str, int]:
        """The code of each symbol."""
        return {symbol: code for code, symbol in enumerate(self.symbols)}

    def extended(self, symbols: Iterable[str]) -> "Alphabet":
        """This alphabet, followed by those of `symbols` that it lacks. Existing codes keep their meaning."""
        more = tuple(symbol for symbol in dict.fromkeys(symbols) if symbol not in self.codes)
        return Alphabet(self.symbols + more, self.caseless) if more else self

    @cached_property
    def letters(self) -> bool:
        """Whether every symbol is one character, so that a sequence can be written without separators."""
        return all(len(symbol) == 1 for symbol in self.symbols)

    def column(self) -> "pl.Series":
        """The symbols in order of code, for a table."""
        import polars as pl

        return pl.Series(values=self.symbols, dtype=pl.String)

    def encode(self, symbols: Sequence[str]) -> NDArray[np.integer[Any]]:
        return np.fromiter(map(self.codes.__getitem__, symbols), self.dtype, len(symbols))

    def decode(self, codes: NDArray[np.integer[Any]]) -> list[str]:
        return [self.symbols[code] for code in codes.tolist()]
