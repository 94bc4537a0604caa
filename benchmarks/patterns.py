"""Patterns, rules, episodes and contrasts. The peers get their input ready made, in their own formats."""

import re
import shutil
import subprocess
from collections import Counter
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

import seqmine as sm
from benchmarks.commands import python
from benchmarks.harness import Row, Skip, data_folder, job, seconds

SETS = {
    "SIGN.spmf": 73,
    "BMS1.spmf": 38,
    "LEVIATHAN.spmf": 88,
    "FIFA.seq": 3068,
    "MSNBC.seq": 636,
    "OnlineRetail_II_best.spmf": 550,
}


@cache
def data_set(name):
    return sm.read(data_folder() / "events" / name)


def title(name):
    return re.match("[A-Za-z0-9]+", name)[0]


def numbered(data):
    """Itemsets of rising numbers from 1."""
    codes = data.alphabet.codes
    return [[sorted(codes[x] + 1 for x in ([e] if isinstance(e, str) else e)) for e in sequence] for sequence in data]


def as_numbers(data, pattern):
    return tuple(frozenset(data.alphabet.codes[item] + 1 for item in step) for step in pattern)


def counts_of(data, result):
    return {as_numbers(data, pattern): count for pattern, count in result.table.select("pattern", "count").rows()}


def steps_in(text, separator):
    return tuple(frozenset(map(int, step.replace(",", " ").split())) for step in text.split(separator) if step.strip())


def spmf_row(work, ours, sequences, algorithm, arguments, same):
    """`same` takes our result, and SPMF's lines as pairs of text and count."""
    if not shutil.which("java"):
        raise Skip("SPMF needs Java")
    jar = Path(find_spec("spmf").origin).parent / "binaries/spmf.jar"
    text = "".join("".join(f"{' '.join(map(str, step))} -1 " for step in steps) + "-2\n" for steps in sequences)

    def run():
        with TemporaryDirectory() as folder:
            Path(folder, "in").write_text(text)
            command = ["java", "-jar", jar, "run", algorithm, "in", "out", *map(str, arguments)]
            told = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
            lines = re.findall(r"(?m)^(.*?) *#SUP: *(\d+)", Path(folder, "out").read_text())
        return int(re.search(r"(?i)time\D*(\d+) *ms", told)[1]) / 1000, [(line, int(count)) for line, count in lines]

    return Row(work, ours, f"SPMF {algorithm}", run, lambda a, b: same(a, b[1]), own_clock=lambda answer: answer[0])


def by_effspm(data, least, miner):
    import effspm

    given = [[-x if not at else x for step in steps for at, x in enumerate(step)] for steps in numbered(data)]

    def same(ours, theirs):
        # It leaves out single items, gives no counts and numbers the items anew, so only the shapes can be compared.
        found = Counter(tuple(x < 0 for x in pattern) for pattern in theirs["patterns"])
        longer = ours.table.filter(pl.col("length") > 1)["pattern"].to_list()
        assert found == Counter(tuple(not at for step in pattern for at in range(len(step))) for pattern in longer)

    mine = getattr(effspm, miner)
    return f"effspm {miner}", lambda: mine(given, minsup=(least - 0.5) / len(data), preproc=True), same


def by_pycspade(data, least, folder):
    from pycspade.helpers import spade

    sequences = numbered(data)
    counts = Counter(x for steps in sequences for x in {x for step in steps for x in step})
    # It crashes on rare items.
    rows = [
        (row, time, len(kept), *kept)
        for row, steps in enumerate(sequences, 1)
        for time, step in enumerate(steps, 1)
        if (kept := [x for x in step if counts[x] >= least])
    ]
    (path := Path(folder, "data.txt")).write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))
    support = (least - 0.5) / len({row[0] for row in rows})

    def same(ours, theirs):
        lines = re.findall(r"(?m)^(\d.*) -- (\d+)", theirs["seqstrm"])
        assert {steps_in(line, "->"): int(count) for line, count in lines} == counts_of(data, ours)

    return "pycspade", lambda: spade(str(path), support=support, parse=False), same


