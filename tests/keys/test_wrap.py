# SPDX-License-Identifier: GPL-2.0-or-later
"""Wrapping and unwrapping, against published vectors and OpenSSL."""

import errno
import struct

import pytest
from cryptography.hazmat.primitives import keywrap
from cryptography.hazmat.primitives.asymmetric import padding

from support.ncr_ioctl import CRYPTS, HMAC, SIGNS, WRAPPING, WRAPS, N, decode, encode, refused
from support.ncr_keys import HASHES, rsa_key, rsa_parts, rsa_public_parts
from support.ncr_vectors import nist

KEK = bytes(range(32))
OAEP = {"algorithm": N.ALG_RSA_OAEP, "hash": N.HASH_SHA256}
THEIR_OAEP = padding.OAEP(padding.MGF1(HASHES["SHA256"]), HASHES["SHA256"], None)
THEIRS = {
    N.ALG_AES_KW: (keywrap.aes_key_wrap, keywrap.aes_key_unwrap),
    N.ALG_AES_KWP: (keywrap.aes_key_wrap_with_padding, keywrap.aes_key_unwrap_with_padding),
}
MOVABLE = N.KEY_WRAPPABLE | N.KEY_EXPORTABLE
BARE = {"type": N.TYPE_GENERIC, "flags": N.KEY_SIGN}


@pytest.fixture
def kek(ncr):
    return ncr.secret(N.TYPE_AES, KEK, WRAPS, **WRAPPING)


def payload(body, kind=1, version=1):
    return (
        b"NCR-WRAP" + struct.pack("<HHI", version, kind, len(body)) + body + bytes(-len(body) % 8)
    )


def same_secret(ncr, key, secret):
    return ncr.sign(key, **HMAC) == ncr.sign(ncr.secret(N.TYPE_GENERIC, secret, SIGNS), **HMAC)


@pytest.mark.parametrize("name", ["KW", "KWP"])
@pytest.mark.parametrize("bits", [128, 192, 256])
def test_vectors(ncr, limit, name, bits):
    algorithm = getattr(N, f"ALG_AES_{name}")
    vectors = nist(f"keywrap/kwtestvectors/{name}_AD_{bits}.txt", "COUNT", limit and 3 * limit)
    assert {"result" in v for v in vectors} == {True, False}
    for v in vectors:
        kek = ncr.secret(N.TYPE_AES, v.hex("k"), WRAPS, **WRAPPING)
        if "result" in v:
            with refused(errno.EBADMSG):
                ncr.unwrap(v.hex("c"), kek, algorithm, **BARE)
        else:
            assert same_secret(ncr, ncr.unwrap(v.hex("c"), kek, algorithm, **BARE), v.hex("p"))


@pytest.mark.parametrize("algorithm", THEIRS)
def test_format_1_against_openssl(ncr, rng, rounds, kek, algorithm):
    for _ in range(rounds):
        secret = rng.randbytes(rng.randint(16, 100))
        attrs = {"type": N.TYPE_GENERIC, "flags": SIGNS | N.KEY_WRAPPABLE | N.KEY_EXTERNAL}
        wrapped = THEIRS[algorithm][0](
            KEK, payload(encode(attrs | {"purpose": 0, "secret": secret}))
        )
        assert (
            ncr.wrap(ncr.secret(N.TYPE_GENERIC, secret, attrs["flags"]), kek, algorithm) == wrapped
        )
        assert same_secret(ncr, ncr.unwrap(wrapped, kek, algorithm), secret)


@pytest.mark.parametrize("method", ["KW", "KWP", "OAEP"])
def test_keys_arrive_as_they_left(ncr, kek, method):
    sender, receiver, attrs, mark = kek, kek, {"algorithm": getattr(N, f"ALG_AES_{method}", 0)}, 0
    if method == "OAEP":
        sender = ncr.load(rsa_public_parts(3072), N.KEY_WRAP, **WRAPPING)
        receiver, attrs, mark = (
            ncr.load(rsa_parts(3072), N.KEY_UNWRAP, **WRAPPING),
            OAEP,
            N.KEY_EXTERNAL,
        )
    types = (N.TYPE_AES, N.TYPE_EC_P521, N.TYPE_ED25519, N.TYPE_DH_FFDHE2048)
    for key in [
        ncr.load(rsa_parts(4096), SIGNS | MOVABLE),
        *(ncr.generate(t, MOVABLE) for t in types),
    ]:
        sent = ncr.export(key)
        arrived = ncr.export(ncr.unwrap(ncr.wrap(key, sender, **attrs), receiver, owner=7, **attrs))
        assert arrived == sent | {
            "owner": 7,
            "origin": N.ORIGIN_UNWRAPPED,
            "flags": sent["flags"] | mark,
        }


