# SPDX-License-Identifier: GPL-2.0-or-later
"""OpenSSL's keys and hashes, and the attributes that stand for them."""

import random
from functools import cache
from typing import Any

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from support.ncr_ioctl import Attrs, N
from support.ncr_vectors import VECTORS, nist

HASHES: dict[str, Any] = {
    name: getattr(hashes, name)()
    for name in (
        *("MD5", "SHA1", "SHA224", "SHA256", "SHA384", "SHA512"),
        *("SHA3_224", "SHA3_256", "SHA3_384", "SHA3_512"),
    )
}
CURVES = {"P256": ec.SECP256R1(), "P384": ec.SECP384R1(), "P521": ec.SECP521R1()}
# How far above 3 * 2^(bits - 2) the next prime is.
_PRIME_OFFSETS = {
    **{511: 77, 512: 761, 960: 91, 1016: 167, 1023: 191, 1024: 1037, 1025: 203},
    **{1088: 1171, 1216: 1799, 2048: 439, 6144: 3539},
}


def hash_id(name: str) -> int:
    number: int = getattr(N, "HASH_" + name.replace("-", ""))
    return number


def to_bytes(number: int, size: int = 0) -> bytes:
    return number.to_bytes(size or (number.bit_length() + 7) // 8, "big")


def to_number(data: bytes) -> int:
    return int.from_bytes(data, "big")


def split(rng: random.Random, data: bytes) -> list[bytes]:
    """Cuts at a few random points, some of them close together or equal."""
    cuts = [rng.randint(0, len(data)) for _ in range(rng.randint(0, 4))]
    cuts = sorted(cuts + [min(cut + rng.choice((0, 1, 16)), len(data)) for cut in cuts])
    return [data[start:end] for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True)]


@cache
def rsa_key(bits: int = 2048) -> rsa.RSAPrivateKey:
    """A fixed key, since making one takes long in the guest."""
    if bits == 4096:
        pem = (VECTORS / "x509/custom/ca/rsa_key.pem").read_bytes()
        key = serialization.load_pem_private_key(pem, None)
        assert isinstance(key, rsa.RSAPrivateKey)
        return key
    e = 65537
    vectors = nist("asymmetric/RSA/FIPS_186-2/SigVer15_186-3.rsp", "SHAAlg")
    p, q = next(
        (p, q)
        for p, q in ((v.number("p"), v.number("q")) for v in vectors)
        if (p * q).bit_length() == bits and (p - 1) % e and (q - 1) % e
    )
    return _rsa_numbers(p, q).private_key()


def _rsa_numbers(p: int, q: int, e: int = 65537) -> rsa.RSAPrivateNumbers:
    d = pow(e, -1, (p - 1) * (q - 1))
    public = rsa.RSAPublicNumbers(e, p * q)
    return rsa.RSAPrivateNumbers(p, q, d, d % (p - 1), d % (q - 1), pow(q, -1, p), public)


def odd_rsa(p_bits: int, q_bits: int) -> rsa.RSAPrivateNumbers:
    """A key with primes of these lengths, which add up to its own."""
    p, q = ((3 << bits - 2) + _PRIME_OFFSETS[bits] for bits in (p_bits, q_bits))
    return _rsa_numbers(p, q)


def odd_rsa_parts(p_bits: int, q_bits: int) -> Attrs:
    """The fewest that an import needs."""
    key = odd_rsa(p_bits, q_bits)
    numbers = {"rsa_e": key.public_numbers.e, "rsa_d": key.d, "rsa_p": key.p, "rsa_q": key.q}
    return {"type": N.TYPE_RSA} | {name: to_bytes(number) for name, number in numbers.items()}


def lattice_type(name: str) -> int:
    number: int = getattr(N, "TYPE_" + name.replace("-", "_"))
    return number


def rsa_public_parts(bits: int = 2048) -> Attrs:
    numbers = rsa_key(bits).public_key().public_numbers()
    return {"type": N.TYPE_RSA, "rsa_n": to_bytes(numbers.n), "rsa_e": to_bytes(numbers.e)}


def rsa_parts(bits: int = 2048) -> Attrs:
    numbers = rsa_key(bits).private_numbers()
    halves = {"p": "p", "q": "q", "dp": "dmp1", "dq": "dmq1", "qinv": "iqmp"}
    return (
        rsa_public_parts(bits)
        | {"rsa_d": to_bytes(numbers.d, bits // 8)}
        | {
            f"rsa_{name}": to_bytes(getattr(numbers, its), bits // 16)
            for name, its in halves.items()
        }
    )


def ec_type(curve: str) -> int:
    number: int = getattr(N, "TYPE_EC_" + curve.replace("-", ""))
    return number


def ec_size(curve: str) -> int:
    return (int(curve[-3:]) + 7) // 8


def ec_point(curve: str, x: int, y: int) -> bytes:
    """Some vectors have a coordinate that is too wide, and so does this point then."""
    size = max(ec_size(curve), len(to_bytes(x)), len(to_bytes(y)))
    return b"\4" + to_bytes(x, size) + to_bytes(y, size)


def ec_parts(curve: str, key: ec.EllipticCurvePrivateKey) -> Attrs:
    numbers = key.private_numbers()
    return {
        "type": ec_type(curve),
        "secret": to_bytes(numbers.private_value, ec_size(curve)),
        "public": ec_point(curve, numbers.public_numbers.x, numbers.public_numbers.y),
    }


def dsa_domain(bits: int = 1024) -> Attrs:
    vectors = nist("asymmetric/DSA/FIPS_186-3/SigVer.rsp", "Msg")
    vector = next(v for v in vectors if f"L={bits}," in v["section"])
    return {f"domain_{name}": vector.hex(name) for name in "pqg"}
