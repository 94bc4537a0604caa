import numpy as np
import pytest
import scipy.fft
import scipy.linalg

import seqmine as sm
from seqmine.transforms.bases import basis, term_count

TRANSFORMS = ["cosine", "fourier", "walsh", "haar"]


def whole(transform, length):
    return basis(transform, length, np.arange(term_count(transform, length)))


def coefficients(x, transform, **options):
    return sm.Index([x], transform=transform, **options).coefficients().drop("id", "row").row(0, named=True)


@pytest.mark.parametrize("length", [1, 2, 3, 8, 30, 31, 64, 100])
@pytest.mark.parametrize("transform", TRANSFORMS)
def test_the_whole_transform_keeps_distances_and_no_part_stretches_them(transform, length):
    matrix = whole(transform, length)
    np.testing.assert_allclose(matrix @ matrix.T, np.eye(length), atol=1e-12)
    assert np.linalg.norm(matrix[:, :5], 2) <= 1 + 1e-12


def test_cosine_is_the_orthonormal_dct():
    np.testing.assert_allclose(whole("cosine", 30), scipy.fft.dct(np.eye(30), norm="ortho"), atol=1e-12)


def test_walsh_is_hadamard_in_order_of_sign_changes():
    rows = sorted(scipy.linalg.hadamard(32).tolist(), key=lambda row: np.count_nonzero(np.diff(row)))
    np.testing.assert_allclose(whole("walsh", 32).T * np.sqrt(32), rows)


def test_haar_of_four():
    half = np.sqrt(0.5)
    np.testing.assert_allclose([1, 2, 3, 4] @ whole("haar", 4), [5, -2, -half, -half])


def test_walsh_of_one_to_four():
    assert [value / 2 for value in coefficients([1, 2, 3, 4], "walsh").values()] == [2.5, -1, 0, -0.5]


def test_fourier_magnitudes_of_thirty_index_values():
    values = [
        *(1854.39, 1903, 1963.95, 1966.35, 1973.66, 2000.18, 1939.08, 1948.71, 1906.12, 1981.62),
        *(2033.71, 2033.71, 1961.76, 1964.21, 1997.16, 2062.2, 2030.36, 2104.59, 2127.19, 2130.93),
        *(2078.69, 2119.94, 2027.66, 1988.55, 2034.21, 1935.33, 1944.18, 2044.68, 1958.6, 1954.49),
    ]
    published = [
        *(10948.8, 195.329, 85.0428, 35.6113, 80.3047, 67.7585, 2.99938, 56.2742),
        *(26.6221, 37.9784, 29.7078, 47.7474, 38.2915, 15.4683, 5.54336, 56.1909),
    ]
    c = coefficients(values, "fourier")
    # Each of these holds a frequency and its mirror image, so the 29th magnitude equals the first.
    mirrored = [np.hypot(c[f"cos{f}"], c[f"sin{f}"]) / np.sqrt(2) for f in range(1, 15)]
    np.testing.assert_allclose([c["f0"], *mirrored, abs(c["cos15"])], published, rtol=1e-5)
    assert abs(np.fft.fft(values, norm="ortho")[29]) == pytest.approx(mirrored[0]) == pytest.approx(195.329, rel=1e-5)


def test_centring_leaves_out_the_constant_and_channels_take_turns():
    series = np.random.default_rng(0).standard_normal((10, 2))
    found = coefficients(series, "cosine", size=3, normalize="shift")
    expected = scipy.fft.dct(series, axis=0, norm="ortho")
    assert found == pytest.approx({"0 c1": expected[1, 0], "1 c1": expected[1, 1], "0 c2": expected[2, 0]})
