# SPDX-License-Identifier: GPL-2.0-or-later
"""Objects and their attributes, and the slots that show them."""

import ctypes
import hashlib
import struct
import subprocess
from array import array
from ctypes import byref, c_ulong

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization

from support import libncr
from support.cryptoki import INSTALLED, SLOT_EXTRA, UNAVAILABLE, C, Struct, encode, template
from support.ncr_ioctl import N, setting
from support.ncr_keys import rsa_key, rsa_parts
from support.tokens import (
    CURVES,
    MESSAGE,
    READABLE,
    STORE,
    dsa_domain,
    ecdh,
    fails,
    ncrtool,
    pair,
    rsa_private,
    rsa_public,
    secret,
    signs,
)

KEY = bytes(range(32))
STORAGE = "CLASS TOKEN PRIVATE MODIFIABLE LABEL COPYABLE DESTROYABLE UNIQUE_ID "
ANY_KEY = "KEY_TYPE ID START_DATE END_DATE DERIVE LOCAL KEY_GEN_MECHANISM ALLOWED_MECHANISMS "
HIDDEN = """SENSITIVE DECRYPT SIGN UNWRAP EXTRACTABLE ALWAYS_SENSITIVE NEVER_EXTRACTABLE
    WRAP_WITH_TRUSTED UNWRAP_TEMPLATE DERIVE_TEMPLATE """
OPEN = "ENCRYPT VERIFY WRAP TRUSTED WRAP_TEMPLATE "
STANDARD = {
    C.CKO_DATA: STORAGE + "APPLICATION OBJECT_ID VALUE",
    C.CKO_CERTIFICATE: STORAGE
    + """CERTIFICATE_TYPE TRUSTED CERTIFICATE_CATEGORY CHECK_VALUE START_DATE END_DATE SUBJECT ID
    PUBLIC_KEY_INFO ISSUER SERIAL_NUMBER VALUE URL HASH_OF_SUBJECT_PUBLIC_KEY NAME_HASH_ALGORITHM
    HASH_OF_ISSUER_PUBLIC_KEY JAVA_MIDP_SECURITY_DOMAIN""",
    C.CKO_PUBLIC_KEY: STORAGE + ANY_KEY + OPEN + "SUBJECT VERIFY_RECOVER PUBLIC_KEY_INFO EC_POINT",
    C.CKO_PRIVATE_KEY: STORAGE
    + ANY_KEY
    + HIDDEN
    + "SUBJECT SIGN_RECOVER ALWAYS_AUTHENTICATE PUBLIC_KEY_INFO EC_PARAMS EC_POINT",
    C.CKO_SECRET_KEY: STORAGE + ANY_KEY + HIDDEN + OPEN + "CHECK_VALUE VALUE_LEN",
}
USES = ("ENCRYPT", "DECRYPT", "SIGN", "VERIFY", "DERIVE", "WRAP", "UNWRAP")
places = pytest.mark.parametrize("token", [False, True])


def true_ones(session, handle, names=USES):
    have = STANDARD[session.get(handle, "CLASS")].split()
    return {name for name in names if name in have and session.get(handle, name)}


def certificate(name, key_type):
    ncrtool("generate", name, "--type", key_type)
    return x509.load_pem_x509_certificate(ncrtool("cert", name, "--subject", "CN=localhost"))


def test_objects_from_ncrtool_have_every_attribute(session):
    cert = certificate("web", "ec:p256")
    ncrtool("generate", "secret", "--type", "aes:256")
    session.create(CLASS=C.CKO_DATA, TOKEN=True)
    found = {}
    for kind, names in STANDARD.items():
        [handle] = session.find(CLASS=kind)
        found[kind] = {name: session.get(handle, name) for name in names.split()}
    public, private = found[C.CKO_PUBLIC_KEY], found[C.CKO_PRIVATE_KEY]
    stored = found[C.CKO_CERTIFICATE]

    assert public["ID"] == private["ID"] == stored["ID"] != b""
    assert public["LABEL"] == private["LABEL"] == stored["LABEL"] == b"web"
    assert public["PUBLIC_KEY_INFO"] == private["PUBLIC_KEY_INFO"] == stored["PUBLIC_KEY_INFO"]
    assert public["EC_POINT"] == b"\4\x41" + stored["PUBLIC_KEY_INFO"][-65:]
    assert private["EC_PARAMS"] == CURVES["p256"][1]
    assert encode(C.CKM_ECDSA) in private["ALLOWED_MECHANISMS"]
    assert private["KEY_GEN_MECHANISM"] == C.CKM_EC_KEY_PAIR_GEN
    assert {name for name, value in private.items() if value is True} == {
        *("TOKEN", "PRIVATE", "MODIFIABLE", "COPYABLE", "DESTROYABLE", "LOCAL", "SIGN"),
        *("SENSITIVE", "ALWAYS_SENSITIVE", "NEVER_EXTRACTABLE"),
    }
    assert stored["VALUE"] == cert.public_bytes(serialization.Encoding.DER)
    assert stored["SUBJECT"] == stored["ISSUER"] == cert.subject.public_bytes()
    assert int.from_bytes(stored["SERIAL_NUMBER"][2:]) == cert.serial_number
    assert stored["CHECK_VALUE"] == hashlib.sha1(stored["VALUE"]).digest()[:3]
    assert len({attrs["UNIQUE_ID"] for attrs in found.values()}) == len(found)


