"""`contrast`: the patterns that set groups apart."""

from collections.abc import Mapping, Sized
from dataclasses import replace
from functools import reduce
from operator import add
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from seqmine.data.ragged import Integers
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, counted, listing, option, quote, suggestion
from seqmine.io.reading import Data
from seqmine.mining.patterns.limits import Wait
from seqmine.results.result import Result
from seqmine.signatures import Between, Count
from seqmine.verbs.requesting import (
    LIMITS,
    MAX_PATTERNS,
    USUAL_TOP,
    Items,
    Portion,
    Quota,
    events_in,
    limited,
    taxonomy_of,
    wishes_for,
)
from seqmine.verbs.verb import verb

if TYPE_CHECKING:
    import polars as pl

_MOST_PAIRS, _MOST_LONGER, _USUAL_SUPPORT, _MOST_GROUPS = 200_000, 10_000, "5%", 100


@verb
def contrast(
    data: Data,
    *,
    by: Any = None,
    level: Annotated[float, Between(1e-100, 1)] = 0.05,
    top: Count = USUAL_TOP,
    min_support: Portion | None = None,
    min_count: Count | None = None,
    max_length: Count = 4,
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
    max_patterns: Count = MAX_PATTERNS,
    threads: Count | None = None,
) -> Result:
    """What sets groups apart?

    Each row is a pattern that is more common in one group than elsewhere, beyond what chance would give among so many
    tried. The strongest comes first, and stands for the near-repeats that are folded into it. The table "tried" has
    every test.

    >>> found = contrast(["abc"] * 20 + ["bac"] * 20, by=["old"] * 20 + ["new"] * 20, contains="a", ends_with="b")
    >>> found.table.select("pattern", "group", "support", "support_elsewhere").rows()
    [([['a'], ['b']], 'old', 1.0, 0.0)]

    Args:
        data: An event log or other symbols or itemsets: a file, or anything else that `read` takes.
        by: The attribute that holds each sequence's group. The default is the label. In Python also a list with a
            group for each sequence, or a dict by id.
        level: The chance of reporting any difference that is not real.
        top: The most patterns to give.
        min_support: Try the patterns whose count is this share of the smallest group. By default that is 5%, and only
            the 10,000 most frequent of each length above two are tried.
        min_count: Try the patterns that this many sequences hold.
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
        taxonomy: Categories that patterns may use too, as for `patterns`.
        max_patterns: Refuse a search that meets more patterns than this.
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine contrast sample:tickets --by plan --plot contrast.html
    """
    import polars as pl

    from seqmine.mining.contrast import Contrasts
    from seqmine.mining.patterns.searching import Search
    from seqmine.verbs.listing import Listing
    from seqmine.verbs.mined import Mined
    from seqmine.verbs.pattern_figures import contrast_figure, timeline_of

    sequences = events_in(data, "contrast")
    names, groups = _groups(sequences, by)
    sizes = np.bincount(groups[groups >= 0])
    limits = dict(zip(LIMITS, (min_gap, max_gap, max_span, window, contiguous), strict=True))
    everyone = limited(sequences, taxonomy_of(sequences, taxonomy), **limits)
    events = everyone.of_rows(groups >= 0)
    items = {"contains": contains, "excludes": excludes, "starts_with": starts_with, "ends_with": ends_with}
    wishes, usual = wishes_for(events, 1, max_length, **items), min_support is None and min_count is None
    quota = Quota.of(
        int(sizes.min()), "sequence", _USUAL_SUPPORT if usual else min_support, min_count, None, max_patterns
    )
    quota = replace(quota, has_keep=False)
    cuts: dict[int, int] = {}
    found = [] if usual else [quota.find(Search(events, wishes))]
    while usual and len(found) < max_length and (len(found) <= len(wishes.contains) + 2 or len(found[-1].nodes)):
        one_length = replace(wishes, min_length=len(found) + 1, max_length=len(found) + 1)
        most = _MOST_PAIRS if len(found) < 2 else _MOST_LONGER
        found.append(replace(quota, top=most).find(Search(events, one_length)))
        if len(found[-1].nodes) == most:
            cuts[len(found)] = found[-1].threshold
    tests = Contrasts.of(events, groups, reduce(add, (one.tree.patterns(np.sort(one.nodes)) for one in found)))
    order = tests.ranked(level)
    telling = order[(tests.corrected_p[order] <= level) & (tests.differences[order] > 0)]
    into = tests.folded(telling, level, top)
    kept = telling[into == telling]
    places = np.full(len(order) + 1, -1)
    places[kept] = np.arange(len(kept))
    places[telling] = places[into]

    def table(rows: Integers) -> pl.DataFrame:
        figures = {
            "support": tests.counts / tests.sizes[0],
            "support_elsewhere": tests.elsewhere / tests.sizes[1],
            "odds_ratio": tests.odds_ratios,
            "corrected_p": tests.corrected_p,
            "p_value": np.exp(tests.log_p),
            "count": tests.counts,
            "count_elsewhere": tests.elsewhere,
        }
        named = {
            "pattern": tests.patterns[rows].column(events.taxonomy.alphabet),
            "group": names.gather(tests.group[rows]),
        }
        return pl.DataFrame(named | {name: values[rows] for name, values in figures.items()})

    main = table(kept).with_columns(folded=np.bincount(places[places >= 0], minlength=len(kept)) - 1)
    shown = Listing(everyone, tests.patterns[kept], limits, len(sequences))
    stats = {
        "groups": dict(zip(names, sizes.tolist(), strict=True)),
        "without_group": int((groups < 0).sum()),
        "min_count": quota.least,
        "min_count_by_length": cuts,
        "tests": len(order),
        "significant": len(telling),
        "beyond_top": int((into < 0).sum()),
    }
    tables = {
        "contrasts": lambda: main,
        "tried": lambda: table(order).with_columns(stands_as=pl.Series(places[order]).replace(-1, None)),
    }
    figures = {
        "ranked": lambda: contrast_figure(shown, main, names, by if isinstance(by, str) else ""),
        "timeline": lambda: timeline_of(shown),
    }
    return Mined.of(shown, tables, figures, _summary(len(kept), stats, level, shown.about), stats)


