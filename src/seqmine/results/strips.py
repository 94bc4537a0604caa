"""Sequences of symbols as rows of coloured cells."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from seqmine.results.figures import COLOURS, finished, label

_MOST_SHOWN, _MOST_LETTERED = 300, 80
_TINTS = ("#8fc7e8", "#f5cf7a", "#86d4bd", "#e8b5d1", "#f0a675", "#c9e4f5", "#c3b1dc", "#d9d98a", "#c9a79d", "#8fe0e8")
_OTHER = "#dfe3e8"


def strips_figure(rows: Sequence[tuple[str, Sequence[str | None]]], x_title: str, title: str, subtitle: str) -> Any:
    """A row for each name and its symbols, with None for a gap. The commonest symbols get a colour each."""
    longest = max((len(symbols) for _, symbols in rows), default=0)
    rows = [(name, symbols[:_MOST_SHOWN]) for name, symbols in rows]
    counts = Counter(symbol for _, symbols in rows for symbol in symbols if symbol is not None)
    lettered = longest <= _MOST_LETTERED and all(len(symbol) == 1 for symbol in counts)
    palette = (*(_TINTS if lettered else COLOURS), _OTHER)
    places = {
        symbol: place for place, symbol in enumerate(sorted(symbol for symbol, _ in counts.most_common(len(COLOURS))))
    }
    padded = [[*symbols, *[None] * (min(longest, _MOST_SHOWN) - len(symbols))] for _, symbols in rows]
    cells = {
        "type": "heatmap",
        "z": [[None if symbol is None else places.get(symbol, len(COLOURS)) for symbol in row] for row in padded],
        "text": [[label(symbol or "") for symbol in row] for row in padded],
        "texttemplate": "%{text}" if lettered else "",
        "textfont": {"color": "#1a1a1a"},
        "hovertemplate": "%{x}: %{text}<extra></extra>",
        "hoverongaps": False,
        "colorscale": [[place / len(COLOURS), colour] for place, colour in enumerate(palette)],
        "zmin": 0,
        "zmax": len(COLOURS),
        "showscale": False,
        "xgap": int(longest <= _MOST_LETTERED),
        "ygap": 3,
    }
    named = places | ({"other": len(COLOURS)} if len(counts) > len(places) else {})
    key = [
        {
            "type": "scatter",
            "x": [None],
            "y": [None],
            "mode": "markers",
            "name": label(symbol, 40),
            "showlegend": not lettered,
        }
        | {"marker": {"color": palette[place], "symbol": "square", "size": 12}}
        for symbol, place in named.items()
    ]
    plain = {"showgrid": False, "zeroline": False, "showline": False, "ticks": ""}
    names = {
        "tickvals": list(range(len(rows))),
        "ticktext": [label(name, 40) for name, _ in rows],
        "autorange": "reversed",
    }
    layout = {
        "xaxis": plain | {"title": {"text": label(x_title)}, "dtick": 1 if longest < 15 else None},
        "yaxis": plain | names,
    }
    cut = f" · the first {_MOST_SHOWN} positions" * (longest > _MOST_SHOWN)
    return finished(
        [cells, *key], layout, title, subtitle + cut, max(28 * len(rows), 0 if lettered else 22 * len(key), 60)
    )