def test_reading_goes_on_after_an_attribute_that_fails(session):
    key, memory = secret(session, "AES", KEY, LABEL="name"), ctypes.create_string_buffer(64)
    for failing, room, code in (
        (C.CKA_VALUE, 32, "CKR_ATTRIBUTE_SENSITIVE"),
        (C.CKA_MODULUS, 32, "CKR_ATTRIBUTE_TYPE_INVALID"),
        (C.CKA_LABEL, 3, "CKR_BUFFER_TOO_SMALL"),
    ):
        address = ctypes.addressof(memory)
        attrs = Struct(failing, address + 32, room, C.CKA_LABEL, address, 32)
        assert session.code("GetAttributeValue", key, attrs, 2) == code
        assert (attrs.words[2], attrs.words[5]) == (UNAVAILABLE, 4)
        assert memory.raw == b"name".ljust(64, b"\0")


@places
def test_only_a_readable_key_gives_its_value(session, token):
    for sensitive, extractable in ((True, True), (True, False), (False, False)):
        key = secret(session, "AES", KEY, TOKEN=token, SENSITIVE=sensitive, EXTRACTABLE=extractable)
        assert (session.get(key, "SENSITIVE"), session.get(key, "EXTRACTABLE")) == (
            True,
            extractable,
        )
        with fails("ATTRIBUTE_SENSITIVE"):
            session.get(key, "VALUE")
    assert session.find(VALUE=KEY) == []
    key = secret(session, "AES", KEY, TOKEN=token, **READABLE)
    assert session.find(VALUE=KEY) == [key]

    key = rsa_private(session, TOKEN=token, **READABLE)
    assert int.from_bytes(session.get(key, "COEFFICIENT")) == rsa_key().private_numbers().iqmp
    assert true_ones(session, key, ["LOCAL", "ALWAYS_SENSITIVE", "NEVER_EXTRACTABLE"]) == set()
    with fails("ATTRIBUTE_SENSITIVE"):
        session.get(rsa_private(session, TOKEN=token), "PRIME_1")


def test_a_secret_key_gets_the_uses_asked_for_or_an_error(session):
    for attrs, granted in (
        ({}, {"ENCRYPT", "DECRYPT"}),
        (dict.fromkeys(USES, True), {"ENCRYPT", "DECRYPT", "SIGN", "VERIFY"}),
        ({"ENCRYPT": False}, {"DECRYPT"}),
        ({"ENCRYPT": False, "DECRYPT": False}, {"SIGN", "VERIFY"}),
        ({"WRAP": True, "SIGN": True}, {"SIGN", "VERIFY"}),
        ({"WRAP": True, "UNWRAP": False}, {"WRAP"}),
        (dict.fromkeys(USES, False), set()),
    ):
        assert true_ones(session, session.generate("AES_KEY_GEN", VALUE_LEN=16, **attrs)) == granted
    for refused in (
        lambda: secret(session, "GENERIC_SECRET", KEY, SIGN=True, DERIVE=True),
        lambda: secret(session, "AES", KEY, ENCRYPT=True, DECRYPT=False),
        lambda: session.set(secret(session, "AES", KEY), DECRYPT=False),
    ):
        with fails("TEMPLATE_INCONSISTENT"):
            refused()


