"""Whole processes: start-up, and commands on files."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Row, data_folder, job, seconds

FLOOR = """
import numba, numpy, polars

@numba.njit(cache=True)
def total(x):
    return x.sum()

print(total(numpy.ones(3)))
"""


def python(*arguments, **environment):
    # An installed package has its bytecode cached, so a checkout must too.
    environment["PYTHONDONTWRITEBYTECODE"] = ""
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=os.environ | environment).stdout


def command_row(work, folder, lines, *arguments):
    (floor := Path(folder, "floor.py")).write_text(FLOOR)

    def printed(ours, _):
        assert len(ours.splitlines()) >= lines

    peer = "a process that imports Numba and Polars and calls one cached kernel"
    return Row(work, lambda: python("-m", "seqmine", *arguments), peer, lambda: python(floor), printed)


@job
def start_up():
    with TemporaryDirectory() as folder:
        small = Path(folder, "small.csv")
        values = np.random.default_rng(0).standard_normal((100, 20)).cumsum(axis=0)
        days = np.datetime64("2024-01-01") + np.arange(100)
        header = ",".join(["date", *(f"s{n}" for n in range(20))])
        small.write_text("\n".join([header, *(",".join(map(str, [d, *v])) for d, v in zip(days, values, strict=True))]))
        yield command_row("`seqmine --help`", folder, 10, "--help")
        yield command_row("`seqmine search` on a CSV file of 20 series", folder, 11, "search", small, "--like", "s0")
        yield command_row("`seqmine find` on that file", folder, 11, "find", small, "--like", "s0", "--length", "9")


@job
def real_files():
    numeric = data_folder() / "numeric"
    with TemporaryDirectory() as folder:
        prices = ["search", numeric / "sp500_close_wide_2012_2017.csv", "--like", "MSFT", "--normalize", "zscore"]
        yield command_row("`seqmine search` on 504 shares over 1,258 days", folder, 11, *prices)
        beats = ["find", numeric / "mitdb_100.csv.gz", "--like", "MLII", "--start", "250", "--length", "280"]
        yield command_row("`seqmine find` on a gzipped ECG of 1.3 million values", folder, 11, *beats)
        log = data_folder() / "events/sepsis.csv"
        for verb, *options in (["patterns", "--min-support", "30%", "--max-span", "2d"], ["rules"], ["consensus"]):
            yield command_row(f"`seqmine {verb}` on a log of 1,050 hospital cases", folder, 5, verb, log, *options)


@job
def first_calls():
    commands = {
        "search": "sample:walks --like 0",
        "find": "sample:pulse --length 80",
        "pairs": "sample:walks",
        "index": "sample:walks --out {}/walks.index",
        "patterns": "sample:tickets",
        "contrast": "sample:tickets --by plan",
        "consensus": "sample:tickets",
        "decode": "sample:dna",
    }
    times = []
    for verb, options in commands.items():
        with TemporaryDirectory() as empty:
            arguments = ["-m", "seqmine", verb, *options.format(empty).split()]
            times.append(f"`{verb}` {seconds(lambda: python(*arguments, NUMBA_CACHE_DIR=empty)):.1f} s")  # noqa: B023
    yield f"A command's first-ever run, which compiles its kernels: {', '.join(times)}."
