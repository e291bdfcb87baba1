# SPDX-License-Identifier: GPL-2.0-or-later
"""Digests and MACs, against published vectors and OpenSSL."""

import errno
import hashlib
import hmac

import pytest
from cryptography.hazmat.primitives.ciphers.algorithms import AES
from cryptography.hazmat.primitives.cmac import CMAC

from support.ncr_ioctl import HMAC, SIGNS, N, refused
from support.ncr_keys import HASHES, hash_id, split
from support.ncr_vectors import VECTORS, nist

pytestmark = pytest.mark.usefixtures("legacy")


def random_messages(rng, rounds):
    return map(
        rng.randbytes, [0, 70000, *(rng.randrange(1 << rng.randint(5, 13)) for _ in range(rounds))]
    )


def check_mac(ncr, rng, key, message, expected, **attrs):
    assert ncr.sign(key, message, **attrs) == expected
    assert ncr.in_parts(N.OP_SIGN, key, split(rng, message), **attrs) == expected
    ncr.in_parts(N.OP_VERIFY, key, split(rng, message), signature=expected, **attrs)
    assert not ncr.verifies(key, message + b"x", expected, **attrs)


@pytest.mark.parametrize("name", HASHES)
def test_digest_vectors(ncr, limit, name):
    (file,) = VECTORS.glob("hashes/MD5/*" if name == "MD5" else f"hashes/*/{name}ShortMsg.rsp")
    for v in nist(file, "Len", limit):
        message = v.hex("msg")[: int(v["len"]) // 8]
        digest = ncr.once(N.OP_DIGEST, None, message, algorithm=N.ALG_DIGEST, hash=hash_id(name))
        assert digest == v.hex("md")


@pytest.mark.parametrize("name", [name for name in HASHES if "SHA3_" not in name])
def test_hmac_vectors(ncr, rng, name):
    (file,) = VECTORS.glob(f"HMAC/*-{name.lower()}.txt")
    for v in nist(file, "Len"):
        key = ncr.secret(N.TYPE_GENERIC, v.hex("key"), SIGNS)
        attrs = {"algorithm": N.ALG_HMAC, "hash": hash_id(name)}
        check_mac(ncr, rng, key, v.hex("msg"), v.hex("md"), **attrs)


@pytest.mark.parametrize("bits", [128, 192, 256])
def test_cmac_vectors(ncr, rng, bits):
    for v in nist(f"CMAC/nist-800-38b-aes{bits}.txt", "COUNT"):
        key = ncr.secret(N.TYPE_AES, v.hex("key"), SIGNS)
        check_mac(ncr, rng, key, v.hex("message"), v.hex("output"), algorithm=N.ALG_AES_CMAC)


@pytest.mark.parametrize("name", HASHES)
def test_random_digests_and_hmacs(ncr, rng, rounds, name):
    for message in random_messages(rng, rounds // 2):
        attrs = {"algorithm": N.ALG_DIGEST, "hash": hash_id(name)}
        expected = hashlib.new(name.lower(), message).digest()
        assert ncr.in_parts(N.OP_DIGEST, None, split(rng, message), **attrs) == expected

        secret = rng.randbytes(rng.randint(1, 200))
        key, expected = (
            ncr.secret(N.TYPE_GENERIC, secret, SIGNS),
            hmac.digest(secret, message, name.lower()),
        )
        check_mac(ncr, rng, key, message, expected, **attrs | {"algorithm": N.ALG_HMAC})


def test_random_cmacs(ncr, rng, rounds):
    for message in random_messages(rng, rounds):
        secret = rng.randbytes(rng.choice([16, 24, 32]))
        theirs = CMAC(AES(secret))
        theirs.update(message)
        key = ncr.secret(N.TYPE_AES, secret, SIGNS)
        check_mac(ncr, rng, key, message, theirs.finalize(), algorithm=N.ALG_AES_CMAC)


def test_a_short_tag_must_be_asked_for(ncr):
    key = ncr.generate(N.TYPE_GENERIC, SIGNS)
    whole = ncr.sign(key, b"m", **HMAC)
    assert ncr.sign(key, b"m", **HMAC, tag_len=8) == whole[:8]
    assert ncr.verifies(key, b"m", whole[:8], **HMAC, tag_len=8)
    for tag in (b"", whole[:8], whole + b"\0"):
        assert not ncr.verifies(key, b"m", tag, **HMAC)
    for length in (7, 33):
        with refused(errno.EINVAL, "8 to 32 bytes"):
            ncr.sign(key, b"m", **HMAC, tag_len=length)


def test_hashing_a_key(ncr):
    def digest(key, name="SHA256"):
        session = ncr.start(N.OP_DIGEST, None, algorithm=N.ALG_DIGEST, hash=hash_id(name))
        ncr.call("session_update", session=session, input=b"before")
        ncr.call("session_update", session=session, input_key=key)
        return ncr.read("session_final", session=session, input=b"after")

    secret = bytes(range(200))
    key = ncr.secret(N.TYPE_GENERIC, secret, N.KEY_HASHABLE)
    assert digest(key) == hashlib.sha256(b"before" + secret + b"after").digest()
    mac_key = ncr.secret(N.TYPE_GENERIC, b"key", SIGNS)
    mac = ncr.read("session_once", operation=N.OP_SIGN, key=mac_key, input_key=key, **HMAC)
    assert mac == hmac.digest(b"key", secret, "sha256")
    with refused(errno.EPERM, "not hashable"):
        digest(ncr.secret(N.TYPE_GENERIC, secret, SIGNS))
    for name in ("MD5", "SHA1"):
        with refused(errno.EPERM, "too weak"):
            digest(key, name)
    with refused(errno.EINVAL, "either data or a key"):
        ncr.once(N.OP_DIGEST, None, b"", algorithm=N.ALG_DIGEST, hash=N.HASH_SHA256, input_key=key)
