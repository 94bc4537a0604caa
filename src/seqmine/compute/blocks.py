"""The block runner: independent pieces of work on a few threads, with progress and Ctrl-C.

Kernels release the GIL and cannot be interrupted, so callers cut their work into blocks of some milliseconds. The
cut never depends on the number of threads and results come back in block order, so neither does the answer.
"""

import os
from collections.abc import Callable, Sequence
from contextvars import ContextVar, copy_context
from threading import Thread
from typing import Any, TypeVar

from seqmine.compute.progress import Task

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

    def drain(report: Callable[[float], None]) -> None:
        while not errors and (number := next(waiting, None)) is not None:
            try:
                outcomes[number] = work(blocks[number])
                report(number + 1)
            except BaseException as error:
                errors[number] = error

    helpers = [
        Thread(target=copy_context().run, args=(drain, lambda _: None), daemon=True)
        for _ in range(min(thread_count(), len(blocks)) - 1)
    ]
    with Task(task, len(blocks)) as progress:
        try:
            for helper in helpers:
                helper.start()
            drain(progress.report)
        except BaseException as error:
            errors[-1] = error
        for helper in helpers:
            if helper.is_alive():
                # A helper may be compiling, which takes longer than anyone waits after Ctrl-C.
                helper.join(0.5 if any(isinstance(e, KeyboardInterrupt) for e in list(errors.values())) else None)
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
