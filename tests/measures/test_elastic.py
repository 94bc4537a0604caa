"""Sweeps, wavefronts and bit-parallel words all equal the plain tables, paths included."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import seqmine as sm
from seqmine.measures.kernels import tracing
from tests.awkward import normalizations, numbers, randoms, words
from tests.elastic_cases import FAMILIES, draw_band, draw_case
from tests.oracles import elastic, lockstep

pytestmark = pytest.mark.kernels


@pytest.mark.parametrize("mode", ["global", "semiglobal", "local"])
@settings(max_examples=40)
@given(randoms)
def test_the_oracle_finds_the_best_of_all_alignments(mode, random):
    case, (a, b) = draw_case(random, mode), words(random, 2, 4)

    def parts(text):
        return {text[i:j] for j in range(len(text) + 1) for i in range(j + 1)} if mode == "local" else [text]

    costs = (
        elastic.rescored(x, y, path, case.price, case.opening, case.extending, mode == "semiglobal")
        for x in parts(a)
        for y in parts(b)
        for path in elastic.every_path(len(x), len(y))
    )
    assert case.solve(a, b)[0] == -min(costs)


@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=25)
@given(randoms)
def test_lanes_of_unequal_lengths(family, random):
    case, targets = draw_case(random, family), words(random, int(random.choice([1, 3, 32, 40])), 20)
    queries = words(random, 2, 20)
    expected = [[case.solve(a, b)[0] for b in targets] for a in queries]
    np.testing.assert_array_equal(sm.distances(queries, targets, measure=case.measure).matrix, expected)


@pytest.mark.parametrize("family", ["levenshtein", "lcs"])
def test_words_carry_over_at_their_edges(family):
    random = np.random.default_rng(0)
    case, texts = draw_case(random, family), words(random, 7, 200, shortest=200)
    texts = [text[:n] for text, n in zip(texts, [1, 63, 64, 65, 128, 129, 200], strict=True)] + ["A" * 130]
    expected = [[case.solve(a, b)[0] for b in texts] for a in texts[2::2]]
    np.testing.assert_array_equal(sm.distances(texts[2::2] * 3, texts, measure=case.measure).matrix[:3], expected)


@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=40)
@given(randoms, st.sampled_from([3, 33, 70, 130]), st.sampled_from([2, 24]))
def test_paths_are_those_of_a_full_table(family, random, longest, parts):
    case, (a, b) = draw_case(random, family), words(random, 2, longest, shortest=int(family == "dtw"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tracing, "_PARTS", parts)
        result = sm.align(a, b, measure=case.measure)
    value, path = case.solve(a, b)
    assert (
        result.stats["score" if case.measure.is_score else "distance"]
        == value
        == sm.distance(a, b, measure=case.measure)
    )
    found = result.table.select("i", "j").rows()
    if family == "dtw":
        assert sum(case.price(a[i], b[j]) for i, j in found) == value
    else:
        cost = elastic.rescored(a, b, found, case.price, case.opening, case.extending, family == "semiglobal")
        assert cost == elastic.gapped(a, b, case.price, case.opening, case.extending, case.mode)[0]
    assert found == path


@pytest.mark.parametrize("family", FAMILIES)
def test_long_pairs_agree_between_sweep_wavefront_and_path(family):
    random = np.random.default_rng(1)
    for _ in range(3):
        case, texts = draw_case(random, family), words(random, 32, 2500, shortest=2000)
        swept = sm.distances(texts[:1], texts, measure=case.measure)
        for row in (1, 2):
            stats = sm.align(texts[0], texts[row], measure=case.measure).stats
            alone = sm.distance(texts[0], texts[row], measure=case.measure)
            assert swept.matrix[0, row] == alone == stats.get("score", stats.get("distance"))


@settings(max_examples=120)
@given(randoms, st.integers(1, 3), normalizations, st.sampled_from(["squared", "absolute"]))
def test_dtw_on_numbers(random, width, how, differences):
    band, power = draw_band(random), 1 + (differences == "squared")
    measure, longest = sm.DTW(differences=differences, **band), int(random.choice([2, 12, 40]))
    x = numbers(random, 5, longest, width, shape=random.choice(["walk", "ties", "flat"]))
    series = [one[: random.integers(1, longest + 1)] for one in x]
    kept = [one[~np.isnan(one).any(axis=1)] for one in series]

    def price(p, q):
        return (np.abs(p - q) ** power).sum()

    def expected(a, b):
        if not (len(a) and len(b)):
            return np.nan
        a, b = lockstep.normalized(a, how), lockstep.normalized(b, how)
        return float(elastic.warp(a, b, price, elastic.radius_of(len(a), len(b), **band))[0] ** (1 / power))

    matrix = sm.distances(series, measure=measure, normalize=how).matrix
    size = (
        0
        if how == "none"
        else max(float(np.abs(lockstep.normalized(one, how)).max()) for one in [*kept, [0]] if len(one))
    )
    np.testing.assert_allclose(matrix[0], [expected(kept[0], b) for b in kept], rtol=1e-11, atol=size * 1e-12)
    if not np.isnan(matrix[0, 1]):
        result = sm.align(sm.read(series[:1]), sm.read(series[1:2]), measure=measure, normalize=how)
        assert result.distance == matrix[0, 1]
        a, b = (np.zeros(one.shape, np.longdouble) for one in series[:2])
        for side, one, complete in zip((a, b), series, kept, strict=False):
            side[~np.isnan(one).any(axis=1)] = lockstep.normalized(complete, how)
        total = sum(price(a[i], b[j]) for i, j in result.table.select("i", "j").rows())
        assert float(total ** (1 / power)) == pytest.approx(result.distance, rel=1e-11, abs=size * 1e-12)


@settings(max_examples=40)
@given(randoms, st.sampled_from([3, 200]))
def test_edit_on_itemsets(random, items):
    def sequence():
        return [
            [str(item) for item in random.integers(items, size=random.integers(4))] for _ in range(random.integers(40))
        ]

    queries, targets, indel = (
        [sequence(), [["other", "1"]]],
        [sequence() for _ in range(4)],
        float(random.choice([1, 0.4])),
    )
    queries, targets = (sm.read(side, kind="itemsets") for side in (queries, targets))
    expected = [[elastic.gapped(a, b, elastic.overlap, indel, indel)[0] for b in targets] for a in queries]
    matrix = sm.distances(queries, targets, measure=sm.Edit(indel=indel)).matrix
    np.testing.assert_allclose(matrix, expected)
    result = sm.align(queries.take([0]), targets.take([0]), measure=sm.Edit(indel=indel))
    path = result.table.select("i", "j").rows()
    assert (
        result.distance
        == matrix[0, 0]
        == pytest.approx(elastic.rescored(queries[0], targets[0], path, elastic.overlap, indel, indel))
    )


@pytest.mark.parametrize("size", [5, 40, 300, 70_000])
def test_alphabets_of_any_size(size):
    random = np.random.default_rng(size)
    symbols = [f"w{number}" for number in range(size)]
    data = sm.read([symbols, *([symbols[-n] for n in random.integers(1, 6, 70)] for _ in range(3))]).take([1, 2, 3])
    query = [*data[0][5:], *["new"] * 5]
    for measure, price in ((sm.Edit(), 1), (sm.Edit(2), 2), (sm.LCS(), 3)):
        expected = [elastic.gapped(query, b, lambda x, y, p=price: p * (x != y), 1, 1)[0] for b in data]
        found = sm.search(data, query, measure=measure).table.sort("row")["distance"]
        np.testing.assert_allclose(found * (140 if price == 3 else 1), expected)
    found = sm.search(data, query, measure="hamming").table.sort("row")["distance"].to_list()
    assert found == [sum(x != y for x, y in zip(query, b, strict=True)) for b in data]
    if size <= 300:
        ranks, measure = {s: n for n, s in enumerate([*symbols, "new"])}, sm.DTW(costs=[*symbols, "new"])
        expected = [elastic.warp(query, b, lambda x, y: abs(ranks[x] - ranks[y]))[0] for b in data]
        assert sm.search(data, query, measure=measure).table.sort("row")["distance"].to_list() == expected


@pytest.mark.parametrize("family", ["edit", "dtw", "local"])
def test_the_table_of_cells(family):
    random = np.random.default_rng(3)
    case, (a, b) = draw_case(random, family), words(random, 2, 45, shortest=35)
    cells = sm.align(a, b, measure=case.measure).cells.drop("i").to_numpy()
    assert cells.shape == (len(a) + 1, len(b) + 1)
    assert (cells.max() if family == "local" else cells[-1, -1]) == case.solve(a, b)[0]
    if family == "edit":
        assert [cells[i, j] for i, j in [(0, 7), (34, 3), (20, 33)]] == [
            case.solve(a[:i], b[:j])[0] for i, j in [(0, 7), (34, 3), (20, 33)]
        ]
    with pytest.raises(sm.LimitError, match="max_cells"):
        _ = sm.align(a, b, measure=case.measure, max_cells=100).cells
