"""The filter step by itself, for showing how well each transform and size would prune a search."""

from typing import NamedTuple

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.data.ragged import Floats, Integers
from seqmine.data.spans import Spans, part
from seqmine.measures.comparer import Comparer
from seqmine.transforms.normalizing import ONE_HOT
from seqmine.transforms.projecting import Projection


class Filtered(NamedTuple):
    """The candidates of the first projection, and how many false positives each projection has at each size from 1."""

    entries: Integers
    index_distances: Floats
    distances: Floats
    false_positives: list[Integers]


def filtered(
    comparer: Comparer, query: Spans, spans: Spans, limit: float, projections: list[Projection], size: int
) -> Filtered:
    """Pass spans through each projection. A candidate is one whose first `size` coefficients are within `limit`."""
    centre = projections[0].staged(query)[0]

    def as_distance(squares: Floats) -> Floats:
        return squares / 2 if projections[0].mode == ONE_HOT else np.sqrt(squares)

    def work(block: slice) -> Filtered:
        some = part(spans, block)
        distances = comparer.grid(query, some, np.array([np.inf]))[0]
        bounds = [as_distance(np.square(projection(some, centre)).cumsum(axis=1)) for projection in projections]
        # A bound can pass its distance only by rounding, when the coefficients hold the whole difference.
        own = np.minimum(bounds[0][:, size - 1], distances)
        false = [(bound[distances > limit] <= limit).sum(axis=0) for bound in bounds]
        return Filtered(some.entries[own <= limit], own[own <= limit], distances[own <= limit], false)

    blocks = slices(0, len(spans.starts), projections[0].block_size)
    entries, own, distances, false = zip(*run_blocks(work, blocks, "Explaining"), strict=True)
    totals = [np.sum(counts, axis=0) for counts in zip(*false, strict=True)]
    return Filtered(np.concatenate(entries), np.concatenate(own), np.concatenate(distances), totals)
