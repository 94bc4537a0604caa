"""The block runner: independent pieces of work on a few threads, with progress and Ctrl-C.

Kernels release the GIL and cannot be interrupted, so callers cut their work into blocks of some milliseconds. The
cut never depends on the number of threads and results come back in block order, so neither does the answer.
"""

import os
from collections.abc import Callable, Sequence
from contextvars import ContextVar, copy_context
from itertools import pairwise
from threading import Thread
from typing import Any, TypeVar

import numpy as np

from seqmine.compute.memory import Array
from seqmine.compute.progress import Stopped, Task
from seqmine.errors import InputError

Block = TypeVar("Block")
Outcome = TypeVar("Outcome")

thread_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def run_blocks(work: Callable[[Block], Outcome], blocks: Sequence[Block], task: str) -> list[Outcome]:
    """Call `work` on every block. An error or Ctrl-C lets the running blocks end, and starts no more.

    Threads last for one call, so there is no pool for a fork to break or for two callers to share.
    """
    if len(blocks) <= 1:
        return [work(block) for block in blocks]
    outcomes: list[Any] = [None] * len(blocks)
    errors: dict[int, BaseException] = {}
    waiting = iter(range(len(blocks)))

    def drain() -> None:
        while not (errors or progress.stopped) and (number := next(waiting, None)) is not None:
            try:
                progress.step(1, done=number)
                outcomes[number] = work(blocks[number])
            except Stopped:
                progress.stopped = True
            except BaseException as error:
                errors[number] = error
                # After a mistake in the input, running blocks go on, in case an earlier one has a mistake too.
                progress.stopped |= not isinstance(error, InputError)

    with Task(task, len(blocks)) as progress:
        helpers = [
            Thread(target=copy_context().run, args=(drain,), daemon=True)
            for _ in range(min(thread_count(), len(blocks)) - 1)
        ]
        try:
            for helper in helpers:
                helper.start()
            drain()
            while not errors and (busy := [helper for helper in helpers if helper.is_alive()]):
                busy[0].join()
            if not errors:
                progress.step(0, done=len(blocks))
        except BaseException as error:
            errors[-1], progress.stopped = error, True
        for helper in helpers:
            if helper.is_alive():
                # A helper may be compiling, which takes longer than anyone waits after Ctrl-C.
                helper.join(0.5 if progress.stopped else None)
    if errors:
        # Blocks start in order, so the lowest one to fail is the same on any number of threads.
        raise errors[min(errors)]
    return outcomes


def thread_count() -> int:
    """The threads that the current call may use: its `threads` option, or the cores that this process may run on."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return thread_limit.get() or cores or 1


def slices(start: int, stop: int, size: int) -> list[slice]:
    """Cut a range into slices of at most `size`."""
    return [slice(at, min(at + size, stop)) for at in range(start, stop, size)]


def row_blocks(offsets: Array, size: int) -> list[slice]:
    """Cut the rows of a ragged array into runs of about `size` elements. A longer row makes a run by itself.

    >>> row_blocks(np.array([0, 2, 4, 20, 21]), 5)
    [slice(0, 2, None), slice(2, 3, None), slice(3, 4, None)]
    """
    long = np.flatnonzero(np.diff(offsets) > size)
    even = offsets.searchsorted(np.arange(size, offsets[-1], size))
    cuts = np.unique(np.concatenate([[0, len(offsets) - 1], long, long + 1, even])).tolist()
    return [slice(*pair) for pair in pairwise(cuts)]
