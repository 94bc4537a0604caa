"""Figures of patterns: a ranked list, a flow of steps, and a timeline of matches."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import Any

from seqmine.results.figures import COLOURS, finished, label

_PLAIN = {"showgrid": False, "zeroline": False, "showline": False, "showticklabels": False}
_GREY, _FAINT = "#66707a", "#c4c9cf"


@dataclass(frozen=True)
class Bars:
    """A bar for each row, with a note at its end."""

    name: str
    values: Sequence[float | None]
    notes: Sequence[str]


def ranked_figure(
    names: Sequence[str], bars: Sequence[Bars], axis: str, shares: bool, title: str, subtitle: str
) -> Any:
    """Each name stands above its bars, so that a long one has the whole width."""
    pitch, thick = 28 + 14 * len(bars), 13
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": label(one.name, 40),
            "x": list(one.values),
            "y": [row * pitch + 28 + 14 * number for row in range(len(names))],
            "width": thick,
            "text": [label(note) for note in one.notes],
            "textposition": "outside",
            "constraintext": "none",
            "textfont": {"size": 12, "color": _GREY},
            "cliponaxis": False,
            "marker": {"color": COLOURS[number]},
            "hovertext": [label(name, 300) for name in names],
            "hoverinfo": "text",
        }
        for number, one in enumerate(bars)
    ]
    above = {"x": 0, "xanchor": "left", "showarrow": False, "borderpad": 0}
    longest = max((value or 0 for one in bars for value in one.values), default=0) or 1
    room = 1.03 + 0.0085 * max((len(note) for one in bars for note in one.notes), default=0)
    across = {"title": {"text": label(axis)}, "range": [0, longest * room]}
    if shares:
        across |= {"tickformat": ".0%" if longest > 0.1 else ".1%"}
        across |= {"tickvals": [0, 0.25, 0.5, 0.75, 1]} if longest > 0.6 else {}
    height = max(pitch * len(names) + 6, 60)
    layout = {
        "annotations": [above | {"text": label(name, 130), "y": row * pitch + 12} for row, name in enumerate(names)],
        "xaxis": across,
        "yaxis": _PLAIN | {"range": [height, 0]},
        "barmode": "overlay",
        "showlegend": len(bars) > 1,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    }
    return finished(traces, layout, title, subtitle, height)


@dataclass(frozen=True)
class Stop:
    """The last step of a path: the share that gets this far, a note on it, and the wait before it."""

    path: tuple[str, ...]
    share: float
    note: str
    wait: str


def flow_figure(stops: Sequence[Stop], title: str, subtitle: str) -> Any:
    """Paths from left to right, which run together while they agree. Stops are listed depth first."""
    rows: dict[tuple[str, ...], int] = {}
    row, traces, boxes = -1, [], []
    columns = max((len(stop.path) for stop in stops), default=1)
    for number, stop in enumerate(stops):
        row += not number or stops[number - 1].path != stop.path[:-1]
        rows[stop.path], x = row, len(stop.path) - 1
        name = "<br>".join(map(label, wrap(stop.path[-1], max(85 // columns, 9), max_lines=3, placeholder="…")))
        text = f'{name}<br><span style="color:{_GREY}">{label(stop.note)}</span>'
        box = {"bgcolor": "#eaf3f9", "bordercolor": COLOURS[0], "borderpad": 3, "hovertext": label(stop.path[-1], 300)}
        boxes.append({"x": x, "y": row, "text": text, "showarrow": False, "font": {"size": 11}} | box)
        if x:
            line = {"color": "rgba(0,114,178,0.3)", "width": 1 + 13 * stop.share}
            way = {"x": [x - 1, x - 1, x], "y": [rows[stop.path[:-1]], row, row]}
            traces.append({"type": "scatter", "mode": "lines", "line": line, "hoverinfo": "skip"} | way)
            wait = {"text": label(stop.wait).replace(" ", "<br>"), "font": {"size": 10, "color": _GREY}}
            boxes.append({"x": x - 0.5, "y": row, "yanchor": "bottom", "yshift": 5, "showarrow": False} | wait)
    layout = {
        "annotations": boxes,
        "xaxis": _PLAIN | {"range": [-0.45, columns - 0.55]},
        "yaxis": _PLAIN | {"range": [row + 0.6, -0.6]},
        "showlegend": False,
    }
    return finished(traces, layout, title, subtitle, 72 * (row + 1) + 20)


@dataclass(frozen=True)
class Track:
    """One match: when each step came, and the sequence's other events around it, with their names."""

    name: str
    steps: Sequence[float]
    others: Sequence[tuple[float, str]]


def timeline_figure(steps: Sequence[str], tracks: Sequence[Track], x_title: str, title: str, subtitle: str) -> Any:
    others = [(x, row, label(name)) for row, track in enumerate(tracks) for x, name in track.others]
    spans = [(x, row) for row, track in enumerate(tracks) for x in (0, max(track.steps), None)]
    dots = {"type": "scatter", "mode": "markers"}
    traces: list[Any] = [
        {
            "type": "scatter",
            "mode": "lines",
            "line": {"color": _GREY, "width": 1},
            "showlegend": False,
            "hoverinfo": "skip",
        }
        | {"x": [x for x, _ in spans], "y": [row for _, row in spans]},
        dots
        | {"name": "other events", "marker": {"color": _FAINT, "size": 6}, "hoverinfo": "text", "legendrank": 2000}
        | {key: [other[at] for other in others] for at, key in enumerate(("x", "y", "text"))},
    ]
    for number, step in enumerate(steps[: len(COLOURS) * 3]):
        shape = ("circle", "diamond", "square")[number % 3]
        marker = {
            "color": COLOURS[number % len(COLOURS)],
            "size": 10,
            "symbol": shape,
            "line": {"color": "white", "width": 1},
        }
        place = {"x": [track.steps[number] for track in tracks], "y": list(range(len(tracks)))}
        traces.append(
            dots | place | {"name": label(f"{number + 1}. {step}", 40), "marker": marker, "hoverinfo": "x+name"}
        )
    names = {"tickvals": list(range(len(tracks))), "ticktext": [label(track.name, 40) for track in tracks]}
    # A few slow matches run off the edge, so that they do not squeeze the rest.
    ends = sorted(max(track.steps) for track in tracks) or [0]
    edge = 2 * ends[len(ends) * 4 // 5]
    layout = {
        "xaxis": {"title": {"text": label(x_title)}, "range": [-0.05 * edge, edge] if 0 < edge < ends[-1] else None},
        "yaxis": names | {"range": [len(tracks), -1], "showgrid": False, "zeroline": False},
    }
    return finished(traces, layout, title, subtitle, max(18 * len(tracks), 160))
