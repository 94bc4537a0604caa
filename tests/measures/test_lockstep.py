import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import seqmine as sm
from tests.awkward import normalizations, numbers, randoms
from tests.oracles import lockstep

pytestmark = pytest.mark.kernels
lengths = st.sampled_from([1, 2, 3, 7, 31, 32, 33, 64, 65, 100])


@settings(max_examples=300)
@given(randoms, lengths, st.integers(1, 3), normalizations, st.sampled_from(["euclidean", "manhattan"]))
def test_distances_equal_their_definition(random, length, width, how, measure):
    x = numbers(random, 6, length, width)
    expected = [[lockstep.distance(a, b, measure, how) for b in x] for a in x]
    size = max(np.abs(lockstep.normalized(np.nan_to_num(a), how)).max() for a in x)
    found = sm.distances(x, measure=measure, normalize=how).matrix
    np.testing.assert_allclose(found, expected, rtol=1e-11, atol=0 if how == "none" else float(size) * 1e-12)
    np.testing.assert_array_equal(found, sm.distances(x, x.copy(), measure=measure, normalize=how).matrix)


bounds = st.sampled_from([(-np.inf, np.inf), (0, np.inf), (0.5, 2), (1, 1), (0, 0), (-3, -1), (-np.inf, 0.1)])


@settings(max_examples=300)
@given(randoms, lengths, normalizations, bounds, bounds)
def test_affine_is_the_least_over_its_box(random, length, how, scale, shift):
    x = numbers(random, 5, length, shape=random.choice(["walk", "ties", "flat"]), frame="plain")
    query = np.nan_to_num(x[0, :, 0])
    result = sm.search(x, query, measure=sm.Affine(scale, shift), normalize=how, min_overlap=0.5)
    expected = np.array([lockstep.distance(query, b, "affine", how, 0.5, scale, shift) for b in x])
    assert len(result) == (~np.isnan(expected)).sum()
    for row, distance, a, b in result.table.select("row", "distance", "scale", "shift").rows():
        assert distance == pytest.approx(expected[row], abs=1e-9)
        assert scale[0] <= a <= scale[1]
        assert shift[0] <= b <= shift[1]
        kept = ~np.isnan(x[row, :, 0])
        residuals = lockstep.normalized(query[kept], how) - a * lockstep.normalized(x[row, kept, 0], how) - b
        assert distance == pytest.approx(float(np.sqrt(np.square(residuals).sum() / kept.mean())), abs=1e-9)


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e9), (1e-8, 0)])
def test_affine_keeps_its_digits(scale, offset):
    a, b = np.array([1.0, 3, 2, 8]), np.array([2.0, 5, 5, 9])
    found = sm.distance(a * scale + offset, b * scale + offset, measure="affine")
    assert found == pytest.approx(lockstep.distance(a, b, "affine") * scale, rel=1e-12)


@pytest.mark.parametrize("measure", ["euclidean", "manhattan"])
def test_scaled_copies_are_exactly_similar(measure):
    shape = np.random.default_rng(0).integers(0, 1000, 200)
    copies = [shape * scale + 17 for scale in (3, 7, 1001)]
    assert len(sm.search(copies, shape, within=0, normalize="zscore", measure=measure)) == 3


def test_a_stretch_is_flat_only_if_its_values_are_equal():
    assert sm.distance([1, 1, np.nextafter(1, 2)], [0, 0, 1], normalize="zscore") == 0
    assert sm.distance([0.1] * 3, [0, 0, 1], normalize="zscore") == pytest.approx(np.sqrt(3))
    assert sm.distance([0, 0, 1e-200], [0, 0, 1e99], normalize="zscore") == 0


def test_gaps_scale_the_distance_and_the_overlap_is_inclusive():
    a, b = [1, 2, 3, 4, None], [2, 3, 4, 5, 99]
    assert sm.distance(a, b) == pytest.approx(np.sqrt(5))
    assert sm.distance(a, b, measure="manhattan") == 5
    assert sm.distance(a, b, normalize="shift") == 0
    with pytest.raises(sm.InputError, match="under 81% of positions in common"):
        sm.distance(a, b, min_overlap=0.81)


@pytest.mark.parametrize("bad", [(2, 1), 3, (1, 2, 3), ("a", "b"), (np.nan, 1), (np.inf, np.inf)])
def test_affine_refuses_bad_bounds(bad):
    with pytest.raises(sm.InputError, match="scale= takes two numbers"):
        sm.Affine(scale=bad)
