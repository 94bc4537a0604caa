"""Results that list patterns, and so can tell where and when each one occurs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from seqmine.data.columns import listed, readable
from seqmine.data.durations import UNITS
from seqmine.data.ragged import Integers, offsets_of, part_of, ranges
from seqmine.data.texts import element_texts
from seqmine.errors import InputError, counted, quote
from seqmine.mining.patterns.events import Events
from seqmine.mining.patterns.idlists import MINIMAL, SEQUENCES, WINDOWS
from seqmine.mining.patterns.matching import Matcher, Matches
from seqmine.mining.patterns.tree import Patterns
from seqmine.results.result import Result
from seqmine.results.steps import Bars, Stop, Track, flow_figure, ranked_figure, timeline_figure
from seqmine.results.text import cells_of
from seqmine.verbs.requesting import percent

ROWS_SHOWN = 20
_TRACKS, _OTHERS, _PATHS, _STEPS, _SEARCHED_FOR_PATHS = 30, 200, 10, 9, 2000


@dataclass(frozen=True, eq=False)
class Listing:
    """Patterns with the data that they are matched in.

    Attributes:
        limits: The options that give the events' limits, unless `words` says them better.
        counted: What a count is of. Unless that is sequences, every tightest match is one.
        total: What a count is a share of, if anything.
    """

    events: Events
    patterns: Patterns
    limits: dict[str, Any]
    total: int
    counted: int = SEQUENCES
    periods: Integers | None = None
    words: str = ""

    def __getitem__(self, rows: Integers) -> Listing:
        return replace(self, patterns=self.patterns[rows], periods=None if self.periods is None else self.periods[rows])

    def head(self, count: int) -> Listing:
        return self[np.arange(min(count, len(self.patterns)))]

    @property
    def matcher(self) -> Matcher:
        return Matcher(self.events, self.patterns, self.counted, self.periods)

    @cached_property
    def column(self) -> pl.Series:
        return self.patterns.column(self.events.taxonomy.alphabet)

    @property
    def about(self) -> str:
        """Such as " (max span 2d)", or nothing."""
        words = [
            "any order"
            if (name, value) == ("window", np.inf)
            else name.replace("_", " ") + f" {value}" * (value is not True)
            for name, value in self.limits.items()
            if value is not None and value is not False
        ]
        words = [self.words] if self.words else words
        if not (taxonomy := self.events.taxonomy).flat:
            words.append(taxonomy.describe(len(self.events.data.alphabet or ())))
        return f" ({', '.join(words)})" * bool(words)

    @property
    def subtitle(self) -> str:
        return f"{self.events.data.source.name}{self.about}"

    def table(self, counts: Integers) -> pl.DataFrame:
        support = {"support": counts / self.total} if self.total else {}
        return pl.DataFrame({"pattern": self.column, "count": counts} | support | {"length": self.patterns.lengths})

    def waits(self) -> pl.Series:
        """For each pattern, the median wait before each step after the first."""
        distinct, places = self.patterns.distinct()
        matcher = self.matcher if self.periods is not None else replace(self.matcher, patterns=distinct)
        waits = listed(matcher.typical_waits(), offsets_of(np.diff(matcher.patterns.first_steps) - 1))
        return (waits if self.periods is not None else waits.gather(places)).alias("waits")

    def matches_table(self, found: Matches) -> pl.DataFrame:
        data, sizes = self.events.data, np.diff(found.offsets)
        rows = part_of(data.offsets, found.starts)
        starts, lasts = found.starts - data.offsets[rows], found.lasts - data.offsets[rows]
        patterns = self.column.gather(np.arange(len(found.counts)).repeat(found.counts))
        columns = {"pattern": patterns, "id": data.id_column(rows), "row": rows, "start": starts, "end": lasts + 1}
        if data.times is not None:
            columns |= {"start_time": data.time_column(rows, starts), "last_time": data.time_column(rows, lasts)}
        waits = self.events.clock.column(
            pl.Series(found.waits(self.events.ticks, ranges(found.offsets[:-1], sizes - 1)))
        )
        positions = pl.Series(found.places[:, 0] - data.offsets[rows].repeat(sizes))
        return pl.DataFrame(
            columns | {"waits": listed(waits, offsets_of(sizes - 1)), "positions": listed(positions, found.offsets)}
        )

    def figures(self, counts: Integers, title: str) -> dict[str, Any]:
        return {
            "ranked": lambda: self.ranked_figure(counts, title),
            "flow": self.flow_figure,
            "timeline": self.timeline_figure,
        }

    def ranked_figure(self, counts: Integers, title: str) -> Any:
        shown, counts = self.head(ROWS_SHOWN), counts[:ROWS_SHOWN]
        waits = [f" · waits {text}" * bool(text) for text in cells_of(shown.waits())]
        notes = [f"{count:,}{wait if len(wait) < 60 else ''}" for count, wait in zip(counts, waits, strict=True)]
        axis = (
            "occurrences"
            if not self.total
            else "share of sequences"
            if self.counted == SEQUENCES
            else "share of windows"
        )
        bars = [Bars("", (counts / (self.total or 1)).tolist(), notes)]
        return ranked_figure(cells_of(shown.column), bars, axis, bool(self.total), title, self.with_part(len(counts)))

    def with_part(self, shown: int, noun: str = "pattern") -> str:
        return f"{self.subtitle} · {shown} of {counted(len(self.patterns), noun)}"

    def flow_figure(self) -> Any:
        """Of the first patterns that no other near the top contains."""
        from seqmine.mining.patterns.condensing import maximal_among

        first = self.head(_SEARCHED_FOR_PATHS).patterns
        longest = maximal_among(first, self.events.taxonomy)
        chosen = first[longest[np.argsort(np.diff(first.first_steps)[longest] == 1, kind="stable")[:_PATHS]]]
        paths = [tuple(map(tuple, steps)) for steps in chosen.column(self.events.taxonomy.alphabet).to_list()]
        prefixes = list(dict.fromkeys(path[: step + 1] for path in paths for step in range(min(len(path), _STEPS))))
        ranks = {prefix: rank for rank, prefix in enumerate(prefixes)}
        prefixes.sort(key=lambda prefix: [ranks[prefix[: step + 1]] for step in range(len(prefix))])
        codes = self.events.taxonomy.alphabet.codes
        parts = replace(
            self, patterns=Patterns.of([[[codes[x] for x in step] for step in p] for p in prefixes]), periods=None
        )
        counts, waits = parts.matcher.counts(), cells_of(parts.waits().list.last())
        stops = [
            Stop(
                tuple(map(" + ".join, prefix)),
                count / counts.max(),
                percent(count / self.total) if self.total else f"{count:,}",
                wait,
            )
            for prefix, count, wait in zip(prefixes, counts, waits, strict=True)
        ]
        cut = f" · their first {_STEPS} steps" * any(len(path) > _STEPS for path in paths)
        part = f"{counted(len(paths), 'pattern')} that no other contains{cut}"
        return flow_figure(stops, "Flow of steps, with median waits", f"{self.subtitle} · {part}")

    def timeline_figure(self) -> Any:
        """Of the first pattern that has several steps, for an even sample of its matches from quick to slow."""
        if not len(self.patterns):
            return timeline_figure([], [], "", "No pattern", self.subtitle)
        one, data, ticks = (
            self[(np.diff(self.patterns.first_steps) > 1).argmax(0, keepdims=True)],
            self.events.data,
            self.events.ticks,
        )
        found = one.matcher.matches()
        steps = found.places[:, 0].reshape(-1, found.steps[0])
        spans = ticks[found.lasts] - ticks[found.starts]
        shown = spans.argsort(kind="stable")[
            np.linspace(0, len(spans) - 1, min(len(spans), _TRACKS) + 2 * (len(spans) > _TRACKS)).astype(int)
        ]
        shown = shown[1:-1] if len(spans) > _TRACKS else shown
        longest = int(spans[shown].max(initial=0))
        unit, size = _unit(self.events, longest)
        tracks = []
        for match in steps[shown]:
            row = int(part_of(data.offsets, match[0]))
            around = np.arange(
                max(data.offsets[row], match[0] - _OTHERS), min(data.offsets[row + 1], match[0] + _OTHERS)
            )
            since = ticks[around] - ticks[match[0]]
            around = around[(since >= -0.1 * longest) & (since <= 1.05 * longest) & ~np.isin(around, match)]
            others = zip(((ticks[around] - ticks[match[0]]) / size).tolist(), element_texts(data, around), strict=True)
            name = data.id(row) + f" at {_moment(self.events, row, match[0])}" * (one.counted != SEQUENCES)
            tracks.append(Track(name, ((ticks[match] - ticks[match[0]]) / size).tolist(), list(others)))
        part = f"{len(tracks)} of {counted(len(spans), 'match', 'matches')}, from quick to slow"
        names = [" + ".join(step) for step in one.column[0]]
        return timeline_figure(
            names, tracks, f"{unit} after the first step", readable(one.column)[0], f"{self.subtitle} · {part}"
        )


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


class Mined(Result):
    """A result with a pattern behind each row of its table."""

    listing: Listing

    @classmethod
    def of(cls, listing: Listing, *parts: Any) -> Mined:
        result = cls(*parts)
        result.listing = listing
        return result

    def matches(self, rows: int | Sequence[int] | None = None) -> Result:
        """The cases behind some rows of the table, or behind all, as `seqmine.matches` gives them."""
        count = len(self.listing.patterns)
        chosen = np.arange(count) if rows is None else np.atleast_1d(rows)
        if chosen.dtype.kind not in "iu" or ((chosen < -count) | (chosen >= count)).any():
            raise InputError(
                f"The table has {counted(count, 'row')}, numbered from 0, so there is no row {quote(rows)}. For a "
                "pattern that is typed out, use seqmine.matches(data, pattern)."
            )
        return matched(self.listing[chosen.astype(np.int64) % max(count, 1)])

    @cached_property
    def matrix(self) -> Any:
        """A SciPy sparse array with a row for each sequence, a column for each pattern, and 1 where it holds that."""
        from scipy.sparse import csc_array

        rows, offsets = self.listing.matcher.holders()
        shape, index = (len(self.listing.events.data), len(offsets) - 1), np.int32 if len(rows) < 2**31 else np.int64
        return csc_array((np.ones(len(rows), np.int32), rows.astype(index), offsets.astype(index)), shape).tocsr()


def matched(listing: Listing) -> Result:
    """The result of `matches`."""
    by_sequence = replace(listing, counted=SEQUENCES, total=len(listing.events.data))
    counts, total = by_sequence.matcher.counts(), by_sequence.total
    listing = replace(listing, counted=MINIMAL) if listing.counted == WINDOWS else listing
    found = counts if listing.counted == SEQUENCES else listing.matcher.counts()
    summary = f"{counted(int(found.sum()), 'match', 'matches')} of "
    if len(counts) == 1:
        waits = cells_of(listing.waits())[0] if counts[0] else ""
        summary += f"{quote(readable(listing.column)[0], 120)} in {counts[0]:,} of {counted(total, 'sequence')}, or "
        summary += f"{percent(counts[0] / total)}{listing.about}." + f" Median waits: {waits}." * (0 < len(waits) < 200)
    else:
        summary += f"{counted(len(counts), 'pattern')} in {counted(total, 'sequence')}{listing.about}."
    tables = {
        "matches": lambda: listing.matches_table(listing.matcher.matches()),
        "patterns": lambda: by_sequence.table(counts).with_columns(listing.waits()),
    }
    figures = by_sequence.figures(counts, "Patterns") | {"timeline": listing.timeline_figure}
    if len(counts) == 1:
        figures = {"timeline": figures["timeline"]} | figures
    return Mined.of(
        listing, tables, figures, summary, {"patterns": len(counts), "matches": int(found.sum()), "sequences": total}
    )
