"""Drawing from chains, where each element waits for the one before."""

from seqmine.compute.kernel import helper, kernel
from seqmine.compute.memory import Array


@kernel
def draw_chain(
    codes: Array, sums: Array, prior_sums: Array, offsets: Array, row: int, start: int, draws: Array, out: Array
) -> None:
    """Fill `out` from `start`, which lies in `row`. `sums` and `prior_sums` are running totals from 0."""
    order, size = codes.shape[0] - 1, len(prior_sums) - 1
    for number in range(len(draws)):
        at = start + number
        while at >= offsets[row + 1]:
            row += 1
        low, high = 0, codes.shape[1]
        for back in range(order):
            code = out[at - back - 1] if at - back > offsets[row] else size + 1
            first = _first_above(codes[back], low, high, code - 1)
            last = _first_above(codes[back], first, high, code)
            if first == last:
                break
            low, high = first, last
        mass = sums[high] - sums[low]
        draw = draws[number] * (mass + prior_sums[size])
        if draw < mass or prior_sums[size] == 0:
            out[at] = codes[order, _first_above(sums, low + 1, high, sums[low] + draw) - 1]
        else:
            out[at] = _first_above(prior_sums, 1, size, draw - mass) - 1


@kernel
def continue_series(values: Array, start: int, lags: Array, coefficients: Array) -> None:
    """To each row's values from `start`, add the weighted values at some lags before, where there are any."""
    for row in range(values.shape[0]):
        for at in range(start, values.shape[1]):
            total = values[row, at]
            for number in range(len(lags)):
                if lags[number] <= at:
                    total += coefficients[number] * values[row, at - lags[number]]
            values[row, at] = total


@helper
def _first_above(values: Array, low: int, high: int, value: float) -> int:
    while low < high:
        middle = (low + high) >> 1
        if values[middle] > value:
            high = middle
        else:
            low = middle + 1
    return low
