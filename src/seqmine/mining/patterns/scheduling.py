"""One depth-first search on several threads: its blocks, their memory, and the watch on its size."""

from dataclasses import dataclass
from math import ceil
from threading import Lock, local
from typing import Any

import numpy as np

from seqmine.compute.blocks import run_blocks, thread_count
from seqmine.compute.memory import Array, check_fits
from seqmine.compute.progress import Task
from seqmine.data.ragged import Integers
from seqmine.mining.patterns.events import Log
from seqmine.mining.patterns.growth import Growth, first_ranges
from seqmine.mining.patterns.idlists import ROW
from seqmine.mining.patterns.limits import FOREVER
from seqmine.mining.patterns.selection import Selection
from seqmine.mining.patterns.tree import Tree
from seqmine.mining.patterns.walking import CHILD, FINISHED, FRAME, NEEDS_ROOM, STATE, Walk, resume

_BLOCKS, _FOUND_AT_ONCE = 32, 1 << 15
# In patterns times events.
_WORK_A_BLOCK = 3_000_000
# The work after which a search's size is estimated: about a quarter of a second.
_PATIENCE = 200_000_000
_MARGIN, _DESCENTS, _AGREEING = 5, 16, 4


class TooMany(Exception):
    """A search meets more patterns than it is allowed."""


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
    """What the blocks have found between them."""

    def __init__(self, threshold: Threshold, most: int, patience: int) -> None:
        self.least, self._top, self._most, self._patience = threshold.count, threshold.top, most, patience
        self._size, self._best, self._lock = 0, np.empty(0, np.int64), Lock()

    def add(self, counts: Integers, wanted: Array, work: int) -> bool:
        """Return whether this work used up the patience, which happens once."""
        with self._lock:
            self._size, self._patience = self._size + len(counts), self._patience - work
            if self._size > self._most:
                raise TooMany
            if self._top:
                self._best = np.append(self._best, counts[wanted])
                if len(self._best) >= self._top:
                    self._best = np.partition(self._best, -self._top)[-self._top :]
                    self.least = int(self._best[0])
            return self._patience < 0 <= self._patience + work


