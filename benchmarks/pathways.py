"""`consensus`: the ApproxMAP paper's study again, and the speed of the neighbour graph.

The study and growth jobs also draw their pictures in docs/img, if Chromium is there.
"""

import os
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

import numba
import numpy as np
import polars as pl
from plotly.subplots import make_subplots

import seqmine as sm
from benchmarks.commands import python
from benchmarks.harness import Row, data_folder, job, seconds
from docs.pictures import DOCS, photograph
from seqmine.learning.density import usual_neighbors
from seqmine.measures.kernels.relative import relative_edit
from seqmine.mining.consensus import finding, fitting, merging
from seqmine.results.figures import COLOURS, finished
from seqmine.results.report import figure_page
from seqmine.retrieval.neighbors import neighbor_graph

SEEDS, SHARES = range(10), (0, 0.1, 0.2, 0.3, 0.4)
MINERS = {
    "consensus": lambda data: sm.consensus(data, neighbors=6, strength=0.3),
    "support 5%": lambda data: sm.patterns(data, min_support="5%"),
}


def means(baskets, mine):
    """The evaluation of 1,000 sequences, averaged over the seeds."""
    samples = (baskets.generate(1000, seed) for seed in SEEDS)
    return pl.concat(sm.evaluate(data, found=mine(data)).table for data in samples).mean().row(0, named=True)


def described(work, facts):
    return (
        f"{work}: recoverability {facts['recoverability']:.1%}, extraneous items {facts['extraneous']:.2%}, "
        f"{facts['patterns']:,.1f} patterns, {facts['spurious']:,.1f} spurious, {facts['redundant']:,.1f} redundant"
    )


def draw(name, title, subtitle, panels):
    """Charts side by side. Each is its title, its x axis's title, the x values, and the y values by curve."""
    figure = make_subplots(1, len(panels), subplot_titles=[panel[0] for panel in panels], horizontal_spacing=0.07)
    for column, (_, across, x, curves) in enumerate(panels, 1):
        for colour, (curve, y) in zip(COLOURS, curves.items(), strict=False):
            legend = {"name": curve, "showlegend": column == 1 and len(curves) > 1}
            figure.add_scatter(x=x, y=y, mode="lines+markers", line_color=colour, row=1, col=column, **legend)
        figure.update_xaxes(title=across, rangemode="tozero", col=column).update_yaxes(rangemode="tozero", col=column)
    layout = {key: value for key, value in figure.to_dict()["layout"].items() if key != "template"}
    if shutil.which("chromium"):
        with TemporaryDirectory() as folder:
            page = Path(folder, "page.html")
            page.write_text(figure_page(finished(figure.data, layout, title, subtitle, 240)), encoding="utf-8")
            photograph(page, DOCS / "img" / f"{name}.png")


@job
def study():
    for name, baskets in (("One pattern a sequence", sm.Baskets()), ("Interleaved", sm.Baskets(interleaved=True))):
        for miner, mine in (MINERS | {"consensus by default": sm.consensus}).items():
            yield described(f"{name}, {miner}", means(baskets, mine))
    for miner, mine in (MINERS | {"consensus by default": sm.consensus}).items():
        tables = [mine(sm.Baskets(patterns=0).generate(1000, seed)).table for seed in SEEDS]
        several = sum(sum(map(len, pattern)) > 1 for table in tables for pattern in table["pattern"].to_list())
        yield f"Random data, {miner}: {several / len(SEEDS):,.1f} patterns of more than one item"


@job
def robustness():
    panels = []
    for harm in ("noise", "outliers"):
        found = {
            miner: [means(sm.Baskets(**{harm: share}), mine) for share in SHARES] for miner, mine in MINERS.items()
        }
        for miner, results in found.items():
            yield from (
                described(f"{harm} {share:.0%}, {miner}", one) for share, one in zip(SHARES, results, strict=True)
            )
        for key, title in (("recoverability", "Recoverability, %"), ("extraneous", "Extraneous items, %")):
            curves = {miner: [100 * one[key] for one in results] for miner, results in found.items()}
            panels.append((title, f"{harm}, %", [100 * share for share in SHARES], curves))
    draw("robustness", "Noise and outliers", "10 patterns in 1,000 sequences, one in each · means of 10 seeds", panels)


@job
def growth():
    def taken(count=5000, neighbors=6, length=10, itemset_size=2.5):
        patterns = {"pattern_length": 0.7 * length, "pattern_itemset_size": 0.8 * itemset_size}
        data = sm.Baskets(length=length, itemset_size=itemset_size, **patterns).generate(count)
        return min(seconds(lambda: sm.consensus(data, neighbors=neighbors).table) for _ in range(2))

    axes = {
        "count": ("sequences", (2500, 5000, 10_000, 20_000)),
        "length": ("itemsets in a sequence", (10, 20, 30, 40, 50)),
        "itemset_size": ("items in an itemset", (2.5, 5, 10, 15, 20)),
        "neighbors": ("neighbours", (3, 6, 12, 25, 50, 100)),
    }
    panels = []
    for name, (title, values) in axes.items():
        times = [taken(**{name: value}) for value in values]
        yield f"By {title}: " + ", ".join(f"{x:,} in {y:.2f} s" for x, y in zip(values, times, strict=True))
        panels.append(("Seconds", title, values, {"consensus": times}))
    draw("growth", "How the time grows", "From 5,000 sequences of 10 itemsets of 2.5 items, with 6 neighbours", panels)


