"""The best path through a table, without keeping the table.

A pass saves the border at a few dozen rows. The path is then traced from the last part to the first, each part
being done again from its saved border in the same way, until it is one strip whose moves are recorded. Only the
columns up to the path are redone. Memory is O(n log m) with a base of 24, and time is about three passes. Unlike
Hirschberg's halving, this gives exactly the path of a full table's traceback, whatever the size.
"""

import numpy as np

from seqmine.compute.blocks import slices
from seqmine.compute.kernel import kernel
from seqmine.compute.memory import Array
from seqmine.compute.progress import Task
from seqmine.data.ragged import Floats
from seqmine.measures.kernels.recurrences import LANES, QUERY_ONLY, START, TARGET_ONLY
from seqmine.measures.kernels.wavefront import Wavefront

_PARTS = 24
_I, _J, _FIELD, _COUNT = range(4)
_ENDED = -1


def best_path(table: Wavefront) -> tuple[float, int, int, Array]:
    """The least cost, how much of the query and of the target lie before the path, and its moves in order.

    A path that is not local is traced to the table's border, and no further.
    """
    with Task("Aligning", 2) as task:
        task.step(1)
        parts = _save_borders(table, slice(0, len(table.pair.strips)), table.pair.width, to_the_end=True)
        cost, i, j = table.best()
        walk, moves = np.array([i, j, 0, 0]), np.empty(i + j, np.uint8)
        task.step(1)
        _trace(table, parts, walk, moves)
    return cost, int(walk[_I]), int(walk[_J]), moves[: walk[_COUNT]][::-1]


def all_values(table: Wavefront) -> Floats:
    """The whole table without its border, and with infinity outside the band."""
    out = np.full((table.pair.height, table.pair.width), np.inf)
    for strip in range(len(table.pair.strips)):
        columns, steps = table.columns(strip, table.pair.width), table.record(strip, table.pair.width, "values")
        for lane, row in enumerate(out[strip * LANES : (strip + 1) * LANES]):
            row[columns] = steps[lane : lane + columns.stop - columns.start, lane]
    return out


def _save_borders(table: Wavefront, strips: slice, end: int, to_the_end: bool) -> list[tuple[slice, Array]]:
    parts, saved = slices(strips.start, strips.stop, -(-(strips.stop - strips.start) // _PARTS)), []
    with Task("Aligning", len(parts)) as task:
        for part in parts:
            task.step(1)
            columns = table.columns(part.start, end)
            saved.append((part, table.border[:, columns.start : columns.stop + 1].copy()))
            if to_the_end or part is not parts[-1]:
                table.run(part, end)
    return saved


def _trace(table: Wavefront, parts: list[tuple[slice, Array]], walk: Array, moves: Array) -> None:
    with Task("Aligning", len(parts)) as task:
        for part, border in reversed(parts):
            task.step(1)
            if walk[_FIELD] == _ENDED or not walk[_J] or walk[_I] <= part.start * LANES:
                continue
            strips, end = slice(part.start, -(-int(walk[_I]) // LANES)), int(walk[_J])
            begin = table.columns(part.start, end).start
            table.border[:, begin : begin + border.shape[1]] = border
            if strips.stop - strips.start > 1:
                with Task("Aligning", 1):
                    _trace(table, _save_borders(table, strips, end, to_the_end=False), walk, moves)
            else:
                _walk(table.record(part.start, end, "moves"), part.start * LANES, begin, walk, moves)


@kernel
def _walk(recorded: Array, top: int, begin: int, walk: Array, moves: Array) -> None:
    """Follow the moves back to the top of one strip. `_FIELD` says which of a cell's three moves applies."""
    i, j, field, count = walk[_I], walk[_J], walk[_FIELD], walk[_COUNT]
    while i > top and j > 0:
        row = i - 1 - top
        move = (np.int64(recorded[j - 1 - begin + row, row]) >> 2 * field) & 3
        if move == START:
            field = _ENDED
            break
        moves[count], field = move, move
        count += 1
        i -= move != TARGET_ONLY
        j -= move != QUERY_ONLY
    walk[_I], walk[_J], walk[_FIELD], walk[_COUNT] = i, j, field, count
