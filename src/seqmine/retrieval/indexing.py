"""A transform index over whole sequences or over all windows of one length."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.data.ragged import Integers, ranges
from seqmine.data.sequences import Sequences, frozen
from seqmine.data.spans import Spans, all_windows, part, whole, windows
from seqmine.errors import LimitError, option
from seqmine.retrieval.collecting import Collector
from seqmine.retrieval.tree import Tree, build_tree
from seqmine.retrieval.tree_search import Stock, search_tree
from seqmine.transforms.normalizing import MODES
from seqmine.transforms.projecting import Projection

_LARGEST_MATRIX = 1 << 28


@dataclass(frozen=True, eq=False)
class TransformIndex:
    """An entry is a sequence's row or, with a `window`, a window's flat start."""

    data: Sequences
    projection: Projection
    window: int | None
    tree: Tree

    @cached_property
    def _stock(self) -> Stock:
        length = self.projection.length
        return Stock(
            self.data.values.reshape(-1), self.data.width, length, 1 if self.window else length, self.projection.mode
        )

    def serves(self, normalize: str, window: int | None) -> bool:
        return (self.projection.mode, self.window) == (MODES[normalize], window)

    def spans(self, entries: Integers | None = None) -> Spans:
        """The spans of some entries, by default all."""
        return _spans(self.data, self.window, entries)

    def search(self, queries: Spans, collector: Collector, patience: float) -> Integers:
        """Offer the matches that have no gaps. Returns, for each query, the full distances taken or `GAVE_UP`."""
        count, slots = len(queries.starts), len(self.tree.entries)

        def work(block: Spans) -> Integers:
            return collector.collect(
                block.entries,
                slots,
                lambda hits: search_tree(self.tree, self.projection, self._stock, block, patience, hits),
            )

        if count == 1:
            return work(queries)
        size = max(min(max(count // 16, 8), 256, (1 << 35) // (slots * len(self.tree.centre))), 1)
        return np.concatenate(run_blocks(work, [part(queries, block) for block in slices(0, count, size)], "Searching"))


def build_index(
    data: Sequences, transform: str, size: int | None, normalize: str, window: int | None
) -> TransformIndex:
    """Index sequences of numbers that are equally long or, with a `window`, of which one is at least that long."""
    projection = projection_for(data, transform, size, normalize, window or int(data.lengths[0]))
    tree = build_tree(_spans(data, window, None), projection)
    return TransformIndex(data, projection, window, Tree(*map(frozen, tree)))


def projection_for(data: Sequences, transform: str, size: int | None, normalize: str, length: int) -> Projection:
    # More numbers prune better, but cost time in every leaf. This many suit smooth data of any length.
    usual = min(32 * -(-data.width // 8), 256)
    projection = Projection(transform, size or usual, length, data.width, MODES[normalize])
    if length * data.width * max(projection.size, 32) > _LARGEST_MATRIX:
        raise LimitError(
            f"An index of {projection.size} numbers for {length * data.width:,} values each is too large to build. "
            f"Lower {option('size')}, or search without an index."
        )
    return projection


def _spans(data: Sequences, window: int | None, entries: Integers | None) -> Spans:
    if window is None:
        return whole(data, entries)
    return windows(data, ranges(*all_windows(data, window)) if entries is None else entries, window)