@numba.njit(nogil=True)
def plain_rows(offsets, edges, items, start, step, out):
    """The textbook table for each pair, once, with itemsets intersected by merging. Symbols have no `edges`."""
    table = np.empty(np.diff(offsets).max() + 1)
    for a in range(start, len(out), step):
        for b in range(a):
            m, n = offsets[a + 1] - offsets[a], offsets[b + 1] - offsets[b]
            for j in range(n + 1):
                table[j] = j
            for i in range(m):
                diagonal, table[0] = table[0], i + 1
                for j in range(n):
                    x, y = offsets[a] + i, offsets[b] + j
                    if edges is None:
                        price = 1.0 * (items[x] != items[y])
                    else:
                        p, q, shared = edges[x], edges[y], 0
                        while p < edges[x + 1] and q < edges[y + 1]:
                            shared += items[p] == items[q]
                            p, q = p + (items[p] <= items[q]), q + (items[q] <= items[p])
                        price = 1 - 2 * shared / (edges[x + 1] - edges[x] + edges[y + 1] - edges[y])
                    best = min(diagonal + price, table[j] + 1, table[j + 1] + 1)
                    diagonal, table[j + 1] = table[j + 1], best
            out[a, b] = out[b, a] = table[n] / max(m, n)


def graph_row(work, data):
    k, threads, ones = usual_neighbors(len(data)), os.cpu_count(), np.ones(len(data), np.int64)

    def plain():
        out, flat = np.zeros((len(data), len(data))), (data.offsets, data.item_offsets, data.values)
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda start: plain_rows(*flat, start, threads, out), range(threads)))
        return np.partition(out, k, axis=1)[:, k]

    return Row(
        f"Exact neighbour graph, {work}",
        lambda: neighbor_graph(relative_edit(data, data), k, ones, symmetric=True).distances(-1),
        "a plain compiled loop over all pairs",
        plain,
        lambda ours, theirs: np.testing.assert_allclose(ours, theirs, atol=1e-9),
    )


@job
def graph_of_itemsets():
    yield graph_row("3,000 sequences of 10 itemsets", sm.Baskets().generate(3000))


@job
def graph_of_symbols():
    yield graph_row("3,000 click streams of FIFA", sm.read(data_folder() / "events/FIFA.seq").take(range(3000)))


def steps_of(data):
    """The seconds that each step of `consensus` takes. None of those timed calls another."""
    steps = {
        "neighbour graph": [(finding, "neighbor_graph")],
        "density": [(finding, "density_clusters")],
        "alignment": [(finding.Finder, "_aligned")],
        "chance": [(fitting.Chance, "explains"), (fitting.Chance, "guides")],
        "assignment": [(fitting.Guides, "assign")],
        "merging": [(merging.Likeness, "absorbers"), (merging.Likeness, "blends")],
    }
    spent = Counter()

    def timed(step, function):
        def call(*args, **kwargs):
            start, outcome = perf_counter(), function(*args, **kwargs)
            spent[step] += perf_counter() - start
            return outcome

        return call

    sm.consensus(data.take(range(100)))
    with ExitStack() as stack:
        for step, places in steps.items():
            for owner, name in places:
                stack.enter_context(patch.object(owner, name, timed(step, getattr(owner, name))))
        whole = seconds(lambda: sm.consensus(data).table)
    return ", ".join(f"{step} {time:.3f} s" for step, time in {**spent, "the rest": whole - spent.total()}.items())


@job
def steps():
    for count in (1000, 3000, 10_000):
        yield f"Steps for {count:,} sequences: {steps_of(sm.Baskets().generate(count))}"


LARGE = """
import resource, sys, time, seqmine as sm
sm.consensus("sample:baskets")
data = sm.Baskets().generate(int(sys.argv[1]))
start = time.perf_counter()
found = sm.consensus(data)
found.table, found.members
taken, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
print(f"{found.summary} {taken:.1f} s, and {peak:.2f} GB for the whole process.")
print(sm.evaluate(data, found=found).summary)
"""


@job
def large_exact():
    yield " ".join(python("-c", LARGE, 100_000).split())


@job
def large_approximate():
    yield " ".join(python("-c", LARGE, 1_000_000).split())


@job
def agreement():
    """How many sequences the approximate mode puts in the counterpart of their exact pathway, or in none as it does."""
    cases = {
        "40,000 baskets": sm.Baskets().generate(40_000),
        "20,000 interleaved baskets": sm.Baskets(interleaved=True).generate(20_000),
        "FIFA": sm.read(data_folder() / "events/FIFA.seq"),
    }
    for name, data in cases.items():
        exact = sm.consensus(data)
        ways = {f"a sample of {share:.0%}": {"sample": int(share * len(data))} for share in (0.3, 0.03)}
        for way, options in ({"exact with another seed": {"seed": 1}} | ways).items():
            rough = sm.consensus(data, **options)
            both = pl.DataFrame({"exact": exact.members["cluster"], "rough": rough.members["cluster"]}).fill_null(0)
            pairs = both.group_by("exact", "rough").len().sort("len", "exact", "rough", descending=True)
            pairs = pairs.filter((pl.col("exact") == 0) == (pl.col("rough") == 0))
            same = pairs.unique("exact", keep="first", maintain_order=True).unique("rough", keep="first")["len"].sum()
            yield (
                f"{name}, {way}: {len(rough)} pathways for the exact {len(exact)}, "
                f"with {same / len(data):.1%} of sequences placed alike"
            )
