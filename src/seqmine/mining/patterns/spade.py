"""SPADE (Zaki 2001): a pattern's id-list is a join of those of two siblings, which form an equivalence class.

Under a limit on gaps, "a -> b -> c" can occur where "a -> c" does not. A new step is then joined from the item's own
list, as in cSPADE (Zaki 2000).
"""

from typing import NamedTuple

from seqmine.compute.kernel import helper, inline
from seqmine.mining.patterns.events import Log
from seqmine.mining.patterns.idlists import (
    HIGH,
    LOW,
    START,
    Rows,
    begin,
    cell,
    follow,
    has_room,
    places_of,
    rows_in,
    tally,
    together,
)
from seqmine.mining.patterns.selection import Selection, admits
from seqmine.mining.patterns.walking import EXPANDED, NEEDS_ROOM, Walk, expand, offer


class Spade(NamedTuple):
    gapped: bool
    counted: int


@expand.register(Spade)
def _expand(engine: Spade, log: Log, selection: Selection, walk: Walk, depth: int, child: int, least: int) -> int:
    parent, frame, member = walk.frames[depth - 1], walk.frames[depth], walk.children[child]
    frame.start, frame.middle, frame.top = member.start, member.stop, parent.top
    if depth == 1:
        places = places_of(log, member.token >> 1)
        if not has_room(walk.arena, frame.top, places, places):
            return NEEDS_ROOM
        frame.start = frame.top
        frame.middle = frame.top = begin(log, places, walk.arena, frame.top)
    grows, fits = frame.steps < selection.max_steps, True
    for number in range(parent.first, parent.stop):
        other = walk.children[number]
        rows = places_of(log, other.token >> 1) if depth == 1 else rows_in(walk.arena, other.start, other.stop)
        if not selection.single and other.token & 1 == member.token & 1:
            fits &= _join(engine, log, selection, walk, depth, other.token & ~1, rows, least)
        if grows and other.token & 1 and not engine.gapped:
            fits &= _join(engine, log, selection, walk, depth, other.token, rows, least)
    if grows and engine.gapped:
        for at in range(_tally_in_reach(log, walk, rows_in(walk.arena, frame.start, frame.middle))):
            item = walk.tallies[2, at]
            if walk.tallies[0, item] >= least:
                fits &= _join(engine, log, selection, walk, depth, 2 * item + 1, places_of(log, item), least)
            walk.tallies[0, item] = 0
    return EXPANDED if fits else NEEDS_ROOM


@helper
def _join(
    engine: Spade, log: Log, selection: Selection, walk: Walk, depth: int, token: int, added: Rows, least: int
) -> bool:
    """Offer one extension if it is frequent, and return whether there was room to try."""
    if not admits(selection, walk.path, depth, token):
        return True
    frame = walk.frames[depth]
    pattern, shorter, top = rows_in(walk.arena, frame.start, frame.middle), walk.frames[frame.shorter], frame.top
    if not has_room(walk.arena, top, pattern, added):
        return False
    if token & 1:
        stop = follow(log, pattern, added, top)
    else:
        stop = together(log, rows_in(walk.arena, shorter.start, shorter.middle), pattern, added, top)
    walk.state[0].work += 4 * (pattern.stop - pattern.start + stop - top + 1)
    rows = rows_in(walk.arena, top, stop)
    count = tally(log, rows, engine.counted)
    if count >= least:
        offer(selection, walk, depth, token, count, top, stop)
        frame.top = stop
    return True


@inline
def _tally_in_reach(log: Log, walk: Walk, pattern: Rows) -> int:
    """List the items that can come next, and add up their occurrences, which spares the joins of the rare ones."""
    listed = element = 0
    for row in range(pattern.start, pattern.stop):
        element = max(element, log.first[cell(pattern, row, HIGH)])
        while element <= min(log.last[cell(pattern, row, LOW)], log.span_end[cell(pattern, row, START)]):
            for at in range(log.item_starts[element], log.item_starts[element + 1]):
                item = log.items[at]
                walk.tallies[2, listed] = item
                listed += walk.tallies[0, item] == 0
                walk.tallies[0, item] += log.weights[log.owner[element]]
            element += 1
    return listed
