"""Pathways as rows of boxes shaded by strength, as text, and one pathway's members lined up."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from seqmine.data.durations import UNITS
from seqmine.errors import counted, printable
from seqmine.results.figures import COLOURS, finished, label

_MOST_PATHWAYS, _MOST_LINES, _MOST_ITEMS, _LONGEST_NAME, _TEXT_WIDTH = 12, 4, 5, 28, 100
# In pixels, at the width that the figure is made for.
_WIDTH, _MARGIN, _BOX, _LETTER, _LINE_GAP, _ROW_GAP = 1000, 135, 24, 6.7, 20, 18
_LETTERS_ACROSS = 130
_SHADES = [[0, "#f7fbff"], [0.5, "#c6dbef"], [0.75, "#4f9bcb"], [1, "#08458a"]]
_DARK, _FAINT, _RULE = 0.75, "#66707a", "#e3e6ea"
_NONE = "No pathway stands out."
_PLAIN = {"showgrid": False, "zeroline": False, "showline": False, "ticks": ""}


class Step(NamedTuple):
    """Items with their strengths, reached after a `wait` that may be blank, and taken so many `times` in a row."""

    items: tuple[str, ...]
    strengths: Sequence[float]
    wait: str
    times: int = 1


class Route(NamedTuple):
    """A pathway to be shown. `others` are the items that only its variation has."""

    number: int
    size: int
    share: float
    steps: Sequence[Step]
    others: Sequence[str]


def with_runs_joined(steps: Sequence[Step]) -> list[Step]:
    """A step that repeats is shown once, with its mean strengths."""
    runs = [list(run) for _, run in groupby(steps, lambda step: step.items)]
    return [run[0]._replace(strengths=np.mean([s.strengths for s in run], axis=0), times=len(run)) for run in runs]


def brief(steps: Sequence[Step]) -> list[str]:
    """Each step in words."""
    return [
        ("({}){}" if step.times > 1 < len(step.items) else "{}{}").format(" + ".join(step.items), _times(step))
        for step in steps
    ]


def wait_text(wait: timedelta | float | None) -> str:
    """A typical wait, to two digits or so of its largest unit.

    >>> wait_text(timedelta(hours=61)), wait_text(timedelta(seconds=853)), wait_text(3.5)
    ('2.5d', '14min', '3.5')
    """
    if not isinstance(wait, timedelta):
        return "" if wait is None else f"{wait:,.6g}"
    length = wait / timedelta(microseconds=1)
    name = next((name for name, size in UNITS.items() if length >= size), "s")
    return f"{round(length / UNITS[name], int(length < 10 * UNITS[name])):,g}{name}"


def routes_text(routes: Sequence[Route], letters: bool) -> str:
    lines = []
    for route in routes:
        lines.append(f"Pathway {route.number}: {counted(route.size, 'sequence')} ({_percent(route.share)})")
        if letters:
            words = [f"[{''.join(step.items)}]" if step.items[1:] else step.items[0] for step in route.steps]
        else:
            words = [" -> " * bool(at) + text for at, text in enumerate(brief(route.steps))]
        lines += _wrapped(list(map(printable, words)) or ["(no item is that strong)"])
        if route.others:
            more = [f"{len(route.others) - 8:,} more"] * (len(route.others) > 8)
            lines.append("  Sometimes also: " + printable(", ".join([*route.others[:8], *more])))
    return "\n".join(lines) or _NONE


def _wrapped(words: Sequence[str]) -> list[str]:
    lines = ["  " + words[0]]
    for word in words[1:]:
        if len(lines[-1]) + len(word) < _TEXT_WIDTH:
            lines[-1] += word
        else:
            lines.append("  " + word.removeprefix(" "))
    return lines


def routes_figure(routes: Sequence[Route], letters: bool, subtitle: str) -> Any:
    """A row for each pathway: its share on the left, and then its steps, which wrap like text."""
    boxes: list[tuple[Any, ...]] = []
    notes: list[dict[str, Any]] = []
    shapes, top, unit = [], 0.0, _step_width(routes[:_MOST_PATHWAYS])
    for route in routes[:_MOST_PATHWAYS]:
        shapes.append(_rectangle(0, _WIDTH, top, top + 1, _RULE))
        top += _ROW_GAP
        facts = f"<b>Pathway {route.number}</b><br>{_percent(route.share)} · {route.size:,}"
        notes.append(_note(facts, 0, top + 14, xanchor="left", align="left", font={"size": 13}))
        for share, colour in ((1, _RULE), (route.share, COLOURS[1])):
            shapes.append(_rectangle(0, share * (_MARGIN - 30), top + 36, top + 42, colour))
        top = max(_lay_out(route.steps, letters, unit, top, boxes, notes), top + 42) + _ROW_GAP
    if not routes:
        notes.append(_note(_NONE, _WIDTH / 2, 30, font={"size": 15}))
    left, width, middle, strength, text, hover = zip(*boxes, strict=True) if boxes else [()] * 6
    key = {"orientation": "h", "len": 190, "lenmode": "pixels", "thickness": 10, "outlinewidth": 0, "ypad": 8}
    key |= {"x": 0.99, "xanchor": "right", "y": 0, "yanchor": "top", "tickformat": ".0%", "tickvals": [0, 0.5, 1]}
    key |= {"title": {"text": "Members with the item at this step", "side": "top", "font": {"size": 12}}}
    cells: dict[str, Any] = {
        "type": "bar",
        "orientation": "h",
        "base": left,
        "x": width,
        "y": middle,
        "width": _BOX - 2,
    }
    cells |= {"text": text, "textposition": "inside", "insidetextanchor": "middle", "textangle": 0}
    cells |= {"hovertext": hover, "hoverinfo": "text"}
    cells["textfont"] = {"size": 12, "color": ["white" if value >= _DARK else "#1a1a1a" for value in strength]}
    cells["marker"] = {"color": strength, "colorscale": _SHADES, "cmin": 0, "cmax": 1, "colorbar": key}
    cells["marker"] |= {"cornerradius": 4, "line": {"width": 0}}
    height = max(int(top), 60)
    layout = {
        "xaxis": {"visible": False, "range": [0, _WIDTH]},
        "yaxis": {"visible": False, "range": [height, 0]},
        "barmode": "overlay",
        "annotations": notes,
        "shapes": shapes,
        "margin": {"t": 110, "b": 80, "l": 40, "r": 30},
    }
    cut = f" · the {_MOST_PATHWAYS} largest of {len(routes):,}" * (len(routes) > _MOST_PATHWAYS)
    return finished([cells], layout, "Typical pathways", subtitle + cut, height)


def _step_width(routes: Sequence[Route]) -> float:
    """Where pathways are mostly long runs, as careers are, a box is as wide as its run is long."""
    lengths = [(sum(step.times for step in route.steps), len(route.steps)) for route in routes if route.steps]
    if sum(length for length, _ in lengths) <= 3 * sum(boxes for _, boxes in lengths):
        return 0
    return min((_WIDTH - _MARGIN - 45 * boxes) / length for length, boxes in lengths)


def _lay_out(
    steps: Sequence[Step], letters: bool, unit: float, top: float, boxes: list[Any], notes: list[Any]
) -> float:
    """Add the boxes and arrows of one pathway, and return where they end."""
    if not steps:
        notes.append(_note("No item is that strong.", _MARGIN, top + _BOX / 2, xanchor="left"))
    x, bottom, lines = float(_MARGIN), top, 1
    for number, step in enumerate(steps):
        names = list(_names(step))
        width = max(max(len(name) for name, _ in names) * _LETTER + (9 if letters else 18), unit * step.times)
        gap = 0 if not number else max(len(step.wait) * 5.6 + 8, 20) if step.wait or not letters else 2
        if x + gap + width > _WIDTH:
            x, top, lines = _MARGIN, bottom + (_LINE_GAP if gap > 2 else 4), lines + 1
        if lines > _MOST_LINES:
            notes.append(_note(f"… and {counted(len(steps) - number, 'more step')}", x, bottom + 12, xanchor="left"))
            return bottom + 16
        if gap > 2:
            notes.append(_note("→", x + gap / 2, top + _BOX / 2, font={"size": 14, "color": _FAINT}))
            notes += [_note(step.wait, x + gap / 2, top - 1)] * bool(step.wait)
        for place, (name, strength) in enumerate(names):
            hover = f"{label(name)}: {strength:.0%} of members"
            boxes.append((x + gap, width, top + (place + 0.5) * _BOX, strength, label(name), hover))
        x, bottom = x + gap + width, max(bottom, top + len(names) * _BOX)
    return bottom


def _names(step: Step) -> Iterator[tuple[str, float]]:
    """The boxes of a step. A large itemset has its strongest items, and one box for the rest."""
    order = np.argsort(-np.array(step.strengths), kind="stable")
    shown = order if len(order) <= _MOST_ITEMS else order[: _MOST_ITEMS - 1]
    for at in sorted(shown):
        name = step.items[at]
        yield (
            (name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…") + _times(step),
            step.strengths[at],
        )
    if rest := [step.strengths[at] for at in order[len(shown) :]]:
        yield f"{len(rest):,} more", float(np.mean(rest))


def agreement_figure(
    members: Sequence[tuple[str, Sequence[Sequence[str]]]],
    pattern: Sequence[Sequence[str]],
    title: str,
    subtitle: str,
) -> Any:
    """Members by columns, each cell shaded by how much it has of what the `pattern` has in that column."""
    kinds = {"other items": "#dfe3e8", "part of the step": "#9ecae1", "the whole step": "#2171b5"}

    def kind(items: Sequence[str], wanted: Sequence[str]) -> int | None:
        shared = len({*items} & {*wanted})
        return (shared > 0) + (0 < shared == len(wanted)) if items else None

    cells: dict[str, Any] = {
        "type": "heatmap",
        "z": [list(map(kind, itemsets, pattern)) for _, itemsets in members],
        "text": [[label(" + ".join(items)) for items in itemsets] for _, itemsets in members],
        "colorscale": [[place / 2, colour] for place, colour in enumerate(kinds.values())],
    }
    cells |= {"zmin": 0, "zmax": 2, "showscale": False, "xgap": 2, "ygap": 2, "hoverinfo": "text", "hoverongaps": False}
    roomy = len(pattern) * max(len(text) for row in cells["text"] for text in row) <= _LETTERS_ACROSS
    cells |= {"texttemplate": "%{text}", "textfont": {"size": 11}} if roomy else {}
    key = [
        {"type": "scatter", "x": [None], "y": [None], "mode": "markers", "name": name}
        | {"marker": {"color": colour, "symbol": "square", "size": 12}}
        for name, colour in reversed(kinds.items())
    ]
    steps = [at for at, items in enumerate(pattern) if items]
    across = {
        "tickvals": steps,
        "ticktext": [label(" + ".join(pattern[at]), 36) for at in steps],
        "tickangle": 0 if roomy else -40,
    }
    down = {"tickvals": list(range(len(members))), "ticktext": [label(name, 40) for name, _ in members]}
    layout = {"xaxis": _PLAIN | across | {"ticks": "outside"}, "yaxis": _PLAIN | down | {"autorange": "reversed"}}
    return finished([cells, *key], layout, title, subtitle, 18 * len(members) + 90)


def _times(step: Step) -> str:
    return f" \N{MULTIPLICATION SIGN}{step.times}" * (step.times > 1)


def _percent(share: float) -> str:
    return f"{share:.0%}" if 0.095 <= share < 0.995 or share == 1 else f"{share:.1%}" if share >= 5e-4 else "under 0.1%"


def _note(text: str, x: float, y: float, **style: Any) -> dict[str, Any]:
    return {"text": text, "x": x, "y": y, "showarrow": False, "font": {"size": 10, "color": _FAINT}} | style


def _rectangle(left: float, right: float, top: float, bottom: float, colour: str) -> dict[str, Any]:
    return {"type": "rect", "x0": left, "x1": right, "y0": top, "y1": bottom, "fillcolor": colour, "line": {"width": 0}}