def test_a_pair_gets_the_uses_asked_for(session):
    greedy = {"SIGN": True, "DECRYPT": True, "UNWRAP": True}
    for attrs, granted in (
        (greedy, {"SIGN", "DECRYPT"}),
        ({}, {"SIGN", "DECRYPT"}),
        ({"SIGN": True}, {"SIGN"}),
        ({"DECRYPT": False}, {"SIGN"}),
        ({"DECRYPT": True, "UNWRAP": True}, {"DECRYPT"}),
    ):
        assert true_ones(session, rsa_private(session, **attrs)) == granted
    public = rsa_public(session, VERIFY=True, ENCRYPT=True)
    assert true_ones(session, public) == {"VERIFY", "ENCRYPT"}
    assert true_ones(session, pair(session, DERIVE=True, **greedy)[1]) == {"SIGN", "DERIVE"}
    assert [true_ones(session, h) for h in pair(session, DERIVE=True)] == [set(), {"DERIVE"}]


def rsa_pair(session, public, private):
    return session.generate_pair("RSA_PKCS_KEY_PAIR_GEN", {"MODULUS_BITS": 2048} | public, private)


@pytest.mark.parametrize(
    ("public", "private"),
    [({"ENCRYPT": True}, {"SIGN": True}), pytest.param({}, {}, marks=pytest.mark.full)],
)
def test_what_is_encrypted_to_a_new_pair_can_be_decrypted(session, public, private):
    public, key = rsa_pair(session, public, private)
    ciphertext = session.once("Encrypt", "RSA_PKCS", public, KEY)
    assert session.once("Decrypt", "RSA_PKCS", key, ciphertext) == KEY
    session.verify("RSA_PKCS", public, KEY, session.once("Sign", "RSA_PKCS", key, KEY))


@pytest.mark.full
def test_separate_uses_refuses_what_is_asked_and_narrows_the_default(session):
    with setting("separate_uses", 1):
        with fails("TEMPLATE_INCONSISTENT"):
            rsa_private(session, SIGN=True, DECRYPT=True)
        assert true_ones(session, rsa_pair(session, {}, {})[1]) == {"SIGN"}


def test_wrapping_that_is_left_out_is_logged():
    def complaint(*usage):
        command = ["pkcs11-tool", "--module", INSTALLED, "--keygen", "--key-type", "AES:16"]
        return subprocess.run([*command, *usage], capture_output=True, check=True).stderr

    assert b"not given CKA_WRAP" in complaint("--usage-decrypt", "--usage-wrap")
    assert b"not given" not in complaint("--usage-decrypt")


def test_a_pss_key_offers_only_what_its_limits_allow(session):
    ncr, parts = libncr.Ncr(), {name.upper(): value for name, value in rsa_parts().items()}
    limits = struct.pack("3I", N.HASH_SHA256, N.HASH_SHA256, 32)
    made = ncr.make("import", FLAGS=N.KEY_SIGN, RSA_PSS=limits, **parts)
    libncr.Store(STORE).add(libncr.Object.of_key("KEY", ncr, made))
    [key] = session.find()
    allowed = array("L", session.get(key, "ALLOWED_MECHANISMS"))
    assert set(allowed) == {C.CKM_RSA_PKCS_PSS, C.CKM_SHA256_RSA_PKCS_PSS}
    with fails("MECHANISM_INVALID"):
        session.init("Sign", "RSA_PKCS", key)
    with fails("MECHANISM_PARAM_INVALID"):
        session.init("Sign", ("RSA_PKCS_PSS", Struct(C.CKM_SHA256, C.CKG_MGF1_SHA256, 31)), key)
    which = ("RSA_PKCS_PSS", Struct(C.CKM_SHA256, C.CKG_MGF1_SHA256, 32))
    session.verify(which, rsa_public(session), KEY, session.once("Sign", which, key, KEY))


def test_an_agreed_secret_is_readable_only_when_that_is_its_point(session):
    public, key = pair(session, DERIVE=True)
    which = ("ECDH1_DERIVE", ecdh(session.get(public, "EC_POINT")))
    for attrs, readable in (
        ({"CLASS": C.CKO_SECRET_KEY, "KEY_TYPE": C.CKK_GENERIC_SECRET}, True),
        ({**READABLE, "ENCRYPT": True, "DECRYPT": True, "WRAP": True, "UNWRAP": True}, True),
        ({"SENSITIVE": False, "SIGN": True}, True),
        ({"SIGN": True}, False),
        ({"TOKEN": True}, False),
        ({"SENSITIVE": True}, False),
        ({"EXTRACTABLE": False}, False),
        ({"KEY_TYPE": C.CKK_AES, "VALUE_LEN": 32}, False),
    ):
        derived = session.derive(which, key, **attrs)
        exposure = session.get(derived, "SENSITIVE"), session.get(derived, "EXTRACTABLE")
        assert exposure == (not readable, readable)


