"""`Result`: what every verb returns."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from seqmine.errors import InputError, printable, quote, suggestion
from seqmine.files import write_whole

if TYPE_CHECKING:
    import polars as pl
    from plotly.graph_objects import Figure


class Tables(Mapping[str, "pl.DataFrame"]):
    """A result's tables by name, the main one first. Each is made when it is first asked for."""

    def __init__(self, makers: Mapping[str, Callable[[], pl.DataFrame]]) -> None:
        self._makers = makers
        self._made: dict[str, pl.DataFrame] = {}

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self._made:
            self._made[name] = self._makers[name]()
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        return name in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)


class Result:
    """A table, with a figure and an account of how it was reached.

    Attributes:
        tables: The main table and any others, by name. The others are also attributes, such as `.candidates`.
        summary: A sentence or two on what was found, and on anything left out.
        stats: The work done and anything left out, as numbers.
        settings: The options of the call: `verb(data, **result.settings)` runs it again.
    """

    def __init__(
        self,
        tables: Mapping[str, Callable[[], pl.DataFrame]],
        figure: Callable[[], Figure] | Mapping[str, Callable[[], Figure]],
        summary: str,
        stats: dict[str, Any],
        text: Callable[[], str] | None = None,
        **extras: Any,
    ) -> None:
        self.tables, self.summary, self.stats = Tables(tables), summary, stats
        self.settings: dict[str, Any] = {}
        self._figures = figure if isinstance(figure, Mapping) else {"main": figure}
        self._text, self._extras = text, extras

    @property
    def table(self) -> pl.DataFrame:
        """The main table, as a Polars data frame."""
        return self.tables[next(iter(self.tables))]

    @property
    def text(self) -> str | None:
        """The result written out for reading, where that says more than its table does, as for an alignment."""
        return None if self._text is None else self._text()

    def to_pandas(self) -> Any:
        """The main table, as a pandas data frame."""
        try:
            return self.table.to_pandas()
        except ImportError:
            raise InputError("to_pandas needs two more packages. Run: pip install pandas pyarrow") from None

    @property
    def figures(self) -> tuple[str, ...]:
        """The names that `plot` takes, the main one first."""
        return tuple(self._figures)

    def plot(self, figure: str | None = None) -> Figure:
        """The result's main figure or another of its `figures`, for Plotly to show or restyle."""
        if figure is not None and figure not in self._figures:
            raise InputError(f"This result has no figure called {quote(figure)}. {suggestion(figure, self.figures)}")
        return self._figures[figure or self.figures[0]]()

    def save(self, path: str | os.PathLike[str], table: str | None = None) -> None:
        """Write a table, a report with the figure (.html), the matrix (.npy) or the text (.txt), as the name says.

        Args:
            path: The file to write. A table can be .csv, .tsv, .xlsx, .parquet, .arrow, .json or .jsonl.
            table: The name of the table, if not the main one.
        """
        from seqmine.io.writing import TABLE_FORMATS, format_of, save_table

        form = format_of(
            Path(path), (*TABLE_FORMATS, "html", *["npy"] * ("matrix" in self._extras), *["txt"] * bool(self._text))
        )
        if form in TABLE_FORMATS:
            save_table(self.named_table(table), Path(path), form)
            return
        with write_whole(path) as file:
            if form == "npy":
                np.save(file, self.matrix)
            elif form == "txt":
                file.write(f"{self.text}\n".encode())
            else:
                from seqmine.results.report import report_page

                facts = {"Settings": self.settings, "Work done": self.stats}
                file.write(report_page(self.summary, self.plot(), self.text, self.named_table(table), facts).encode())

    def named_table(self, name: str | None) -> pl.DataFrame:
        """The table with this name, or the main one."""
        if name is not None and name not in self.tables:
            raise InputError(f"This result has no table called {quote(name)}. {suggestion(name, self.tables)}")
        return self.table if name is None else self.tables[name]

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):
            for place in (self._extras, self.tables):
                if name in place:
                    return place[name]
        raise AttributeError(f"This result has no {name!r}")

    def __reduce__(self) -> Any:
        # The tables and the figure are made by closures over the data, which should not travel along.
        made = {}
        for name in self.tables:
            with suppress(InputError):
                made[name] = partial(_itself, self.tables[name])
        text = self._text and partial(_itself, self.text)
        figures = {name: partial(_itself, self.plot(name)) for name in self.figures}
        return (
            partial(Result, **self._extras),
            (made, figures, self.summary, self.stats, text),
            {"settings": self.settings},
        )

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        from seqmine.results.text import as_text, first_lines

        return (
            f"{printable(self.summary)}\n{first_lines(self.text, 40) if self._text else as_text(self.table, most=20)}"
        )

    def _repr_html_(self) -> str:
        from seqmine.results.text import first_lines

        return f"<p>{escape(self.summary)}</p>" + (
            f"<pre>{escape(first_lines(self.text, 200))}</pre>" if self._text else self.table._repr_html_()
        )


def _itself(value: Any) -> Any:
    return value
