# SPDX-License-Identifier: GPL-2.0-or-later
"""RSA encryption, against published vectors and, both ways, OpenSSL."""

import errno
import hashlib

import pytest
from cryptography.hazmat.primitives.asymmetric import padding

from support.ncr_ioctl import CRYPTS, N, refused
from support.ncr_keys import (
    HASHES,
    hash_id,
    rsa_key,
    rsa_parts,
    rsa_public_parts,
    split,
    to_bytes,
    to_number,
)
from support.ncr_vectors import rsa_labs

PKCS1 = {"algorithm": N.ALG_RSA_PKCS1_CRYPT}
OAEP = {"algorithm": N.ALG_RSA_OAEP, "hash": N.HASH_SHA256}

BAD_BLOCKS = {
    "first byte": b"\1\2" + b"p" * 200 + b"\0" + b"m" * 53,
    "block type": b"\0\1" + b"p" * 200 + b"\0" + b"m" * 53,
    "no separator": b"\0\2" + b"p" * 254,
    "short padding": b"\0\2" + b"p" * 7 + b"\0" + b"m" * 246,
    "no padding": b"\0\2\0" + b"m" * 253,
}
# The length and the start of the SHA-256 of what OpenSSL 4.1.1, which also rejects implicitly,
# decrypts each to.
DECOYS = {
    "first byte": (137, "4e6dcd19f4f10778"),
    "block type": (36, "3fa96185d6f2578b"),
    "no separator": (30, "ebc89d8fcfafc5bc"),
    "short padding": (120, "a7842a9b5294f6a3"),
    "no padding": (217, "191bf19c11e1dbbc"),
}


def raw_encrypt(block):
    numbers = rsa_key(2048).public_key().public_numbers()
    return to_bytes(pow(to_number(block), numbers.e, numbers.n), 256)


@pytest.mark.parametrize(
    ("file", "attrs"),
    [
        ("pkcs1v15crypt-vectors.txt", PKCS1),
        ("pkcs-1v2-1d2-vec/oaep-vect.txt", OAEP | {"hash": N.HASH_SHA1}),
        ("oaep-custom/oaep-sha256-sha256.txt", OAEP),
        (
            "oaep-custom/oaep-sha1-sha512.txt",
            OAEP | {"hash": N.HASH_SHA512, "mgf_hash": N.HASH_SHA1},
        ),
    ],
)
def test_vectors(ncr, file, attrs):
    parts, cases = rsa_labs(f"asymmetric/RSA/{file}")
    key = ncr.load(parts | {"type": N.TYPE_RSA}, CRYPTS)
    for message, ciphertext in cases:
        assert ncr.once(N.OP_DECRYPT, key, ciphertext, **attrs) == message


@pytest.mark.parametrize("bits", [2048, 3072, 4096])
@pytest.mark.parametrize("name", [None, "SHA384"])
def test_against_openssl(ncr, rng, bits, name):
    key, public = ncr.load(rsa_parts(bits), CRYPTS), ncr.load(rsa_public_parts(bits), N.KEY_ENCRYPT)
    scheme, attrs, most = padding.PKCS1v15(), PKCS1, bits // 8 - 11
    if name:
        scheme = padding.OAEP(padding.MGF1(HASHES["SHA256"]), HASHES[name], b"label")
        attrs = OAEP | {"hash": hash_id(name), "mgf_hash": N.HASH_SHA256, "label": b"label"}
        most = bits // 8 - 2 * HASHES[name].digest_size - 2

    for message in (b"", b"\0\1\0", rng.randbytes(most)):
        ours = ncr.in_parts(N.OP_ENCRYPT, public, split(rng, message), **attrs)
        assert rsa_key(bits).decrypt(ours, scheme) == message
        theirs = rsa_key(bits).public_key().encrypt(message, scheme)
        assert ncr.in_parts(N.OP_DECRYPT, key, split(rng, theirs), **attrs) == message
    with refused(errno.EMSGSIZE, f"at most {most} bytes"):
        ncr.once(N.OP_ENCRYPT, key, bytes(most + 1), **attrs)


def test_pkcs1_rejects_implicitly(ncr):
    key = ncr.load(rsa_parts(), CRYPTS)
    least_padding = b"\0\2" + b"p" * 8 + b"\0" + b"m" * 245
    assert ncr.once(N.OP_DECRYPT, key, raw_encrypt(least_padding), **PKCS1) == b"m" * 245
    for fault, block in BAD_BLOCKS.items():
        decoy = ncr.once(N.OP_DECRYPT, key, raw_encrypt(block), **PKCS1)
        assert (len(decoy), hashlib.sha256(decoy).hexdigest()[:16]) == DECOYS[fault]


def test_every_oaep_fault_looks_the_same(ncr):
    def mask(seed, data):
        stream = b"".join(hashlib.sha256(seed + to_bytes(i, 4)).digest() for i in range(8))
        return bytes(a ^ b for a, b in zip(data, stream, strict=False))

    def decrypt(first, label, rest):
        data = mask(bytes(32), hashlib.sha256(label).digest() + rest.rjust(191, b"\0"))
        return ncr.once(
            N.OP_DECRYPT, key, raw_encrypt(first + mask(data, bytes(32)) + data), **OAEP
        )

    key = ncr.load(rsa_parts(), CRYPTS)
    assert decrypt(b"\0", b"", b"\1text") == b"text"
    for fault in [
        (b"\1", b"", b"\1text"),
        (b"\0", b"x", b"\1text"),
        (b"\0", b"", b"\2\1text"),
        (b"\0", b"", b""),
    ]:
        with refused(errno.EBADMSG, "wrong key, or damaged ciphertext"):
            decrypt(*fault)


@pytest.mark.parametrize("attrs", [PKCS1, OAEP])
def test_ciphertexts_that_anyone_can_see_are_bad(ncr, attrs):
    key = ncr.load(rsa_parts(), CRYPTS)
    with refused(errno.EBADMSG):
        ncr.once(N.OP_DECRYPT, key, rsa_parts()["rsa_n"], **attrs)
    for length in (255, 257):
        with refused(errno.EMSGSIZE, "256 bytes"):
            ncr.once(N.OP_DECRYPT, key, bytes(length), **attrs)