@places
@pytest.mark.parametrize("how", ["set", "copy"])
def test_keys_narrow_and_never_widen(session, token, how):
    def change(handle, **attrs):
        return getattr(session, how)(handle, **attrs) or handle

    key = session.generate("AES_KEY_GEN", VALUE_LEN=16, TOKEN=token, **READABLE)
    ciphertext = session.once("Encrypt", "AES_ECB", key, KEY)
    key = change(key, SENSITIVE=True, ENCRYPT=False, DECRYPT=True)
    assert session.get(key, "EXTRACTABLE")
    key = change(key, EXTRACTABLE=False, LABEL="narrow")
    for widening in ("ENCRYPT", "EXTRACTABLE", "SIGN", "WRAP", "NEVER_EXTRACTABLE", "SENSITIVE"):
        with fails("ATTRIBUTE_READ_ONLY"):
            change(key, LABEL="wide", **{widening: widening != "SENSITIVE"})
    with fails("ATTRIBUTE_READ_ONLY"):
        change(key, VALUE=KEY[:16])
    with fails("ATTRIBUTE_SENSITIVE"):
        session.get(key, "VALUE")
    with fails("KEY_FUNCTION_NOT_PERMITTED"):
        session.init("Encrypt", "AES_ECB", key)
    assert session.once("Decrypt", "AES_ECB", key, ciphertext) == KEY
    assert true_ones(session, key, ["LOCAL", "ALWAYS_SENSITIVE", "NEVER_EXTRACTABLE"]) == {"LOCAL"}
    assert (session.find(LABEL="narrow"), session.find(LABEL="wide")) == ([key], [])

    public = change(pair(session, TOKEN=token)[0], VERIFY=False)
    with fails("KEY_FUNCTION_NOT_PERMITTED"):
        session.init("Verify", "ECDSA", public)
    with fails("ATTRIBUTE_READ_ONLY"):
        change(public, VERIFY=True)


def test_copies_move_between_session_and_token(module):
    first, second = module.open(), module.open()
    halves = [first.copy(h, TOKEN=True, LABEL="kept") for h in pair(first, LABEL="brief")]
    assert len(second.find(LABEL="brief")) == 2
    first.call("CloseSession")
    assert second.find(LABEL="brief") == []
    public, key = (second.copy(handle, TOKEN=False) for handle in halves)
    for handle in halves:
        second.destroy(handle)
    assert second.find(TOKEN=True) == []
    signs(second, key, public)


def test_attributes_outlive_the_module(module):
    attrs = {
        "LABEL": 'a "b"; c/../ü'.encode(),
        "ID": b"\0\xff",
        "KEY_TYPE": C.CKK_SHA256_HMAC,
        "START_DATE": b"20260101",
        "PRIVATE": False,
        "ALLOWED_MECHANISMS": encode([C.CKM_SHA256_HMAC]),
    }
    module.open().create(CLASS=C.CKO_SECRET_KEY, VALUE=KEY, TOKEN=True, **attrs)
    module.call("Finalize", None)
    module.call("Initialize", None)
    session = module.open()
    [key] = session.find(**attrs)
    assert {name: session.get(key, name) for name in attrs} == attrs
    with fails("MECHANISM_INVALID"):
        session.init("Sign", "SHA512_HMAC", key)
    session.init("Sign", "SHA256_HMAC", key)


def test_the_stored_form_of_attributes(session):
    secret(session, "AES", KEY, TOKEN=True, PRIVATE=False)
    expected = bytes.fromhex("01 00000002 00000001 00 00000100 00000008 000000000000001f")
    assert any(expected in path.read_bytes() for path in STORE.rglob("*") if path.is_file())


def test_attributes_in_an_unknown_form_hide_their_object(session, capfd):
    entry = bytes.fromhex("7fffffff 00000002 6162")
    for label, field in (
        (b"unknown entry", b"\1" + entry),
        (b"newer", b"\2" + entry),
        (b"cut short", b"\1" + entry[:-1]),
    ):
        libncr.Store(STORE).add(libncr.Object.new("DATA", LABEL=label, PKCS11=field))
    [shown] = session.find()
    assert capfd.readouterr().err.count("need a newer ncr-pkcs11.so") == 2
    session.set(shown, APPLICATION="new")
    [stored], _ = libncr.Store(STORE).search(b"unknown entry")
    assert stored["PKCS11"].endswith(b"new" + entry)


