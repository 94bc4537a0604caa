"""The depth-first walk over the tree of frequent patterns, which pattern growth and SPADE share.

The stack is explicit, so a pattern may be of any length, and the walk can stop at any node: to hand over its results,
to be given more memory, or for Ctrl-C.
"""

from typing import Any, NamedTuple

import numpy as np

from seqmine.compute.kernel import by_type, helper, inline, kernel
from seqmine.compute.memory import Array
from seqmine.mining.patterns.events import Log
from seqmine.mining.patterns.selection import ENDS, STARTS, STEPS, Selection, admits, is_wanted, marked


def _record(names: str) -> np.dtype[Any]:
    return np.dtype([(name, np.int64) for name in names.split()], align=True)


CHILD = _record("token count start stop")
"""A frequent extension. SPADE keeps its rows from `start` to `stop`."""
FRAME = _record("first stop next end top steps shorter marks offered start middle later_live same_live")
"""A pattern on the path. Its children lie from `first` to `stop`, and those from `next` to `end` are yet to be visited.

`top` is the end of its rows in the arena, and `shorter` is its length without the last step. It meets the wishes in
`marks`, and its children could meet those `offered`. The rest is the engine's own.
"""
STATE = _record("depth found work floor least tie_length ties part parts")
"""A pattern needs a count of `least`, or one more if it is longer than `tie_length`. Once `ties` patterns have had just
that count and length, no more do. Only one of several `parts` of each single item's children is visited.
`least` may rise from `floor` as the walk goes on, but all parts must see the same children.
"""

FINISHED, PAUSED, NEEDS_ROOM, EXPANDED, REDUNDANT = range(5)
_WORK_AT_ONCE = 8_000_000


class Walk(NamedTuple):
    """One thread's memory. The last four are the nodes found."""

    state: Array
    frames: Array
    path: Array
    children: Array
    arena: Array
    hits: Array
    ends: Array
    tallies: Array
    lengths: Array
    tokens: Array
    counts: Array
    wanted: Array


@by_type
def expand(engine: Any, log: Log, selection: Selection, walk: Walk, depth: int, child: int, least: int) -> int:
    """Fill the frame at `depth` for a child of the one below, and `offer` each extension that reaches `least`."""
    raise NotImplementedError


@inline
def offer(selection: Selection, walk: Walk, depth: int, token: int, count: int, start: int, stop: int) -> None:
    frame = walk.frames[depth]
    if admits(selection, walk.path, depth, token):
        child = walk.children[frame.stop]
        child.token, child.count, child.start, child.stop = token, count, start, stop
        frame.stop += 1
        frame.offered |= selection.marks[token >> 1] | STEPS * (token & 1)


@kernel
def resume(engine: Any, log: Log, selection: Selection, walk: Walk) -> int:
    """Walk on until the end, until a slice of the work is done, or until the arena or the children need more room."""
    state = walk.state[0]
    state.found = state.work = 0
    while state.found < len(walk.tokens) and state.work < _WORK_AT_ONCE:
        parent = walk.frames[state.depth]
        if parent.next == parent.end:
            if state.depth == 0:
                return FINISHED
            state.depth -= 1
            continue
        child, depth = walk.children[parent.next], state.depth + 1
        frame, token, least = walk.frames[depth], child.token, _least(selection, state, depth, depth)
        frame.steps, frame.shorter = parent.steps + (token & 1), depth - 1 if token & 1 else parent.shorter
        frame.marks, frame.offered = marked(selection, parent.marks, frame.steps, token), 0
        frame.first = frame.stop = parent.stop
        walk.path[depth - 1] = token
        outcome, further = EXPANDED, _least(selection, state, depth, depth + 1)
        if child.count < least or not (frame.marks & STARTS or (frame.steps == 1 and not selection.single)):
            outcome = REDUNDANT
        elif depth < selection.max_length and child.count >= further:
            if frame.first + 2 * len(selection.marks) > len(walk.children):
                return NEEDS_ROOM
            outcome = expand(engine, log, selection, walk, depth, parent.next, further)
            if outcome == NEEDS_ROOM:
                return NEEDS_ROOM
        parent.next += 1
        if outcome == REDUNDANT:
            continue
        wanted = is_wanted(selection, frame.marks, depth)
        if depth > 1 or state.part == 0:
            at = state.found
            walk.lengths[at], walk.tokens[at], walk.counts[at], walk.wanted[at] = depth, token, child.count, wanted
            state.found += 1
            if wanted and child.count == state.least and depth == state.tie_length:
                state.ties -= 1
                state.tie_length -= state.ties == 0
        # Without a limit on gaps, an item that can come later can come next.
        if engine.gapped or not selection.required & ~(frame.marks | frame.offered | STARTS | ENDS):
            _sort(walk.children, frame.first, frame.stop)
            part, parts = (state.part, state.parts) if depth == 1 else (0, 1)
            size = frame.stop - frame.first
            frame.next, frame.end = frame.first + size * part // parts, frame.first + size * (part + 1) // parts
            state.depth = depth
    return PAUSED


@inline
def _least(selection: Selection, state: Any, depth: int, length: int) -> int:
    least = state.floor if depth == 1 and state.parts > 1 else state.least
    return least + (max(length, selection.min_length) > state.tie_length)


@helper
def _sort(children: Array, first: int, stop: int) -> None:
    """By token, with Shell's method."""
    gap = stop - first
    while gap > 1:
        gap = max(gap * 3 // 10, 1)
        for at in range(first + gap, stop):
            while at - gap >= first and children[at - gap].token > children[at].token:
                a, b = children[at - gap], children[at]
                a.token, a.count, b.token, b.count = b.token, b.count, a.token, a.count
                a.start, a.stop, b.start, b.stop = b.start, b.stop, a.start, a.stop
                at -= gap
