"""`Table`: the cells of a file or a data frame, before any column has a role."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import polars as pl

from seqmine.data.ragged import Integers
from seqmine.data.sequences import Source
from seqmine.errors import InputError, listing, option, quote, suggestion
from seqmine.io.options import Decimal


@dataclass(frozen=True, eq=False)
class Table:
    """Columns go by position, since names may be missing or repeated, and Polars takes some for patterns.

    Attributes:
        name: What messages call the table.
        stem: The id of its sequence, if it holds one that has no other.
        columns: The cells: text, or numbers and times where the source has them already.
        titles: The header's cells, which are empty where it has none.
        headed: Whether there is a header.
        locate: Where a row is in the source, such as "line 14".
        widths: How many cells each row has, where rows can stop short.
        verbatim: The same table with every cell as it was written, where some have been turned into numbers.
        decimal: The decimal mark, if it is known.
        points_may_group: Whether the source is of a sort that writes a thousand as 1.000.
        stores_numbers: Whether text that parses as it stands spells a stored number, to which no decimal mark applies.
            Text that was typed, and would pass for such a number, then ends in a space.
        account: What has been done in reading it. Each step adds its phrases.
    """

    name: str
    stem: str
    columns: Sequence[pl.Series]
    titles: Sequence[str]
    headed: bool
    locate: Callable[[int], str]
    widths: Callable[[], Integers] | None = None
    verbatim: Callable[[], "Table"] | None = None
    decimal: Decimal | None = None
    points_may_group: bool = False
    stores_numbers: bool = False
    account: list[str] = field(default_factory=list)

    @property
    def height(self) -> int:
        return len(self.columns[0])

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each column."""
        return distinct(title or unnamed(at) for at, title in enumerate(self.titles))

    def place(self, row: int, column: int) -> str:
        return f"{self.name}, {self.locate(row)}, column {quote(self.names[column])}"

    def listing(self, columns: Iterable[int]) -> str:
        return listing([self.names[column] for column in columns], most=5)

    def note(self, what: str, columns: Sequence[int]) -> None:
        """Add to the account what these columns, if there are any, were used for."""
        if columns:
            self.account.append(f"{what} {self.listing(columns)}")

    @property
    def source(self) -> Source:
        return Source(self.name, tuple(self.account))

    def ids(self, columns: Sequence[int]) -> pl.Series:
        """Each row's id. The parts of one that is spread over several columns are joined by commas."""
        return pl.select(pl.concat_str([self.filled(column, "id") for column in columns], separator=","))[:, 0].alias(
            ""
        )

    def filled(self, column: int, role: str) -> pl.Series:
        """A column that no row may leave empty, as text. `role` is also the option that names it."""
        cells = trimmed(spelled(self.written(column)))
        if cells.has_nulls():
            raise InputError(
                f"{self.place(cells.is_null().arg_true()[0], column)}: the {role} is missing. "
                f"Fill it in, remove the row, or pass another {option(role)}."
            )
        return cells

    def text(self, column: int) -> pl.Series:
        """A column as text without stray spaces, and null where it is empty."""
        return trimmed(self.spelled(column))

    def spelled(self, column: int) -> pl.Series:
        """A column as text."""
        return spelled(self.plain(column))

    def written(self, column: int) -> pl.Series:
        """A column as the source has it, in which 1.10 is not 1.1."""
        return (self if self.columns[column].dtype == pl.String else self._verbatim).plain(column)

    @cached_property
    def _verbatim(self) -> "Table":
        return self.verbatim() if self.verbatim else self

    def plain(self, column: int) -> pl.Series:
        """A column whose cells each hold one value."""
        cells = self.columns[column]
        if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
            raise InputError(
                f"{self.name}, column {quote(self.names[column])} holds values of type {cells.dtype.base_type()}. "
                "Give each number or symbol a cell of its own."
            )
        return cells

    def find(self, name: str, asked_by: str) -> int:
        """The column that the option `asked_by` names."""
        found = self._matches(str(name))
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"{self.name}: {option(asked_by, name)} may mean {self.listing(found)}. Spell it exactly.")
        raise InputError(
            f"{self.name} has no column {quote(name)} for {option(asked_by)}. {suggestion(str(name), self.names)}"
        )

    def pick(self, wanted: str | Sequence[str], asked_by: str) -> list[int]:
        """The columns in a list of names and ranges, or in one text of them with commas between."""
        if not isinstance(wanted, Iterable) or isinstance(wanted, str):
            wanted = [wanted] if self._matches(str(wanted)) else str(wanted).split(",")
        picked = [column for part in wanted for column in self._range(str(part), asked_by)]
        if not picked:
            raise InputError(f"{option(asked_by)} names no column. {suggestion('', self.names)}")
        if twice := [column for column, count in Counter(picked).items() if count > 1]:
            raise InputError(f"{self.name}: {option(asked_by)} names {self.listing(twice)} twice. Name each once.")
        return picked

    def _range(self, part: str, asked_by: str) -> Sequence[int]:
        # Names can hold colons themselves, as in "00:00:23:30", so every colon is tried.
        cuts = [(part[:at], part[at + 1 :]) for at, character in enumerate(part) if character == ":"]
        if not cuts or self._matches(part):
            return [self.find(part, asked_by)]
        ends = max(cuts, key=lambda ends: sum(bool(self._matches(end)) for end in ends))
        first = self.find(ends[0], asked_by) if ends[0] else 0
        last = self.find(ends[1], asked_by) if ends[1] else len(self.columns) - 1
        return range(first, last + 1) if first <= last else range(first, last - 1, -1)

    def _matches(self, name: str) -> list[int]:
        near = self._by_key.get(key(name), [])
        return [column for column in near if self.names[column] == name.strip()] or near

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        columns: dict[str, list[int]] = {}
        for column, name in enumerate(self.names):
            columns.setdefault(key(name), []).append(column)
        return columns


def stem_of(path: Path) -> str:
    """A file's name without its extension, or its two if it is gzipped."""
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def unnamed(column: int) -> str:
    """The name of a column that the header does not name."""
    return f"column_{column + 1}"


def key(name: str) -> str:
    """A column's name, whatever its case and stray spaces."""
    return " ".join(name.split()).casefold()


def distinct(names: Iterable[str]) -> list[str]:
    """Number the names that have come before.

    >>> distinct(["a", "a", "a_2"])
    ['a', 'a_3', 'a_2']
    """
    result = list(names)
    taken, copies = set(result), Counter[str]()
    for at, name in enumerate(result):
        copies[name] += 1
        if copies[name] > 1:
            while f"{name}_{copies[name]}" in taken:
                copies[name] += 1
            result[at] = f"{name}_{copies[name]}"
            taken.add(result[at])
    return result


def is_list(cells: pl.Series) -> bool:
    return isinstance(cells.dtype, pl.List | pl.Array)


def spelled(cells: pl.Series) -> pl.Series:
    """Cells as text. Spreadsheets and pandas hold whole numbers as floats, so 7.0 is spelled 7."""
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cells.cast(pl.String)


def trimmed(cells: pl.Series) -> pl.Series:
    """Text without stray spaces, with one spelling of what looks the same, and null where nothing is there."""
    text = pl.first().str.strip_chars().str.normalize("NFC").str.replace_all("\u00a0", " ", literal=True)
    return evaluate(cells, pl.when(text != "").then(text))


def evaluate(cells: pl.Series, expression: pl.Expr) -> pl.Series:
    """An expression over `pl.first()`. A lazy query runs on all cores, where a method of the series takes one."""
    return cells.to_frame().lazy().select(expression).collect().to_series()
