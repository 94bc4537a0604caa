"""Results that list patterns, and so can tell where and when each one occurs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from seqmine.data.columns import readable
from seqmine.errors import InputError, counted, quote
from seqmine.mining.patterns.idlists import MINIMAL, SEQUENCES, WINDOWS
from seqmine.results.result import Result
from seqmine.results.text import cells_of
from seqmine.verbs.listing import Listing
from seqmine.verbs.pattern_figures import figures_of, timeline_of
from seqmine.verbs.requesting import percent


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
    figures = figures_of(by_sequence, counts, "Patterns") | {"timeline": lambda: timeline_of(listing)}
    if len(counts) == 1:
        figures = {"timeline": figures["timeline"]} | figures
    return Mined.of(
        listing, tables, figures, summary, {"patterns": len(counts), "matches": int(found.sum()), "sequences": total}
    )
