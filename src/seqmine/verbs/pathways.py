"""`consensus` and `evaluate`: the few typical pathways in a noisy log, and how well planted ones are recovered."""

import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any

import numpy as np

from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, LimitError, counted, option, quote
from seqmine.io.reading import Data
from seqmine.results.figures import bars_figure
from seqmine.results.result import Result
from seqmine.signatures import Between, Count, Share
from seqmine.verbs.index import opened
from seqmine.verbs.requesting import events_in
from seqmine.verbs.verb import AS_GIVEN, verb

EXACT_UP_TO, USUAL_SAMPLE, LONGEST = 100_000, 30_000, 10_000


@verb
def consensus(
    data: Data,
    new: Data = None,
    *,
    neighbors: Count | None = None,
    strength: Share = 0.5,
    variation: Share = 0.2,
    strengths: Mapping[int, float] | str | None = None,
    min_count: Count | None = None,
    merge: Share = 0.15,
    core: Annotated[float, Between(0.01, 1)] = 0.3,
    sample: Annotated[int, Between(2)] | None = None,
    exact: bool = False,
    seed: Annotated[int, Between(0)] = 0,
    threads: Count | None = None,
) -> Result:
    """What are the typical pathways?

    Similar sequences are clustered and lined up (ApproxMAP). A pathway's pattern is what most of its members have in
    the same place, although none of them need have all of it. The other tables are members, outliers, steps, weighted
    and alignment. The other figures are alignment-1, alignment-2 and so on.

    >>> consensus(["abcd", "abd", "abcd", "xyz", "xyz"]).table.select("size", "brief").rows()
    [(3, 'a -> b -> c -> d'), (2, 'x -> y -> z')]

    Args:
        data: The sequences, of symbols or itemsets: a file, or anything else that `read` takes.
        new: Other sequences, to be given a pathway each in the table called assigned.
        neighbors: How many neighbours a sequence's density is taken from. Fewer give more pathways. The default is 0.6
            times the root of the number of distinct sequences.
        strength: The share of a pathway's members that must have an item at a step, for it to be in the pattern.
        variation: The same, for the variation: a fuller pattern, with what is common but not usual.
        strengths: A strength of their own for some pathways, such as "2=0.3,5=0.7".
        min_count: The fewest members that must have an item. The default is 1% of the data, and at most 10.
        merge: Merge two pathways if at most this share of the usual items of each is rare in the other. 0 merges none.
        core: The strength at which pathways are compared and sequences assigned. Lower it for very noisy data.
        sample: Cluster only so many distinct sequences, and then assign and align all. That is approximate. The
            default is all of them up to 100,000, and otherwise 30,000.
        exact: Cluster all the sequences, however many. The time grows with the square of their number.
        seed: Fixes the sample, and the shuffled sequences that stand for chance.
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine consensus sample:baskets --plot pathways.html
        seqmine consensus sample:dna --figure alignment-1 --plot alignment.html --table members
    """
    from seqmine.data.distinct import distinct
    from seqmine.learning.density import usual_neighbors
    from seqmine.mining.consensus.finding import Finder
    from seqmine.mining.consensus.fitting import FEWEST_TO_JUDGE
    from seqmine.mining.consensus.merging import Likeness
    from seqmine.mining.consensus.pathways import Pathways, without_blanks
    from seqmine.verbs.pathway_results import Consensus, strengths_of

    if exact and sample is not None:
        raise InputError(f"{option('sample')} is approximate, so it does not go with {option('exact', True)}.")
    own, others = _own_strengths(strengths), None if new is None else opened(new)[0]
    sequences = events_in(without_blanks(opened(data)[0]), "consensus")
    _check_lengths(sequences)
    assert sequences.alphabet is not None
    same = distinct(sequences)
    count = int(np.count_nonzero(sequences.lengths[same.rows]))
    taken = min(sample or (count if exact or count <= EXACT_UP_TO else USUAL_SAMPLE), count)
    k = min(neighbors or usual_neighbors(taken), max(taken - 1, 1))
    filled = int(same.copies[:count].sum())
    fewest = min_count or min(-(-filled // 100), 10)
    likeness = Likeness(sequences.alphabet, core, fewest, merge)
    finder = Finder(sequences.take(same.rows[:count]), same.copies[:count], likeness, taken, seed)
    found = finder.find(k)
    pathways = Pathways(sequences, same, found, strengths_of(found, strength, own, "strengths"), variation, fewest)
    outliers = len(sequences) - int(pathways.sizes.sum())
    stats = {"distinct": count, "clustered": taken, "exact": taken == count, "outliers": outliers} | finder.work
    summary = _summary(len(found.clusters), len(sequences), k, min_count, stats)
    if filled < FEWEST_TO_JUDGE and count > 1 and found.clusters:
        summary += f" With under {FEWEST_TO_JUDGE} sequences, chance cannot be ruled out."
    if neighbors is not None and k < neighbors:
        summary += f" There are too few distinct sequences for {counted(neighbors, 'neighbour')}."
    result = Consensus(pathways, summary, stats, others)
    if others is not None:
        fitting = counted(result.assigned["cluster"].count(), "fits", "fit")
        result.summary += f" Of {counted(len(others), 'new sequence')}, {fitting} a pathway: see the table assigned."
    result.settings = {"neighbors": k, "min_count": fewest, "strengths": own or None}
    return result


@verb
def evaluate(
    data: Data,
    found: Annotated[Result | str | os.PathLike[str] | None, AS_GIVEN] = None,
    *,
    planted: str | None = None,
    threads: Count | None = None,
) -> Result:
    """How well were the planted patterns recovered?

    Recoverability is the share of the planted items that were found, weighted by how common each pattern is. A found
    pattern's other items are extraneous. It is spurious if they are most of it, and redundant if another serves its
    planted pattern better. The other tables are planted and found.

    >>> data = sm.Baskets(patterns=3).generate(300)
    >>> evaluate(data, sm.consensus(data)).table.select("patterns", "spurious", "redundant").row(0)
    (3, 0, 0)

    Args:
        data: Generated sequences, whose attribute called planted has the patterns that each one holds.
        found: The result of consensus or patterns, or a file of its table. By default consensus is run on the data.
        planted: The true patterns, such as "a + b -> c; x -> y", for data that has no such attribute. Each counts the
            same, and is expected whole.
        threads: How many threads to use. By default, one for each core.

    Examples:
        seqmine evaluate sample:baskets --planted "camera -> bag + card -> lens; tent -> gas + stove -> gas -> boots"
    """
    from seqmine.data.columns import readable
    from seqmine.mining.recovery import evaluation
    from seqmine.verbs.truths import found_patterns, planted_patterns

    truth, counts, kept = planted_patterns(sequences := events_in(data, "evaluate"), planted)
    assert truth.alphabet is not None
    patterns = found_patterns(consensus(sequences) if found is None else found, truth.alphabet)
    overall, recovered, verdicts = evaluation(truth, counts, kept, patterns)
    facts = overall.row(0, named=True)
    account = (
        f"{counted(facts['patterns'], 'pattern')} for {len(truth):,} planted: recoverability "
        f"{facts['recoverability']:.1%}, {facts['extraneous']:.1%} extraneous items, {facts['spurious']:,} spurious "
        f"and {facts['redundant']:,} redundant"
    )

    def figure() -> object:
        shown = recovered.head(40)
        texts = readable(shown["pattern"])
        names = [f"{share:.1%} of copies: {text}" for share, text in zip(shown["share"], texts, strict=True)]
        title = "Recovery of each planted pattern"
        return bars_figure(names, 100 * shown["recovered"].to_numpy(), "% of expected items", title, account)

    tables = {"evaluation": lambda: overall, "planted": lambda: recovered, "found": lambda: verdicts}
    return Result(tables, figure, f"{account}.", facts)


def _summary(pathways: int, sequences: int, neighbors: int, min_count: int | None, stats: dict[str, Any]) -> str:
    summary = f"{counted(pathways, 'pathway')} in {counted(sequences, 'sequence')} ({counted(neighbors, 'neighbour')})."
    if not pathways:
        size, also = (f" of at least {min_count:,}", f"{option('min_count')}, ") if min_count else ("", "")
        summary += (
            f" No cluster{size} has more in common than chance would give. Lower {also}{option('core')} or "
            f"{option('neighbors')}, or look for short patterns with patterns."
        )
    elif stats["outliers"]:
        summary += f" {counted(stats['outliers'], 'sequence fits', 'sequences fit')} none."
    if not stats["exact"]:
        summary += f" Approximate: a sample of {stats['clustered']:,} was clustered, and then all were assigned."
    return summary


def _check_lengths(data: Sequences) -> None:
    if data.lengths[row := int(data.lengths.argmax())] > LONGEST:
        raise LimitError(
            f"{data.source.name}, sequence {quote(data.id(row))} has {data.lengths[row]:,} elements, and consensus "
            f"aligns at most {LONGEST:,}. Split it with convert and {option('pause')} or {option('cut')}, or use "
            f"{option('collapse')}."
        )


def _own_strengths(given: Mapping[int, float] | str | None) -> dict[int, float]:
    with suppress(AttributeError, TypeError, ValueError):
        pairs = [part.split("=") for part in given.split(",")] if isinstance(given, str) else (given or {}).items()
        own = {int(cluster): float(strength) for cluster, strength in pairs}
        if all(0 <= strength <= 1 for strength in own.values()):
            return own
    raise InputError(
        f'{option("strengths")} takes pathways with a strength from 0 to 1 each, such as "2=0.3,5=0.7", '
        f"not {quote(given)}."
    )
