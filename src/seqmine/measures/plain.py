"""A measure written in plain Python, behind the same interface as the compiled ones."""

from collections.abc import Sized
from numbers import Real
from threading import Lock
from typing import Any

import numpy as np

from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats
from seqmine.data.sequences import Sequences
from seqmine.data.spans import Spans
from seqmine.errors import InputError, quote
from seqmine.measures.comparer import GAP, Comparer, Path
from seqmine.measures.measure import Comparison, Measure
from seqmine.transforms.normalizing import MODES, NONE
from seqmine.transforms.staging import normalized


class Plain(Comparer):
    ragged = True
    tall, lanes = 8, 1

    def __init__(self, measure: Measure, comparison: Comparison) -> None:
        super().__init__(comparison)
        self._measure, self._sign = measure, -1 if measure.is_score else 1
        # The user's code need not be safe for threads, and would gain nothing from them.
        self._lock = Lock()

    def cost(self, query_length: Any, length: Any) -> Any:
        return 20_000 + 500 * length

    def grid(self, queries: Spans, spans: Spans, limits: Floats) -> Floats:
        out = np.full((len(queries.starts), len(spans.starts)), np.inf)
        with self._lock, Task("Comparing", out.size) as task:
            targets = self._sequences(self.comparison.data, spans)
            for i, a in enumerate(self._sequences(self.comparison.queries, queries)):
                for j, b in enumerate(targets):
                    task.step(1)
                    bound = self._measure.bound(*_copies(a, b)) if limits[i] < np.inf else None
                    if bound is None or self._signed(bound) <= limits[i]:
                        out[i, j] = self._signed(self._measure.compare(*_copies(a, b)))
        return out

    def path(self, query: Spans, span: Spans) -> Path | None:
        (a,), (b,) = self._sequences(self.comparison.queries, query), self._sequences(self.comparison.data, span)
        if (steps := self._measure.align(*_copies(a, b))) is None:
            return super().path(query, span)
        steps = list(steps)
        for step in steps:
            if (
                not isinstance(step, Sized)
                or len(step) != 2
                or any(at is not None and at not in range(len(s)) for at, s in zip(step, (a, b), strict=True))
            ):
                raise InputError(
                    f"{self._measure.name}.align gave {quote(step)}. Give pairs of positions, with None for a gap."
                )
        rows, columns = (
            np.array([[GAP if at is None else at for at in step] for step in steps], np.int64).reshape(-1, 2).T
        )
        return Path(self._signed(self._measure.compare(a, b)), rows, columns)

    def _signed(self, value: Any) -> float:
        if not isinstance(value, Real | np.bool_):
            raise InputError(f"{self._measure.name} gave {quote(value)}. A measure must give one number for a pair.")
        return self._sign * float(value)

    def _sequences(self, side: Sequences, spans: Spans) -> list[Any]:
        stretches = [
            side.stretch(start, start + length) for start, length in zip(spans.starts, spans.lengths, strict=True)
        ]
        if (mode := MODES[self.comparison.normalize]) == NONE:
            return stretches
        return [normalized(series.reshape(len(series), -1), mode).reshape(series.shape) for series in stretches]


def _copies(*sequences: Any) -> list[Any]:
    """A measure may change what it is given, and that must not reach the next pair."""
    return [[e.copy() for e in s] if len(s) and isinstance(s[0], list) else s.copy() for s in sequences]
