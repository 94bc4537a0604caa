"""DNA on both strands: each query is also tried as its reverse complement, and the better counts."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from seqmine.data.nucleotides import reverse_complement
from seqmine.data.ragged import Floats
from seqmine.data.spans import Spans, part
from seqmine.measures.comparer import GAP, Comparer, Occurrences, Path
from seqmine.measures.measure import Comparison


class BothStrands(Comparer):
    """Ties go to the forward strand."""

    ragged = has_details = has_cells = True

    def __init__(self, comparison: Comparison, make: Callable[[Comparison], Comparer]) -> None:
        super().__init__(comparison)
        self._forward = make(comparison)
        self._reverse = make(replace(comparison, queries=reverse_complement(comparison.queries, comparison.alphabet)))
        self.tall, self.lanes, self.has_tails = self._forward.tall, self._forward.lanes, self._forward.has_tails

    def _sides(self, queries: Spans) -> list[tuple[Comparer, Spans]]:
        return [
            (self._forward, queries),
            (self._reverse, queries._replace(values=self._reverse.comparison.queries.values)),
        ]

    def cost(self, query_length: Any, length: Any) -> Any:
        return 2 * self._forward.cost(query_length, length)

    def stats(self) -> dict[str, Any]:
        return self._forward.stats()

    def grid(self, queries: Spans, spans: Spans, limits: Floats) -> Floats:
        return np.minimum(*(side.grid(own, spans, limits) for side, own in self._sides(queries)))

    def details(self, queries: Spans, spans: Spans) -> dict[str, Any]:
        reverse = np.zeros(len(queries.starts), bool)
        order = queries.entries.argsort(kind="stable")
        for pairs in np.split(order, np.flatnonzero(np.diff(queries.entries[order])) + 1) if len(order) else []:
            sides = self._sides(part(queries, pairs[:1]))
            forward, backward = (side.grid(own, part(spans, pairs), np.array([np.inf]))[0] for side, own in sides)
            reverse[pairs] = backward < forward
        return {"strand": np.where(reverse, "-", "+")}

    def _better(self, query: Spans, span: Spans) -> tuple[Comparer, Spans]:
        return self._sides(query)[int(self.details(query, span)["strand"][0] == "-")]

    def path(self, query: Spans, span: Spans) -> Path:
        side, own = self._better(query, span)
        path = side.path(own, span)
        assert path is not None
        if side is self._forward:
            return path
        return path._replace(rows=np.where(path.rows == GAP, GAP, query.lengths[0] - 1 - path.rows), reverse=True)

    def cells(self, query: Spans, span: Spans) -> Floats:
        side, own = self._better(query, span)
        return side.cells(own, span)

    def longest_match(self, query: Spans) -> int | None:
        return self._forward.longest_match(query)

    def locate(self, query: Spans, pieces: Spans, limit: float) -> Occurrences:
        forward, backward = (side.locate(own, pieces, limit) for side, own in self._sides(query))
        return Occurrences.joined([forward, backward._replace(reverse=backward.reverse + 1)])
