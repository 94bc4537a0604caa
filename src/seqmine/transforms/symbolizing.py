"""From numbers to levels, by equal width or frequency, SAX (Lin et al. 2003) or Persist (Mörchen and Ultsch 2005)."""

from dataclasses import replace
from statistics import NormalDist
from string import ascii_lowercase
from typing import Literal

import numpy as np

from seqmine.data.alphabet import Alphabet
from seqmine.data.ragged import Floats, Integers, offsets_of
from seqmine.data.sequences import Sequences

Method = Literal["frequency", "width", "sax", "persist"]
MISSING = "?"
_CANDIDATES, _SMALLEST_SHARE = 100, 0.05


def as_levels(data: Sequences, method: Method, levels: int, each: bool) -> tuple[Sequences, Floats]:
    """Levels named from "a", the lowest, and their edges by group and channel. A value on an edge goes above it.

    The one group is all the data, unless `each` sequence is its own. For SAX the values must be z-scores already.
    """
    groups = data.offsets if each and method != "sax" else data.offsets[[0, -1]]
    edges, codes = np.empty((len(groups) - 1, data.width, levels - 1)), np.zeros(data.values.shape, np.uint8)
    for group, channel in np.ndindex(edges.shape[:2]):
        start, end = groups[group : group + 2]
        values = data.values[start:end, channel].astype(np.float64, copy=False)
        edges[group, channel] = _edges(values, method, levels, np.array([0]) if each else data.offsets[:-1])
        own = codes[start:end, channel]
        own[np.isnan(values)] = levels
        for edge in edges[group, channel]:
            own += values >= edge
    names, plain = ascii_lowercase[:levels], replace(data, missing=0, channels=())
    if data.width == 1:
        alphabet = Alphabet((*names, *[MISSING] * bool(data.missing)))
        return replace(plain, values=codes[:, 0].astype(alphabet.dtype), alphabet=alphabet), edges
    alphabet = Alphabet(tuple(f"{channel}={name}" for channel in data.channels or range(data.width) for name in names))
    items, present = codes + np.arange(data.width) * levels, codes < levels
    values, item_offsets = items[present].astype(alphabet.dtype), offsets_of(present.sum(axis=1))
    return replace(plain, values=values, item_offsets=item_offsets, alphabet=alphabet), edges


def _edges(values: Floats, method: Method, levels: int, starts: Integers) -> Floats:
    shares, present = np.arange(1, levels) / levels, values[~np.isnan(values)]
    if method == "sax":
        return np.array([NormalDist().inv_cdf(share) for share in shares])
    if not len(present) or present.min() == present.max():
        return np.full(levels - 1, np.inf)
    if method == "width":
        return present.min() + (present.max() - present.min()) * shares
    if method == "frequency":
        return _quantile_edges(present, shares)
    return _persistent(
        values, np.unique(_quantile_edges(present, np.arange(1, _CANDIDATES) / _CANDIDATES)), levels, starts
    )


def _quantile_edges(values: Floats, shares: Floats) -> Floats:
    """Edges between distinct values, each as near its share as ties allow, so that mostly zeros still split."""
    ranked, wanted = np.sort(values), shares * len(values)
    # The run of equal values that holds a wanted place ends at two possible edges, unless it is the first or the last.
    low, high = (ranked.searchsorted(ranked[wanted.astype(np.int64)], side) for side in ("left", "right"))
    above = np.where((high == len(ranked)) | ((wanted - low <= high - wanted) & (low > 0)), low, high)
    return np.maximum((ranked[above - 1] + ranked[above]) / 2, np.nextafter(ranked[above - 1], np.inf))


def _persistent(values: Floats, candidates: Floats, levels: int, starts: Integers) -> Floats:
    """Add, one by one, the edge that most raises the levels' mean persistence, while each keeps 5% of the data.

    A level's persistence is the symmetric Kullback-Leibler divergence between the chance of staying in it and that
    of being in it, negated if staying is the less likely.
    """
    size, present = len(candidates) + 1, ~np.isnan(values)
    bins, linked = candidates.searchsorted(np.nan_to_num(values), "right"), present[1:] & present[:-1]
    linked[starts[1:] - 1] = False
    moves = np.bincount((bins[:-1] * size + bins[1:])[linked], minlength=size * size).reshape(size, size)
    moved, held = np.pad(moves.cumsum(0).cumsum(1), (1, 0)), offsets_of(np.bincount(bins[present], minlength=size))

    def persistence(cuts: list[int]) -> float:
        low, high = np.array(cuts[:-1]), np.array(cuts[1:])
        if (share := (held[high] - held[low]) / held[-1]).min() < min(_SMALLEST_SHARE, 0.5 / levels):
            return -np.inf
        stays = moved[high, high] - moved[low, high] - moved[high, low] + moved[low, low]
        # Half a count each way keeps the logarithms finite for a level that is never left.
        stay = (stays + 0.5) / (moved[high, -1] - moved[low, -1] + 1)
        return float((np.abs(stay - share) * np.log(stay * (1 - share) / (share * (1 - stay))) / 2).mean())

    cuts = [0, size]
    for _ in range(levels - 1):
        score, best = max((persistence(sorted([*cuts, cut])), -cut) for cut in range(1, size))
        cuts = sorted([*cuts, -best]) if score > -np.inf else cuts
    return np.append(candidates[np.array(cuts[1:-1], np.int64) - 1], np.full(levels + 1 - len(cuts), np.inf))
