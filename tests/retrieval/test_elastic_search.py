"""Bounds, early abandoning, sorting, duplicates and pieces of text change no answer."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import seqmine as sm
from seqmine.retrieval import occurrences, tiling
from tests.awkward import normalizations, numbers, randoms, words
from tests.elastic_cases import FAMILIES, draw_band, draw_case
from tests.oracles import elastic, selection
from tests.retrieval.test_nearest import assert_search_is_exact, draw_goal
from tests.retrieval.test_subsequences import assert_find_is_exact

pytestmark = pytest.mark.kernels


def as_options(goal, measure):
    """A goal on negated scores, as a verb takes it."""
    return {
        ("min_score" if n == "within" and measure.is_score else n): -v if n == "within" and measure.is_score else v
        for n, v in goal.items()
    }


@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=25)
@given(randoms, st.sampled_from([2e3, 4e5]))
def test_search_and_pairs_on_symbols(family, random, shortest_block):
    measure, texts = draw_case(random, family).measure, words(random, int(random.choice([2, 40, 150])), 30)
    sign = -1 if measure.is_score else 1
    matrix = sign * np.array([sm.distances([text], texts, measure=measure).matrix[0] for text in texts])
    goal = draw_goal(random, matrix)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tiling, "SHORTEST_BLOCK", shortest_block)
        patch.setattr(tiling, "_FINDING_A_COPY", 0)
        np.testing.assert_array_equal(sign * sm.distances(texts, measure=measure).matrix, matrix)
        found = sm.search(texts, like=range(len(texts)), measure=measure, **as_options(goal, measure)).table
        paired = sm.pairs(texts, measure=measure, **as_options(goal, measure)).table
    expected = [
        (str(q), row, sign * d) for q, ds in enumerate(matrix) for row, d in selection.nearest(ds, skip=[q], **goal)
    ]
    assert found.drop("id").rows() == expected
    counted = np.triu(np.ones_like(matrix, bool), 1) if measure.symmetric else ~np.eye(len(texts), dtype=bool)
    expected = selection.nearest(np.where(counted, matrix, np.nan).ravel(), **goal)
    assert paired.drop("id_a", "id_b").rows() == [(sign * d, *divmod(at, len(texts))) for at, d in expected]


@settings(max_examples=150)
@given(randoms, st.sampled_from([1, 5, 33, 70]), st.integers(1, 2), normalizations)
def test_search_under_dtw(random, length, width, how):
    x = numbers(random, int(random.choice([9, 64, 300])) + 3, length, width)
    measure = sm.DTW(differences=str(random.choice(["squared", "absolute"])), **draw_band(random))
    assert_search_is_exact(random, x[3:], x[:3], x[3:], normalize=how, measure=measure)


@settings(max_examples=200)
@given(randoms, st.sampled_from([1, 3, 17, 70]), st.integers(1, 2), normalizations)
def test_find_under_dtw(random, length, width, how):
    measure = sm.DTW(differences=str(random.choice(["squared", "absolute"])), **draw_band(random))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("seqmine.retrieval.subsequences._FIRST_BLOCK", 50)
        assert_find_is_exact(random, length, width, sm.read, normalize=how, measure=measure)


@pytest.mark.parametrize("family", ["levenshtein", "edit", "local", "global"])
@settings(max_examples=40)
@given(randoms, st.booleans())
def test_find_with_gaps(family, random, cut):
    case, texts = (
        draw_case(random, family),
        [*words(random, 1, 150 if family == "local" else 400, shortest=12), *words(random, 2, 30)],
    )
    query = texts[0][2 : random.integers(3, 12)] if cut else words(random, 1, 10, shortest=1)[0]
    sign, own = -1 if case.measure.is_score else 1, (0, 2, 2 + len(query)) if cut else None
    given = (query, texts, case.price, case.opening, case.extending, family == "local")
    goal = draw_goal(random, np.array([cost for *_, cost in elastic.occurrences(*given)] or [0.0]))
    asked = {"like": 0, "start": 2, "end": own[2]} if cut else {"query": query}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(occurrences, "_BLOCK", 1)
        table = sm.find(texts, measure=case.measure, **asked, **as_options(goal, case.measure)).table
    expected = elastic.occurrences(*given, goal.get("within", np.inf), goal.get("k"), own)
    assert table.drop("query", "id").rows() == [
        (r, s, e, sign * cost, texts[r][s:e][:60] + "…" * (e - s > 60)) for r, s, e, cost in expected
    ]


@pytest.mark.parametrize("name", ["hamming", "lcs", "dtw", "indexed"])
@settings(max_examples=30)
@given(randoms, st.sampled_from([1, 4, 64, 70]))
def test_find_among_windows_of_symbols(name, random, length):
    texts = [*words(random, 1, 600, shortest=length), *words(random, 2, 90)]
    query, measure = words(random, 1, length, "ACGTN", shortest=length)[0], name.replace("indexed", "hamming")
    windows = [[text[at : at + length] for at in range(len(text) - length + 1)] for text in texts]
    if measure == "hamming":
        profiles = [[sum(x != y for x, y in zip(query, w, strict=True)) for w in some] for some in windows]
    else:
        profiles = [sm.distances([query], some, measure=measure).matrix[0] if some else [] for some in windows]
    goal = draw_goal(random, np.concatenate(profiles))
    result = sm.find(sm.Index(texts, window=length) if name == "indexed" else texts, query, measure=measure, **goal)
    assert result.table.select("row", "start", "distance").rows() == selection.greedy(profiles, length, **goal)


@settings(max_examples=100)
@given(
    randoms,
    st.sampled_from([1, 7, 64, 100]),
    st.sampled_from([None, "fourier", "haar"]),
    st.sampled_from([None, 1, 9, 512]),
)
def test_the_index_for_symbols(random, length, transform, size):
    texts, queries = (
        words(random, n, length, letters, shortest=length) for n, letters in ((300, "ACGT"), (2, "ACGTN"))
    )
    queries.append(texts[0])
    result = assert_search_is_exact(
        random, texts, queries, sm.Index(texts, transform=transform, size=size), measure="hamming"
    )
    for query, row, distance in result.table.select("query", "row", "distance").rows():
        assert distance == sum(x != y for x, y in zip(queries[int(query)], texts[row], strict=True))


def test_the_whole_walsh_index_gives_the_hamming_distance():
    texts = words(np.random.default_rng(0), 50, 16, shortest=16)
    index = sm.Index(texts, size=64)
    coefficients = index.coefficients().drop("id", "row").to_numpy()
    hamming = sm.distances(texts, measure="hamming").matrix[0]
    np.testing.assert_allclose(np.square(coefficients - coefficients[0]).sum(axis=1), 2 * hamming)
    explained = sm.search(index, like=0, measure="hamming", explain=True)
    np.testing.assert_allclose(explained.table["index_distance"], explained.table["distance"])
    assert (index.transform, explained.coefficients.columns[2:4]) == ("walsh", ["A w0", "C w0"])


def test_a_strong_local_match_hides_no_weaker_one_downstream():
    protein = "".join(np.random.default_rng(0).choice(list("ACDEFHIKLMNPQRSTVWY"), 150))
    text, measure = [protein + "G" * 100 + protein[:80] + "G" * 30 + protein[:40]], sm.Scoring("local")
    expected = [(0, 150), (250, 330), (360, 400)]
    for goal in ({"min_score": 100}, {"k": 3}):
        assert sm.find(text, protein, measure=measure, **goal).table.select("start", "end").rows() == expected
    assert sm.find(text, start=0, end=150, measure=measure, k=2).table.select("start", "end").rows() == expected[1:]


def test_find_among_itemsets():
    visits = [[["milk"], ["tent", "gas"], ["stove"], ["tea"]], [["tent"], ["soap"], ["stove"]]]
    table = sm.find(visits, "gas + tent -> stove", k=2).table
    assert table.select("row", "start", "end", "distance", "match").row(0) == (0, 1, 3, 0, "gas + tent -> stove")
    assert table["distance"][1] == 1
