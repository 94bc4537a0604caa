"""`patterns` and `matches`: what happens often in order, and where one such thing happens."""

from typing import Annotated, Any

from seqmine.errors import listing
from seqmine.io.reading import Data
from seqmine.mining.patterns import Algorithm, Keep
from seqmine.mining.patterns.limits import Wait
from seqmine.results.result import Result
from seqmine.signatures import Count
from seqmine.verbs.given_patterns import is_saved, read_patterns
from seqmine.verbs.requesting import (
    LIMITS,
    MAX_PATTERNS,
    Items,
    Portion,
    Quota,
    code_of,
    events_in,
    limited,
    taxonomy_of,
    wishes_for,
)
from seqmine.verbs.verb import AS_GIVEN, verb


@verb
def patterns(
    data: Data,
    *,
    min_support: Portion | None = None,
    min_count: Count | None = None,
    top: Count | None = None,
    keep: Keep = "all",
    min_length: Count = 1,
    max_length: Count | None = None,
    min_gap: Wait | None = None,
    max_gap: Wait | None = None,
    max_span: Wait | None = None,
    window: Wait | None = None,
    contiguous: bool = False,
    contains: Items | None = None,
    excludes: Items | None = None,
    starts_with: Items | None = None,
    ends_with: Items | None = None,
    taxonomy: Any = None,
    algorithm: Algorithm = "auto",
    max_patterns: Count = MAX_PATTERNS,
    threads: Count | None = None,
) -> Result:
    """What happens often, in order?

    A pattern is steps that come one after another, with anything between them. A step is one or more items at one
    time. With no threshold, the 100 most frequent come back. Times are durations such as "2d" where the data has
    dates, and numbers otherwise. The table "waits" adds the median wait before each step, and the figures are "ranked",
    "flow" and "timeline".

    >>> patterns(["abc", "acb", "ab"], min_count=3).table.select("pattern", "count").rows()
    [([['a']], 3), ([['b']], 3), ([['a'], ['b']], 3)]

    Args:
        data: An event log or other symbols or itemsets: a file, or anything else that `read` takes.
        min_support: The least share of sequences that hold a pattern, such as 0.05 or "5%".
        min_count: The least number of sequences that hold a pattern.
        top: Give only this many, the most frequent.
        keep: Leave out a pattern that is part of another with the same count (closed), or of any other (maximal).
        min_length: The fewest items in a pattern.
        max_length: The most items in a pattern.
        min_gap: The least time from one step to the next.
        max_gap: The most time from one step to the next.
        max_span: The most time from the first step to the last.
        window: Let the items of one step lie up to this far apart, in any order.
        contiguous: Allow no other event between steps.
        contains: Items that a pattern must all have.
        excludes: Items that a pattern must not have.
        starts_with: Items of which the first step must have one.
        ends_with: Items of which the last step must have one.
        taxonomy: Categories that patterns may use too: a table or a file with a column of items and one for each level
            above them, or a dict.
        algorithm: All give the same result, and auto is the fastest.
        max_patterns: Refuse a search that meets more patterns than this.
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine patterns sample:tickets --min-support 20% --max-span 2d
        seqmine patterns sample:baskets --min-count 30 --keep closed --plot patterns.html
    """
    from seqmine.mining.patterns.searching import Search
    from seqmine.verbs.listing import Listing
    from seqmine.verbs.mined import Mined
    from seqmine.verbs.pattern_figures import figures_of

    sequences = events_in(data, "patterns")
    limits = dict(zip(LIMITS, (min_gap, max_gap, max_span, window, contiguous), strict=True))
    events = limited(sequences, taxonomy_of(sequences, taxonomy), **limits)
    items = {"contains": contains, "excludes": excludes, "starts_with": starts_with, "ends_with": ends_with}
    search = Search(events, wishes_for(events, min_length, max_length, **items), algorithm, keep)
    quota = Quota.of(len(sequences), "sequence", min_support, min_count, top, max_patterns)
    found = quota.find(search)
    shown = Listing(events, found.tree.patterns(found.nodes), limits, len(sequences))
    counts, noun = found.tree.counts[found.nodes], "pattern" if keep == "all" else f"{keep} pattern"
    table = shown.table(counts)
    return Mined.of(
        shown,
        {"patterns": lambda: table, "waits": lambda: table.with_columns(shown.waits())},
        figures_of(shown, counts, f"The most frequent {noun}s"),
        quota.account(len(table), noun, found.threshold, shown.about),
        {"sequences": len(sequences), "min_count": found.threshold, "method": search.method, "met": search.visited},
    )


