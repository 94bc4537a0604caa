"""All frequent patterns, by whichever algorithm: the data is prepared, cut into blocks and walked on threads."""

from dataclasses import dataclass, field
from functools import cached_property
from math import ceil
from threading import Lock, local
from typing import Any

import numpy as np

from seqmine.compute.blocks import run_blocks
from seqmine.compute.memory import Array, check_fits
from seqmine.compute.progress import Task
from seqmine.data.ragged import Integers
from seqmine.mining.patterns import Algorithm, Keep, growth
from seqmine.mining.patterns.distances import distances_in
from seqmine.mining.patterns.events import Events, Log
from seqmine.mining.patterns.idlists import ROW, SEQUENCES, WINDOWS
from seqmine.mining.patterns.limits import FOREVER
from seqmine.mining.patterns.selection import Selection, Wishes
from seqmine.mining.patterns.spade import Spade
from seqmine.mining.patterns.tree import Patterns, Tree
from seqmine.mining.patterns.walking import CHILD, FINISHED, FRAME, NEEDS_ROOM, STATE, Walk, resume

_BLOCKS, _FOUND_AT_ONCE = 32, 1 << 15
# In patterns times events.
_WORK_A_BLOCK = 3_000_000


class TooMany(Exception):
    """A search met more patterns than it was allowed."""


@dataclass(frozen=True)
class Threshold:
    """A pattern needs this count, or one more if it is longer than `tie_length`.

    Of the wanted patterns with just that count and length, only the first `ties` are sure to be found. With `top`, the
    count may rise during the search, for as long as that many wanted patterns reach it.
    """

    count: int
    tie_length: int = FOREVER
    ties: int = FOREVER
    top: int | None = None


@dataclass(frozen=True)
class _Block:
    """Some single items with their subtrees, or one of several `parts` of one item's."""

    first: int
    stop: int
    weight: float
    part: int = 0
    parts: int = 1


class _Score:
    """What the blocks of one search have found between them."""

    def __init__(self, threshold: Threshold) -> None:
        self.least, self._top = threshold.count, threshold.top
        self._size, self._best, self._lock = 0, np.empty(0, np.int64), Lock()

    def add(self, counts: Integers, wanted: Array) -> int:
        """Return how many nodes there now are."""
        with self._lock:
            self._size += len(counts)
            if self._top:
                self._best = np.append(self._best, counts[wanted])
                if len(self._best) >= self._top:
                    self._best = np.partition(self._best, -self._top)[-self._top :]
                    self.least = int(self._best[0])
            return self._size


