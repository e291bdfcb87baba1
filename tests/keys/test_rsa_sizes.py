# SPDX-License-Identifier: GPL-2.0-or-later
"""RSA keys of unusual lengths, and with unequal primes."""

import errno
import hashlib
import hmac

import pytest
from cryptography.hazmat.primitives.asymmetric import padding

from support.ncr_ioctl import CRYPTS, SIGNS, WRAPPING, WRAPS, N, refused, setting
from support.ncr_keys import HASHES, odd_rsa, odd_rsa_parts, to_bytes, to_number

SHA256 = HASHES["SHA256"]
PKCS1 = {"algorithm": N.ALG_RSA_PKCS1, "hash": N.HASH_SHA256}
PSS = {"algorithm": N.ALG_RSA_PSS, "hash": N.HASH_SHA256}
OAEP = {"algorithm": N.ALG_RSA_OAEP, "hash": N.HASH_SHA256}
PKCS1_CRYPT = {"algorithm": N.ALG_RSA_PKCS1_CRYPT}


@pytest.mark.parametrize(
    "primes",
    [
        *((1024, 1016), (1024, 1023), (1025, 1024), (960, 1088), (1216, 1088)),
        pytest.param((6144, 2048), marks=pytest.mark.full),
    ],
    ids=str,
)
def test_each_padding_against_openssl(ncr, primes):
    theirs = odd_rsa(*primes).public_numbers.public_key()
    key = ncr.unseal(ncr.seal(ncr.load(odd_rsa_parts(*primes), SIGNS | CRYPTS)))
    assert ncr.info(key)["bits"] == theirs.key_size == sum(primes)

    theirs.verify(ncr.sign(key, **PKCS1), b"message", padding.PKCS1v15(), SHA256)
    most_salt = (sum(primes) + 6) // 8 - 34
    for salt in 0, 32, most_salt:
        signature = ncr.sign(key, salt_len=salt, **PSS)
        theirs.verify(signature, b"message", padding.PSS(padding.MGF1(SHA256), salt), SHA256)
        assert ncr.verifies(key, b"message", signature, salt_len=salt, **PSS)
    with refused(errno.EINVAL, f"at most {most_salt} bytes"):
        ncr.sign(key, salt_len=most_salt + 1, **PSS)

    oaep = padding.OAEP(padding.MGF1(SHA256), SHA256, None)
    for scheme, how in (padding.PKCS1v15(), PKCS1_CRYPT), (oaep, OAEP):
        for ciphertext in (
            theirs.encrypt(b"text", scheme),
            ncr.once(N.OP_ENCRYPT, key, b"text", **how),
        ):
            assert ncr.once(N.OP_DECRYPT, key, ciphertext, **how) == b"text"


@pytest.mark.parametrize("primes", [(1025, 1024), (1024, 1023)], ids=str)
def test_pss_refuses_a_bit_above_the_encoded_message(ncr, primes):
    numbers, key = odd_rsa(*primes), ncr.load(odd_rsa_parts(*primes), SIGNS | CRYPTS)
    n, e, top = numbers.public_numbers.n, numbers.public_numbers.e, 1 << sum(primes) - 1
    signatures = (ncr.sign(key, **PSS) for _ in range(1000))
    encoded = next(m for s in signatures if (m := pow(to_number(s), e, n)) + top < n)
    for message, valid in (encoded, True), (encoded + top, False):
        signature = to_bytes(pow(message, numbers.d, n), len(to_bytes(n)))
        assert ncr.verifies(key, b"message", signature, **PSS) == valid


def test_the_decoy_is_the_standard_one_at_a_length_of_no_whole_digests(ncr):
    numbers, ciphertext = odd_rsa(1025, 1024), b"\0" + b"\1" * 256
    key = ncr.load(odd_rsa_parts(1025, 1024), CRYPTS)
    secret = hmac.digest(hashlib.sha256(to_bytes(numbers.d, 257)).digest(), ciphertext, "sha256")
    blocks = (to_bytes(i, 2) + b"message" + to_bytes(8 * 257, 2) for i in range(9))
    stream = b"".join(hmac.digest(secret, block, "sha256") for block in blocks)[:257]
    decoy = ncr.once(N.OP_DECRYPT, key, ciphertext, **PKCS1_CRYPT)
    assert decoy
    assert stream.endswith(decoy)


