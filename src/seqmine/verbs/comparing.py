"""What the verbs that compare sequences share: choosing the measure, checking lengths, and reading the limits."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from math import inf
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from seqmine.data.ragged import Floats, Integers
from seqmine.data.sequences import UNTIED, Sequences
from seqmine.errors import InputError, counted, listing, option, quote
from seqmine.io.reading import Data
from seqmine.measures.catalog import MeasureLike, measure_for
from seqmine.measures.measure import Comparison, Measure
from seqmine.transforms.normalizing import MODES
from seqmine.verbs.checks import check_normalize, check_one_length
from seqmine.verbs.index import opened

if TYPE_CHECKING:
    from seqmine.measures.comparer import Comparer
    from seqmine.retrieval.collecting import Goal
    from seqmine.retrieval.indexing import TransformIndex
    from seqmine.retrieval.nearest import Found

MAX_MATCHES = 20_000_000
_USUAL_K, _USUAL_OVERLAP = 10, 0.8


def opened_for(data: Data, measure: MeasureLike | None) -> tuple[Sequences, TransformIndex | None]:
    sequences, index = opened(data)
    return suiting(sequences, measure), index


def suiting(data: Sequences, measure: MeasureLike | None) -> Sequences:
    """Tied times alone never lock a log out: a measure that needs single symbols gets the events one by one."""
    return data if data.tied is None or measure_for(data.untied(), measure).takes("itemsets") else data.untied()


@dataclass(frozen=True)
class Job:
    """A measure, ready to compare some queries with some data."""

    measure: Measure
    comparer: Comparer
    data: Sequences
    queries: Sequences
    normalize: str

    @classmethod
    def of(
        cls,
        queries: Sequences,
        data: Sequences,
        index: TransformIndex | None,
        measure: MeasureLike | None,
        normalize: Any,
        min_overlap: float | None,
        population: tuple[Sequences, ...] | None = None,
    ) -> Job:
        normalize = normalize or ("none" if index is None else index.normalize)
        check_normalize(data, normalize)
        chosen = measure_for(data, measure)
        overlap = _USUAL_OVERLAP * chosen.same_length if min_overlap is None else min_overlap
        comparison = Comparison(queries, data, population or (data,), normalize, overlap)
        chosen = chosen.suited(comparison)
        return cls(chosen, chosen.comparer(comparison), data, queries, normalize)

    @property
    def settings(self) -> dict[str, Any]:
        return {"measure": self.measure, "normalize": self.normalize}

    @property
    def quantity(self) -> str:
        return "score" if self.measure.is_score else "distance"

    def reported(self, distances: Any) -> Any:
        """Below the verbs lower is always closer, so a score is negated there."""
        return 0.0 - distances if self.measure.is_score else distances

    def describe(self) -> str:
        return self.measure.describe() + ("" if self.normalize == "none" else f", {self.normalize}")

    def check_lengths(self, *, searching: bool = False) -> None:
        """Whole sequences are to be compared, so refuse lengths that differ if the measure cannot take them."""
        if not self.measure.same_length:
            return
        remedy = f"Use {option('measure', 'dtw' if self.data.kind == 'numbers' else 'edit')}"
        remedy += ", or to look inside longer sequences use find." if searching else "."
        for side in (self.data, self.queries):
            check_one_length(side, self.measure.name, remedy)
        if self.queries.common_length != self.data.common_length:
            raise InputError(
                f"{self.measure.name} needs sequences of one length, but {self.queries.source.name} has "
                f"{counted(int(self.queries.lengths[0]), 'point')} and {self.data.source.name} has "
                f"{self.data.common_length:,}. {remedy}"
            )

    def goal(
        self,
        k: int | None,
        within: float | str | None,
        min_score: float | None,
        most: int,
        skips: Integers,
        max_matches: int,
    ) -> Goal:
        """With no `k` and no limit, the ten nearest. There are at most `most` matches for a query."""
        from seqmine.retrieval.collecting import Goal

        right, wrong = ("min_score", "within") if self.measure.is_score else ("within", "min_score")
        if (within if self.measure.is_score else min_score) is not None:
            raise InputError(
                f"{self.measure.name} gives a {self.quantity}, so use {option(right)}, not {option(wrong)}."
            )
        limits = self._limits(within) if min_score is None else np.full(len(self.queries), -min_score)
        k = k or (_USUAL_K if within is None and min_score is None else 0)
        return Goal(min(k, max(most, 1)), limits, skips, max_matches)

    def _limits(self, within: float | str | None) -> Floats:
        share = isinstance(within, str) and within.strip().endswith("%")
        number = inf if within is None else -1.0
        with suppress(ValueError, OverflowError):
            if isinstance(within, str | Real) and not isinstance(within, bool):
                number = float(within.strip().removesuffix("%") if isinstance(within, str) else within)
        if not number >= 0:
            raise InputError(
                f'{option("within")} takes a distance of 0 or more, or a share of the query\'s energy such as "5%", '
                f"not {quote(within)}."
            )
        if not share or number == inf:
            return np.full(len(self.queries), number)
        if (power := self.measure.power) is None or self.data.kind != "numbers":
            raise InputError(
                f"Energy has no meaning here. Give {option('within')} a distance under {self.measure.name}."
            )
        return np.array([(number * self._energy(row, power) / 100) ** (1 / power) for row in range(len(self.queries))])

    def _energy(self, row: int, power: int) -> float:
        """The summed powers of a normalised query, scaled up over its gaps as distances are."""
        series = self.shown(self.queries, row)
        kept = series[~np.isnan(series[:, 0])]
        return float((np.abs(kept) ** power).sum() * (len(series) / max(len(kept), 1)))

    def shown(self, side: Sequences, row: int, start: int = 0, end: int | None = None) -> Floats:
        """A sequence of numbers or a stretch of it, normalised, as elements by channels."""
        from seqmine.transforms.staging import normalized

        return normalized(side.values[side.offsets[row] : side.offsets[row + 1]][start:end], MODES[self.normalize])

    def stats(self, found: Found) -> dict[str, Any]:
        work = {"method": found.method, "compared": found.compared, "not_comparable": found.incomparable}
        return work | self.comparer.stats()

    def novelties(self) -> str:
        """A sentence on the queries' symbols that the data lacks, since those are often slips of the keyboard."""
        if self.data.alphabet is None or self.queries.alphabet is None:
            return ""
        folded = self.measure.equivalents(self.comparer.comparison)
        known = {folded.get(symbol, symbol) for symbol in self.data.alphabet.symbols} if folded else ()
        novel = [s for s in self.queries.alphabet.symbols[len(self.data.alphabet) :] if folded.get(s, s) not in known]
        return f" The data has no {listing(novel)}." if novel else ""

    def left_out(self, incomparable: int, noun: str) -> str:
        """A sentence each on any tied events, pairs that could not be compared, and letters that were not known."""
        notes = " Events at one time were taken in the order of the file." * (UNTIED in self.data.source.account)
        if incomparable:
            share = f"{self.comparer.comparison.min_overlap * 100:g}%"
            cause = f", with under {share} of positions in common (see {option('min_overlap')})"
            notes += (
                f" {counted(incomparable, noun)} not comparable{cause * bool(self.comparer.comparison.min_overlap)}."
            )
        if unknown := self.comparer.stats().get("unknown_letters"):
            notes += f" {counted(unknown, 'letter')} not in the matrix, and scored as unknown."
        return notes