@job
def frequent():
    fastest = {"LEVIATHAN": "HTMiner", "MSNBC": "PrefixProjection", "OnlineRetail": "HTMiner"}
    for name, least in SETS.items():
        data = data_set(name)
        with TemporaryDirectory() as folder:
            if title(name) in fastest or not find_spec("pycspade"):
                peer = by_effspm(data, least, fastest.get(title(name), "BTMiner"))
            else:
                peer = by_pycspade(data, least, folder)
            yield Row(
                f"All patterns, {title(name)}, count {least}",
                lambda d=data, n=least: sm.patterns(d, min_count=n),
                *peer,
            )


@job
def condensed():
    for name in ("SIGN.spmf", "LEVIATHAN.spmf", "OnlineRetail_II_best.spmf"):
        data, least = data_set(name), SETS[name]

        def same(ours, lines, data=data):
            assert {steps_in(line, "-1"): count for line, count in lines} == counts_of(data, ours)

        for keep, algorithm in (("closed", "CM-ClaSP"), ("maximal", "VMSP")):
            yield spmf_row(
                f"{keep.capitalize()} patterns, {title(name)}",
                lambda data=data, least=least, keep=keep: sm.patterns(data, min_count=least, keep=keep),
                numbered(data),
                algorithm,
                [(least - 0.5) / len(data)],
                same,
            )


@job
def top():
    def same(ours, lines):
        # TKS misses some patterns with several items in a step, and then makes up the number with rarer ones.
        counts, least = counts_of(data, ours), ours.stats["min_count"]
        assert all(counts[steps_in(line, "-1")] == count for line, count in lines if count > least)
        assert data.kind == "itemsets" or sorted(counts.values()) == sorted(count for _, count in lines)[-1000:]

    for name in SETS:
        data = data_set(name)
        work = f"The top 1,000 patterns, {title(name)}"
        yield spmf_row(work, lambda data=data: sm.patterns(data, top=1000), numbered(data), "TKS", [1000], same)


@job
def rules():
    for name, least in (("SIGN.spmf", 219), ("BMS1.spmf", 60), ("LEVIATHAN.spmf", 292), ("MSNBC.seq", 1272)):
        data = data_set(name)

        def same(ours, lines, data=data):
            rows = ours.table.select("antecedent", "consequent", "count").rows()
            assert {as_numbers(data, x + y): count for x, y, count in rows} == {steps_in(t, "==>"): n for t, n in lines}

        yield spmf_row(
            f"Rules in any order, {title(name)}, count {least}",
            lambda data=data, least=least: sm.rules(data, min_count=least, any_order=True),
            numbered(data),
            "ERMiner",
            [(least - 0.5) / len(data), 0.5],
            same,
        )


@job
def limits():
    def best(data, **options):
        return min(seconds(lambda: sm.patterns(data, **options)) for _ in range(3))

    cases = [(name, least, [3, 10, 25, 60]) for name, least in SETS.items()] + [
        ("sepsis.csv", 105, ["1h", "2d", "30d"])
    ]
    for name, least, lengths in cases:
        free = best(data := data_set(name), min_count=least)
        costs = {
            f"{limit}={length}": best(data, min_count=least, **{limit: length}) / free
            for limit in ("min_gap", "max_gap", "max_span")
            for length in lengths
        }
        yield f"{title(name)}: the costliest time limit, {max(costs, key=costs.get)}, takes {max(costs.values()):.1f}x."


