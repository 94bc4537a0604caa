"""Nearest and range search over spans. This is where scan or index is chosen; the answer is the same."""

from typing import NamedTuple

import numpy as np

from seqmine.compute.progress import Task
from seqmine.data.spans import Spans, part, whole
from seqmine.measures.comparer import Comparer
from seqmine.measures.measure import Measure
from seqmine.retrieval.collecting import Collector, Goal, Matches, PairCollector
from seqmine.retrieval.indexing import TransformIndex, build_index, usual_size
from seqmine.retrieval.scanning import scan
from seqmine.retrieval.tree_search import GAVE_UP

# Building an index costs about as much as scanning for 700 queries at once, and it cannot be known to pay beforehand.
_QUERIES_WORTH_AN_INDEX, _SPANS_WORTH_AN_INDEX = 2000, 10_000


class Found(NamedTuple):
    """Matches, and the work that it took to find them."""

    matches: Matches
    method: str
    compared: int
    incomparable: int


def nearest(measure: Measure, comparer: Comparer, goal: Goal, index: TransformIndex | None) -> Found:
    """The sequences of the data that match each query."""
    queries = whole(comparer.comparison.queries)
    return _search(measure, comparer, queries, Collector(goal), index, half=False)


def close_pairs(measure: Measure, comparer: Comparer, goal: Goal, index: TransformIndex | None) -> Found:
    """The pairs within the data, whose `goal` must skip each sequence itself, and those before it if symmetric."""
    collector = PairCollector(goal, measure.symmetric)
    return _search(measure, comparer, whole(comparer.comparison.data), collector, index, half=measure.symmetric)


def index_for(
    measure: Measure, comparer: Comparer, given: TransformIndex | None, queries: int, window: int | None
) -> TransformIndex | None:
    """The index to use, if any: the one given where it fits the search, or a new one where that is likely to pay."""
    data, normalize = comparer.comparison.data, comparer.comparison.normalize
    if not measure.indexable:
        return None
    if given is not None and given.serves(normalize, window):
        return given
    if (
        data.kind == "numbers"
        and queries >= _QUERIES_WORTH_AN_INDEX
        and (len(data.values) if window else len(data)) >= _SPANS_WORTH_AN_INDEX
    ):
        return build_index(data, "cosine", usual_size(data), normalize, window)
    return None


def _search(
    measure: Measure, comparer: Comparer, queries: Spans, collector: Collector, given: TransformIndex | None, half: bool
) -> Found:
    count, data = len(queries.starts), comparer.comparison.data
    with Task("Searching", 2) as task:
        index = index_for(measure, comparer, given, count // (1 + half), None)
        if index is None:
            task.step(2)
            scan(comparer, queries, whole(data), collector, half=half)
            skipped = int((collector.goal.skips[:, 1] - collector.goal.skips[:, 0]).sum())
            return Found(collector.matches(), "scan", count * len(data) - skipped, collector.incomparable)
        task.step(1)
        refined = index.search(queries, collector, scan_cost=comparer.scan_cost(index.projection.length, count))
        task.step(1)
        compared, scanned = int(refined.sum()), 0
        if len(index.tree.loose) or refined.min() == GAVE_UP:
            left = refined == GAVE_UP
            scanned = int(left.sum())
            scan(comparer, part(queries, ~left), index.spans(index.tree.loose), collector)
            scan(comparer, part(queries, left), index.spans(), collector, half=half and scanned == count)
            counted = len(data) - np.diff(collector.goal.skips)[:, 0]
            compared = int(np.where(left, counted, np.minimum(refined + len(index.tree.loose), counted)).sum())
    return Found(collector.matches(), "scan" if scanned == count else "index", compared, collector.incomparable)
