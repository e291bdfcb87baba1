# SPDX-License-Identifier: GPL-2.0-or-later
from errno import EDOM, EKEYREJECTED

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

import backend
from backend import ec_check_point, ec_public, ecdh, ecdsa_sign, ecdsa_verify, errno_of
from published import records

pytestmark = pytest.mark.usefixtures("cpu")


def digest_of(curve, value):
    """A digest that is cut to this value."""
    return backend.pack(curve.size, value << (8 * curve.size - curve.order.bit_length()))


def points_from(curve, start, step, count=20):
    p, (x, y) = curve.prime, curve.times_base(1)
    b = y * y - x**3 + 3 * x
    for x in ((start + i * step) % p for i in range(count)):
        y = pow(x**3 - 3 * x + b, (p + 1) // 4, p)
        if (y * y - x**3 + 3 * x - b) % p == 0:
            yield from ((x, y), (x, p - y))


def openssl_public(curve, point):
    return ec.EllipticCurvePublicNumbers(*point, curve.openssl).public_key()


def test_nist_signatures(curve):
    for record in records("ECDSA/FIPS_186-3/SigGen.txt", curve.name, "S"):
        d, k = record.numbers("d", "k")
        assert ec_public(curve.size, d) == record.numbers("Qx", "Qy")
        backend.force_random(k, curve.size, curve.order.bit_length())
        assert ecdsa_sign(curve.size, d, record.digest()) == record.numbers("R", "S")


def test_nist_verifications(curve):
    for record in records("ECDSA/FIPS_186-3/SigVer.rsp", curve.name, "S"):
        point, signature = record.numbers("Qx", "Qy"), record.numbers("R", "S")
        result = errno_of(ecdsa_verify, curve.size, point, record.digest(), signature)
        assert result == (0 if record.passes() else EKEYREJECTED)


def test_nist_point_validations(curve):
    for record in records("ECDSA/FIPS_186-3/PKV.rsp", curve.name, "Qx"):
        point = record.numbers("Qx", "Qy")
        if backend.width(max(point)) <= curve.size:
            assert errno_of(ec_check_point, curve.size, point) == (0 if record.passes() else EDOM)


def test_nist_agreements(curve):
    name = "ECDH/KASValidityTest_ECCStaticUnified_NOKC_ZZOnly_init.fax"
    section = {32: "EC - ", 48: "ED - ", 66: "EE - "}[curve.size]
    for record in records(name, section, "Z"):
        scalar, shared = record.numbers("dsIUT", "Z")
        peer = record.numbers("QsCAVSx", "QsCAVSy")
        if record.passes():
            assert ecdh(curve.size, scalar, peer) == shared
        elif "CAVS's Static public key" in record["result"]:
            assert errno_of(ecdh, curve.size, scalar, peer) == EDOM


def test_signatures_both_ways_with_openssl(curve, rng):
    algorithm = ec.ECDSA(utils.Prehashed(hashes.SHA512()))
    for _ in range(50):
        scalar, point = backend.ec_generate(curve.size)
        key, digest = ec.derive_private_key(scalar, curve.openssl), rng.randbytes(64)
        ours = utils.encode_dss_signature(*ecdsa_sign(curve.size, scalar, digest))
        key.public_key().verify(ours, digest, algorithm)
        theirs = utils.decode_dss_signature(key.sign(digest, algorithm))
        ecdsa_verify(curve.size, point, digest, theirs)


def test_scalars_with_unusual_windows(curve):
    n = curve.order
    centres = 0, n // 2, n // 3, 1 << (n.bit_length() - 1)
    scalars = {(centre + offset) % n for centre in centres for offset in range(-130, 131)}
    scalars |= {(1 << bit) - less for bit in range(n.bit_length()) for less in (0, 1)}
    base = curve.times_base(1)
    for scalar in scalars - {0}:
        point = curve.times_base(scalar)
        assert ec_public(curve.size, scalar) == point
        assert ecdh(curve.size, scalar, base) == point[0]


def test_scalar_must_be_in_range(curve):
    base = curve.times_base(1)
    for scalar in 0, curve.order, curve.order + 1, 256**curve.size - 1:
        assert errno_of(ec_public, curve.size, scalar) == EDOM
        assert errno_of(ecdsa_sign, curve.size, scalar, b"digest") == EDOM
        assert errno_of(ecdh, curve.size, scalar, base) == EDOM


def test_unknown_curve():
    assert errno_of(backend.ec_generate, 28) == EDOM
    assert errno_of(ecdsa_sign, 64, 1, b"digest") == EDOM
    assert errno_of(ec_check_point, 0, (0, 0)) == EDOM


def test_peers_with_extreme_coordinates(curve, rng):
    """Extreme as they are, or in Montgomery form; and with no random factor to hide that."""
    bits = curve.prime.bit_length()
    steps = 1, pow(2, -bits, curve.prime)
    starts = [((edge - 8) * step, step) for edge in (0, 2**96, 2**224, 2**255) for step in steps]
    scalars = 1, 2, 3, 64, rng.randrange(1, curve.order)
    keys = {scalar: ec.derive_private_key(scalar, curve.openssl) for scalar in scalars}
    for peer in (point for start in starts for point in points_from(curve, *start, 12)):
        public = openssl_public(curve, peer)
        for scalar, key in keys.items():
            shared = key.exchange(ec.ECDH(), public)
            backend.force_random(1, curve.size, bits)
            assert backend.pack(curve.size, ecdh(curve.size, scalar, peer)) == shared


def test_peer_must_be_on_the_curve_and_reduced(curve):
    x, y = next(points_from(curve, 0, 1))
    ec_check_point(curve.size, (x, y))
    for peer in (0, 0), (x, y ^ 1), (x + curve.prime, y), (x, curve.prime):
        assert errno_of(ec_check_point, curve.size, peer) == EDOM
        assert errno_of(ecdh, curve.size, 5, peer) == EDOM
        assert errno_of(ecdsa_verify, curve.size, peer, b"digest", (1, 1)) == EKEYREJECTED


@pytest.mark.parametrize("length", [1, 20, 31, 32, 33, 48, 64, 65, 66, 67, 200])
def test_digest_is_cut_to_the_bits_of_the_order(curve, length, rng):
    n, d, k = curve.order, rng.randrange(1, curve.order), rng.randrange(1, curve.order)
    for digest in rng.randbytes(length), b"\xff" * length, bytes(length):
        e = int.from_bytes(digest, "big") >> max(0, 8 * length - n.bit_length())
        r = curve.times_base(k)[0] % n
        signature = r, (e + r * d) * pow(k, -1, n) % n
        backend.force_random(k, curve.size, n.bit_length())
        assert ecdsa_sign(curve.size, d, digest) == signature
        ecdsa_verify(curve.size, curve.times_base(d), digest, signature)


def test_nonce_that_gives_a_zero_is_replaced(curve):
    n, d, k = curve.order, 7, 11
    r = curve.times_base(k)[0] % n
    digest = digest_of(curve, -r * d % n)
    backend.force_random(k, curve.size, n.bit_length())
    signature = ecdsa_sign(curve.size, d, digest)
    assert signature[0] != r
    ecdsa_verify(curve.size, curve.times_base(d), digest, signature)


def test_r_and_s_must_be_in_range(curve):
    n, d, k, s = curve.order, 7, 11, 5
    r, point = curve.times_base(k)[0] % n, curve.times_base(d)
    digest = digest_of(curve, (s * k - r * d) % n)
    ecdsa_verify(curve.size, point, digest, (r, s))
    for signature in (r, s + n), (r, 0), (0, s), (0, 0), (n, s), (r, n):
        assert errno_of(ecdsa_verify, curve.size, point, digest, signature) == EKEYREJECTED


def test_r_is_the_x_coordinate_reduced(curve):
    """With a zero digest and s = r, the sum is the public key itself."""
    point = next(points_from(curve, curve.order + 1, 1))
    r = point[0] - curve.order
    ecdsa_verify(curve.size, point, b"\0", (r, r))
    assert errno_of(ecdsa_verify, curve.size, point, b"\0", (point[0], r)) == EKEYREJECTED


@pytest.mark.parametrize("sign", [1, -1], ids=["equal", "opposite"])
def test_verification_whose_two_points_meet(curve, sign, rng):
    n = curve.order
    for _ in range(20):
        d, u = rng.randrange(1, n), rng.randrange(1, n)
        r = curve.times_base(2 * u * d)[0] % n
        digest, signature = digest_of(curve, sign * r * d % n), (r, r * pow(u, -1, n) % n)
        result = errno_of(ecdsa_verify, curve.size, curve.times_base(d), digest, signature)
        assert result == (0 if sign == 1 else EKEYREJECTED)


def test_arithmetic_on_scalars_with_long_carries(curve, rng):
    n = curve.order

    def scalar():
        words = (rng.choice([0, 1, 2**32 - 1, 2**63, 2**64 - 1]) << 64 * i for i in range(9))
        value = sum(words) % 2 ** n.bit_length() % n or 1
        return rng.choice([value, n - value])

    for _ in range(300):
        d, k, s = scalar(), scalar(), scalar()
        r = curve.times_base(k)[0] % n
        digest = digest_of(curve, (s * k - r * d) % n)
        backend.force_random(k, curve.size, n.bit_length())
        assert ecdsa_sign(curve.size, d, digest) == (r, s)
        ecdsa_verify(curve.size, curve.times_base(d), digest, (r, s))
