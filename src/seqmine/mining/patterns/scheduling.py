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


class TooMany(Exception):
    """A search met more patterns than it was allowed."""


class Ominous(Exception):
    """A search met more patterns than its `warning` before it finished a single block."""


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
class Budget:
    """In patterns met.

    Attributes:
        expected: Decides how finely the work is cut.
        complete: Whether every part of a pattern will be met too, so that a long one can prove that there are too many.
    """

    most: int
    expected: int
    warning: int = FOREVER
    complete: bool = False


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

    def __init__(self, threshold: Threshold, budget: Budget) -> None:
        self.least, self.warning, self._top, self._budget = threshold.count, budget.warning, threshold.top, budget
        self._size, self._best, self._lock = 0, np.empty(0, np.int64), Lock()

    def add(self, counts: Integers, wanted: Array, path: Array) -> None:
        with self._lock:
            self._size += len(counts)
            if max(self._size, _least_parts(path) if self._budget.complete else 0) > self._budget.most:
                raise TooMany
            if self._size > self.warning:
                raise Ominous
            if self._top:
                self._best = np.append(self._best, counts[wanted])
                if len(self._best) >= self._top:
                    self._best = np.partition(self._best, -self._top)[-self._top :]
                    self.least = int(self._best[0])


def walked(engine: Any, log: Log, selection: Selection, counts: Integers, threshold: Threshold, budget: Budget) -> Tree:
    """`counts` are those of the single items."""
    items = np.flatnonzero(counts >= threshold.count)
    roots = np.zeros(len(items), CHILD)
    roots["token"], roots["count"] = 2 * items + 1, counts[items]
    memory, score = local(), _Score(threshold, budget)
    at_once = min(budget.most + 1, _FOUND_AT_ONCE, (threshold.top or FOREVER) // 4 + 32)

    def walk_block(block: _Block) -> list[tuple[Array, ...]]:
        walk = getattr(memory, "walk", None) or _new_walk(engine, log, selection, roots, at_once)
        walk.state[0] = 0, 0, 0, threshold.count, 0, threshold.tie_length, threshold.ties, block.part, block.parts
        walk.frames["next"][0], walk.frames["end"][0] = block.first, block.stop
        parts, status = [], None
        with Task("Mining", block.stop - block.first) as task:
            while status != FINISHED:
                walk.state["least"] = score.least
                status = resume(engine, log, selection, walk)
                depth, found, *_ = walk.state[0].item()
                parts.append(tuple(column[:found].copy() for column in walk[-4:]))
                score.add(walk.counts[:found], walk.wanted[:found], walk.path[:depth])
                if status == NEEDS_ROOM:
                    walk = _with_more_room(walk, len(counts))
                task.step(0, done=max(int(walk.frames["next"][0]) - block.first - 1, 0))
        memory.walk, score.warning = walk, FOREVER
        return parts

    many = min(_BLOCKS, budget.expected * len(log.items) // _WORK_A_BLOCK + 1)
    blocks = _blocks(counts[items] / threshold.count, many)
    heavy_first = sorted(blocks, key=lambda block: -block.weight)
    found = dict(zip(heavy_first, run_blocks(walk_block, heavy_first, "Mining"), strict=True))
    return Tree(*map(np.concatenate, zip(*(part for block in blocks for part in found[block]), strict=True)))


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


def _least_parts(tokens: Array) -> int:
    """The number of distinct subsequences among a pattern's first items."""
    total, ending = 0, {}  # type: ignore[var-annotated]
    for item in (tokens[:200] >> 1).tolist():
        total, ending[item] = 2 * total + 1 - ending.get(item, 0), total + 1
    return total