def walked(
    engine: Any, log: Log, selection: Selection, counts: Integers, threshold: Threshold, most: int, expected: int
) -> Tree:
    """`counts` are those of the single items. The number of patterns `expected` decides how finely the work is cut."""
    items = np.flatnonzero(counts >= threshold.count)
    roots = np.zeros(len(items), CHILD)
    roots["token"], roots["count"] = 2 * items + 1, counts[items]
    plain = threshold == Threshold(threshold.count)
    memory, score = local(), _Score(threshold, most, _PATIENCE + 200 * len(log.items) if plain else FOREVER)
    at_once = min(most + 1, _FOUND_AT_ONCE, (threshold.top or FOREVER) // 4 + 32)

    def walk_block(block: _Block) -> list[tuple[Array, ...]]:
        walk = getattr(memory, "walk", None) or _new_walk(engine, log, selection, roots, at_once)
        _begin(walk, threshold, block)
        parts, status = [], None
        with Task("Mining", block.stop - block.first) as task:
            while status != FINISHED:
                walk.state["least"] = score.least
                walk, status = _resumed(engine, log, selection, walk)
                _, found, work, *_ = walk.state[0].item()
                parts.append(tuple(column[:found].copy() for column in walk[-4:]))
                if score.add(walk.counts[:found], walk.wanted[:found], work):
                    _check_estimate(engine, log, selection, roots, threshold, most)
                task.step(0, done=max(int(walk.frames["next"][0]) - block.first - 1, 0))
        memory.walk = walk
        return parts

    blocks = _blocks(counts[items] / threshold.count, min(_BLOCKS, expected * len(log.items) // _WORK_A_BLOCK + 1))
    heavy_first = sorted(blocks, key=lambda block: -block.weight)
    found = dict(zip(heavy_first, run_blocks(walk_block, heavy_first, "Mining"), strict=True))
    return Tree(*map(np.concatenate, zip(*(part for block in blocks for part in found[block]), strict=True)))


def _check_estimate(engine: Any, log: Log, selection: Selection, roots: Array, threshold: Threshold, most: int) -> None:
    """Give up on a tree that is far too large, by Knuth's (1975) estimate of its size from random descents.

    The estimate is unbiased, so its mean seldom exceeds many times the truth, and most of several means hardly ever do.
    """
    walk, random = _new_walk(engine, log, selection, roots, 1), np.random.default_rng(0)

    def descent(enough: float) -> float:
        nonlocal walk
        _begin(walk, threshold, _Block(0, len(roots), 1))
        depth, size, weight = 0, 0.0, 1.0
        while size <= enough and walk.state["depth"][0] == depth:
            task.step(0)
            first, stop = walk.frames[["next", "end"]][depth].item()
            if first == stop:
                break
            # The frequent children have most of the descendants, and are chosen more often to match.
            chances = (walk.children["count"][first:stop] / threshold.count) ** 3
            child, status = random.choice(len(chances), p=(chances := chances / chances.sum())), NEEDS_ROOM
            walk.frames["next"][depth], walk.frames["end"][depth] = first + child, first + child + 1
            while status == NEEDS_ROOM:
                walk, status = _resumed(engine, log, selection, walk)
            depth, weight = depth + 1, weight / chances[child]
            size += weight * walk.state["found"][0]
        return size

    verdicts: list[bool] = []
    with Task("Estimating", 1) as task:
        while max(verdicts.count(True), verdicts.count(False)) < _AGREEING:
            room = float(_MARGIN * _DESCENTS * most)
            for _ in range(_DESCENTS):
                room -= descent(room)
            verdicts.append(bool(room < 0))
    if verdicts[-1]:
        raise TooMany


def _begin(walk: Walk, threshold: Threshold, block: _Block) -> None:
    least = threshold.count
    walk.state[0] = 0, 0, 0, least, least, threshold.tie_length, threshold.ties, block.part, block.parts
    walk.frames["next"][0], walk.frames["end"][0] = block.first, block.stop


def _resumed(engine: Any, log: Log, selection: Selection, walk: Walk) -> tuple[Walk, int]:
    status = resume(engine, log, selection, walk)
    return _with_more_room(walk, len(selection.marks)) if status == NEEDS_ROOM else walk, status


def _new_walk(engine: Any, log: Log, selection: Selection, roots: Array, found_at_once: int) -> Walk:
    first = first_ranges(log) if isinstance(engine, Growth) else np.empty(0, np.int32)
    deepest = min(int(np.diff(log.item_starts[log.starts]).max(initial=0)), selection.max_length) + 2
    symbols, elements = len(selection.marks), len(log.owner) + 1
    walk = Walk(
        np.zeros(1, STATE),
        np.zeros(deepest, FRAME),
        np.empty(deepest, np.int32),
        np.empty(len(roots) + 4 * symbols + 1024, CHILD),
        np.empty(len(first) + min(2 * elements * ROW, 1 << 22), np.int32),
        np.empty(elements, np.int64),
        np.empty(2 * elements * ROW, np.int32),
        np.zeros((3, symbols + 1), np.int64),
        *(np.empty(found_at_once, dtype) for dtype in (np.int32, np.int32, np.int64, bool)),
    )
    walk.children[: len(roots)], walk.arena[: len(first)] = roots, first
    root = walk.frames[0]
    root["stop"], root["middle"], root["top"] = len(roots), len(first) // ROW, len(first) // ROW
    root["later_live"] = engine.distances.groups if isinstance(engine, Growth) else 0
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
    """About `count` blocks. An item's subtree grows much faster than the excess of its count over the threshold.

    Each part of a subtree repeats the work on its root, so there are only as many as keep the threads busy.
    """
    blocks, first, held, pieces = [], 0, 0.0, min(3 * thread_count() - 2, count)
    for at, share in enumerate((excess**2 / (excess**2).sum()).tolist()):
        if (held + share) * count > 1.001 and at > first:
            blocks.append(_Block(first, at, held))
            first, held = at, 0.0
        held += share
        if (parts := ceil(share * pieces - 0.001)) > 1:
            blocks += [_Block(at, at + 1, share / parts, part, parts) for part in range(parts)]
            first, held = at + 1, 0.0
    return [*blocks, _Block(first, len(excess), held)]
