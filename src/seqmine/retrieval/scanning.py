"""Every query against every span, in tiles: the one driver that serves all measures."""

from math import isqrt

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.data.ragged import Floats
from seqmine.data.spans import Spans, part
from seqmine.measures.comparer import Comparer
from seqmine.retrieval.collecting import Collector

# In nanoseconds. A shorter block is not worth a thread, and a longer one would keep Ctrl-C waiting.
SHORTEST_BLOCK, LONGEST_BLOCK = 4e5, 1e8
_ENOUGH_BLOCKS = 16


def scan(comparer: Comparer, queries: Spans, spans: Spans, collector: Collector, *, half: bool = False) -> None:
    """Offer every pair to `collector`. With `half`, the two sides are the same and each pair is taken once."""

    def work(tile: tuple[slice, slice]) -> None:
        a, b = part(queries, tile[0]), part(spans, tile[1])
        collector.collect(a.entries, len(b.entries), lambda hits: comparer.near(a, b, hits))

    run_blocks(work, _tiles(comparer, queries, spans, half), "Comparing")


def matrix(comparer: Comparer, queries: Spans, spans: Spans, *, half: bool = False) -> Floats:
    """All the distances. With `half`, the two sides are the same and one triangle is mirrored."""
    out = np.empty((len(queries.starts), len(spans.starts)))

    def work(tile: tuple[slice, slice]) -> None:
        a, b = part(queries, tile[0]), part(spans, tile[1])
        out[tile] = grid = comparer.grid(a, b, np.full(len(a.starts), np.inf))
        if half and tile[0] != tile[1]:
            out[tile[::-1]] = grid.T

    run_blocks(work, _tiles(comparer, queries, spans, half, widest=256), "Comparing")
    return out


def _tiles(
    comparer: Comparer, queries: Spans, spans: Spans, half: bool, widest: int = 2048
) -> list[tuple[slice, slice]]:
    height, width = len(queries.starts), len(spans.starts)
    if not (height and width):
        return []
    cost = comparer.cost(int(queries.lengths[0]), int(spans.lengths[0]))
    pairs = max(int(min(max(height * width * cost / _ENOUGH_BLOCKS, SHORTEST_BLOCK), LONGEST_BLOCK) / cost), 1)
    side = min(isqrt(pairs), widest)
    side = side // 64 * 64 or side
    rows = slices(0, height, side)
    if half:
        return [(a, b) for i, a in enumerate(rows) for b in rows[i:]]
    # Tiles that run at the same time then have different queries, so each starts from the limits of the one before.
    return [(a, b) for b in slices(0, width, min(pairs, widest**2) // min(side, height)) for a in rows]