@job
def memory():
    """In a fresh process, where no freed memory is there to be used again."""
    code = """
import sys, seqmine as sm
from benchmarks.harness import peak_memory
sm.patterns("sample:baskets", keep="closed")
data = sm.read(sys.argv[1])
print(peak_memory(lambda: sm.patterns(data, min_count=int(sys.argv[2]))))
"""
    peaks = {title(n): float(python("-c", code, data_folder() / "events" / n, least)) for n, least in SETS.items()}
    yield "Peak memory, with the result: " + ", ".join(f"{name} {peak:.0f} MB" for name, peak in peaks.items()) + "."


@job
def algorithms():
    for algorithm in ("spade", "gsp"):
        times = [
            seconds(lambda n=n, a=algorithm: sm.patterns(data_set(n), min_count=SETS[n], algorithm=a)) for n in SETS
        ]
        yield f"{algorithm} takes {min(times):.2g} to {max(times):.2g} s on the six sets."


@job
def episodes():
    stream = np.random.default_rng(0).zipf(1.3, 1_000_000) % 50
    data = sm.read(stream[None], kind="symbols")

    def by_polars():
        """Pairs whose occurrence is minimal: neither item comes again between the two."""
        events = pl.DataFrame({"a": stream}).with_row_index("at")
        at = pl.col("at").cast(pl.Int64)
        events = events.select(
            "a", next_a=(at.shift(-1) - at).over("a"), last_a=(at - at.shift(1)).over("a")
        ).fill_null(99)
        pairs = [
            events.lazy()
            .with_columns(b=pl.col("a").shift(-gap), last_b=pl.col("last_a").shift(-gap))
            .filter(pl.col("next_a") >= gap, pl.col("last_b") >= gap)
            for gap in range(1, 10)
        ]
        return pl.concat(pairs).group_by("a", "b").len().filter(pl.col("len") >= 1000).collect()

    def same(ours, pairs):
        found = {(int(a), int(b)): count for ([a], [b]), count in ours.table.select("pattern", "count").rows()}
        assert found == {(a, b): count for a, b, count in pairs.rows()}

    yield Row(
        "Serial episodes of two items, window 10, in a million events",
        lambda: sm.episodes(data, window=10, min_count=1000, min_length=2, max_length=2),
        "Polars: shift and group",
        by_polars,
        same,
    )


@job
def contrast():
    from scipy.stats import fisher_exact

    data, groups = data_set("sepsis.csv"), np.arange(1050) % 2
    sequences = [list(map(set, steps)) for steps in data]
    tried = sm.contrast(data, by=groups, max_length=3).tried["pattern"].to_list()

    def holds(sequence, pattern):
        steps = iter(sequence)
        return all(any(step.issuperset(items) for step in steps) for items in pattern)

    def by_hand():
        counts = (np.bincount(groups, [holds(sequence, pattern) for sequence in sequences]) for pattern in tried)
        return [fisher_exact([held, 525 - held]).pvalue for held in counts]

    yield Row(
        f"Contrast of two halves of sepsis, {len(tried):,} patterns",
        lambda: sm.contrast(data, by=groups, max_length=3),
        "A Python loop and SciPy, given the patterns",
        by_hand,
        lambda ours, theirs: np.testing.assert_allclose(ours.tried["p_value"], theirs),
    )


@job
def features():
    data = data_set("SIGN.spmf")
    found, texts = (
        sm.patterns(data, top=1000),
        ["".join(chr(step[0] + 300) for step in steps) for steps in numbered(data)],
    )
    regexes = [
        ".*".join(chr(min(step) + 300) for step in as_numbers(data, p)) for p in found.table["pattern"].to_list()
    ]
    frame = pl.DataFrame({"text": texts})
    yield Row(
        "The matrix of 730 sequences by 1,000 patterns",
        lambda: sm.matches(data, found).matrix,
        "Polars regular expressions",
        lambda: frame.select(pl.col("text").str.contains(r).alias(str(n)) for n, r in enumerate(regexes)).to_numpy(),
        lambda ours, theirs: np.testing.assert_array_equal(ours.toarray(), theirs),
    )
