"""From patterns, rules and contrasts to what their figures show."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from seqmine.data.columns import readable
from seqmine.data.durations import UNITS
from seqmine.data.ragged import Integers, part_of
from seqmine.data.texts import element_texts
from seqmine.errors import counted
from seqmine.mining.patterns.condensing import maximal_among
from seqmine.mining.patterns.events import Events
from seqmine.mining.patterns.idlists import SEQUENCES
from seqmine.mining.patterns.tree import Patterns
from seqmine.results.steps import Bars, Stop, Track, flow_figure, ranked_figure, timeline_figure
from seqmine.results.text import cells_of
from seqmine.verbs.listing import Listing
from seqmine.verbs.requesting import percent

_ROWS, _TRACKS, _OTHERS, _PATHS, _STEPS, _SEARCHED_FOR_PATHS = 20, 30, 200, 10, 9, 2000


def figures_of(listing: Listing, counts: Integers, title: str) -> dict[str, Any]:
    return {
        "ranked": lambda: _ranked(listing, counts, title),
        "flow": lambda: _flow(listing),
        "timeline": lambda: timeline_of(listing),
    }


def _ranked(listing: Listing, counts: Integers, title: str) -> Any:
    shown, counts = listing.head(_ROWS), counts[:_ROWS]
    waits = [f" · waits {text}" * bool(text) for text in cells_of(shown.waits())]
    notes = [f"{count:,}{wait if len(wait) < 60 else ''}" for count, wait in zip(counts, waits, strict=True)]
    axis = (
        "occurrences"
        if not listing.total
        else "share of sequences"
        if listing.counted == SEQUENCES
        else "share of windows"
    )
    bars = [Bars("", (counts / (listing.total or 1)).tolist(), notes)]
    return ranked_figure(
        cells_of(shown.column), bars, axis, bool(listing.total), title, _subtitle(listing, len(counts))
    )


def rules_figure(listing: Listing, table: pl.DataFrame) -> Any:
    shown = table.head(_ROWS)
    names = [f"{x}  ⇒  {y}" for x, y in zip(cells_of(shown["antecedent"]), cells_of(shown["consequent"]), strict=True)]
    notes = [f"count {count:,} · lift {lift:.3g}" for count, lift in shown.select("count", "lift").rows()]
    if "lag" in shown.columns:
        lags = cells_of(shown["lag"]) if shown["lag"].dtype.is_temporal() else [f"{lag:g}" for lag in shown["lag"]]
        notes = [f"{note} · after {lag}" for note, lag in zip(notes, lags, strict=True)]
    subtitle = f"{_source(listing)} · {len(shown)} of {counted(len(table), 'rule')}"
    return ranked_figure(
        names, [Bars("", shown["confidence"].to_list(), notes)], "confidence", True, "The most frequent rules", subtitle
    )


def contrast_figure(listing: Listing, table: pl.DataFrame, groups: pl.Series, by: str) -> Any:
    shown = table.head(15)
    names, rows = cells_of(shown["pattern"]), shown.rows(named=True)
    if len(groups) > 2:
        names = [f"{row['group']}:  {name}" for name, row in zip(names, rows, strict=True)]
    bars = []
    for number, side in enumerate(groups if len(groups) == 2 else ("in the group", "elsewhere")):
        own = [row["group"] == side if len(groups) == 2 else not number for row in rows]
        shares = [row["support" if inside else "support_elsewhere"] for row, inside in zip(rows, own, strict=True)]
        notes = [
            percent(share) + f" · odds ratio {row['odds_ratio']:,.1f} · corrected p {row['corrected_p']:.1g}" * inside
            for share, row, inside in zip(shares, rows, own, strict=True)
        ]
        bars.append(Bars(f"{by}: {side}" if by and len(groups) == 2 else side, shares, notes))
    return ranked_figure(
        names, bars, "share of sequences", True, "What sets the groups apart", _subtitle(listing, len(shown))
    )


def _source(listing: Listing) -> str:
    return f"{listing.events.data.source.name}{listing.about}"


def _subtitle(listing: Listing, shown: int) -> str:
    return f"{_source(listing)} · {shown} of {counted(len(listing.patterns), 'pattern')}"


def _flow(listing: Listing) -> Any:
    """Of the first patterns that no other near the top contains."""
    first = listing.head(_SEARCHED_FOR_PATHS).patterns
    longest = maximal_among(first, listing.events.taxonomy)
    chosen = first[longest[np.argsort(np.diff(first.first_steps)[longest] == 1, kind="stable")[:_PATHS]]]
    paths = [tuple(map(tuple, steps)) for steps in chosen.column(listing.events.taxonomy.alphabet).to_list()]
    prefixes = list(dict.fromkeys(path[: step + 1] for path in paths for step in range(min(len(path), _STEPS))))
    ranks = {prefix: rank for rank, prefix in enumerate(prefixes)}
    prefixes.sort(key=lambda prefix: [ranks[prefix[: step + 1]] for step in range(len(prefix))])
    codes = listing.events.taxonomy.alphabet.codes
    parts = replace(
        listing, patterns=Patterns.of([[[codes[x] for x in step] for step in p] for p in prefixes]), periods=None
    )
    counts, waits = parts.matcher.counts(), cells_of(parts.waits().list.last())
    stops = [
        Stop(
            tuple(map(" + ".join, prefix)),
            count / counts.max(),
            percent(count / listing.total) if listing.total else f"{count:,}",
            wait,
        )
        for prefix, count, wait in zip(prefixes, counts, waits, strict=True)
    ]
    cut = f" · their first {_STEPS} steps" * any(len(path) > _STEPS for path in paths)
    part = f"{counted(len(paths), 'pattern')} that no other contains{cut}"
    return flow_figure(stops, "Flow of steps, with median waits", f"{_source(listing)} · {part}")


def timeline_of(listing: Listing) -> Any:
    """Of the first pattern that has several steps, for an even sample of its matches from quick to slow."""
    if not len(listing.patterns):
        return timeline_figure([], [], "", "No pattern", _source(listing))
    one, data, ticks = (
        listing[(_marks(listing) > 1).argmax(0, keepdims=True)],
        listing.events.data,
        listing.events.ticks,
    )
    found = one.matcher.matches()
    steps = found.places.reshape(-1, found.steps[0], 2)
    spans = ticks[found.lasts] - ticks[found.starts]
    shown = spans.argsort(kind="stable")[
        np.linspace(0, len(spans) - 1, min(len(spans), _TRACKS) + 2 * (len(spans) > _TRACKS)).astype(int)
    ]
    shown = shown[1:-1] if len(spans) > _TRACKS else shown
    longest = int(spans[shown].max(initial=0))
    unit, size = _unit(listing.events, longest)
    tracks = []
    for places in steps[shown]:
        marks = places[:, 0] if listing.events.limits.window is None else _items_in(one, places)
        match = np.sort(marks)
        row = int(part_of(data.offsets, match[0]))
        around = np.arange(max(data.offsets[row], match[0] - _OTHERS), min(data.offsets[row + 1], match[0] + _OTHERS))
        since = ticks[around] - ticks[match[0]]
        around = around[(since >= -0.1 * longest) & (since <= 1.05 * longest) & ~np.isin(around, match)]
        others = zip(((ticks[around] - ticks[match[0]]) / size).tolist(), element_texts(data, around), strict=True)
        name = data.id(row) + f" at {_moment(listing.events, row, match[0])}" * (one.counted != SEQUENCES)
        tracks.append(Track(name, ((ticks[marks] - ticks[match[0]]) / size).tolist(), list(others)))
    part = f"{len(tracks)} of {counted(len(spans), 'match', 'matches')}, from quick to slow"
    pattern = one.column.to_list()[0]
    names = list(map(" + ".join, pattern) if listing.events.limits.window is None else chain(*pattern))
    return timeline_figure(
        names, tracks, f"{unit} after the first step", readable(one.column)[0], f"{_source(listing)} · {part}"
    )


def _marks(listing: Listing) -> Integers:
    """For each pattern, how many it leaves on a timeline: one a step, or within a window one an item."""
    return np.diff(listing.patterns.first_steps) if listing.events.limits.window is None else listing.patterns.lengths


def _items_in(listing: Listing, places: Integers) -> Integers:
    """Where each item of the only pattern first comes in its step."""
    starts, tokens = listing.events.item_starts, listing.patterns.tokens
    spans = starts[places + np.array([0, 1])][(tokens & 1).cumsum() - 1]
    found = [a + (listing.events.items[a:b] == x).argmax() for (a, b), x in zip(spans, tokens >> 1, strict=True)]
    return part_of(starts, found)


def _unit(events: Events, longest: int) -> tuple[str, float]:
    if not events.clock.dated:
        return "positions" if events.data.times is None else "time", events.clock.ticks_per_unit
    names = {"d": "days", "h": "hours", "min": "minutes", "s": "seconds", "ms": "milliseconds"}
    short = next((short for short in names if longest >= 3 * UNITS[short]), "s")
    return names[short], UNITS[short]


def _moment(events: Events, row: int, element: int) -> str:
    position = np.array([element - events.data.offsets[row]])
    return (
        str(position[0])
        if events.data.times is None
        else cells_of(events.data.time_column(np.array([row]), position))[0]
    )