def test_the_length_follows_from_the_product_of_the_primes(ncr):
    """That is a bit less than their lengths together if both are just above a power of two."""
    p, q = 2**1023 + 1155, 2**1024 + 643
    numbers = {"e": 65537, "d": pow(65537, -1, (p - 1) * (q - 1)), "p": p, "q": q}
    parts = {f"rsa_{name}": to_bytes(number) for name, number in numbers.items()}
    key = ncr.load({"type": N.TYPE_RSA} | parts, 0)
    assert ncr.info(key)["bits"] == p.bit_length() + q.bit_length() - 1


def test_exported_primes_are_as_wide_as_the_larger(ncr):
    parts = ncr.export(ncr.load(odd_rsa_parts(960, 1088), N.KEY_EXPORTABLE))
    assert parts["rsa_p"] == to_bytes(odd_rsa(960, 1088).p, 136)
    assert to_number(parts["rsa_qinv"]) == odd_rsa(960, 1088).iqmp
    ncr.load({name: value for name, value in parts.items() if name[:4] in ("rsa_", "type")}, 0)


def test_primes_that_do_not_suit_the_modulus(ncr):
    with refused(errno.ENOPKG, "639 bits or more"):
        ncr.load(odd_rsa_parts(2048, 511), 0)
    with refused(errno.EDOM, "cannot make a key of 2048"):
        ncr.load(odd_rsa_parts(1216, 1088) | {"rsa_n": b"\xff" * 256}, 0)
    with refused(errno.ENOPKG, "2040 to 8192"):
        ncr.load(odd_rsa_parts(1024, 1023) | {"rsa_p": b"\xff" * 2000}, 0)


@pytest.mark.parametrize("bits", [1024, pytest.param(2041, marks=pytest.mark.full)])
def test_a_key_of_any_length_is_generated(ncr, legacy, bits):
    key = ncr.generate(N.TYPE_RSA, SIGNS, bits=bits)
    assert to_number(ncr.info(key)["rsa_n"]).bit_length() == bits
    assert ncr.verifies(key, b"message", ncr.sign(key, **PKCS1), **PKCS1)


@pytest.mark.parametrize("primes", [(512, 960), (1023, 1016)], ids=str)
def test_a_short_key_is_legacy_and_stays_storable(ncr, primes):
    with refused(errno.ENOPROTOOPT, "fewer than 2040"):
        ncr.load(odd_rsa_parts(*primes), SIGNS)
    with setting("legacy", 1):
        key = ncr.load(odd_rsa_parts(*primes), SIGNS)
        signature = ncr.sign(key, **PKCS1)
    odd_rsa(*primes).public_numbers.public_key().verify(
        signature, b"message", padding.PKCS1v15(), SHA256
    )
    with refused(errno.ENOPROTOOPT, "fewer than 2040"):
        ncr.sign(ncr.unseal(ncr.seal(key)), **PKCS1)


def test_a_short_key_has_no_room_for_a_long_hash(ncr, legacy):
    key = ncr.generate(N.TYPE_RSA, CRYPTS | N.KEY_EXPORTABLE, bits=1024)
    assert ncr.once(N.OP_ENCRYPT, key, b"", **OAEP | {"hash": N.HASH_SHA384})
    with refused(errno.EMEDIUMTYPE, "too short"):
        ncr.once(N.OP_ENCRYPT, key, b"", **OAEP | {"hash": N.HASH_SHA512})

    parts = {name: value for name, value in ncr.export(key).items() if name[:4] in ("rsa_", "type")}
    kek, small = ncr.load(parts, WRAPS, **WRAPPING), ncr.load(parts, N.KEY_WRAPPABLE)
    ncr.unwrap(ncr.wrap(small, kek, **OAEP), kek, **OAEP)
    with refused(errno.EMEDIUMTYPE, "too short"):
        ncr.wrap(small, kek, **OAEP | {"hash": N.HASH_SHA384})


@pytest.mark.full
def test_the_largest_key_wraps_the_largest(ncr):
    parts = odd_rsa_parts(6144, 2048)
    kek, key = ncr.load(parts, WRAPS, **WRAPPING), ncr.load(parts, N.KEY_WRAPPABLE)
    again = ncr.unwrap(ncr.wrap(key, kek, **OAEP), kek, **OAEP)
    assert ncr.info(again)["rsa_n"] == ncr.info(key)["rsa_n"]
