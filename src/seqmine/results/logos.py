"""Sequence logos. Plotly cannot stretch text, so letters are drawn as strokes on a grid of 0 to 8."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from seqmine.results.figures import COLOURS, finished, label

_OPEN = "87 68 28 06 02 20 60 81"
_BOWL = "00 08 68 87 85 64 04"
_STROKES = {
    "A": "00 48 80, 23 63",
    "C": _OPEN,
    "D": "00 08 58 86 82 50 00",
    "E": "88 08 00 80, 04 64",
    "F": "88 08 00, 04 64",
    "G": f"{_OPEN} 84 44",
    "H": "00 08, 80 88, 04 84",
    "I": "40 48, 20 60, 28 68",
    "K": "00 08, 88 03, 35 80",
    "L": "08 00 80",
    "M": "00 08 42 88 80",
    "N": "00 08 80 88",
    "P": _BOWL,
    "Q": "28 68 86 82 60 20 02 06 28, 53 80",
    "R": f"{_BOWL}, 44 80",
    "S": "87 68 28 07 05 24 64 83 81 60 20 01",
    "T": "08 88, 48 40",
    "U": "08 02 20 60 82 88",
    "V": "08 40 88",
    "W": "08 20 46 60 88",
    "Y": "08 44 88, 44 40",
}
_BOX = "00 08 88 80 00"
_BASES = {"A": 2, "C": 0, "G": 1, "T": 4, "U": 4}
_ACIDS = {
    a: colour for acids, colour in (("GSTYC", 2), ("NQ", 6), ("KRH", 0), ("DE", 4), ("AVLIPWFM", 8)) for a in acids
}
_ACROSS, _MOST_ROWS, _ROW_HEIGHT, _GAP = 60, 10, 110, 40


def logo_figure(heights: Any, symbols: Sequence[str], title: str, subtitle: str) -> Any:
    """`heights` has a row for each column of the logo. Symbols that are not residues are drawn as boxes."""
    lettered = all(symbol in _STROKES for symbol in symbols)
    colours = _BASES if set(symbols) <= set(_BASES) else _ACIDS if lettered else {}
    rows = min(-(-len(heights) // _ACROSS), _MOST_ROWS)
    total, tallest = rows * (_ROW_HEIGHT + _GAP) - _GAP, max(float(heights.sum(axis=1).max()), 0.1)
    order = heights.argsort(axis=1, kind="stable")
    tops = np.take_along_axis(np.take_along_axis(heights, order, 1).cumsum(axis=1), order.argsort(axis=1), 1)
    traces, layout, listed = [], {}, set()
    for row in range(rows):
        axis, first = "" if row == 0 else str(row + 1), row * _ACROSS
        for code, symbol in enumerate(symbols):
            columns = first + np.flatnonzero(heights[first : first + _ACROSS, code] > tallest / 45)
            if len(columns):
                x, y = _points(_STROKES[symbol] if lettered else _BOX)
                sizes, colour = heights[columns, code, None], COLOURS[colours.get(symbol, code) % len(COLOURS)]
                inset = np.minimum(sizes / 4, tallest / 80)
                traces.append(
                    {
                        "type": "scatter",
                        "mode": "lines",
                        "x": (columns[:, None] + 0.66 + 0.68 * x).ravel(),
                        "y": (tops[columns, code, None] - inset - (sizes - 2 * inset) * (1 - y)).ravel(),
                        "xaxis": f"x{axis}",
                        "yaxis": f"y{axis}",
                        "line": {"color": colour, "width": 2.2},
                        "fill": "none" if lettered else "toself",
                        "fillcolor": colour,
                        "name": label(symbol, 40),
                        "hoverinfo": "name",
                        "showlegend": not lettered and symbol not in listed,
                    }
                )
                listed.add(symbol)
        top, plain = 1 - row * (_ROW_HEIGHT + _GAP) / total, {"showgrid": False, "zeroline": False}
        across = [first + 0.4, first + max(min(len(heights), _ACROSS), 20) + 0.6]
        layout[f"xaxis{axis}"] = plain | {"anchor": f"y{axis}", "range": across, "dtick": 5}
        up = {"anchor": f"x{axis}", "range": [0, tallest], "domain": [max(top - _ROW_HEIGHT / total, 0), top]}
        layout[f"yaxis{axis}"] = plain | up | {"title": {"text": "bits"}}
    cut = f" · the first {rows * _ACROSS} columns" * (rows * _ACROSS < len(heights))
    return finished(traces, layout, title, subtitle + cut, total)


def _points(strokes: str) -> Any:
    """The x and the y of each point from 0 to 1, with NaN where the pen lifts."""
    lines = [
        [[int(x), int(y)] for x, y in map(tuple, line.split())] + [[np.nan, np.nan]] for line in strokes.split(",")
    ]
    return np.concatenate(lines).T / 8
