"""Sums of products of a series with itself at many lags.

BLAS would need the windows written out, and its threads fight those of the block runner: on a busy machine that was
eight times as slow.
"""

from seqmine.compute.kernel import kernel
from seqmine.compute.lanes import fma, load, splat, store, total
from seqmine.compute.memory import Array

LANES = 8


@kernel
def add_products(values: Array, starts: Array, weights: Array, work: Array, sums: Array) -> None:
    """Row `i` is the values from `starts[i]`. Add each two rows' weighted dot product to the upper half of `sums`.

    The weights fill whole vectors. `starts` and the rows of `sums` have three spare entries.
    """
    for i in range(len(sums)):
        for t in range(0, len(weights), LANES):
            store(work, t, load(weights, t, LANES) * load(values, starts[i] + t, LANES))
        for j in range(i, len(sums), 4):
            a = b = c = d = splat(0.0, LANES)
            first, second, third, fourth = starts[j], starts[j + 1], starts[j + 2], starts[j + 3]
            for t in range(0, len(weights), LANES):
                row = load(work, t, LANES)
                a, b = fma(row, load(values, first + t, LANES), a), fma(row, load(values, second + t, LANES), b)
                c, d = fma(row, load(values, third + t, LANES), c), fma(row, load(values, fourth + t, LANES), d)
            sums[i, j] += total(a)
            sums[i, j + 1] += total(b)
            sums[i, j + 2] += total(c)
            sums[i, j + 3] += total(d)
