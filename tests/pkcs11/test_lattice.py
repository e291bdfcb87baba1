# SPDX-License-Identifier: GPL-2.0-or-later
"""ML-DSA and ML-KEM as PKCS#11 3.2 has them, against OpenSSL 3.5."""

import os
from ctypes import byref, c_ulong, create_string_buffer

import pytest

from support.cryptoki import SLOT_EXTRA, C, Struct, mechanism, template
from support.debian13 import ML_DSA, ML_KEM, OpensslKey
from support.tokens import MESSAGE, PARTS, READABLE, fails, pair, rsa_public

DETERMINISTIC = 2


def kind(name):
    name = name.replace("-", "_")
    return {"KEY_TYPE": getattr(C, f"CKK_{name[:6]}"), "PARAMETER_SET": getattr(C, f"CKP_{name}")}


def generate(session, name, public=None, **private):
    generator = name[:6].replace("-", "_") + "_KEY_PAIR_GEN"
    return session.generate_pair(generator, kind(name) | (public or {}), private)


def imported(session, tmp_path, name):
    """OpenSSL's key, and both halves of it in the token."""
    seed = os.urandom(32 if name in ML_DSA else 64)
    peer = OpensslKey(tmp_path, name, seed)
    public = session.create(CLASS=C.CKO_PUBLIC_KEY, VALUE=peer.public, **kind(name))
    private = session.create(CLASS=C.CKO_PRIVATE_KEY, SEED=seed, **kind(name))
    assert session.get(private, "PUBLIC_KEY_INFO") == peer.info
    assert session.get(private, "PARAMETER_SET") == kind(name)["PARAMETER_SET"]
    return peer, public, private


@pytest.mark.parametrize("name", ML_DSA)
def test_signatures_both_ways(session, tmp_path, name):
    peer, public, private = imported(session, tmp_path, name)
    with_context = "ML_DSA", Struct(C.CKH_HEDGE_REQUIRED, b"context")
    assert peer.verifies(
        session.in_parts("Sign", with_context, private, PARTS), MESSAGE, b"context"
    )
    session.verify("ML_DSA", public, PARTS, session.once("Sign", "ML_DSA", private, MESSAGE))
    signature = peer.sign(MESSAGE, b"context")
    session.verify(with_context, public, MESSAGE, signature)
    with fails("SIGNATURE_INVALID"):
        session.verify("ML_DSA", public, MESSAGE, signature)


def test_parameters_that_cannot_be_honoured(session):
    _, private = generate(session, "ML-DSA-44")
    for parameter in Struct(DETERMINISTIC, b""), Struct(0, bytes(256)), Struct(0, 0, 1), b"x":
        with fails("MECHANISM_PARAM_INVALID"):
            session.init("Sign", ("ML_DSA", parameter), private)
    assert session.once("Sign", ("ML_DSA", Struct(0, 0, 0)), private, b"")


@pytest.mark.parametrize("which", ["ML_DSA", "ECDSA_SHA256"])
def test_the_signature_may_come_first(session, which):
    public, private = generate(session, "ML-DSA-65") if which == "ML_DSA" else pair(session)
    signature = session.once("Sign", which, private, MESSAGE)

    def start(given=signature):
        session.call("VerifySignatureInit", mechanism(which), public, given, len(given))

    start()
    session.call("VerifySignature", MESSAGE, len(MESSAGE))
    start()
    for part in PARTS:
        session.call("VerifySignatureUpdate", part, len(part))
    session.call("VerifySignatureFinal")
    start()
    with fails("SIGNATURE_INVALID"):
        session.call("VerifySignature", MESSAGE, 5)
    with fails("SIGNATURE_LEN_RANGE"):
        start(signature[1:])
    with fails("OPERATION_NOT_INITIALIZED"):
        session.call("VerifySignatureFinal")


@pytest.mark.parametrize("name", ML_KEM)
def test_secrets_both_ways(session, tmp_path, name):
    peer, public, private = imported(session, tmp_path, name)
    sent, ciphertext = session.encapsulate(public, **READABLE)
    assert session.get(sent, "VALUE") == peer.decapsulate(ciphertext)
    ciphertext, shared = peer.encapsulate()
    assert session.get(session.decapsulate(private, ciphertext, **READABLE), "VALUE") == shared
    with fails("WRAPPED_KEY_LEN_RANGE"):
        session.decapsulate(private, ciphertext[1:])