def test_oaep_format_1_against_openssl(ncr):
    kek, theirs = ncr.load(rsa_parts(), WRAPS, **WRAPPING), rsa_key(2048)
    small = ncr.secret(N.TYPE_GENERIC, b"fourteen bytes", N.KEY_WRAPPABLE)
    assert (
        decode(theirs.decrypt(ncr.wrap(small, kek, **OAEP), THEIR_OAEP)[16:60])["secret"]
        == b"fourteen bytes"
    )

    wrapped = ncr.wrap(ncr.load(rsa_parts(), N.KEY_WRAPPABLE), kek, **OAEP)
    transport = theirs.decrypt(wrapped[:256], THEIR_OAEP)
    assert transport == payload(transport[16:], kind=2)
    text = keywrap.aes_key_unwrap_with_padding(transport[16:], wrapped[256:])
    assert (
        rsa_parts().items() <= decode(text[16 : 16 + struct.unpack_from("<I", text, 12)[0]]).items()
    )


def test_bare_payloads_from_elsewhere(ncr, rng, kek):
    secret, transport = rng.randbytes(24), rng.randbytes(32)
    rsa_kek, public = ncr.load(rsa_parts(), WRAPS, **WRAPPING), rsa_key(2048).public_key()
    in_two = public.encrypt(transport, THEIR_OAEP) + keywrap.aes_key_wrap_with_padding(
        transport, secret
    )
    for wrapped, key, attrs in [
        (keywrap.aes_key_wrap(KEK, secret), kek, {"algorithm": N.ALG_AES_KW}),
        (public.encrypt(secret, THEIR_OAEP), rsa_kek, OAEP),
        (in_two, rsa_kek, OAEP),
    ]:
        unwrapped = ncr.unwrap(wrapped, key, **attrs, **BARE)
        assert same_secret(ncr, unwrapped, secret)
        assert ncr.info(unwrapped)["flags"] == N.KEY_SIGN | N.KEY_EXTERNAL
        with refused(errno.ENODATA, "type and flags must be given"):
            ncr.unwrap(wrapped, key, **attrs)
        with refused(errno.EBADMSG, "no PKCS#8"):
            ncr.unwrap(wrapped, key, **attrs, type=N.TYPE_EC_P256, flags=SIGNS)


def test_sharing_stays_behind(ncr, kek):
    wrapped = ncr.wrap(
        ncr.generate(N.TYPE_AES, N.KEY_WRAPPABLE | N.KEY_GROUP, owner=7, group=8), kek
    )
    info = ncr.info(ncr.unwrap(wrapped, kek))
    assert (info["flags"], info["owner"], info["group"]) == (N.KEY_WRAPPABLE, 0, 0)


def test_each_direction_needs_its_flag(ncr):
    wraps, unwraps = (
        ncr.secret(N.TYPE_AES, KEK, f, **WRAPPING) for f in (N.KEY_WRAP, N.KEY_UNWRAP)
    )
    key = ncr.generate(N.TYPE_AES, N.KEY_WRAPPABLE)
    assert ncr.unwrap(ncr.wrap(key, wraps), unwraps)
    with refused(errno.EPERM, "may not wrap"):
        ncr.wrap(key, unwraps)
    with refused(errno.EPERM, "may not unwrap"):
        ncr.unwrap(ncr.wrap(key, wraps), wraps)


def test_payloads_that_are_refused(ncr, kek):
    good = {"type": N.TYPE_AES, "flags": CRYPTS, "purpose": 0, "secret": bytes(16)}
    broken_rsa = rsa_parts() | {"flags": SIGNS, "purpose": 0, "rsa_dp": b"\3"}
    assert ncr.unwrap(keywrap.aes_key_wrap_with_padding(KEK, payload(encode(good))), kek)
    for text, number in [
        (payload(encode(good), version=2), errno.EPROTONOSUPPORT),
        (payload(encode(good), kind=2), errno.EBADMSG),
        (payload(encode(good))[:-8], errno.EBADMSG),
        (payload(encode(good | {"owner": 5})), errno.EPROTONOSUPPORT),
        (payload(encode(good | {"flags": CRYPTS | N.KEY_DERIVE})), errno.EINVAL),
        (payload(encode(good | {"type": N.TYPE_CAMELLIA})), errno.ENOPROTOOPT),
        (payload(encode(broken_rsa)), errno.EDOM),
    ]:
        with refused(number):
            ncr.unwrap(keywrap.aes_key_wrap_with_padding(KEK, text), kek)
    with refused(errno.ENOPKG, "not an algorithm for this"):
        ncr.wrap(kek, kek, N.ALG_AES_ECB)
    with refused(errno.EMEDIUMTYPE):
        ncr.wrap(kek, kek, **OAEP)
