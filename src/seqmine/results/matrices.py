"""Labelled matrices, such as a model's transitions, as a table and as shaded grids."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from seqmine.results.figures import COLOURS, finished, label

MOST_CELLS_A_SIDE = 40
_MOST_SHOWN, _MOST_NUMBERED = 8, 22
_GAP, _LONGEST_TICK = 70, 36
_SHADES = [[0, "#ffffff"], [0.15, "#d5e8f4"], [1, "#3f9bd0"]]
_SIGNED = [[0, COLOURS[1]], [0.5, "#ffffff"], [1, _SHADES[-1][1]]]


@dataclass(frozen=True)
class Matrix:
    title: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Any
    probabilities: bool = True


def matrices_table(matrices: Sequence[Matrix]) -> Any:
    """A row for each cell."""
    import polars as pl

    schema = {"parameter": pl.String, "row": pl.String, "column": pl.String, "value": pl.Float64}
    tables = [
        pl.DataFrame(
            [
                [m.title] * m.values.size,
                np.repeat(m.rows, len(m.columns)),
                np.tile(m.columns, len(m.rows)),
                m.values.ravel(),
            ],
            schema,
            orient="col",
        )
        for m in matrices
    ]
    return pl.concat([pl.DataFrame(schema=schema), *tables])


def matrices_figure(matrices: Sequence[Matrix], title: str, subtitle: str) -> Any:
    """One grid above another. Small ones show their numbers."""
    shown = matrices[:_MOST_SHOWN]
    heights = [min(30 * len(matrix.rows), 18 * len(matrix.rows) + 120, 720) for matrix in shown] or [100]
    total = sum(heights) + _GAP * (len(heights) - 1)
    layout: dict[str, Any] = {}
    traces, titles, top = [], [], 1.0
    for number, (matrix, height) in enumerate(zip(shown, heights, strict=False), start=1):
        axis, values = "" if number == 1 else str(number), matrix.values[:200, :200]
        reach = float(np.abs(values).max()) or 1
        traces.append(
            {
                "type": "heatmap",
                "z": values,
                "xaxis": f"x{axis}",
                "yaxis": f"y{axis}",
                "colorscale": _SHADES if matrix.probabilities else _SIGNED,
                "zmin": 0 if matrix.probabilities else -reach,
                "zmax": reach,
                "showscale": False,
                "text": [
                    [f"{label(row)}, {label(name)}" for name in matrix.columns[:200]] for row in matrix.rows[:200]
                ],
                "hovertemplate": "%{text}: %{z:.4g}<extra></extra>",
                "texttemplate": f"%{{z:{'.2f' if matrix.probabilities else '.3~g'}}}"
                * (values.shape[1] <= _MOST_NUMBERED),
                "textfont": {"color": "#1a1a1a", "size": 12},
                "xgap": 1,
                "ygap": 1,
            }
        )
        across = {"anchor": f"y{axis}", "domain": [0, min(values.shape[1] * 0.11, 1)]}
        down = {"anchor": f"x{axis}", "domain": [max(top - height / total, 0), top], "autorange": "reversed"}
        layout |= {
            f"xaxis{axis}": _named(matrix.columns[:200], across=True) | across,
            f"yaxis{axis}": _named(matrix.rows[:200]) | down,
        }
        cut = " (the first 200 rows and columns)" * (values.shape != matrix.values.shape)
        titles.append(heading(matrix.title + cut, top))
        top -= (height + _GAP) / total
    more = f" · the first {len(shown)} of {len(matrices)} tables" * (len(shown) < len(matrices))
    return finished(traces, layout | {"annotations": titles}, title, subtitle + more, total)


def heading(text: str, top: float) -> dict[str, Any]:
    """The title of a chart whose top is this far up the figure."""
    place = {"x": 0, "y": top, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
    return {"text": label(text), "showarrow": False, "font": {"size": 14, "weight": 600}} | place


def _tick(name: str) -> str:
    """A long context loses its oldest symbols, since the latest matter most."""
    cut = len(name) > _LONGEST_TICK and " -> " in name
    return label(f"…{name[1 - _LONGEST_TICK :]}" if cut else name, _LONGEST_TICK)


def _named(names: Sequence[str], *, across: bool = False) -> dict[str, Any]:
    every = range(0, len(names), (len(names) - 1) // (MOST_CELLS_A_SIDE + 1) + 1)
    ticks = {"tickvals": list(every), "ticktext": [_tick(names[at]) for at in every]}
    slanted = {"tickangle": -35} if across and max(map(len, names)) * len(every) > 90 else {}
    return ticks | slanted | {"showgrid": False, "zeroline": False, "showline": False}