def test_read_only_sessions(module):
    session, stored = module.open(writable=False), pair(module.open(), TOKEN=True)
    for refused in (
        lambda: session.create(CLASS=C.CKO_DATA, TOKEN=True),
        lambda: session.generate("AES_KEY_GEN", VALUE_LEN=16, TOKEN=True),
        lambda: pair(session, TOKEN=True),
        lambda: session.copy(stored[1]),
        lambda: session.set(stored[1], LABEL="x"),
        lambda: session.destroy(stored[1]),
    ):
        with fails("SESSION_READ_ONLY"):
            refused()
    copy = session.copy(stored[1], TOKEN=False)
    session.set(copy, LABEL="x")
    signs(session, copy, stored[0])
    session.destroy(copy)
    assert sorted(session.find()) == sorted(stored)


@places
def test_prohibited_actions(session, token):
    for permission, action in (
        ("MODIFIABLE", lambda handle: session.set(handle, VALUE=b"x")),
        ("COPYABLE", session.copy),
        ("DESTROYABLE", session.destroy),
    ):
        action(session.create(CLASS=C.CKO_DATA, TOKEN=token))
        with fails("ACTION_PROHIBITED"):
            action(session.create(CLASS=C.CKO_DATA, TOKEN=token, **{permission: False}))


def test_bad_templates_create_nothing(session):
    aes = {"CLASS": C.CKO_SECRET_KEY, "KEY_TYPE": C.CKK_AES, "TOKEN": True}
    good = aes | {"VALUE": KEY}
    cert = {"CLASS": C.CKO_CERTIFICATE, "CERTIFICATE_TYPE": C.CKC_X_509}
    point = {"CLASS": C.CKO_PUBLIC_KEY, "KEY_TYPE": C.CKK_EC, "EC_POINT": b"\4" * 65}
    for attrs, code in (
        ({}, "TEMPLATE_INCOMPLETE"),
        (aes, "TEMPLATE_INCOMPLETE"),
        (cert, "TEMPLATE_INCOMPLETE"),
        (cert | {"VALUE": b"junk"}, "ATTRIBUTE_VALUE_INVALID"),
        ({"CLASS": 99}, "ATTRIBUTE_VALUE_INVALID"),
        (aes | {"VALUE": KEY[:17]}, "ATTRIBUTE_VALUE_INVALID"),
        (good | {"KEY_TYPE": C.CKK_IDEA}, "ATTRIBUTE_VALUE_INVALID"),
        (good | {"KEY_TYPE": C.CKK_RSA}, "TEMPLATE_INCONSISTENT"),
        (good | {"VALUE_LEN": 16}, "TEMPLATE_INCONSISTENT"),
        (good | {"SIGN": 1}, "ATTRIBUTE_VALUE_INVALID"),
        (good | {"LABEL": bytes(1025)}, "ATTRIBUTE_VALUE_INVALID"),
        (good | {"UNWRAP_TEMPLATE": bytes(24)}, "ATTRIBUTE_VALUE_INVALID"),
        (good | {"MODULUS": b"x"}, "ATTRIBUTE_TYPE_INVALID"),
        (good | {"LOCAL": True}, "ATTRIBUTE_READ_ONLY"),
        (point | {"EC_PARAMS": CURVES["p256"][1]}, "ATTRIBUTE_VALUE_INVALID"),
        (point | {"EC_PARAMS": bytes.fromhex("06052b8104000a")}, "CURVE_NOT_SUPPORTED"),
        (point | {"EC_PARAMS": b"junk"}, "DOMAIN_PARAMS_INVALID"),
    ):
        with fails(code):
            session.create(**attrs)
    for attrs, code in (
        (aes, "TEMPLATE_INCOMPLETE"),
        (aes | {"VALUE_LEN": 17}, "KEY_SIZE_RANGE"),
        (aes | {"VALUE_LEN": 16 + (1 << 61)}, "KEY_SIZE_RANGE"),
        (good | {"VALUE_LEN": 32}, "TEMPLATE_INCONSISTENT"),
        ({"KEY_TYPE": C.CKK_GENERIC_SECRET, "VALUE_LEN": 32}, "TEMPLATE_INCONSISTENT"),
    ):
        with fails(code):
            session.generate("AES_KEY_GEN", **attrs)
    with fails("TEMPLATE_INCONSISTENT"):
        pair(session, TOKEN=True, ALWAYS_AUTHENTICATE=True)
    twice = Struct(*template(good)[0].fields, C.CKA_TOKEN, b"\0")
    assert session.code("CreateObject", twice, 5, byref(c_ulong())) == "CKR_TEMPLATE_INCONSISTENT"
    assert session.find() == []
    assert [session.create(**good)] == session.find()


