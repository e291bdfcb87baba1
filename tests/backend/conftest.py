# SPDX-License-Identifier: GPL-2.0-or-later
import ctypes
import random
import zlib

import pytest

import backend
from published import CURVES


@pytest.fixture(params=["fast", "plain"])
def cpu(request):
    """Starts the back end on one of its code paths, and holds the test to the kernel's rules."""
    kernel = backend.kernel
    ctypes.memset(ctypes.addressof(kernel), 0, ctypes.sizeof(kernel))
    kernel.random_state = zlib.crc32(request.node.name.encode())
    if request.param == "plain":
        kernel.hidden_features = sum(backend.FEATURES.values())
    elif not backend.call_for_word("native_has_fast_code") & 1:
        pytest.skip("this processor lacks AVX2, BMI2 or ADX")
    backend.call("ncr_backend_init")
    yield request.param
    backend.call_for_word("ncr_backend_exit")
    assert (kernel.warnings, kernel.allocations) == (0, 0)


@pytest.fixture
def rng(request):
    return random.Random(request.node.name)


@pytest.fixture(params=CURVES, ids=lambda curve: curve.name)
def curve(request):
    return request.param