def test_a_shared_key_with_a_use_is_sensitive(session):
    public, private = generate(session, "ML-KEM-768")
    sent, ciphertext = session.encapsulate(public, KEY_TYPE=C.CKK_AES)
    received = session.decapsulate(private, ciphertext, KEY_TYPE=C.CKK_AES, VALUE_LEN=32)
    sealed = session.once("Encrypt", "AES_ECB", sent, bytes(16))
    assert session.once("Decrypt", "AES_ECB", received, sealed) == bytes(16)
    with fails("ATTRIBUTE_SENSITIVE"):
        session.get(received, "VALUE")
    with fails("KEY_SIZE_RANGE"):
        session.decapsulate(private, ciphertext, KEY_TYPE=C.CKK_AES, VALUE_LEN=16)


def test_a_buffer_that_is_too_small_makes_no_key(session):
    public, _ = generate(session, "ML-KEM-1024")
    room, handle, before = c_ulong(1567), c_ulong(), session.find()
    tail = *template({}), create_string_buffer(1568), byref(room), byref(handle)
    with fails("BUFFER_TOO_SMALL"):
        session.call("EncapsulateKey", mechanism("ML_KEM"), public, *tail)
    assert (room.value, session.find()) == (1568, before)


def test_uses_are_reported_and_only_narrow(session):
    habits = {"ENCAPSULATE": True, "ENCRYPT": False}
    public, private = generate(session, "ML-KEM-768", habits, DECAPSULATE=True, DECRYPT=False)
    assert [session.get(public, name) for name in habits] == [True, False]
    assert not session.get(rsa_public(session), "ENCAPSULATE")
    _, ciphertext = session.encapsulate(public)
    with fails("KEY_FUNCTION_NOT_PERMITTED"):
        session.decapsulate(session.copy(private, DECAPSULATE=False), ciphertext)
    with fails("KEY_FUNCTION_NOT_PERMITTED"):
        session.decapsulate(public, ciphertext)
    with fails("KEY_TYPE_INCONSISTENT"):
        session.encapsulate(rsa_public(session))


def test_only_a_readable_key_gives_its_seed(session):
    public, private = generate(session, "ML-DSA-87", **READABLE)
    again = session.create(
        CLASS=C.CKO_PRIVATE_KEY, SEED=session.get(private, "SEED"), **kind("ML-DSA-87")
    )
    assert session.get(again, "PUBLIC_KEY_INFO").endswith(session.get(public, "VALUE"))
    for handle, name in (again, "SEED"), (again, "VALUE"), (private, "VALUE"):
        with fails("ATTRIBUTE_SENSITIVE"):
            session.get(handle, name)


def test_templates_that_name_no_key(session):
    with fails("TEMPLATE_INCOMPLETE"):
        session.generate_pair("ML_DSA_KEY_PAIR_GEN", {}, {})
    with fails("PARAMETER_SET_NOT_SUPPORTED"):
        generate(session, "ML-KEM-768", {"PARAMETER_SET": 1})
    with fails("TEMPLATE_INCONSISTENT"):
        generate(session, "ML-DSA-44", PARAMETER_SET=C.CKP_ML_DSA_65)
    with fails("TEMPLATE_INCOMPLETE"):
        session.create(CLASS=C.CKO_PRIVATE_KEY, VALUE=bytes(2560), **kind("ML-DSA-44"))
    with fails("ATTRIBUTE_VALUE_INVALID"):
        session.create(CLASS=C.CKO_PRIVATE_KEY, SEED=bytes(31), **kind("ML-DSA-44"))


def test_stored_keys_are_in_the_extra_token_alone(module, session):
    for name in "ML-DSA-44", "ML-KEM-768":
        generate(session, name, {"TOKEN": True}, TOKEN=True)
    extra = module.open(SLOT_EXTRA)
    assert (session.find(), len(extra.find())) == ([], 4)
    [public] = extra.find(ENCAPSULATE=True)
    assert extra.encapsulate(public)
