"""Figures, from plain descriptions of what to draw. Only this package knows Plotly and the house style."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

from seqmine.errors import printable

COLOURS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#d55e00",
    "#56b4e9",
    "#8c6bb1",
    "#a6a629",
    "#8c564b",
    "#17becf",
)
_INK, _REST, _BACKDROP = "#1a1a1a", "#6f8faf", "#c4c9cf"
_MOST_POINTS = 8000


@dataclass(frozen=True)
class Curve:
    """One line. Curves with one name share a legend entry.

    Attributes:
        colour: A place in the palette. Those beyond it share one colour.
        lead: Whether it is the one that the others are compared with.
        backdrop: Whether it is only context.
        marker: Whether to flag it with a dot, for a stretch that may be too narrow to see.
        dots: Whether to draw its points instead of a line.
    """

    name: str
    x: Any
    y: Any
    colour: int = 0
    lead: bool = False
    backdrop: bool = False
    marker: bool = False
    dots: bool = False


@dataclass(frozen=True)
class Panel:
    """One chart. If it shows `counts`, both axes are logarithmic, with room for zero."""

    curves: Sequence[Curve]
    title: str = ""
    x_title: str = ""
    y_title: str = ""
    height: float = 1
    counts: bool = False


def panels_figure(panels: Sequence[Panel], title: str, subtitle: str) -> Any:
    """Line charts, one above another. Those whose curves differ get a legend each."""
    heights = np.array([340 * panel.height if len(panels) > 1 else 460 for panel in panels] or [460])
    gap = 95
    total = heights.sum() + gap * (len(heights) - 1)
    tops = 1 - (np.cumsum(heights + gap) - heights - gap) / total
    traces, layout, legends, annotations = [], {}, {}, []  # type: ignore[var-annotated]
    for number, (panel, top, height) in enumerate(zip(panels, tops, heights / total, strict=False), start=1):
        axis = "" if number == 1 else str(number)
        listed = tuple(curve.name for curve in panel.curves if not (curve.marker or curve.backdrop))
        first = listed not in legends
        legend = legends.setdefault(listed, f"legend{axis}")
        # The lead is drawn last, to lie on top, but is listed first.
        for curve in sorted(panel.curves, key=lambda curve: (curve.backdrop, not curve.lead))[::-1]:
            shown = {"showlegend": first and curve.name in listed and len(panel.curves) > 1, "legend": legend}
            if shown["showlegend"]:
                shown["legendrank"] = listed.index(curve.name) + 1
            for trace in _traces(curve, shown):
                if panel.counts:
                    trace |= {"y": np.log1p(trace["y"]), "text": trace["y"], "hovertemplate": "%{x}: %{text:,}"}
                traces.append(trace | {"xaxis": f"x{axis}", "yaxis": f"y{axis}"})
        across = {"anchor": f"y{axis}", "title": {"text": label(panel.x_title), "standoff": 6}}
        up = {"anchor": f"x{axis}", "domain": [max(top - height, 0), top], "title": {"text": label(panel.y_title)}}
        if panel.counts:
            ticks = [0, *(step * 10**power for power in range(10) for step in (1, 3))]
            across |= {"type": "log", "tickvals": panel.curves[0].x}
            up |= {"tickvals": np.log1p(ticks), "ticktext": [f"{tick:,}" for tick in ticks], "rangemode": "tozero"}
        layout |= {f"xaxis{axis}": across, f"yaxis{axis}": up}
        layout[legend] = layout.get(legend) or {"y": top, "yanchor": "top", "x": 1.01, "tracegroupgap": 0}
        place = {"x": 0, "y": top, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
        annotations.append(
            {"text": label(panel.title), "showarrow": False, "font": {"size": 14, "weight": 600}} | place
        )
    return finished(traces, layout | {"annotations": annotations}, title, subtitle, int(total))


def heatmap_figure(
    values: Any, rows: Sequence[str], columns: Sequence[str], legend: str, title: str, subtitle: str
) -> Any:
    def axis(names: Sequence[str]) -> dict[str, Any]:
        every = range(0, len(names), len(names) // 40 + 1)
        return {
            "tickvals": list(every),
            "ticktext": [label(names[at], 30) for at in every],
            "showgrid": False,
            "zeroline": False,
        }

    trace = {
        "type": "heatmap",
        "z": values,
        "colorscale": "Viridis",
        "reversescale": True,
        "colorbar": {"title": legend},
    }
    if values.size <= 40_000:
        trace["text"] = [[f"{label(row)}, {label(column)}" for column in columns] for row in rows]
        trace["hovertemplate"] = "%{text}: %{z:.4g}<extra></extra>"
    layout = {"xaxis": axis(columns), "yaxis": axis(rows) | {"autorange": "reversed"}}
    return finished([trace], layout, title, subtitle, min(max(22 * len(rows), 240), 640))


def bars_figure(names: Sequence[str], values: Any, value_title: str, title: str, subtitle: str) -> Any:
    places = list(range(len(names)))
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": places,
        "marker": {"color": COLOURS[0]},
        "hoverinfo": "x",
    }
    names_axis = {"tickvals": places, "ticktext": [label(name, 40) for name in names], "autorange": "reversed"}
    return finished(
        [trace],
        {"xaxis": {"title": {"text": value_title}}, "yaxis": names_axis},
        title,
        subtitle,
        max(22 * len(names), 200),
    )


def finished(traces: list[Any], layout: dict[str, Any], title: str, subtitle: str, height: int) -> Any:
    from plotly.graph_objects import Figure

    line = {"gridcolor": "#eceff2", "zerolinecolor": "#dde1e6", "linecolor": "#9aa3ad", "automargin": True}
    style = {
        "template": {"layout": {"xaxis": line, "yaxis": line, "plot_bgcolor": "white"}},
        "font": {"family": "system-ui, sans-serif", "size": 13, "color": _INK},
        "title": {
            "text": label(title),
            "subtitle": {"text": label(subtitle, 200)},
            "x": 0,
            "xref": "paper",
            "y": 1 - 30 / (height + 190),
            "yanchor": "top",
            "font": {"size": 20},
        },
        "height": height + 190,
        "margin": {"t": 130, "b": 60, "l": 70, "r": 30},
        "hoverlabel": {"namelength": -1},
    }
    return Figure(traces, style | layout)


def _traces(curve: Curve, legend: dict[str, Any]) -> list[dict[str, Any]]:
    colour = _INK if curve.lead else _BACKDROP if curve.backdrop else (*COLOURS, _REST)[min(curve.colour, len(COLOURS))]
    x, y = _thinned(np.asarray(curve.x), np.asarray(curve.y, np.float64))
    name = label(curve.name)
    trace = {"type": "scatter", "name": name, "legendgroup": name, "x": x, "y": y}
    if curve.dots:
        return [trace | legend | {"mode": "markers", "marker": {"color": colour, "size": 6}}]
    width = 2.8 if curve.lead and not curve.marker else 1 if curve.backdrop else 1.4
    mode = "lines+markers" if len(y) <= 20 and not (curve.marker or curve.backdrop) else "lines"
    traces = [trace | legend | {"mode": mode, "line": {"color": colour, "width": width}, "marker": {"size": 5}}]
    if curve.marker and not np.isnan(y).all():
        flag = {"x": x[[len(x) // 2]], "y": [np.nanmax(y)], "mode": "markers", "showlegend": False, "cliponaxis": False}
        traces.append(trace | flag | {"marker": {"color": colour, "size": 10, "symbol": "triangle-down"}})
    return traces


def _thinned(x: Any, y: Any) -> tuple[Any, Any]:
    """A long line by the lowest and highest point of each short run, which keeps its spikes."""
    if len(y) <= _MOST_POINTS:
        return x, y
    run = -(-2 * len(y) // _MOST_POINTS)
    runs = np.append(y, np.full(-len(y) % run, np.nan)).reshape(-1, run)
    ends = [np.nan_to_num(runs, nan=np.inf).argmin(axis=1), np.nan_to_num(runs, nan=-np.inf).argmax(axis=1)]
    kept = np.unique(np.array(ends) + np.arange(len(runs)) * run)
    return x[kept], y[kept]


def label(text: str, most: int = 90) -> str:
    """Plotly reads tags, entities, `$` formulas and `%{` fields in any label. A user's text must show as it is."""
    text = printable(text if len(text) <= most else text[: most - 1] + "…")
    return escape(text, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")
