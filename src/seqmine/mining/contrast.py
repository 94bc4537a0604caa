"""Patterns that set groups apart.

Candidates are chosen without a look at the groups, so that their tests stay valid. Each gets Fisher's exact test of one
group against the rest, with Holm's correction. Going down from the strongest, a pattern is then folded into an earlier
one of its group if it contains it, or into any that shares an item with it if it is no longer significant among the
cases that agree on that one (the test of Cochran, Mantel and Haenszel).
"""

from dataclasses import dataclass
from functools import cached_property
from math import exp, lgamma, log
from statistics import NormalDist

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.kernel import inline, kernel
from seqmine.compute.memory import Array
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats, Integers
from seqmine.mining.patterns.events import Events
from seqmine.mining.patterns.limits import Clock, Limits
from seqmine.mining.patterns.matching import Matcher
from seqmine.mining.patterns.tree import Patterns

_CELLS_AT_ONCE, _ROWS_AT_ONCE = 1 << 23, 512


@dataclass(frozen=True, eq=False)
class Contrasts:
    """A row for each test. With two groups that is one for each pattern, for the group that has more of it.

    Attributes:
        groups: Each sequence's group, or -1 if it has none.
        counts: In the row's group.
        elsewhere: In all other groups.
    """

    events: Events
    groups: Integers
    patterns: Patterns
    group: Integers
    counts: Integers
    elsewhere: Integers

    @classmethod
    def of(cls, events: Events, groups: Integers, patterns: Patterns) -> "Contrasts":
        sizes = np.bincount(groups[groups >= 0])
        counts = np.empty((len(patterns), len(sizes)), np.int64)
        with Task("Counting in each group", len(sizes)) as task:
            for one in range(len(sizes)):
                task.step(1)
                counts[:, one] = Matcher(events.of_rows(groups == one), patterns).counts()
        if len(sizes) == 2:
            rows, group = np.arange(len(patterns)), (counts / sizes).argmax(axis=1)
        else:
            rows, group = np.divmod(np.arange(counts.size), len(sizes))
        return cls(
            events, groups, patterns[rows], group, counts[rows, group], counts.sum(axis=1)[rows] - counts[rows, group]
        )

    @cached_property
    def sizes(self) -> tuple[Integers, Integers]:
        """Of each row's group, and of the rest."""
        sizes = np.bincount(self.groups[self.groups >= 0])
        return sizes[self.group], sizes.sum() - sizes[self.group]

    @cached_property
    def differences(self) -> Floats:
        return self.counts / self.sizes[0] - self.elsewhere / self.sizes[1]

    @property
    def odds_ratios(self) -> Floats:
        """With a half added to every count, which keeps them finite."""
        inside, outside = (
            (n + 0.5) / (size - n + 0.5) for n, size in zip((self.counts, self.elsewhere), self.sizes, strict=True)
        )
        return inside / outside

    @cached_property
    def log_p(self) -> Floats:
        found, (sizes, others) = np.empty(len(self.group)), self.sizes
        run_blocks(
            lambda rows: _fisher(self.counts[rows], self.elsewhere[rows], sizes[rows], others[rows], found[rows]),
            slices(0, len(found), 4096),
            "Testing",
        )
        return found

    @cached_property
    def corrected_p(self) -> Floats:
        order, corrected = self.log_p.argsort(), np.empty(len(self.group))
        corrected[order] = np.maximum.accumulate(np.exp(self.log_p[order]) * np.arange(len(order), 0, -1))
        return np.minimum(corrected, 1)

    def ranked(self, level: float) -> Integers:
        """All rows, strongest first.

        Each item must make up for the choice of items that it opens, or chance would tack some on to every pattern.
        Among rows with the same counts, those lead that have the most items that are significant alone, and the fewest
        others.
        """
        patterns, telling = self.patterns, np.full(len(self.events.taxonomy.alphabet), -1)
        telling[patterns.tokens[patterns.offsets[:-1][(patterns.lengths == 1) & (self.corrected_p <= level)]] >> 1] = 1
        worth = np.add.reduceat(telling[patterns.tokens >> 1], patterns.offsets[:-1])
        scores = self.log_p + patterns.lengths * log(len(np.unique(patterns.tokens >> 1)) + 1)
        _, alike = np.unique(np.column_stack([self.group, self.counts, self.elsewhere]), axis=0, return_inverse=True)
        np.minimum.at(best := np.full(len(scores), np.inf), alike, scores)
        return np.lexsort((patterns.lengths, -worth, best[alike].round(9)))

    def folded(self, rows: Integers, level: float, most: int) -> Integers:
        """For each of some rows, strongest first, the row that stands for it, or -1 once `most` stand."""
        least_z = -NormalDist().inv_cdf(level / 2 / max(len(self.group), 1))
        members = _packed(self.groups == np.arange(self.groups.max() + 1)[:, None])
        everyone, into = np.bitwise_or.reduce(members), np.full(len(self.group), -1)
        leaders: list[tuple[int, Array]] = []
        blocks = slices(0, len(rows), min(_CELLS_AT_ONCE // len(self.groups) + 1, _ROWS_AT_ONCE))
        with Task("Folding near-repeats", len(blocks)) as task:
            for block in blocks:
                task.step(1)
                # Neighbours in the list of patterns share the work of matching.
                waiting = np.sort(rows[block][into[rows[block]] < 0])
                cases, rank = self._cases(waiting), rows[block].argsort()[into[np.sort(rows[block])] < 0]
                for number in range(most):
                    if not (left := np.flatnonzero(into[waiting] < 0)).size:
                        break
                    if number == len(leaders):
                        first = left[rank[left].argmin()]
                        leaders.append((waiting[first], cases[first].copy()))
                        alike = rows[(into[rows] < 0) & (self.group[rows] == self.group[waiting[first]])]
                        into[self._containing(waiting[first], alike)] = waiting[first]
                    leader, held = leaders[number]
                    near = left[self._sharing(leader, waiting[left]) & (into[waiting[left]] < 0)]
                    z = _stratified_z(cases[near], members[self.group[waiting[near]]], (held, everyone & ~held))
                    into[waiting[near[z < least_z]]] = leader
        return into[rows]

    def _cases(self, rows: Integers) -> Array:
        holders, offsets = Matcher(self.events, self.patterns[rows]).holders()
        held = np.zeros((len(rows), len(self.groups)), bool)
        held[np.arange(len(rows)).repeat(np.diff(offsets)), holders] = True
        return _packed(held)

    def _containing(self, leader: int, rows: Integers) -> Integers:
        taxonomy = self.events.taxonomy
        as_data = Events.of(Clock(self.patterns[rows].sequences(taxonomy.alphabet)), taxonomy, Limits())
        return rows[Matcher(as_data, self.patterns[np.array([leader])]).holders()[0]]

    def _sharing(self, leader: int, rows: Integers) -> Array:
        """Whether each pattern has an item of the leader's."""
        patterns = self.patterns[rows]
        shared = np.isin(patterns.tokens >> 1, self.patterns[np.array([leader])].tokens >> 1)
        return np.logical_or.reduceat(shared, patterns.offsets[:-1])


def _packed(flags: Array) -> Array:
    return np.packbits(np.pad(flags, ((0, 0), (0, -flags.shape[1] % 64))), axis=1).view(np.uint64)


def _stratified_z(cases: Array, groups: Array, strata: tuple[Array, ...]) -> Floats:
    excess, variance = np.zeros((2, len(cases)))
    for stratum in strata:
        both, held, size, total = (
            np.bitwise_count(words & stratum).sum(axis=-1, dtype=np.float64)
            for words in (cases & groups, cases, groups, stratum)
        )
        if total > 1:
            excess += both - held * size / total
            variance += held * (total - held) * size * (total - size) / (total**2 * (total - 1))
    return excess / np.sqrt(np.maximum(variance, 1e-9))


@kernel
def _fisher(counts: Array, elsewhere: Array, sizes: Array, others: Array, log_p: Array) -> None:
    """The two-sided p-value sums the tables that are no more likely than this one. Its logarithm cannot underflow."""
    for row in range(len(counts)):
        held, size, other = counts[row] + elsewhere[row], sizes[row], others[row]
        observed, total = _log_ways(counts[row], held, size, other), 0.0
        peak = (held + 1) * (size + 1) // (size + other + 2)
        for inner, outer, step in ((peak, max(held - other, 0), -1), (peak + 1, min(held, size), 1)):
            # The chances fall away from the peak, so each tail's first table can be found by halving.
            low, high = 0, (outer - inner) * step + 1
            while low < high:
                middle = (low + high) // 2
                likelier = _log_ways(inner + middle * step, held, size, other) > observed + 1e-7
                low, high = (middle + 1, high) if likelier else (low, middle)
            for count in range(inner + low * step, outer + step, step):
                term = exp(_log_ways(count, held, size, other) - observed)
                total += term
                if term < 1e-17:
                    break
        log_p[row] = min(observed - _log_choose(size + other, held) + log(total), 0.0)


@inline
def _log_ways(count: int, held: int, size: int, other: int) -> float:
    return _log_choose(size, count) + _log_choose(other, held - count)


@inline
def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1.0) - lgamma(k + 1.0) - lgamma(n - k + 1.0)
