"""What the verbs that compare sequences share: choosing the measure, checking lengths, and reading `within`."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from math import inf
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from seqmine.data.ragged import Floats, Integers
from seqmine.data.sequences import Sequences
from seqmine.errors import InputError, counted, option, quote
from seqmine.measures.catalog import measure_for
from seqmine.measures.measure import Comparison, Measure
from seqmine.transforms.normalizing import MODES, Normalize
from seqmine.verbs.checks import check_one_length

if TYPE_CHECKING:
    from seqmine.measures.comparer import Comparer
    from seqmine.retrieval.collecting import Goal
    from seqmine.retrieval.indexing import TransformIndex
    from seqmine.retrieval.nearest import Found

MIN_OVERLAP = 0.8
MAX_MATCHES = 20_000_000
_USUAL_K = 10


@dataclass(frozen=True)
class Job:
    """A measure, ready to compare some queries with some data."""

    measure: Measure
    comparer: Comparer
    data: Sequences
    queries: Sequences
    normalize: Normalize

    @classmethod
    def of(
        cls,
        queries: Sequences,
        data: Sequences,
        index: TransformIndex | None,
        measure: Measure | str | None,
        normalize: Normalize | None,
        min_overlap: float,
    ) -> Job:
        chosen = measure_for(data, measure)
        if normalize is None:
            normalize = list(MODES)[0 if index is None else index.projection.mode]  # type: ignore[assignment]
        assert normalize is not None
        return cls(chosen, chosen.comparer(Comparison(queries, data, normalize, min_overlap)), data, queries, normalize)

    @property
    def settings(self) -> dict[str, Any]:
        return {"measure": self.measure, "normalize": self.normalize}

    def describe(self) -> str:
        return self.measure.name + ("" if self.normalize == "none" else f", {self.normalize}")

    def check_lengths(self, remedy: str) -> None:
        """Whole sequences are to be compared, so refuse lengths that differ if the measure cannot take them."""
        if not self.measure.same_length:
            return
        for side in (self.data, self.queries):
            check_one_length(side, self.measure.name, remedy)
        if self.queries.common_length != self.data.common_length:
            raise InputError(
                f"{self.measure.name} needs sequences of one length, but {self.queries.source.name} has "
                f"{counted(int(self.queries.lengths[0]), 'point')} and {self.data.source.name} has "
                f"{self.data.common_length:,}. {remedy}"
            )

    def goal(self, k: int | None, within: float | str | None, most: int, skips: Integers, max_matches: int) -> Goal:
        """With neither `k` nor `within`, the ten nearest. There are at most `most` matches for a query."""
        from seqmine.retrieval.collecting import Goal

        k = k or (_USUAL_K if within is None else 0)
        return Goal(min(k, max(most, 1)), self._limits(within), skips, max_matches)

    def _limits(self, within: float | str | None) -> Floats:
        share = isinstance(within, str) and within.strip().endswith("%")
        number = inf if within is None else -1.0
        with suppress(ValueError):
            if isinstance(within, str | Real) and not isinstance(within, bool):
                number = float(within.strip().removesuffix("%") if isinstance(within, str) else within)
        if not number >= 0:
            raise InputError(
                f'{option("within")} takes a distance of 0 or more, or a share of the query\'s energy such as "5%", '
                f"not {quote(within)}."
            )
        if not share or number == inf:
            return np.full(len(self.queries), number)
        if (power := self.measure.power) is None:
            raise InputError(f"Energy has no meaning under {self.measure.name}. Give {option('within')} a distance.")
        return np.array([(number * self._energy(row, power) / 100) ** (1 / power) for row in range(len(self.queries))])

    def _energy(self, row: int, power: int) -> float:
        """The summed powers of a normalised query, scaled up over its gaps as distances are."""
        series = self.shown(self.queries, row)
        kept = series[~np.isnan(series[:, 0])]
        return float((np.abs(kept) ** power).sum() * (len(series) / max(len(kept), 1)))

    def shown(self, side: Sequences, row: int, start: int = 0, end: int | None = None) -> Floats:
        """A sequence or a stretch of it, normalised, as elements by channels."""
        from seqmine.transforms.staging import normalized

        return normalized(side.values[side.offsets[row] : side.offsets[row + 1]][start:end], MODES[self.normalize])

    def stats(self, found: Found) -> dict[str, Any]:
        return {"method": found.method, "compared": found.compared, "not_comparable": found.incomparable}

    def left_out(self, incomparable: int, noun: str) -> str:
        """A sentence on the pairs that gaps ruled out, if there were any."""
        if not incomparable:
            return ""
        share = f"{self.comparer.comparison.min_overlap * 100:g}%"
        return (
            f" {counted(incomparable, noun)} not comparable, with under {share} of positions in common"
            f" (see {option('min_overlap')})."
        )
