"""A transform index over whole sequences or over all windows of one length."""

from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np

from seqmine.compute.blocks import run_blocks, slices
from seqmine.data.ragged import Integers, ranges
from seqmine.data.sequences import Sequences, frozen
from seqmine.data.spans import Spans, all_windows, part, whole, windows
from seqmine.errors import LimitError, option
from seqmine.retrieval.collecting import Collector
from seqmine.retrieval.stocks import Numbers, Symbols
from seqmine.retrieval.tree import Tree, build_tree
from seqmine.retrieval.tree_search import search_tree
from seqmine.transforms.bases import LARGEST_SIZE
from seqmine.transforms.normalizing import MODES, ONE_HOT
from seqmine.transforms.projecting import Projection

_LARGEST_MATRIX, _QUICK_MATRIX = 1 << 26, 1 << 18
_ENOUGH_VARIANCE = 0.85


@dataclass(frozen=True, eq=False)
class TransformIndex:
    """An entry is a sequence's row or, with a `window`, a window's flat start."""

    data: Sequences
    projection: Projection
    window: int | None
    tree: Tree

    @cached_property
    def _stock(self) -> Numbers | Symbols:
        stock, (_, _, length, width, mode) = (
            Numbers if self.data.kind == "numbers" else Symbols,
            astuple(self.projection),
        )
        return stock(self.data.values.reshape(-1), width, length, 1 if self.window else length, mode)

    def serves(self, normalize: str, window: int | None) -> bool:
        return (self.normalize, self.window) == (normalize, window)

    @property
    def normalize(self) -> str:
        return {mode: name for name, mode in MODES.items()}.get(self.projection.mode, "none")

    def spans(self, entries: Integers | None = None) -> Spans:
        """The spans of some entries, by default all."""
        return _spans(self.data, self.window, entries)

    def search(self, queries: Spans, collector: Collector, scan_cost: float) -> Integers:
        """Offer the matches that have no gaps. Returns, for each query, the full distances taken or `GAVE_UP`."""
        count, slots = len(queries.starts), len(self.tree.entries)

        def work(block: Spans) -> Integers:
            return collector.collect(
                block.entries,
                slots,
                lambda hits: search_tree(self.tree, self.projection, self._stock, block, scan_cost, hits),
            )

        if count == 1:
            return work(queries)
        size = max(min(max(count // 16, 8), 256, (1 << 35) // (slots * len(self.tree.centre))), 1)
        return np.concatenate(run_blocks(work, [part(queries, block) for block in slices(0, count, size)], "Searching"))


def build_index(
    data: Sequences, transform: str | None, size: int | None, normalize: str, window: int | None
) -> TransformIndex:
    """Index sequences that are equally long or, with a `window`, of which one is at least that long."""
    projection = projection_for(data, transform, size, normalize, window or int(data.lengths[0]))
    if size is None and window is None and data.kind == "numbers":
        projection = _widened(projection, data)
    tree = build_tree(_spans(data, window, None), projection)
    return TransformIndex(data, projection, window, Tree(*map(frozen, tree)))


def projection_for(data: Sequences, transform: str | None, size: int | None, normalize: str, length: int) -> Projection:
    if data.alphabet is None:
        projection = Projection(transform or "cosine", size or usual_size(data), length, data.width, MODES[normalize])
    else:
        projection = Projection(transform or "walsh", size or usual_size(data), length, len(data.alphabet), ONE_HOT)
    if length * max(projection.width, projection.size // projection.width, 32) > _LARGEST_MATRIX:
        raise LimitError(
            f"An index of {projection.size} numbers for {length * projection.width:,} values each is too large. "
            f"Lower {option('size')}, or search without an index."
        )
    return projection


def usual_size(data: Sequences) -> int:
    """More numbers prune better, but cost time in every leaf. This many suit smooth data of any length."""
    return min(32 * -(-data.width // 8) if data.alphabet is None else 8 * len(data.alphabet), 256)


def _widened(usual: Projection, data: Sequences) -> Projection:
    """Double the size until it holds most of a sample's variance, if some size does.

    Noise gets all its coefficients. That prunes nothing unseen, but a byte a number is less to read than the data.
    """
    spans = whole(data, np.arange(0, len(data), len(data) // 64 + 1))
    rows = usual.staged(spans)
    if (complete := ~np.isnan(rows[:, 0])).sum() < 8:
        return usual
    spans, wanted, projection = part(spans, complete), _ENOUGH_VARIANCE * rows[complete].var(axis=0).sum(), usual
    while projection(spans, rows[complete][0]).var(axis=0).sum() < wanted:
        projection = replace(projection, most=2 * projection.most)
        if projection.most > LARGEST_SIZE or rows.shape[1] * projection.most > _QUICK_MATRIX:
            return usual
    return projection


def _spans(data: Sequences, window: int | None, entries: Integers | None) -> Spans:
    if window is None:
        return whole(data, entries)
    return windows(data, ranges(*all_windows(data, window)) if entries is None else entries, window)
