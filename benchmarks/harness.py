"""One way to time every job: both sides warm, in the same run, by turns, with their answers compared."""

import os
import platform
import re
import statistics
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter, sleep

import psutil
from threadpoolctl import threadpool_limits

JOBS = {}
_SECONDS_A_SIDE = 3


class Skip(Exception):
    """A job cannot run here."""


@dataclass
class Row:
    """A job done both ways.

    Attributes:
        same: Takes both answers, ours first, and raises if they differ.
        calls: How many calls one run makes. Times are given for one.
        own_clock: For a peer in another process, reads from its answer the seconds that it says it took.
    """

    work: str
    ours: Callable
    peer_name: str
    peer: Callable
    same: Callable
    calls: int = 1
    own_clock: Callable | None = None


def job(make):
    """Register a function that yields rows, or plain lines of text."""
    JOBS[f"{make.__module__.removeprefix('benchmarks.')}.{make.__name__}"] = make
    return make


def data_folder():
    if not os.environ.get("SEQMINE_DATA"):
        raise Skip("it needs public data sets: set SEQMINE_DATA to their folder")
    return Path(os.environ["SEQMINE_DATA"]).resolve()


def report(jobs):
    print(f"{_processor()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Work | seqmine | Peer | Peer's time | Ratio | Peak memory, ours / peer's |\n|---|--:|---|--:|--:|--:|")
    notes = []
    for make in jobs:
        try:
            for row in make():
                if isinstance(row, str):
                    notes.append(row)
                else:
                    print(_measured(row), flush=True)
        except Skip as reason:
            notes.append(f"Skipped {make.__name__}: {reason}.")
    print("".join(f"\n- {note}" for note in notes))


def seconds(call):
    start = perf_counter()
    call()
    return perf_counter() - start


def _warm_seconds(call):
    """A short call is timed again at once, since the other side has just taken over the caches."""
    first = seconds(call)
    return seconds(call) if first < 0.1 else first


def _measured(row):
    ours, theirs, peer_memory = _by_turns(row) if row.own_clock is None else _by_own_clock(row)
    ours, theirs = (statistics.median(times) / row.calls for times in (ours, theirs))
    memory = f"{peak_memory(row.ours):,.0f} / {peer_memory:,.0f} MB"
    return f"| {row.work} | {_time(ours)} | {row.peer_name} | {_time(theirs)} | {theirs / ours:.1f}x | {memory} |"


def _by_own_clock(row):
    """Such a peer runs just once if that takes seconds."""
    answers = []
    memory = peak_memory(lambda: answers.append(row.peer()))
    row.same(row.ours(), answers[0])
    if row.own_clock(answers[0]) < _SECONDS_A_SIDE:
        answers = [row.peer() for _ in range(3)]
    return [_warm_seconds(row.ours) for _ in range(5)], list(map(row.own_clock, answers)), memory


def _by_turns(row):
    answers = []
    slow = seconds(lambda: answers.append(row.peer())) > 1
    row.same(row.ours(), answers.pop())
    # A peer may be faster on fewer threads than it takes by default.
    trials = {}
    for threads in {1, os.cpu_count()}:
        with threadpool_limits(threads):
            trials[threads] = seconds(row.peer) if slow else min(seconds(row.peer) for _ in range(3))
    threads = min(trials, key=trials.get)
    ours, theirs = [], []
    for _ in range(min(max(int(_SECONDS_A_SIDE / trials[threads]), 3), 25)):
        with threadpool_limits(threads):
            theirs.append(_warm_seconds(row.peer))
        # Idle OpenMP and BLAS threads spin for a while, and would take a core from whatever runs next.
        sleep(0.15 if threads > 1 else 0)
        ours.append(_warm_seconds(row.ours))
    return ours, theirs, peak_memory(row.peer)


def peak_memory(call):
    """The most that resident memory rose during a call, child processes included, sampled every millisecond."""
    process, done = psutil.Process(), threading.Event()

    def resident():
        try:
            return sum(one.memory_info().rss for one in [process, *process.children()])
        except psutil.Error:
            return 0

    def sample():
        while not done.wait(0.001):
            samples.append(resident())

    samples, sampler = [resident()], threading.Thread(target=sample)
    sampler.start()
    _kept_until_measured = call()
    samples.append(resident())
    done.set()
    sampler.join()
    return (max(samples) - samples[0]) / 1e6


def _time(value):
    size, unit = next(
        (size, unit) for size, unit in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")) if value >= size or unit == "µs"
    )
    return f"{value / size:.3g} {unit}"


def _processor():
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    vectors = next(
        (label for flag, label in (("avx512bw", " with AVX-512"), ("avx2", " with AVX2")) if flag in text), ""
    )
    return (name[1] if name else platform.processor()) + vectors
