"""From a state for each element to runs of one state."""

import numpy as np

from seqmine.compute.kernel import kernel
from seqmine.compute.memory import Array


@kernel
def find_runs(path: Array, offsets: Array, rows: Array, states: Array, starts: Array, ends: Array) -> int:
    """Write each run's row, state, start and end, and return how many there are."""
    count = 0
    for row in range(len(offsets) - 1):
        own, last, first = path[offsets[row] : offsets[row + 1]], -1, count
        for at in range(len(own)):
            # Every element is written, and only the first of a run is kept, since a branch would often guess wrong.
            run, state = np.uint64(count), own[np.uint64(at)]
            states[run], starts[run] = state, at
            count, last = count + (state != last), state
        for number in range(first, count):
            run = np.uint64(number)
            rows[run], ends[run] = row, starts[np.uint64(number + 1)] if number + 1 < count else len(own)
    return count
