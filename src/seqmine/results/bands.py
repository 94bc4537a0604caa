"""Charts with shaded areas: hidden states behind their data, and the interval around a forecast."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from seqmine.results.figures import COLOURS, Panel, label, panels_figure

_MOST_STRIPES = 3000


@dataclass(frozen=True)
class Path:
    """The number of a state at each `x`. `levels` name the values 0, 1, ... of the chart in front."""

    x: Any
    states: Any
    levels: Sequence[str] = ()


@dataclass(frozen=True)
class Band:
    name: str
    x: Any
    lower: Any
    upper: Any


def paths_figure(charts: Sequence[tuple[Panel, Path]], names: Sequence[str], title: str, subtitle: str) -> Any:
    """Each panel in front of stripes that are coloured by state."""
    figure = panels_figure([panel for panel, _ in charts], title, subtitle)
    colours = [_tint(COLOURS[number % len(COLOURS)], 0.3) for number in range(max(len(names), 2))]
    for number, (panel, path) in enumerate(charts, start=1):
        axis = "" if number == 1 else str(number)
        values = np.concatenate([[np.nan], *(curve.y for curve in panel.curves)])
        low, high = (np.nanmin(values), np.nanmax(values)) if np.isfinite(values).any() else (0, 1)
        margin = 0.6 if path.levels else (high - low) / 20 or 0.5
        every = slice(None, None, len(path.x) // _MOST_STRIPES + 1)
        states = path.states[every]
        stripes = {
            "x": path.x[every],
            "y": [low - margin, high + margin],
            "z": [states],
            "zmin": 0,
            "zmax": len(colours) - 1,
        }
        figure.add_heatmap(
            **stripes,
            colorscale=colours,
            showscale=False,
            customdata=[[label(names[state]) for state in states]],
            hovertemplate="%{x}: %{customdata}<extra></extra>",
            xaxis=f"x{axis}",
            yaxis=f"y{axis}",
        )
        up = figure.layout[f"yaxis{axis}"].update(showgrid=False, zeroline=False, range=stripes["y"])
        if path.levels or not panel.curves:
            up.update(tickvals=list(range(len(path.levels))), ticktext=[label(name, 30) for name in path.levels])
        figure.layout[f"xaxis{axis}"].update(showgrid=False, zeroline=False)
    for name, colour in list(zip(names, colours, strict=False))[: 2 * len(COLOURS)]:
        key = {"color": colour, "symbol": "square", "size": 14}
        figure.add_scatter(x=[None], y=[None], mode="markers", marker=key, name=label(name, 40), showlegend=True)
    return figure


def bands_figure(charts: Sequence[tuple[Panel, Band]], title: str, subtitle: str) -> Any:
    figure = panels_figure([panel for panel, _ in charts], title, subtitle)
    for number, (_, band) in enumerate(charts, start=1):
        axis = "" if number == 1 else str(number)
        figure.add_scatter(
            x=np.append(band.x, band.x[::-1]),
            y=np.append(band.lower, band.upper[::-1]),
            mode="lines",
            fill="toself",
            fillcolor=_tint(COLOURS[0], 0.2),
            line={"width": 0 if len(band.x) > 1 else 6, "color": _tint(COLOURS[0], 0.2)},
            hoverinfo="skip",
            name=label(band.name),
            showlegend=number == 1,
            xaxis=f"x{axis}",
            yaxis=f"y{axis}",
        )
    return figure


def _tint(colour: str, opacity: float) -> str:
    return "rgba({}, {}, {}, {})".format(*bytes.fromhex(colour[1:]), opacity)
