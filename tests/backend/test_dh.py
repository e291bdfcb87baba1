# SPDX-License-Identifier: GPL-2.0-or-later
from errno import EDOM

import pytest

from backend import dh_power, errno_of
from published import modp_prime

pytestmark = pytest.mark.usefixtures("cpu")
every_size = pytest.mark.parametrize("size", [256, 384, 512])


@every_size
def test_exponents_of_every_shape(size, rng):
    p = modp_prime(size)
    for length in *range(1, 50), size - 1, size:
        base, exponent = rng.randrange(2, p - 1), rng.randrange(1, 256**length)
        assert dh_power(p, base, exponent, length) == pow(base, exponent, p)
    for exponent in 1, 2**255, 2**256 - 1:
        assert dh_power(p, p - 2, exponent, 32) == pow(p - 2, exponent, p)


@every_size
def test_result_keeps_its_leading_zeros(size):
    assert dh_power(modp_prime(size), 2, 3, size) == 8


@pytest.mark.parametrize("size", [*range(64, 1025, 64), 152])
def test_numbers_with_long_carries(size, rng):
    def number():
        words = (rng.choice([0, 1, 2**63, 2**64 - 1, 2**64 - 1]) for _ in range(size // 8))
        return sum(word << 64 * i for i, word in enumerate(words))

    for _ in range(400 * 64 // size):
        m = number() | 1 << (8 * size - 1) | 1
        base, exponent = rng.choice([number() % m, m - 2]), rng.randrange(2, 70)
        if 1 < (expected := pow(base, exponent, m)) < m - 1:
            assert dh_power(m, base, exponent, 1) == expected


def test_small_subgroup_is_refused():
    p = modp_prime(256)
    for base in 0, 1, p - 1, p, p + 2:
        assert errno_of(dh_power, p, base, 5, 32) == EDOM
    for base, exponent in (2, 0), (2, p // 2), (p - 2, p // 2):
        assert errno_of(dh_power, p, base, exponent, 256) == EDOM


def test_widths_and_modulus_are_checked():
    p = modp_prime(256)
    assert errno_of(dh_power, p, 2, 0, 0) == EDOM
    assert errno_of(dh_power, p, 2, 5, 257) == EDOM
    for modulus in p - 1, 2**8192 + 1:
        assert errno_of(dh_power, modulus, 2, 5, 32) == EDOM
