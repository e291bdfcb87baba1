# SPDX-License-Identifier: GPL-2.0-or-later
from errno import EDOM, EINTR, EKEYREJECTED

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import dsa, utils

import backend
from backend import DsaGroup, dsa_check, dsa_public, dsa_sign, dsa_verify, errno_of
from published import dsa_group, dsa_numbers, records

pytestmark = pytest.mark.usefixtures("cpu")


def test_nist_signatures():
    for record in records("DSA/FIPS_186-3/SigGen.txt", "", "S"):
        group, (x, y, k) = dsa_group(record), record.numbers("X", "Y", "K")
        assert dsa_public(group, x) == y
        backend.force_random(k, group.q_size, 8 * group.q_size)
        assert dsa_sign(group, x, record.digest()) == record.numbers("R", "S")


def test_nist_verifications():
    for record in records("DSA/FIPS_186-3/SigVer.rsp", "", "S"):
        (y,), signature = record.numbers("Y"), record.numbers("R", "S")
        result = errno_of(dsa_verify, dsa_group(record), y, record.digest(), signature)
        assert result == (0 if record.passes() else EKEYREJECTED)


@pytest.mark.parametrize("bits", [(1024, 160), (2048, 224), (2048, 256), (3072, 256)])
def test_generated_key_both_ways_with_openssl(bits, rng):
    parameters = dsa_numbers(*bits)[:3]
    group, algorithm = DsaGroup.of(*parameters), utils.Prehashed(hashes.SHA256())
    x, y = backend.dsa_generate(group)
    dsa_check(group, y)
    public = dsa.DSAPublicNumbers(y, dsa.DSAParameterNumbers(*parameters))
    key = dsa.DSAPrivateNumbers(x, public).private_key()
    for digest in rng.randbytes(32), bytes(32), b"\xff" * 32:
        ours = utils.encode_dss_signature(*dsa_sign(group, x, digest))
        key.public_key().verify(ours, digest, algorithm)
        dsa_verify(group, y, digest, utils.decode_dss_signature(key.sign(digest, algorithm)))


def test_elements_must_have_order_q():
    p, q, g, _, y = dsa_numbers(1024, 160)
    dsa_check(DsaGroup.of(p, q, g))
    for element in 0, 1, 2, p - y, p - 1, p:
        assert errno_of(dsa_check, DsaGroup.of(p, q, element)) == EDOM
        assert errno_of(dsa_check, DsaGroup.of(p, q, g), element) == EDOM


def test_p_and_q_must_be_prime():
    """In both groups g^q is 1, so only the test of primality can refuse them."""
    p, q, g, _, _ = dsa_numbers(1024, 160)
    multiple = next(q * k for k in range(2**63 + 1, 2**64, 2**60) if (q * k).bit_length() == 224)
    assert errno_of(dsa_check, DsaGroup.of(p, multiple, g)) == EDOM

    other = 2**1024 - 1
    lifted = 1 + other * ((g - 1) * pow(other, -1, p) % p)
    assert pow(lifted, q, p * other) == 1
    assert errno_of(dsa_check, DsaGroup.of(p * other, q, lifted)) == EDOM


def test_check_ends_on_a_fatal_signal():
    backend.kernel.killed = 1
    assert errno_of(dsa_check, DsaGroup.of(*dsa_numbers(3072, 256)[:3])) == EINTR


def test_scalars_must_be_in_range():
    p, q, g, x, y = dsa_numbers(1024, 160)
    group, k, s = DsaGroup.of(p, q, g), 11, 5
    r = pow(g, k, p) % q
    digest = backend.pack(20, (s * k - r * x) % q)
    dsa_verify(group, y, digest, (r, s))
    for signature in (r, s + q), (r, 0), (0, s), (1, 0), (1, q), (q, s):
        assert errno_of(dsa_verify, group, y, digest, signature) == EKEYREJECTED
    for private in 0, q:
        assert errno_of(dsa_public, group, private) == EDOM
        assert errno_of(dsa_sign, group, private, digest) == EDOM


def test_signing_gives_up_on_a_group_where_r_is_always_zero():
    q = dsa_numbers(1024, 160)[1]
    assert errno_of(dsa_sign, DsaGroup.of(q * (2**864 - 1), q, q), 5, b"digest") == EDOM