def test_edwards_keys_in_all_their_spellings(session):
    name = b"\x13\x0cedwards25519"
    public, key = session.generate_pair("EDDSA", {"EC_PARAMS": name}, READABLE)
    signature, der = session.once("Sign", "EDDSA", key, MESSAGE), session.get(public, "EC_POINT")
    assert (der[:2], len(der)) == (b"\4\x20", 34)
    for params, point in ((name, der), (CURVES["ed25519"][1], der[2:])):
        common = {"KEY_TYPE": C.CKK_EC_EDWARDS, "EC_PARAMS": params}
        copy = session.create(CLASS=C.CKO_PUBLIC_KEY, EC_POINT=point, **common)
        session.verify("EDDSA", copy, MESSAGE, signature)
        copy = session.create(CLASS=C.CKO_PRIVATE_KEY, VALUE=session.get(key, "VALUE"), **common)
        assert session.once("Sign", "EDDSA", copy, MESSAGE) == signature


def test_the_main_slot_shows_only_pairs_that_libp11_knows(module, legacy):
    main, second = module.open(), module.open(SLOT_EXTRA)
    ncrtool("generate", "dh", "--type", "dh:ffdhe2048")
    main.generate_pair("DSA_KEY_PAIR_GEN", dsa_domain() | {"TOKEN": True}, {"TOKEN": True})
    assert len(second.find(KEY_TYPE=C.CKK_DH)) == len(second.find(KEY_TYPE=C.CKK_DSA)) == 2
    certificate("tool", "ed25519")
    public, key = pair(main, "ed25519", TOKEN=True, LABEL="made")
    peer, agreer = pair(second, "x25519", TOKEN=True)
    ordinary = pair(main, TOKEN=True)
    assert sorted(main.find()) == sorted(ordinary)
    assert len(second.find(LABEL="tool")) == 3
    assert sorted(second.find(LABEL="made")) == sorted([public, key])
    assert second.find(KEY_TYPE=C.CKK_EC) == []
    main.verify("EDDSA", public, MESSAGE, main.once("Sign", "EDDSA", key, MESSAGE))

    which = ("ECDH1_DERIVE", ecdh(second.get(peer, "EC_POINT")))
    derived = second.derive(which, agreer, TOKEN=True, LABEL="agreed")
    assert main.find(LABEL="agreed") == second.find(LABEL="agreed") == [derived]


def test_certificates_and_data_round_trip(session):
    der = certificate("ca", "ec:p256").public_bytes(serialization.Encoding.DER)
    cert = {"CLASS": C.CKO_CERTIFICATE, "CERTIFICATE_TYPE": C.CKC_X_509, "VALUE": der}
    data = {"CLASS": C.CKO_DATA, "APPLICATION": b"app", "VALUE": MESSAGE * 1000}
    session.call("Login", C.CKU_SO, b"", 0)
    for attrs in (cert | {"TRUSTED": True, "CERTIFICATE_CATEGORY": 2, "ID": b"1"}, data):
        handle = session.create(TOKEN=True, LABEL="old", **attrs)
        session.set(handle, LABEL="new")
        assert (session.find(LABEL="old"), session.find(LABEL="new", **attrs)) == ([], [handle])
        size = c_ulong()
        session.call("GetObjectSize", handle, byref(size))
        assert size.value >= len(attrs["VALUE"])
        session.destroy(handle)
        with fails("OBJECT_HANDLE_INVALID"):
            session.get(handle, "LABEL")


def test_an_rsa_key_needs_no_primes(session):
    parts = rsa_parts()
    attrs = {"CLASS": C.CKO_PRIVATE_KEY, "KEY_TYPE": C.CKK_RSA, **READABLE}
    attrs |= {"MODULUS": parts["rsa_n"], "PUBLIC_EXPONENT": parts["rsa_e"]}
    attrs |= {"PRIVATE_EXPONENT": parts["rsa_d"]}
    assert session.get(session.create(**attrs), "PRIME_1") in (parts["rsa_p"], parts["rsa_q"])
    with fails("TEMPLATE_INCOMPLETE"):
        session.create(**attrs, PRIME_1=parts["rsa_p"])
