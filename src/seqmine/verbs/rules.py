"""`rules`: what follows what, how reliably and how soon."""

from dataclasses import replace
from math import inf
from typing import Annotated, Any

import numpy as np

from seqmine.errors import InputError, counted, option
from seqmine.io.reading import Data
from seqmine.mining.patterns.limits import Wait
from seqmine.results.result import Result
from seqmine.signatures import Between, Count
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
from seqmine.verbs.verb import verb

Lift = Annotated[float, Between(0)]
_ROUNDING, _PATIENCE = 1e-15, 10_000


@verb
def rules(
    data: Data,
    *,
    min_support: Portion | None = None,
    min_count: Count | None = None,
    min_confidence: Portion = 0.5,
    min_lift: Lift | None = None,
    min_improvement: Portion | None = None,
    top: Count | None = None,
    max_length: Count | None = None,
    min_gap: Wait | None = None,
    max_gap: Wait | None = None,
    max_span: Wait | None = None,
    contiguous: bool = False,
    any_order: bool = False,
    lifespan: bool = False,
    contains: Items | None = None,
    excludes: Items | None = None,
    starts_with: Items | None = None,
    ends_with: Items | None = None,
    taxonomy: Any = None,
    max_patterns: Count = MAX_PATTERNS,
    threads: Count | None = None,
) -> Result:
    """What follows what, and how soon?

    A rule says that after a pattern, the antecedent, comes one more step, the consequent. Its confidence is the share
    of the sequences with the antecedent in which that happens. Its lift is the confidence over the consequent's own
    support, and its lag is the median wait. With no threshold, the 100 most frequent come back.

    >>> rules(["ab", "acb", "a", "c"], min_count=2).table.select("antecedent", "consequent", "confidence").rows()
    [([['a']], [['b']], 0.6666666666666666)]

    Args:
        data: An event log or other symbols or itemsets: a file, or anything else that `read` takes.
        min_support: The least share of sequences in which a rule holds, such as 0.05 or "5%".
        min_count: The least number of sequences in which a rule holds.
        min_confidence: The least confidence.
        min_lift: The least lift. Above 1, the antecedent makes the consequent more likely.
        min_improvement: Leave out a rule unless its confidence is this much above that of every rule with one item
            fewer in the antecedent. Even "1%" removes most rules that only repeat a simpler one.
        top: Give only this many, the most frequent.
        max_length: The most items in a rule.
        min_gap: The least time from one step to the next.
        max_gap: The most time from one step to the next, and so to the consequent.
        max_span: The most time from the first step to the consequent.
        contiguous: Allow no other event between steps.
        any_order: Make each side a set of different items, which may come in any order and at any times.
        lifespan: Measure each rule only over the period in which all of its items existed, so that new and
            discontinued ones can reach min_support. By default min_count is then a tenth of what that comes to.
        contains: Items that a rule must all have.
        excludes: Items that a rule must not have.
        starts_with: Items of which the first step must have one.
        ends_with: Items of which the consequent must have one.
        taxonomy: Categories that rules may use too, as for `patterns`.
        max_patterns: Refuse a search that meets more patterns than this.
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine rules sample:tickets --max-gap 3d --min-improvement 5% --plot rules.html
        seqmine rules sample:baskets --min-support 15% --min-confidence 80% --any-order
    """
    import polars as pl

    from seqmine.mining.patterns.searching import Search
    from seqmine.mining.patterns.tree import Tree
    from seqmine.mining.rules import Lifespans, Rules, reaches
    from seqmine.verbs.listing import Listing
    from seqmine.verbs.mined import Mined
    from seqmine.verbs.pattern_figures import rules_figure, timeline_of

    sequences, confidence = events_in(data, "rules"), share_of(min_confidence, "min_confidence")
    gain = None if min_improvement is None else share_of(min_improvement, "min_improvement")
    limits = {"min_gap": min_gap, "max_gap": max_gap, "max_span": max_span, "contiguous": contiguous}
    if any_order and (contiguous or max_gap is not None):
        name = option("contiguous", True) if contiguous else option("max_gap")
        raise InputError(f"With {option('any_order', True)} there are no steps for {name}. Use {option('max_span')}.")
    limits["window"] = inf if any_order else None
    events = limited(sequences, taxonomy_of(sequences, taxonomy), **limits)
    items = {"contains": contains, "excludes": excludes, "starts_with": starts_with, "ends_with": ends_with}
    wishes = replace(wishes_for(events, 2, max_length, **items), min_steps=2)
    search = Search(events, replace(wishes, max_steps=2, distinct=True) if any_order else wishes)
    quota = asked = replace(
        Quota.of(len(sequences), "sequence", min_support, min_count, top, max_patterns), has_keep=False
    )
    if min_support is min_count is top is None:
        quota = replace(quota, min_count=min(max(-(-len(sequences) // 100), 2), 10), patience=_PATIENCE)
    lifespans = Lifespans(events) if lifespan else None
    if lifespans:
        if sequences.times is None or asked.share is None:
            raise InputError(f"{option('lifespan', True)} needs data with times, and {option('min_support')}.")
        least = lifespans.least_count(asked.share, min_count or max(-(-asked.least // 10), min(asked.least, 3)))
        quota = replace(asked, share=None, min_count=least, top=None)

    def choose(tree: Tree) -> Any:
        some = Rules(events, tree, np.flatnonzero(tree.wanted), not wishes.narrowing, lifespans)
        if lifespans and asked.share is not None:
            common = (some.counts >= quota.least) & reaches(some.counts, some.sequences, asked.share)
            some = replace(some, nodes=some.nodes[common])
        some = replace(some, nodes=some.nodes[reaches(some.counts, some.antecedent_counts, confidence)])
        if min_lift is not None:
            some = replace(some, nodes=some.nodes[some.lifts >= min_lift])
        return some.nodes if gain is None else some.nodes[some.improvements() >= float(gain) - _ROUNDING]

    found = quota.find(search, choose)
    # They are measured in the order of the tree, in which neighbours share most of the work.
    chosen = Rules(events, found.tree, np.sort(found.nodes), not wishes.narrowing, lifespans)
    supports, order = chosen.counts / chosen.sequences, chosen.nodes.searchsorted(found.nodes)
    order = order[np.argsort(-supports[order], kind="stable")][:top] if lifespan else order
    alphabet = events.taxonomy.alphabet
    columns = {
        "antecedent": chosen.antecedents[order].column(alphabet),
        "consequent": chosen.consequents[order].column(alphabet),
        "count": chosen.counts[order],
        "support": supports[order],
        "confidence": (chosen.counts / chosen.antecedent_counts)[order],
        "lift": chosen.lifts[order],
        "lag": chosen.lags().gather(order),
    }
    if chosen.periods is not None:
        columns |= {
            "start_time": events.moments(chosen.periods[order, 0]),
            "last_time": events.moments(chosen.periods[order, 1]),
        }
    table = pl.DataFrame(columns)
    listing = Listing(events, chosen.patterns, limits, len(sequences), periods=chosen.periods)[order]
    summary = asked.account(len(table), "rule", found.threshold, listing.about)
    if lifespan:
        summary = (
            f"{counted(len(table), 'rule')} in at least {percent(asked.share or 0)} of the sequences under way while "
            f"their items existed, and in at least {found.threshold:,}{listing.about}."
        )
    summary += (
        f" Each has a confidence of {percent(confidence)} or more"
        + f", and a lift of {min_lift or 0:g} or more" * bool(min_lift)
        + "."
    )
    return Mined.of(
        listing,
        {"rules": lambda: table},
        {"ranked": lambda: rules_figure(listing, table), "timeline": lambda: timeline_of(listing)},
        summary,
        {"sequences": len(sequences), "min_count": found.threshold, "method": search.method, "met": search.visited},
    )
