"""Position-by-position distances, straight from their definitions, in extended precision."""

from itertools import product

import numpy as np

INF = float("inf")


def normalized(x, how):
    x = np.asarray(x, np.longdouble)
    if how == "none":
        return x
    x = x - x[0]
    x = x - x.mean(axis=0)
    if how == "zscore":
        flat = x.max(axis=0) == x.min(axis=0)
        x = x / np.where(flat, 1, np.abs(x).max(axis=0))
        x = x / np.where(flat, 1, x.std(axis=0))
    return x


def distance(a, b, measure="euclidean", how="none", min_overlap=0.8, scale=(-INF, INF), shift=(-INF, INF)):
    """NaN if the two have too few positions in common."""
    a, b = (np.reshape(x, (len(x), -1)) for x in (a, b))
    kept = ~(np.isnan(a).any(axis=1) | np.isnan(b).any(axis=1))
    if not kept.any() or kept.sum() / len(a) < min_overlap:
        return np.nan
    x, y, factor = normalized(a[kept], how), normalized(b[kept], how), len(a) / kept.sum()
    if measure == "manhattan":
        return float(np.abs(x - y).sum() * factor)
    squares = affine(x[:, 0], y[:, 0], scale, shift) if measure == "affine" else np.square(x - y).sum()
    return float(np.sqrt(squares * factor))


def affine(x, y, scale, shift):
    """The optimum is the free one, the best along an edge of the box, or a corner. Try them all."""
    xc, yc = x - x.mean(), y - y.mean()
    scales = [1, *scale, *([xc @ yc / (yc @ yc)] if np.ptp(y) else [])]
    scales += [(x - b) @ y / (y @ y) for b in shift if np.isfinite(b) and y.any()]
    scales = [np.clip(a, *scale) for a in scales if np.isfinite(a)]
    shifts = [x.mean() - a * y.mean() for a in scales] + [b for b in shift if np.isfinite(b)]
    return min(np.square(x - a * y - np.clip(b, *shift)).sum() for a, b in product(scales, shifts))
