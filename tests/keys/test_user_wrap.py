# SPDX-License-Identifier: GPL-2.0-or-later
"""Wrapping without root, and the bare forms of other products."""

import errno
import os

import pytest
from cryptography.hazmat.primitives import keywrap, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa, x25519

from support.ncr_ioctl import CRYPTS, WRAPPING, WRAPS, N, as_user, refused

USER = 1001
OWNED = {"owner": USER, "group": USER}
KNOWN = bytes(range(32))
READABLE = {"type": N.TYPE_AES, "flags": CRYPTS | N.KEY_EXPORTABLE}
PAIRS = {
    N.TYPE_RSA: lambda: rsa.generate_private_key(65537, 2048),
    N.TYPE_EC_P256: lambda: ec.generate_private_key(ec.SECP256R1()),
    N.TYPE_EC_P384: lambda: ec.generate_private_key(ec.SECP384R1()),
    N.TYPE_EC_P521: lambda: ec.generate_private_key(ec.SECP521R1()),
    N.TYPE_ED25519: ed25519.Ed25519PrivateKey.generate,
    N.TYPE_X25519: x25519.X25519PrivateKey.generate,
}


def wrap_bare(ncr, kek, data, algorithm=N.ALG_AES_KWP, **attrs):
    return ncr.read("key_wrap", input=data, wrapping_key=kek, algorithm=algorithm, **attrs)


def pkcs8(key):
    form = serialization.Encoding.DER, serialization.PrivateFormat.PKCS8
    return key.private_bytes(*form, serialization.NoEncryption())


@pytest.fixture
def given(ncr):
    return ncr.secret(N.TYPE_AES, KNOWN, WRAPS, **WRAPPING, **OWNED)


def test_a_user_wraps_their_own_under_a_key_that_they_cannot_know(ncr, given):
    with as_user(USER):
        key = ncr.generate(N.TYPE_AES, CRYPTS | N.KEY_WRAPPABLE)
        for kek in given, ncr.generate(N.TYPE_AES, WRAPS, bits=256, **WRAPPING):
            assert (
                ncr.info(ncr.unwrap(ncr.wrap(key, kek), kek))["flags"] == CRYPTS | N.KEY_WRAPPABLE
            )
        with refused(errno.EPERM, "for another user"):
            ncr.generate(N.TYPE_AES, WRAPS, owner=0, **WRAPPING)


def test_a_shared_or_limited_key_is_roots_to_wrap(ncr, given):
    flags = CRYPTS | N.KEY_WRAPPABLE
    for key in (
        ncr.generate(N.TYPE_AES, flags | N.KEY_GROUP, group=USER),
        ncr.generate(N.TYPE_AES, flags | N.KEY_AUDITED, **OWNED),
    ):
        with as_user(USER), refused(errno.EPERM, "only the administrator may wrap"):
            ncr.wrap(key, given)
        ncr.wrap(key, given)


def test_a_wrapping_key_that_a_user_knows_wraps_no_protected_key(ncr, given):
    key = ncr.generate(N.TYPE_AES, CRYPTS | N.KEY_WRAPPABLE, **OWNED)
    trusted = ncr.secret(N.TYPE_AES, KNOWN, WRAPS | N.KEY_WRAPPABLE, **WRAPPING)
    forged = keywrap.aes_key_unwrap_with_padding(KNOWN, ncr.wrap(trusted, given))
    with as_user(USER):
        own = ncr.secret(N.TYPE_AES, KNOWN, WRAPS, **WRAPPING)
        bare = wrap_bare(ncr, given, KNOWN)
        ways = [
            own,
            ncr.call("key_copy", key=own, flags=WRAPS),
            ncr.unseal(ncr.seal(own)),
            ncr.unwrap(bare, given, type=N.TYPE_AES, flags=WRAPS, **WRAPPING),
            ncr.unwrap(keywrap.aes_key_wrap_with_padding(KNOWN, forged), own, **WRAPPING),
        ]
        with refused(errno.EPERM, "may not look like"):
            wrap_bare(ncr, given, forged)
    for kek in ways:
        with refused(errno.EPERM, "wraps only exportable keys"):
            ncr.wrap(key, kek)


def test_a_bare_key_is_the_standards_and_is_readable_only_if_it_was(ncr, given):
    secret = os.urandom(32)
    with as_user(USER):
        assert wrap_bare(ncr, given, secret, N.ALG_AES_KW) == keywrap.aes_key_wrap(KNOWN, secret)
        for size in 1, 8, 13, 32:
            expected = keywrap.aes_key_wrap_with_padding(KNOWN, secret[:size])
            assert wrap_bare(ncr, given, secret[:size]) == expected
        with refused(errno.EMSGSIZE):
            wrap_bare(ncr, given, secret[:13], N.ALG_AES_KW)
        with refused(errno.EPERM, "make a bare key exportable"):
            ncr.unwrap(expected, given, **READABLE)
        for kek in (
            ncr.generate(N.TYPE_AES, WRAPS, **WRAPPING),
            ncr.secret(N.TYPE_AES, KNOWN, WRAPS, **WRAPPING),
        ):
            key = ncr.unwrap(wrap_bare(ncr, kek, secret), kek, **READABLE)
            assert ncr.export(key)["secret"] == secret


def test_rfc_3394_takes_another_iv(ncr, given):
    wrapped = wrap_bare(ncr, given, KNOWN, N.ALG_AES_KW, iv=b"12345678")
    key = ncr.unwrap(wrapped, given, N.ALG_AES_KW, iv=b"12345678", **READABLE)
    assert ncr.export(key)["secret"] == KNOWN
    with refused(errno.EBADMSG):
        ncr.unwrap(wrapped, given, N.ALG_AES_KW, **READABLE)


@pytest.mark.parametrize("key_type", PAIRS)
def test_pkcs8_unwraps_and_damage_to_it_does_no_harm(ncr, given, key_type, rng, rounds):
    key = PAIRS[key_type]()
    der, asked = pkcs8(key), N.TYPE_EC_P256 if hasattr(key, "curve") else key_type

    def unwrap(data, key_type=asked):
        return ncr.info(ncr.unwrap(wrap_bare(ncr, given, data), given, type=key_type, flags=0))

    info = unwrap(der)
    form = serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    assert info["type"] == key_type
    assert info.get("public", info.get("rsa_n")) in key.public_key().public_bytes(*form)
    with refused(errno.EMEDIUMTYPE):
        unwrap(der, N.TYPE_RSA if key_type != N.TYPE_RSA else N.TYPE_ED25519)

    causes = {errno.EBADMSG, errno.ENOPKG, errno.EDOM, errno.EMEDIUMTYPE, errno.E2BIG}
    for _ in range(10 * rounds):
        data = bytearray(der)
        data[rng.randrange(min(len(der), 48))] = rng.choice([0, 0x80, 0x81, 0x82, 0xFF, 2, 4])
        try:
            unwrap(bytes(data[: rng.choice([None, rng.randrange(1, len(der))])]))
        except OSError as error:
            assert error.errno in causes
    with refused(errno.EBADMSG):
        ncr.unwrap(wrap_bare(ncr, given, der[:-1]), given, type=asked, flags=0)