def _groups(data: Sequences, by: Any) -> tuple["pl.Series", Integers]:
    """The names of the groups, and each sequence's number among them or -1."""
    import polars as pl

    from seqmine.io.cells import is_missing

    known = [] if data.attributes is None else data.attributes.columns
    if by is None or isinstance(by, str):
        name = next((name for name in (by, *known) if name in known and name.lower() == (by or "label").lower()), None)
        if data.attributes is None or name is None:
            remedy = (
                suggestion(by or "", known) if known else f"Read it with {option('label')} and the column of groups."
            )
            cause = (
                f"Say with {option('by')} what to compare."
                if by is None
                else f"{data.source.name} has no attribute {quote(by)}."
            )
            raise InputError(f"{cause} An attribute is a column with one value for each sequence. {remedy}")
        cells = data.attributes[name].cast(pl.String)
        cells = cells.set(is_missing(cells), None)
    else:
        given = [None if group is None or str(group) in ("nan", "<NA>") else str(group) for group in _by_row(data, by)]
        cells = pl.Series(given, dtype=pl.String)
    names = cells.drop_nulls().unique().sort()
    if not 2 <= len(names) <= _MOST_GROUPS:
        raise InputError(
            f"contrast compares 2 to {_MOST_GROUPS} groups, and {option('by')} gives {len(names):,}"
            f"{': ' * bool(len(names))}{listing(names.to_list(), 4)}. Choose an attribute that has a few values."
        )
    return names, (cells.rank("dense").cast(pl.Int64) - 1).fill_null(-1).to_numpy()


def _by_row(data: Sequences, by: Any) -> Any:
    """A pandas series goes by its index, unless that only numbers the rows."""
    if hasattr(by, "to_dict") and hasattr(by, "index") and type(by.index).__name__ != "RangeIndex":
        labels = set(map(str, by.index))
        if len(labels) < len(by) or not (labels <= set(data.ids) or labels >= set(data.ids)):
            raise InputError(f"The index of {option('by')} does not hold the ids. Set it to them, or pass a list.")
        by = by.to_dict()
    if isinstance(by, Mapping):
        return list(map({str(id): group for id, group in by.items()}.get, data.ids))
    if not isinstance(by, Sized) or len(by) != len(data):
        raise InputError(
            f"{option('by')} takes an attribute's name, or a group for each of the {len(data):,} sequences."
        )
    return by


def _summary(kept: int, stats: dict[str, Any], level: float, limits: str) -> str:
    groups = [f"{quote(name)} ({size:,})" for name, size in stats["groups"].items()]
    apart = " and ".join(groups) if len(groups) == 2 else f"{len(groups)} groups"
    found = counted(kept, "pattern sets", "patterns set") if kept else "No pattern sets"
    text = f"{found} {apart} apart at level {level:g}, after {counted(stats['tests'], 'test')}{limits}."
    notes = {
        "Near-repeats folded in": stats["significant"] - kept - stats["beyond_top"],
        f"More beyond {option('top', kept)}": stats["beyond_top"],
        "Sequences left out for having no group": stats["without_group"],
    }
    text += "".join(f" {note}: {count:,}." for note, count in notes.items() if count)
    if cuts := [
        f"of {size} items with a count under {least:,}" for size, least in stats["min_count_by_length"].items()
    ]:
        text += f" Not tried, for being too many: patterns {' or '.join(cuts)}. {option('min_count')} tries them all."
    return text
