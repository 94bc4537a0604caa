"""Exact similarity search. Every seqmine time includes checking the query and making the table."""

from functools import cache

import numpy as np

import seqmine as sm
from benchmarks.harness import Row, job, seconds


@cache
def series(count, length=256, walk=True, seed=0):
    """Z-scored float32, which is what faiss takes."""
    x = np.random.default_rng(seed).standard_normal((count, length), np.float32)
    x = x.cumsum(axis=1) if walk else x
    return (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)


def flat_index(x):
    import faiss

    index = faiss.IndexFlatL2(x.shape[1])
    index.add(x)
    return index


def same_neighbours(tables, answers):
    """faiss works in float32, so near ties may come in another order."""
    squares, rows = (np.concatenate([answer[part].ravel() for answer in answers]) for part in (0, 1))
    np.testing.assert_allclose(
        np.concatenate([table["distance"] for table in tables]) ** 2, squares, rtol=1e-3, atol=1e-3
    )
    assert (np.concatenate([table["row"] for table in tables]) == rows).mean() > 0.995


def nearest_row(work, source, peer, batches):
    return Row(
        work,
        lambda: [sm.search(source, batch, k=10).table for batch in batches],
        "faiss `IndexFlatL2`",
        lambda: [peer.search(batch, 10) for batch in batches],
        same_neighbours,
        len(batches),
    )


def nearest_rows(what, walk):
    x, queries = series(200_000, walk=walk), series(1000, walk=walk, seed=1)
    index, peer = sm.Index(x), flat_index(x)
    yield nearest_row(f"10-NN in 200,000 {what} of 256, indexed, one query a call", index, peer, queries[:100, None])
    yield nearest_row("The same, 1,000 queries a call", index, peer, [queries])


@job
def walks():
    yield from nearest_rows("z-scored walks", walk=True)


@job
def noise():
    yield from nearest_rows("white noise series", walk=False)


@job
def unindexed():
    x, queries = series(200_000), series(1000, seed=1)
    data, peer, norms = sm.read(x), flat_index(x), np.square(x).sum(axis=1)
    yield nearest_row("10-NN in the 200,000 walks by scan, one query a call", data, peer, queries[:20, None])
    yield nearest_row("The same, 1,000 queries a call", data, peer, [queries])

    def products():
        return np.array(
            [(norms[at : at + 4000] - 2 * (queries @ x[at : at + 4000].T)).min(axis=1) for at in range(0, len(x), 4000)]
        ).min(axis=0)

    def same(table, least):
        np.testing.assert_allclose(table["distance"][::10] ** 2, least + 256, rtol=1e-3)

    yield Row(
        "The same, beside a float32 matrix product for 1-NN",
        lambda: sm.search(data, queries).table,
        "NumPy",
        products,
        same,
    )


@job
def other_sizes():
    for count, length in ((2000, 100), (2_000_000, 100), (20_000, 2000)):
        x, queries = series.__wrapped__(count, length), series(20, length, seed=1)
        yield nearest_row(
            f"10-NN in {count:,} walks of {length:,}, indexed, one query a call",
            sm.Index(x),
            flat_index(x),
            queries[:, None],
        )


@job
def building():
    x, query = series(200_000), series(1, seed=1)
    data, index = sm.read(x), sm.Index(x)
    build = np.median([seconds(lambda: sm.Index(x)) for _ in range(7)])
    scan = np.median([seconds(lambda: sm.search(data, query).table) for _ in range(31)])
    yield (
        f"An index of the 200,000 walks takes {build * 1e3:.0f} ms to build, as long as "
        f"{build / scan:.0f} scans, and adds {index.nbytes / x.nbytes:.1%} to the memory of the float32 data."
    )


def find_row(work, source, values, query):
    import stumpy

    def same(table, profile):
        assert table["start"][0] == profile.argmin()
        np.testing.assert_allclose(table["distance"], profile[table["start"]], rtol=1e-3, atol=1e-3)

    return Row(
        work,
        lambda: sm.find(source, query, normalize="zscore").table,
        "`stumpy.mass`",
        lambda: stumpy.mass(query, values),
        same,
    )


@job
def find():
    walk = np.random.default_rng(2).standard_normal(10_000_000).cumsum()
    yield find_row(
        "`find`, z-scored, 256 in a walk of 10 million points, no index", walk, walk, series(1, seed=1)[0].astype(float)
    )


@job
def find_elsewhere():
    random = np.random.default_rng(3)
    noise = random.standard_normal(1_001_000)
    walk, query = noise.cumsum(), series(1, seed=1)[0].astype(float)
    yield find_row("`find`, 256 in 1 million points of noise", noise[1000:], noise[1000:], noise[:256])
    yield find_row(
        "`find`, 256 in a walk of 1 million, indexed", sm.Index(walk, window=256, normalize="zscore"), walk, query
    )
    yield find_row("`find`, 50 in a walk of 5,000", walk[:5000], walk[:5000], query[:50])


@job
def find_long():
    """stumpy takes minutes on a query this long, so the peer is its method written out with SciPy."""
    from scipy.signal import oaconvolve

    random = np.random.default_rng(4)
    walk, query = random.standard_normal(2_000_000).cumsum(), random.standard_normal(20_000).cumsum()

    def best_start():
        sums, squares = (np.append(0, terms.cumsum()) for terms in (walk, walk**2))
        sums, squares = (running[len(query) :] - running[: -len(query)] for running in (sums, squares))
        dots = oaconvolve(walk, (query - query.mean())[::-1], "valid")
        return (dots / np.sqrt(squares - sums**2 / len(query))).argmax()

    def same(table, start):
        assert table["start"][0] == start

    work = "`find`, 20,000 in a walk of 2 million"
    yield Row(
        work, lambda: sm.find(walk, query, normalize="zscore").table, "SciPy FFT, best match only", best_start, same
    )


@job
def pairs():
    x = series(30_000)
    peer = flat_index(x)

    def same(table, answer):
        assert abs(2 * len(table) + len(x) - len(answer[1])) <= len(table) / 500

    yield Row(
        "`pairs` within 3.5 among 30,000 walks",
        lambda: sm.pairs(x, within=3.5).table,
        "faiss `range_search`",
        lambda: peer.range_search(x, 3.5**2),
        same,
    )


@job
def distances():
    from scipy.spatial.distance import pdist, squareform

    x = series(3000).astype(float)
    for ours, theirs in (("euclidean", "euclidean"), ("manhattan", "cityblock")):
        yield Row(
            f"`distances` of 3,000 series of 256, {ours}",
            lambda ours=ours: sm.distances(x, measure=ours).matrix,
            "SciPy `pdist`",
            lambda theirs=theirs: pdist(x, theirs),
            lambda matrix, condensed: np.testing.assert_allclose(matrix, squareform(condensed)),
        )