@verb
def matches(
    data: Data,
    pattern: Annotated[Any, AS_GIVEN],
    *,
    every: bool = False,
    min_gap: Wait | None = None,
    max_gap: Wait | None = None,
    max_span: Wait | None = None,
    window: Wait | None = None,
    contiguous: bool = False,
    taxonomy: Any = None,
    threads: Count | None = None,
) -> Result:
    """Which cases hold this pattern, where and when?

    Each sequence gives the match that ends first, with its other steps as late as they can be. The table "patterns"
    has each pattern's count and median waits. In Python, `matrix` is a sparse array of sequences by patterns.

    >>> matches({"x": "cabbc", "y": "ca"}, "a -> c").table.select("id", "start", "end").rows()
    [('x', 1, 5)]

    Args:
        data: An event log or other symbols or itemsets: a file, or anything else that `read` takes.
        pattern: Text such as "a + b -> c", or a file that patterns or rules wrote. In Python also lists of
            steps, a table, or the result of `patterns`, whose limits then apply unless others are given.
        every: Give every match that has no shorter one inside it, and not only each sequence's first.
        min_gap: The least time from one step to the next.
        max_gap: The most time from one step to the next.
        max_span: The most time from the first step to the last.
        window: Let the items of one step lie up to this far apart, in any order.
        contiguous: Allow no other event between steps.
        taxonomy: Categories that the pattern may use, as for `patterns`.
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine matches sample:tickets "Escalated -> Patched -> Closed" --plot timeline.html
    """
    from seqmine.mining.patterns.idlists import MINIMAL, SEQUENCES
    from seqmine.mining.patterns.tree import Patterns
    from seqmine.verbs.listing import Listing
    from seqmine.verbs.mined import Mined, matched

    sequences = events_in(data, "matches")
    limits = dict(zip(LIMITS, (min_gap, max_gap, max_span, window, contiguous), strict=True))
    given_limits = {name: value for name, value in limits.items() if not (value is None or value is False)}
    counted, words, note = MINIMAL if every else SEQUENCES, "", ""
    if isinstance(pattern, Mined):
        limits, words = pattern.listing.limits | given_limits, "" if given_limits else pattern.listing.words
        counted = counted if every else pattern.listing.counted
        taxonomy = pattern.settings.get("taxonomy") if taxonomy is None else taxonomy
    categories = taxonomy_of(sequences, taxonomy)
    given = read_patterns(pattern, known := categories.alphabet)
    # Patterns that were mined elsewhere may have items that this data lacks. In typed ones, those are mistakes.
    if is_saved(pattern, known):
        categories = categories.extended(item for steps in given for step in steps for item in step)
        if lacking := categories.alphabet.symbols[len(known) :]:
            note += f" The data has no {listing(lacking, 4)}."
        if not (isinstance(pattern, Mined) or given_limits):
            note += " No limits on time apply: a table does not keep them."
    codes = [[[code_of(x, categories.alphabet, "The pattern") for x in step] for step in steps] for steps in given]
    events = limited(sequences, categories, **limits)
    result = matched(Listing(events, Patterns.of(codes), limits, len(sequences), counted, words=words))
    result.summary += note
    return result
