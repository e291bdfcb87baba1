# SPDX-License-Identifier: GPL-2.0-or-later
"""Published keys, groups and vectors, from Debian's python3-cryptography-vectors."""

import hashlib
import re
from dataclasses import dataclass
from functools import cache

from cryptography.hazmat.primitives.asymmetric import ec, rsa

from backend import DsaGroup, RsaKey, width
from support.ncr_vectors import Vector, nist


class Record(Vector):
    def numbers(self, *names: str) -> tuple[int, ...]:
        return tuple(self.number(name.lower()) for name in names)

    def digest(self) -> bytes:
        (bits,) = re.findall(r"SHA-?(\d+)", self.get("shaalg", self["section"]))
        return hashlib.new(f"sha{bits}", self.hex("msg")).digest()

    def passes(self) -> bool:
        return self["result"].startswith("P")


def records(name: str, section: str, having: str) -> list[Record]:
    """The records that set a field, in the sections that match a pattern."""
    vectors = nist(f"asymmetric/{name}", having)
    found = [Record(vector) for vector in vectors if re.search(section, vector.get("section", ""))]
    assert found
    return found


def rsa_key(p: int, q: int, e: int, d: int) -> RsaKey:
    return RsaKey(width(p * q), e, p * q, d, p, q, d % (p - 1), d % (q - 1), pow(q, -1, p))


def rsa_signatures(size: int) -> list[Record]:
    return records("RSA/FIPS_186-2/SigGen15_186-2.txt", f"mod = {8 * size}", "S")


@cache
def nist_rsa_key(size: int) -> RsaKey:
    n, e, d = rsa_signatures(size)[0].numbers("n", "e", "d")
    return rsa_key(*rsa.rsa_recover_prime_factors(n, e, d), e, d)


@cache
def modp_prime(size: int) -> int:
    primes = (record.numbers("P")[0] for record in records("DH/rfc3526.txt", "", "P"))
    return next(p for p in primes if width(p) == size)


def dsa_numbers(bits: int, q_bits: int) -> tuple[int, ...]:
    record = records("DSA/FIPS_186-3/SigGen.txt", f"L={bits}, N={q_bits}", "S")[0]
    return record.numbers("P", "Q", "G", "X", "Y")


def dsa_group(record: Record) -> DsaGroup:
    return DsaGroup.of(*record.numbers("P", "Q", "G"))


@cache
def openssl_times_base(curve: ec.EllipticCurve, scalar: int) -> tuple[int, int]:
    numbers = ec.derive_private_key(scalar, curve).public_key().public_numbers()
    return numbers.x, numbers.y


@dataclass(frozen=True)
class Curve:
    name: str
    openssl: ec.EllipticCurve
    prime: int
    order: int

    @property
    def size(self) -> int:
        return width(self.order)

    def times_base(self, scalar: int) -> tuple[int, int]:
        return openssl_times_base(self.openssl, scalar % self.order)


CURVES = (
    Curve(
        "P-256",
        ec.SECP256R1(),
        2**256 - 2**224 + 2**192 + 2**96 - 1,
        2**256 - 2**224 + 2**192 - 0x4319055258E8617B0C46353D039CDAAF,
    ),
    Curve(
        "P-384",
        ec.SECP384R1(),
        2**384 - 2**128 - 2**96 + 2**32 - 1,
        2**384 - 0x389CB27E0BC8D220A7E5F24DB74F58851313E695333AD68D,
    ),
    Curve(
        "P-521",
        ec.SECP521R1(),
        2**521 - 1,
        2**521 - 0x5AE79787C40D069948033FEB708F65A2FC44A36477663B851449048E16EC79BF7,
    ),
)
