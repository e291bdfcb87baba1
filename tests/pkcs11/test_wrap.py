# SPDX-License-Identifier: GPL-2.0-or-later
"""Wrapping and unwrapping, and the known ways to turn them against a key."""

import pytest
from cryptography.hazmat.primitives import hashes, keywrap
from cryptography.hazmat.primitives.asymmetric import padding

from support.children import as_user
from support.cryptoki import C, Error, Struct
from support.ncr_keys import rsa_key
from support.tokens import (
    READABLE,
    WWW_DATA,
    fails,
    oaep,
    pair,
    rsa_private,
    rsa_public,
    secret,
    signs,
)

KEK = bytes(range(32))
VALUE = bytes(range(100, 116))
AES = {"CLASS": C.CKO_SECRET_KEY, "KEY_TYPE": C.CKK_AES}
KWP = "AES_KEY_WRAP_KWP"
OAEP = ("RSA_PKCS_OAEP", oaep())


@pytest.fixture
def kek(session):
    return secret(session, "AES", KEK, WRAP=True, UNWRAP=True)


def has_value(session, key):
    ciphertext = session.once("Encrypt", "AES_ECB", secret(session, "AES", VALUE), KEK)
    return session.once("Decrypt", "AES_ECB", key, ciphertext) == KEK


@pytest.mark.parametrize("which", ["AES_KEY_WRAP", "AES_KEY_WRAP_PAD", KWP])
def test_round_trip(session, kek, which):
    wrapped = session.wrap(which, kek, secret(session, "AES", VALUE, EXTRACTABLE=True))
    assert has_value(session, session.unwrap(which, kek, wrapped, TOKEN=True, **AES))
    with fails("WRAPPED_KEY_INVALID"):
        session.unwrap(which, kek, wrapped[:-1] + bytes([wrapped[-1] ^ 1]), **AES)
    with fails("WRAPPED_KEY_LEN_RANGE"):
        session.unwrap(which, kek, wrapped[:7], **AES)


def test_rsa_wraps_a_key_that_is_longer_than_its_block(session):
    key = rsa_private(session, EXTRACTABLE=True)
    wrapped = session.wrap(OAEP, rsa_public(session, WRAP=True), key)
    copy = session.unwrap(OAEP, rsa_private(session, UNWRAP=True), wrapped, KEY_TYPE=C.CKK_RSA)
    assert session.once("Sign", "RSA_PKCS", copy, KEK) == session.once("Sign", "RSA_PKCS", key, KEK)


def test_a_private_key_travels(session, kek):
    public, key = pair(session, EXTRACTABLE=True)
    attrs = {"CLASS": C.CKO_PRIVATE_KEY, "KEY_TYPE": C.CKK_EC, "SIGN": True, "DECRYPT": True}
    copy = session.unwrap(KWP, kek, session.wrap(KWP, kek, key), EXTRACTABLE=False, **attrs)
    signs(session, copy, public)
    for name in ("EXTRACTABLE", "LOCAL", "ALWAYS_SENSITIVE", "NEVER_EXTRACTABLE", "DECRYPT"):
        assert not session.get(copy, name)


def test_bare_keys_from_elsewhere(session, kek):
    scheme = padding.OAEP(padding.MGF1(hashes.SHA256()), hashes.SHA256(), None)
    private, public = rsa_private(session, UNWRAP=True), rsa_key().public_key()
    padded = keywrap.aes_key_wrap_with_padding(KEK, VALUE)
    for which, unwrapper, wrapped in (
        ("AES_KEY_WRAP", kek, keywrap.aes_key_wrap(KEK, VALUE)),
        (KWP, kek, padded),
        (OAEP, private, public.encrypt(VALUE, scheme)),
        (("RSA_AES_KEY_WRAP", Struct(256, oaep())), private, public.encrypt(KEK, scheme) + padded),
    ):
        assert has_value(session, session.unwrap(which, unwrapper, wrapped, VALUE_LEN=16, **AES))
        with fails("TEMPLATE_INCONSISTENT"):
            session.unwrap(which, unwrapper, wrapped, VALUE_LEN=32, **AES)


def test_wrap_then_decrypt(session, kek):
    victim = secret(session, "AES", VALUE, EXTRACTABLE=True)
    both = secret(session, "AES", KEK, WRAP=True, DECRYPT=True)
    with fails("KEY_FUNCTION_NOT_PERMITTED"):
        session.wrap(KWP, both, victim)
    wrapped = session.wrap(KWP, kek, victim)
    with fails("KEY_FUNCTION_NOT_PERMITTED"):
        session.once("Decrypt", "AES_ECB", kek, wrapped[:16])
    for change in (session.set, session.copy):
        with fails("ATTRIBUTE_READ_ONLY"):
            change(kek, DECRYPT=True)


def test_unwrapping_never_widens(session, kek):
    key = secret(session, "AES", VALUE, EXTRACTABLE=True, ENCRYPT=False)
    wrapped = session.wrap(KWP, kek, key)
    for attrs in (
        READABLE,
        {"ENCRYPT": True},
        {"SIGN": True},
        {"SIGN": True, "DECRYPT": True},
        {"WRAP": True},
        {"NCR_HASHABLE": True},
        {"KEY_TYPE": C.CKK_GENERIC_SECRET},
    ):
        with fails("TEMPLATE_INCONSISTENT"):
            session.unwrap(KWP, kek, wrapped, **AES | attrs)
    copy = session.unwrap(KWP, kek, wrapped, DECRYPT=True, **AES)
    assert has_value(session, copy)
    assert not session.get(copy, "ENCRYPT")


def test_what_cannot_be_wrapped(session, kek):
    wary = secret(session, "AES", KEK, EXTRACTABLE=True, WRAP_WITH_TRUSTED=True)
    strong = secret(session, "AES", KEK, EXTRACTABLE=True)
    for wrapper, key, code in (
        (kek, secret(session, "AES", VALUE), "KEY_UNEXTRACTABLE"),
        (kek, rsa_public(session), "KEY_NOT_WRAPPABLE"),
        (kek, wary, "KEY_NOT_WRAPPABLE"),
        (kek, 0, "KEY_HANDLE_INVALID"),
        (0, strong, "WRAPPING_KEY_HANDLE_INVALID"),
        (rsa_public(session, WRAP=True), strong, "WRAPPING_KEY_TYPE_INCONSISTENT"),
        (secret(session, "AES", VALUE, WRAP=True), strong, "WRAPPING_KEY_SIZE_RANGE"),
    ):
        with fails(code):
            session.wrap(KWP, wrapper, key)
    session.call("Login", C.CKU_SO, b"", 0)
    assert session.wrap(KWP, session.copy(kek, TRUSTED=True), wary)


def test_a_user_wraps_under_no_key_whose_value_he_may_know(session):
    def try_keys():
        key = session.generate("AES_KEY_GEN", VALUE_LEN=16, EXTRACTABLE=True)
        made = session.generate("AES_KEY_GEN", VALUE_LEN=32, WRAP=True, UNWRAP=True)
        copy = session.unwrap(KWP, made, session.wrap(KWP, made, key), **AES)
        block = bytes(16)
        assert session.once("Encrypt", "AES_ECB", copy, block) == session.once(
            "Encrypt", "AES_ECB", key, block
        )
        with pytest.raises(Error, match="CKR_"):
            session.wrap(KWP, secret(session, "AES", KEK, WRAP=True), key)
        with pytest.raises(Error, match="CKR_"):
            session.wrap(OAEP, rsa_public(session, WRAP=True), key)

    as_user(WWW_DATA, try_keys)