@dataclass(eq=False)
class Search:
    """With `keep`, some of the patterns that would not be kept are never found."""

    events: Events
    wishes: Wishes
    algorithm: Algorithm = "auto"
    keep: Keep = "all"
    counted: int = SEQUENCES
    visited: int = 0
    _prepared: tuple[int, Log, Any] | None = field(default=None, repr=False)

    @cached_property
    def method(self) -> str:
        return self.algorithm if self.algorithm != "auto" else "growth" if growth.suits(self.events.limits) else "spade"

    @property
    def skips(self) -> bool:
        """Whether a pattern can be skipped for a longer one, which must be sure to be wanted too."""
        return (
            self.keep != "all"
            and self.method == "growth"
            and self.wishes.max_length == FOREVER
            and self.events.limits.window is None
            and self.counted == SEQUENCES
        )

    @cached_property
    def selection(self) -> Selection:
        return self.wishes.selection(self.events)

    @cached_property
    def _narrowed(self) -> Events:
        return self.wishes.narrowed(self.events)

    @cached_property
    def item_counts(self) -> Integers:
        if self.counted != WINDOWS:
            events = self._narrowed
            occurrences = self.counted != SEQUENCES
            return (
                np.bincount(events.items[events.usable], minlength=len(events.counts)) if occurrences else events.counts
            )
        from seqmine.mining.patterns.matching import Matcher

        items = Patterns.of_rows(2 * np.arange(len(self.selection.marks))[:, None] + 1)
        return Matcher(self._narrowed, items, WINDOWS).counts()

    def prepare(self, count: int, expected: int) -> None:
        """Get ready for any threshold from this count up, and for about so many patterns."""
        events, limits, wishes = self._narrowed, self.events.limits, self.wishes
        kept = self.item_counts >= count
        log = events.log(kept, merge=self.counted == SEQUENCES)
        if self.method != "growth":
            engine: Any = Spade(limits.gapped, self.counted)
        else:
            steps = self.skips and (self.keep == "maximal" or not limits.gapped)
            shortest = 1 + bool(wishes.starts_with or limits.max_span < FOREVER) if steps else FOREVER
            items = self.skips and events.taxonomy.flat and not events.single
            engine = growth.growth_for(distances_in(log, expected), limits, self.counted, shortest, items)
            if self.counted != SEQUENCES:
                log = log._replace(weights=np.ones(len(log.owner), np.uint8))
        self._prepared = int(self.item_counts[~kept].max(initial=0)) + 1, log, engine

    def is_ready(self, count: int) -> bool:
        return self._prepared is not None and self._prepared[0] <= count

    def run(self, threshold: Threshold, most: int, expected: int | None = None) -> Tree:
        """Raises `TooMany` on meeting more than `most` patterns. The number `expected` decides how the work is cut."""
        if not self.is_ready(threshold.count):
            self.prepare(threshold.count, most)
        assert self._prepared is not None
        _, log, engine = self._prepared

        def check_size(size: int) -> None:
            if size > most:
                raise TooMany

        if self.method == "gsp":
            from seqmine.mining.patterns.gsp import gsp

            def least(length: int) -> int:
                return threshold.count + (max(length, self.wishes.min_length) > threshold.tie_length)

            tree = gsp(log, self.selection, engine.gapped, self.item_counts, least, check_size)
        else:
            tree = self._walk(log, engine, threshold, most, expected or most)
        check_size(len(tree))
        self.visited += len(tree)
        return tree

    def _walk(self, log: Log, engine: Any, threshold: Threshold, most: int, expected: int) -> Tree:
        counts = self.item_counts
        items = np.flatnonzero(counts >= threshold.count)
        roots = np.zeros(len(items), CHILD)
        roots["token"], roots["count"] = 2 * items + 1, counts[items]
        # Every part of a frequent pattern is then met too, so one long pattern can prove that there are too many.
        complete = not (self.skips or engine.gapped or self.wishes.narrowing or self.wishes.min_steps > 1)
        complete &= threshold.tie_length == self.wishes.max_length == FOREVER
        memory, found_so_far = local(), _Score(threshold)
        at_once = min(most + 1, _FOUND_AT_ONCE, (threshold.top or FOREVER) // 4 + 32)

        def walk_block(block: _Block) -> list[tuple[Array, ...]]:
            walk = getattr(memory, "walk", None) or self._new_walk(log, engine, roots, at_once)
            walk.state[0] = 0, 0, 0, threshold.count, 0, threshold.tie_length, threshold.ties, block.part, block.parts
            walk.frames["next"][0], walk.frames["end"][0] = block.first, block.stop
            parts, status = [], None
            with Task("Mining", block.stop - block.first) as task:
                while status != FINISHED:
                    walk.state["least"] = found_so_far.least
                    status = resume(engine, log, self.selection, walk)
                    depth, found, *_ = walk.state[0].item()
                    parts.append(tuple(column[:found].copy() for column in walk[-4:]))
                    if found_so_far.add(*parts[-1][2:]) > most or (complete and _least_parts(walk.path[:depth]) > most):
                        raise TooMany
                    if status == NEEDS_ROOM:
                        walk = _with_more_room(walk, len(counts))
                    task.step(0, done=max(int(walk.frames["next"][0]) - block.first - 1, 0))
            memory.walk = walk
            return parts

        blocks = _blocks(counts[items] / threshold.count, min(_BLOCKS, expected * len(log.items) // _WORK_A_BLOCK + 1))
        heavy_first = sorted(blocks, key=lambda block: -block.weight)
        found = dict(zip(heavy_first, run_blocks(walk_block, heavy_first, "Mining"), strict=True))
        return Tree(*map(np.concatenate, zip(*(part for block in blocks for part in found[block]), strict=True)))

    def _new_walk(self, log: Log, engine: Any, roots: Array, found_at_once: int) -> Walk:
        first = growth.first_ranges(log) if self.method == "growth" else np.empty(0, np.int32)
        deepest = min(int(np.diff(log.item_starts[log.starts]).max(initial=0)), self.wishes.max_length) + 2
        symbols, elements = len(self.selection.marks), len(log.owner) + 1
        walk = Walk(
            np.zeros(1, STATE),
            np.zeros(deepest, FRAME),
            np.empty(deepest, np.int32),
            np.empty(len(roots) + 4 * symbols + 1024, CHILD),
            np.empty(len(first) + min(2 * elements * ROW, 1 << 22), np.int32),
            np.empty(elements, np.int32),
            np.empty(2 * elements * ROW, np.int32),
            np.zeros((3, symbols + 1), np.int64),
            *(np.empty(found_at_once, dtype) for dtype in (np.int32, np.int32, np.int64, bool)),
        )
        walk.children[: len(roots)], walk.arena[: len(first)] = roots, first
        root = walk.frames[0]
        root["stop"] = len(roots)
        if self.method == "growth":
            root["middle"] = root["top"] = len(first) // ROW
            root["later_live"] = engine.distances.groups
        return walk


def _with_more_room(walk: Walk, symbols: int) -> Walk:
    frame = walk.frames[walk.state["depth"][0]]
    name, used = (
        ("children", frame["stop"])
        if frame["stop"] + 2 * symbols > len(walk.children)
        else ("arena", frame["top"] * ROW)
    )
    old = getattr(walk, name)
    check_fits(old.nbytes // 4, "Limit the patterns' length or their span of time.")
    new = np.empty(2 * len(old), old.dtype)
    new[:used] = old[:used]
    return walk._replace(**{name: new})


def _blocks(excess: Array, count: int) -> list[_Block]:
    """About `count` blocks. An item's subtree grows much faster than the excess of its count over the threshold."""
    blocks, first, held = [], 0, 0.0
    for at, weight in enumerate((excess**2 / (excess**2).sum() * count).tolist()):
        if held + weight > 1.001 and at > first:
            blocks.append(_Block(first, at, held))
            first, held = at, 0.0
        held += weight
        if weight > 1.001:
            blocks += [_Block(at, at + 1, weight, part, ceil(weight)) for part in range(ceil(weight))]
            first, held = at + 1, 0.0
    return [*blocks, _Block(first, len(excess), held)]


def _least_parts(tokens: Array) -> int:
    """The number of distinct subsequences among a pattern's first items."""
    total, ending = 0, {}  # type: ignore[var-annotated]
    for item in (tokens[:200] >> 1).tolist():
        total, ending[item] = 2 * total + 1 - ending.get(item, 0), total + 1
    return total
