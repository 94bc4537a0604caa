"""From spans to the first coefficients of their transform."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqmine.compute.kernel import helper, kernel
from seqmine.compute.lanes import fma, load, splat, store
from seqmine.compute.memory import Array, aligned, round_up
from seqmine.data.spans import Spans
from seqmine.transforms.bases import basis, term_count, term_name
from seqmine.transforms.normalizing import NONE
from seqmine.transforms.staging import LANES, buffer, stage


@dataclass(frozen=True)
class Projection:
    """Normalise a span of `length` by `width`, transform each channel, and keep at most `most` numbers.

    The channels take turns: all give their first term, then their second. After centring, the constant term is always
    zero, so it is left out.
    """

    transform: str
    most: int
    length: int
    width: int
    mode: int

    @property
    def size(self) -> int:
        """How many numbers are kept: `most`, or all that there are."""
        return min(self.most, self.width * max(term_count(self.transform, self.length) - self._skipped, 1))

    @property
    def _skipped(self) -> int:
        return int(self.mode != NONE and self.length > 1)

    @property
    def block_size(self) -> int:
        """How many spans to project at a time."""
        return min((1 << 25) // self.matrix.size + 1, 4096)

    def names(self, channels: tuple[str, ...]) -> list[str]:
        """A column name for each number."""
        prefixes = [f"{name} " for name in channels or range(self.width)] if self.width > 1 else [""]
        return [
            prefixes[j % self.width] + term_name(self.transform, self._skipped + j // self.width)
            for j in range(self.size)
        ]

    @cached_property
    def matrix(self) -> Array:
        """Takes a staged span to its coefficients, padded to a whole number of vectors."""
        columns = basis(self.transform, self.length, self._skipped + np.arange(-(-self.size // self.width)))
        matrix = aligned((self.width, round_up(self.length, LANES), round_up(self.size, LANES)))
        for j in range(self.size):
            matrix[j % self.width, : self.length, j] = columns[:, j // self.width]
        return matrix.reshape(-1, matrix.shape[2])

    def __call__(self, spans: Spans, centre: Array | None = None) -> Array:
        """A row of coefficients for each span, after subtracting the staged span `centre`. Gaps give NaN."""
        origin, row = buffer(2, self.length, self.width)
        if centre is not None:
            origin[:] = centre
        out = np.empty((len(spans.starts), self.matrix.shape[1]))
        _project_all(spans, self.mode, origin, self.matrix, row, out)
        return out[:, : self.size]


@kernel
def _project_all(spans: Spans, mode: int, centre: Array, matrix: Array, row: Array, out: Array) -> None:
    for i in range(len(out)):
        stage(spans.values, spans.width, spans.starts[i], spans.lengths[i], mode, row)
        project(row, centre, matrix, out[i])


@helper
def project(row: Array, centre: Array, matrix: Array, out: Array) -> None:
    columns = matrix.shape[1]
    for j in range(0, columns, LANES):
        even = odd = splat(0.0, LANES)
        for t in range(0, len(row), 2):
            even = fma(load(matrix, t * columns + j, LANES), row[t] - centre[t], even)
            odd = fma(load(matrix, (t + 1) * columns + j, LANES), row[t + 1] - centre[t + 1], odd)
        store(out, j, even + odd)
