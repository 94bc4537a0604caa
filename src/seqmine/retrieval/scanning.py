"""Every query against every span: the one driver that serves all measures.

It sorts by length so that lanes fill, compares identical sequences once, takes each pair of a symmetric job once,
and cuts the rest into tiles for the threads. A tile is one call to the measure.
"""

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats
from seqmine.data.spans import Spans
from seqmine.measures.comparer import Comparer
from seqmine.measures.hits import Hits, offer_grid
from seqmine.retrieval.collecting import Collector
from seqmine.retrieval.tiling import Strip, tiles


def scan(comparer: Comparer, queries: Spans, spans: Spans, collector: Collector, *, half: bool = False) -> None:
    """Offer every pair to `collector`. With `half`, the two sides are the same and each pair is taken once."""

    def work(tile: tuple[Strip, Strip]) -> None:
        a, b = tile

        def fill(hits: Hits) -> None:
            if a.copies is None and b.copies is None:
                comparer.near(a.distinct, b.distinct, hits)
            else:
                offer_grid(hits, b.entries, np.ascontiguousarray(_grid(comparer, a, b, hits.limits)))

        # Sorting leaves rows in any order, so the goal's rule of skipping earlier ones holds only on the diagonal.
        collector.collect(a.entries, len(b.entries), fill, skipping=not half or a is b)

    run_blocks(work, tiles(comparer, queries, spans, half, most=1 << 22), "Comparing")


def matrix(comparer: Comparer, queries: Spans, spans: Spans, *, half: bool = False) -> Floats:
    """All the distances, by entry. With `half`, the two sides are the same and one triangle is mirrored."""
    out = np.empty((len(queries.starts), len(spans.starts)))

    def work(tile: tuple[Strip, Strip]) -> None:
        a, b = tile
        grid = _grid(comparer, a, b, np.full(len(a.entries), np.inf))
        out[a.entries, b.run] = grid
        if half and a is not b:
            out[b.entries, a.run] = grid.T

    def reorder(rows: slice) -> None:
        out[rows] = out[rows].take(places, axis=1)

    # Columns are written in the order of the work, which keeps each tile's writes together, and put right at the end.
    made, places = tiles(comparer, queries, spans, half, most=1 << 17), np.empty(out.shape[1], np.int64)
    for _, column in made:
        places[column.entries] = np.arange(column.run.start, column.run.stop)
    with Task("Comparing", 20) as task:
        task.step(19)
        run_blocks(work, made, "Comparing")
        task.step(1)
        if (places[1:] < places[:-1]).any():
            run_blocks(reorder, slices(0, len(out), (1 << 17) // len(places) + 1), "Comparing")
        task.step(0)
    return out


def _grid(comparer: Comparer, a: Strip, b: Strip, limits: Floats) -> Floats:
    if a.copies is not None:
        limits = np.maximum.reduceat(limits, a.copies.cumsum() - a.copies)
    grid = comparer.grid(a.distinct, b.distinct, limits)
    for axis, side in enumerate((a, b)):
        grid = grid if side.copies is None else grid.repeat(side.copies, axis)
    return grid
