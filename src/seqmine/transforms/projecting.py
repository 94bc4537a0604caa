"""From spans to the first coefficients of their transform."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqmine.compute.blocks import slices
from seqmine.compute.kernel import helper, kernel
from seqmine.compute.lanes import fma, load, splat, store
from seqmine.compute.memory import Array, aligned, round_up
from seqmine.data.spans import Spans
from seqmine.transforms.bases import basis, term_count, term_name
from seqmine.transforms.normalizing import SHIFT, ZSCORE
from seqmine.transforms.staging import LANES, buffer, stage, staged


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
        return int(self.mode in (SHIFT, ZSCORE) and self.length > 1)

    @property
    def block_size(self) -> int:
        """How many spans to project at a time."""
        return min((1 << 25) // (self.matrix.size * self.width) + 1, 4096)

    def names(self, channels: tuple[str, ...]) -> list[str]:
        """A column name for each number."""
        prefixes = [f"{name} " for name in channels or range(self.width)] if self.width > 1 else [""]
        return [
            prefixes[j % self.width] + term_name(self.transform, self._skipped + j // self.width)
            for j in range(self.size)
        ]

    @cached_property
    def matrix(self) -> Array:
        """Takes one channel to its coefficients: elements by terms, both padded to a whole number of vectors."""
        terms = -(-self.size // self.width)
        matrix = aligned((round_up(self.length, LANES), round_up(terms, LANES)))
        for some in slices(0, terms, 4):
            matrix[: self.length, some] = basis(self.transform, self.length, self._skipped + np.arange(terms)[some])
        return matrix

    def staged(self, spans: Spans) -> Array:
        return staged(spans, self.mode, self.width)

    def __call__(self, spans: Spans, centre: Array | None = None) -> Array:
        """A row of coefficients for each span, after subtracting the staged span `centre`. Gaps give NaN."""
        origin, row = buffer(2, self.length, self.width)
        if centre is not None:
            origin[:] = centre
        out = np.empty((len(spans.starts), self.size))
        _project_all(spans._replace(width=self.width), self.mode, origin, self.matrix, row, aligned(LANES), out)
        return out


@kernel
def _project_all(spans: Spans, mode: int, centre: Array, matrix: Array, row: Array, spare: Array, out: Array) -> None:
    for i in range(len(out)):
        stage(spans.values, spans.width, spans.starts[i], spans.lengths[i], mode, row)
        project(row, centre, matrix, spare, out[i])


@helper
def project(row: Array, centre: Array, matrix: Array, spare: Array, out: Array) -> None:
    stride, columns = matrix.shape
    width, gap = len(row) // stride, 0.0 * row[0]
    for channel in range(min(width, len(out))):
        values, origin = row[channel * stride :], centre[channel * stride :]
        for term in range(0, columns, LANES):
            even = odd = splat(gap, LANES)
            for t in range(0, stride, 2):
                even = fma(load(matrix, t * columns + term, LANES), values[t] - origin[t], even)
                odd = fma(load(matrix, (t + 1) * columns + term, LANES), values[t + 1] - origin[t + 1], odd)
            store(spare, 0, even + odd)
            for j in range(term * width + channel, min((term + LANES) * width, len(out)), width):
                out[j] = spare[(j if width == 1 else j // width) - term]
