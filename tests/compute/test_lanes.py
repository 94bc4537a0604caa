import numpy as np
import pytest
from numba.core import config

from seqmine.compute import lanes
from seqmine.compute.kernel import kernel
from seqmine.compute.memory import aligned

pytestmark = pytest.mark.kernels


@kernel
def floats(x, y, out):
    a, b = lanes.load(x, 0, 16), lanes.load(y, 0, 16)
    lanes.store(out, 0, lanes.fma(a, 2, b) - 1 / a)
    lanes.store(out, 16, lanes.select((a < b) & ~(a < 0), lanes.sqrt(lanes.magnitude(b)), 7))
    lanes.store(out, 32, lanes.maximum(a, b) * lanes.minimum(a, 0.5))
    lanes.store(out, 48, lanes.nearest_whole(a * 10))
    return lanes.total(a), lanes.lowest(a), lanes.highest(a), lanes.bits(a > b)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_float_lanes_equal_numpy(dtype):
    (a, b), out = np.random.default_rng(0).standard_normal((2, 16)).astype(dtype), np.empty((4, 16), dtype)
    *folds, mask = floats(a, b, out)
    expected = [
        2 * a + b - 1 / a,
        np.where((a < b) & (a >= 0), np.sqrt(abs(b)), 7),
        np.maximum(a, b) * np.minimum(a, 0.5),
        np.rint(a * 10),
    ]
    np.testing.assert_allclose(out, expected, rtol=1e-5)
    np.testing.assert_allclose(folds, [a.sum(), a.min(), a.max()], rtol=1e-5)
    assert mask == sum(1 << lane for lane in np.flatnonzero(a > b))


@kernel
def integers(x, y, out):
    a, b = lanes.load(x, 0, 32), lanes.load(y, 0, 32)
    lanes.store(out, 0, lanes.convert(lanes.maximum((a >> 1) ^ b, (a + b) << 1), np.float64))


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.int16])
def test_integer_lanes_respect_their_sign(dtype):
    (a, b), out = np.random.default_rng(0).integers(0, 1 << 16, (2, 32)).astype(dtype), np.empty(32)
    integers(a, b, out)
    np.testing.assert_array_equal(out, np.maximum((a >> 1) ^ b, (a + b) << 1))


@kernel
def dots(x, y, out):
    lanes.store(out, 0, lanes.dot_halves(lanes.load(x, 0, 16), lanes.load(y, 0, 16)))


def test_dot_halves():
    (a, b), out = np.random.default_rng(0).integers(-32000, 32000, (2, 32), np.int16), np.empty(16, np.int32)
    dots(a.view(np.int32), b.view(np.int32), out)
    np.testing.assert_array_equal(out, (a.astype(int) * b).reshape(16, 2).sum(axis=1))


@kernel
def head(x, used):
    return lanes.total(lanes.load_first(x, 0, 64, used)), lanes.bits(lanes.first(64, used))


@pytest.mark.parametrize(("used", "mask"), [(0, 0), (1, 1), (63, 2**63 - 1), (64, -1), (1000, -1)])
def test_only_the_first_lanes_are_read(used, mask):
    assert head(np.ones(min(used, 64)), used) == (min(used, 64), mask)


@pytest.mark.skipif(not config.BOUNDSCHECK, reason="needs NUMBA_BOUNDSCHECK=1")
def test_vectors_are_bounds_checked_on_request():
    with pytest.raises(IndexError):
        head(np.ones(5), 6)


def test_aligned_memory():
    assert all(aligned((3, size), np.int16).ctypes.data % 64 == 0 for size in range(1, 20))
