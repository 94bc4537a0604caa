"""Choosing matches from a full list of distances."""

import numpy as np


def nearest(distances, k=None, within=None, skip=()):
    """(entry, distance), by distance and then entry."""
    ranked = sorted((d, entry) for entry, d in enumerate(distances) if not np.isnan(d) and entry not in skip)
    return [(entry, d) for d, entry in ranked if within is None or d <= within][:k]


def greedy(profiles, length, k=None, within=None, own=None):
    """(row, start, distance), each overlapping no better one, nor `own`, by more than half. A profile per row."""
    windows = [(d, row, start) for row, profile in enumerate(profiles) for start, d in enumerate(profile)]
    taken, chosen = [own] if own else [], []
    for d, row, start in sorted(window for window in windows if not np.isnan(window[0])):
        if len(chosen) == k or (within is not None and d > within):
            break
        if all(row != r or length - abs(start - s) <= length / 2 for r, s in taken):
            taken.append((row, start))
            chosen.append((row, start, d))
    return chosen
