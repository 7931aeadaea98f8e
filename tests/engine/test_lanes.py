"""The vector type behind every kernel."""

import re

import numba
import numpy as np
import pytest

from ebm_engine.kernels import lanes


def mix(first, second, bits, out):
    a, b = lanes.load(first, 0), lanes.load(second, 0)
    lanes.prefetch(out, 0)
    lanes.store(out, 0, (a + b) * a / lanes.splat(2.0) - b)
    lanes.store(out, 1, lanes.if_bit(bits, lanes.maximum(a, b), lanes.minimum(a, b)))
    lanes.store(out, 2, lanes.if_above(a, b, a, lanes.splat(0.0)))
    return lanes.lane_sum(a), lanes.lane_product(a), lanes.lane_max(a), lanes.any_above(a, b)


def test_lanes_agree_with_numpy_and_use_only_portable_instructions():
    first, second = np.random.default_rng(0).normal(size=(2, 1, 16)).astype(np.float32)
    out, compiled = lanes.lane_array(3), numba.njit(mix)
    folded = compiled(first, second, np.uint16(0x00FF), out)

    a, b = first[0], second[0]
    chosen = np.where(np.arange(16) < 8, np.maximum(a, b), np.minimum(a, b))
    np.testing.assert_allclose(out, [(a + b) * a / 2 - b, chosen, a * (a > b)], atol=1e-6)
    np.testing.assert_allclose(folded, [a.sum(), a.prod(), a.max(), True], rtol=1e-5)
    assert not re.search(r"llvm\.x86\.(sse|avx|fma)", compiled.inspect_llvm(compiled.signatures[0]))


def test_bounds_checking_reaches_lane_loads():
    read = numba.njit(boundscheck=True)(lambda array, row: lanes.lane_sum(lanes.load(array, row)))
    assert read(lanes.lane_array(2), 1) == 0
    with pytest.raises(IndexError):
        read(lanes.lane_array(2), 2)
