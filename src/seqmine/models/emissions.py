"""What the states of a hidden Markov model emit, bound to some data and laid out for the recursions."""

from math import log, pi
from typing import Any, NamedTuple, Protocol

import numpy as np

from seqmine.compute.memory import Array, aligned, round_up
from seqmine.data.ragged import Floats
from seqmine.models.kernels import chains

_LEAST = 1e-140


class Likelihoods(NamedTuple):
    """Element `t` has the likelihoods in row `rows[t]` of `table`, times the exponential of `shifts[t]`."""

    table: Floats
    rows: Array
    shifts: Any


class Emissions(Protocol):
    """`pooled` says whether the statistics need each element's posterior, or only their sum for each row."""

    pooled: bool

    def likelihoods(self, elements: slice, *, in_logs: bool) -> Likelihoods: ...

    def statistics(self, elements: slice, occupancy: Floats) -> Any: ...

    def occupancy(self, elements: slice, path: Array, weights: Floats) -> Floats:
        """What the recursions would give `statistics`, if the path were certain."""
        ...


class Categorical:
    """A row for each symbol, and one for a gap, which every state emits for certain."""

    pooled = True

    def __init__(self, emissions: Floats, values: Array, coder: Array) -> None:
        self._states, self._values, self._coder = len(emissions), values, coder
        self._table = padded(np.vstack([emissions.T, np.ones(len(emissions))]))
        self._logs = logs_of(self._table.copy())
        np.maximum(self._table, _LEAST, out=self._table, where=self._table > 0)

    def likelihoods(self, elements: slice, *, in_logs: bool) -> Likelihoods:
        return Likelihoods(self._logs if in_logs else self._table, self._coder.take(self._values[elements]), 0.0)

    def statistics(self, elements: slice, occupancy: Floats) -> Floats:
        """States by symbols."""
        return occupancy[:-1, : self._states].T

    def occupancy(self, elements: slice, path: Array, weights: Floats) -> Array:
        cells = self._coder.take(self._values[elements]).astype(np.int64) * self._table.shape[1] + path
        return np.bincount(cells, weights, self._table.size).reshape(self._table.shape)


class Gaussian:
    """A row for each element. Given the state, channels are independent."""

    pooled = False

    def __init__(self, means: Floats, variances: Floats, values: Array) -> None:
        self._states, self._values = len(means), values
        self._means, self._halves = padded(means.T), padded(0.5 / variances.T)
        self._peaks = padded(np.log(2 * pi * variances.T) / -2)

    def likelihoods(self, elements: slice, *, in_logs: bool) -> Likelihoods:
        values = np.array(self._values[elements], np.float64)
        table, shifts = aligned((len(values), self._means.shape[1]), cleared=False), np.zeros(len(values))
        chains.normal_logs(values, self._means, self._halves, self._peaks, table)
        if not in_logs:
            chains.lower_to_peak(table, self._states, log(_LEAST), shifts)
            np.exp(table, table)
        return Likelihoods(table, np.arange(len(values), dtype=np.int32), shifts)

    def statistics(self, elements: slice, occupancy: Floats) -> Floats:
        """The moments 0, 1 and 2, by states by channels. They are taken about the means, so that no digits cancel."""
        sums = aligned((3, *self._means.shape))
        chains.normal_moments(np.array(self._values[elements], np.float64), self._means, occupancy, sums)
        return sums[:, :, : self._states].transpose(0, 2, 1)

    def occupancy(self, elements: slice, path: Array, weights: Floats) -> Floats:
        shares = aligned((len(path), self._means.shape[1]))
        shares[np.arange(len(path)), path] = weights
        return shares


def padded(values: Floats) -> Floats:
    """A copy whose rows are filled out with zeros to whole vectors."""
    wide = aligned((*values.shape[:-1], round_up(values.shape[-1], chains.LANES)))
    wide[..., : values.shape[-1]] = values
    return wide


def logs_of(values: Floats) -> Floats:
    """In place."""
    with np.errstate(divide="ignore"):
        return np.log(values, values)
