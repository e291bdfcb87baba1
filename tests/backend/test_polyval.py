# SPDX-License-Identifier: GPL-2.0-or-later
import pytest

import backend
from support.gcm_siv import polyval


def test_the_model_gives_the_standards_example():
    key = bytes.fromhex("25629347589242761d31f826ba4b757b")
    data = bytes.fromhex("4f4f95668c83dfb6401762bb2d01a262d1a24ddd2721d006bbe45f20d3c9f362")
    assert polyval(key, data).hex() == "f7a3b47b846119fae5b7866cf5e5b77e"


@pytest.mark.parametrize("hidden", [0, backend.FEATURES["AVX2"], -1], ids=["avx", "sse", "plain"])
def test_every_length_around_a_stride(cpu, rng, hidden):
    backend.call_for_word("ncr_backend_exit")
    backend.kernel.hidden_features = hidden
    backend.call("ncr_backend_init")
    prepared = backend.buffer(128)
    for blocks in [*range(18), 255, 256]:
        fill = rng.randbytes if blocks % 8 else lambda size: b"\xff" * size
        key, start, data = fill(16), rng.randbytes(16), fill(16 * blocks)
        total, copied, copy = backend.buffer(16), backend.buffer(16), backend.buffer(len(data) + 1)
        backend.call_for_word("ncr_polyval_prepare", prepared, key)
        for result, last in (total, None), (copied, data):
            backend.call_for_word("ncr_polyval_begin")
            backend.call_for_word("ncr_polyval", result, prepared, start, 16)
            if last is None:
                backend.call_for_word("ncr_polyval", result, prepared, data, len(data))
            else:
                backend.call_for_word("ncr_polyval_copy", result, prepared, copy, len(data), data)
            backend.call_for_word("ncr_polyval_end")
        assert total.raw == copied.raw == polyval(key, start + data)
        assert copy.raw == data + b"\0"
