"""`episodes`: what recurs within one long stream."""

from dataclasses import replace
from functools import cache
from math import ceil
from typing import Any, Literal

import numpy as np

from seqmine.errors import InputError, LimitError, option
from seqmine.io.reading import Data
from seqmine.mining.patterns import Keep
from seqmine.mining.patterns.limits import Wait
from seqmine.results.result import Result
from seqmine.signatures import Count
from seqmine.verbs.requesting import (
    MAX_PATTERNS,
    Items,
    Portion,
    Quota,
    events_in,
    limited,
    percent,
    share_of,
    taxonomy_of,
    wishes_for,
)
from seqmine.verbs.rules import Lift
from seqmine.verbs.verb import verb

_MOST_WINDOWS = 1 << 60


@verb
def episodes(
    data: Data,
    *,
    window: Wait | None = None,
    order: Literal["serial", "parallel"] = "serial",
    counting: Literal["occurrences", "windows"] | None = None,
    min_support: Portion | None = None,
    min_count: Count | None = None,
    top: Count | None = None,
    keep: Keep = "all",
    min_length: Count = 1,
    max_length: Count | None = None,
    min_confidence: Portion = 0.5,
    min_lift: Lift | None = None,
    contains: Items | None = None,
    excludes: Items | None = None,
    taxonomy: Any = None,
    max_patterns: Count = MAX_PATTERNS,
    threads: Count | None = None,
) -> Result:
    """What recurs within one long stream?

    An episode is items that fall within one window of time. Where `patterns` counts a sequence once, this counts every
    time that it happens, in all the sequences given. With no threshold, the 100 most frequent come back. The table
    "rules" has the rules among the episodes found, and "waits" adds the median wait before each item.

    >>> episodes(["abxabxxab"], window=2, min_count=3, min_length=2).table.select("pattern", "count").rows()
    [([['a'], ['b']], 3)]

    Args:
        data: A stream of events or symbols: a file, or anything else that `read` takes.
        window: An episode takes less time than this: a duration such as "10min" where the data has dates, and
            otherwise a number. The default is about five times the median wait between events.
        order: Whether the items come one after another (serial), or in any order (parallel).
        counting: Count the minimal occurrences, which hold no shorter one, or the sliding windows that hold any. Those
            of a parallel episode must not overlap. The default is windows with min_support, and otherwise occurrences.
        min_support: The least share of windows that hold an episode, such as 0.05 or "5%".
        min_count: The least count.
        top: Give only this many, the most frequent.
        keep: Leave out an episode that is part of another with the same count (closed), or of any other (maximal).
        min_length: The fewest items in an episode.
        max_length: The most items in an episode.
        min_confidence: The least confidence of a rule.
        min_lift: The least lift of a rule.
        contains: Items that an episode must all have.
        excludes: Items that an episode must not have.
        taxonomy: Categories that episodes may use too, as for `patterns`.
        max_patterns: Refuse a search that meets more episodes than this.
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine episodes sample:alarms --window 10min --min-length 2 --plot episodes.html
        seqmine episodes sample:alarms --window 10min --min-count 50 --table rules
    """
    import polars as pl

    from seqmine.data.columns import readable
    from seqmine.mining.episodes import EpisodeRules, usual_window, window_count, windowed
    from seqmine.mining.patterns.idlists import MINIMAL, SEPARATE, WINDOWS
    from seqmine.mining.patterns.searching import Search
    from seqmine.verbs.listing import Listing
    from seqmine.verbs.mined import Mined
    from seqmine.verbs.pattern_figures import figures_of, rules_figure

    sequences, confidence = events_in(data, "episodes"), share_of(min_confidence, "min_confidence")
    counting = counting or ("occurrences" if min_support is None else "windows")
    if counting == "occurrences" and min_support is not None:
        raise InputError(f"{option('min_support')} is a share of windows. For occurrences, use {option('min_count')}.")
    events = limited(sequences, taxonomy_of(sequences, taxonomy))
    if window is None:
        window = readable(events.clock.column(pl.Series([usual_window(events)])))[0]
        window = int(window) if isinstance(window, float) and window.is_integer() else window
    width = ceil(events.clock.length(window, "window"))
    if not width:
        raise InputError(f"{option('window', window)} can hold nothing. An episode takes less time than its window.")
    events, counted = (
        windowed(events, width, order == "parallel"),
        WINDOWS if counting == "windows" else MINIMAL if order == "serial" else SEPARATE,
    )
    if (windows := window_count(events)) >= _MOST_WINDOWS:
        raise LimitError(f"With {option('window', window)} there are too many windows to count. Make it shorter.")
    wishes = wishes_for(events, min_length, max_length, contains=contains, excludes=excludes)
    wishes = replace(wishes, single=True) if order == "serial" else replace(wishes, max_steps=1)
    search, total = Search(events, wishes, keep=keep, counted=counted), windows * (counted == WINDOWS)
    quota = Quota.of(total, counting.removesuffix("s"), min_support, min_count, top, max_patterns)
    found = quota.find(search)
    limits = {"max_span": events.clock.wait(width - 1)} | ({"window": np.inf} if order == "parallel" else {})
    listing = Listing(events, found.tree.patterns(found.nodes), limits, total, counted, words=f"window {window}")
    counts, noun = found.tree.counts[found.nodes], f"{'' if keep == 'all' else keep + ' '}{order} episode"
    table = listing.table(counts)

    @cache
    def rules() -> pl.DataFrame:
        some = EpisodeRules(events, listing.patterns, counts, counted)
        sides = [side.column(events.taxonomy.alphabet) for side in some.sides]
        columns = {"antecedent": sides[0], "consequent": sides[1], "count": counts[some.sources]}
        confidences = some.confidences()
        lifts = some.lifts()
        kept = (confidences >= float(confidence)) & (lifts >= (min_lift or 0))
        made = pl.DataFrame(columns | {"confidence": confidences, "lift": lifts}).filter(kept)
        return made.with_columns(lag=listing[some.sources[kept]].waits().list.last()) if order == "serial" else made

    result = Mined.of(
        listing,
        {"episodes": lambda: table, "rules": rules, "waits": lambda: table.with_columns(listing.waits())},
        figures_of(listing, counts, f"The most frequent {noun}s") | {"rules": lambda: rules_figure(listing, rules())},
        quota.account(len(table), noun, found.threshold, listing.about)
        + f' The table "rules" has their rules with a confidence of {percent(confidence)} or more.',
        {"windows": windows, "min_count": found.threshold, "met": search.visited},
    )
    result.settings = {"window": window, "counting": counting}
    return result
