"""A result as one web page that needs no network."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import polars as pl

from seqmine.errors import printable
from seqmine.results.text import cells_of, first_lines
from seqmine.version import __version__

_MOST_ROWS, _MOST_COLUMNS = 1000, 60
_CONFIG = {"displaylogo": False, "showSendToCloud": False}
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; max-width: 1150px; margin: 2em auto; padding: 0 1em }
h2 { font-size: 1.1em; margin: 2em 0 .5em }
.summary { font-size: 1.1em; border-left: 3px solid #0072b2; padding-left: .8em }
.scroll { overflow: auto; max-height: 34em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2em .9em; border-bottom: 1px solid #e3e6ea; text-align: left; white-space: pre }
thead th { position: sticky; top: 0; background: #f4f6f8 }
.number { text-align: right }
footer, .note { color: #66707a }
footer { margin-top: 2em }
"""


def figure_page(figure: Any) -> str:
    return figure.to_html(config=_CONFIG, div_id="figure")


def report_page(
    summary: str, figure: Any, text: str | None, table: pl.DataFrame, facts: Mapping[str, Mapping[str, Any]]
) -> str:
    """The summary, the figure, any text, the table, and a list for each group of `facts`."""
    shown = table.head(_MOST_ROWS)[:, :_MOST_COLUMNS]
    numeric = [dtype.is_numeric() for dtype in shown.dtypes]
    rows = "".join(_row("td", cells, numeric) for cells in zip(*map(cells_of, shown.iter_columns()), strict=True))
    parts = [
        f'<p class="summary">{_safe(summary)}</p>',
        figure.to_html(config=_CONFIG, div_id="figure", full_html=False, default_height=figure.layout.height),
        "" if text is None else f'<pre class="scroll">{escape(first_lines(text, 4 * _MOST_ROWS))}</pre>',
        "<h2>Table</h2>",
        f'<div class="scroll"><table><thead>{_row("th", shown.columns, numeric)}</thead>{rows}</table></div>',
    ]
    if shown.shape != table.shape:
        size = "{:,} rows by {:,} columns"
        parts.append(f'<p class="note">The first {size.format(*shown.shape)} of {size.format(*table.shape)}.</p>')
    for title, group in facts.items():
        lines = [(name, str(value)) for name, value in group.items() if value is not None]
        cells = "".join(
            _row("td", (name, value[:200] + "…" * (len(value) > 200)), (False, False)) for name, value in lines
        )
        parts += [f"<h2>{title}</h2><table>{cells}</table>"] * bool(lines)
    head = (
        f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{_safe(summary[:80])}</title>'
    )
    body = "\n".join([*parts, f"<footer>seqmine {__version__}</footer>"])
    return f'<!doctype html>\n<html lang="en"><head>{head}<style>{_STYLE}</style></head><body>{body}</body></html>\n'


def _row(tag: str, cells: Iterable[str], numeric: Iterable[bool]) -> str:
    marks = (' class="number"' * right for right in numeric)
    return (
        "<tr>"
        + "".join(f"<{tag}{mark}>{_safe(cell)}</{tag}>" for cell, mark in zip(cells, marks, strict=True))
        + "</tr>"
    )


def _safe(text: str) -> str:
    return escape(printable(text))
