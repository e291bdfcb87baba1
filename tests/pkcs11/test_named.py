# SPDX-License-Identifier: GPL-2.0-or-later
"""Tokens that applications set up for themselves."""

import ctypes
import struct
from ctypes import CFUNCTYPE, POINTER, c_ulong, c_void_p

import pytest

from support.cryptoki import C, Error, Struct
from support.ncr_ioctl import as_user
from support.tokens import STORE
from support.zia import run

SO_PIN, PIN = b"5678", b"1234"
AES = {"VALUE_LEN": 32, "TOKEN": True, "LABEL": "key"}


def token_info(module, slot):
    info = ctypes.create_string_buffer(256)
    module.call("GetTokenInfo", slot, info)
    label, flags = struct.unpack_from("32s64xQ", info)
    return label.decode().rstrip(), flags


def init(module, slot, label, pin=SO_PIN):
    return module.code("InitToken", slot, pin, len(pin), label.encode().ljust(32))


def new_token(module, label):
    """A session in which the user is logged in."""
    slot = module.slots()[-1]
    assert init(module, slot, label) == "CKR_OK"
    session = module.open(slot)
    session.slot = slot
    session.call("Login", C.CKU_SO, SO_PIN, len(SO_PIN))
    session.call("InitPIN", PIN, len(PIN))
    session.call("Logout")
    session.login(PIN)
    return session


def test_an_application_sets_one_up_step_by_step(module):
    slot = module.slots()[-1]
    assert token_info(module, slot) == ("", C.CKF_RNG)
    with pytest.raises(Error, match="TOKEN_NOT_RECOGNIZED"):
        module.open(slot)
    assert init(module, 0, "dns") == "CKR_TOKEN_WRITE_PROTECTED"
    assert init(module, slot, "dns", b"") == "CKR_PIN_LEN_RANGE"
    assert init(module, slot, "dns") == "CKR_OK"
    assert token_info(module, slot)[1] & C.CKF_LOGIN_REQUIRED
    for label in "dns", "NCR", "", "a\nb":
        assert init(module, module.slots()[-1], label) == "CKR_ARGUMENTS_BAD"

    session = module.open(slot)
    assert session.code("Login", C.CKU_USER, PIN, 4) == "CKR_USER_PIN_NOT_INITIALIZED"
    assert session.code("InitPIN", PIN, 4) == "CKR_USER_NOT_LOGGED_IN"
    assert session.code("Login", C.CKU_SO, PIN, 4) == "CKR_PIN_INCORRECT"
    session.call("Login", C.CKU_SO, SO_PIN, 4)
    session.call("InitPIN", PIN, 4)
    session.call("Logout")
    assert session.code("SetPIN", SO_PIN, 4, b"new", 3) == "CKR_PIN_INCORRECT"
    session.call("SetPIN", PIN, 4, b"new", 3)
    assert session.code("Login", C.CKU_USER, PIN, 4) == "CKR_PIN_INCORRECT"

    module.call("Finalize", None)
    module.call("Initialize", None)
    slot = module.slots()[-2]
    module.call("Finalize", None)
    module.call("Initialize", None)
    assert token_info(module, slot)[0] == "dns"
    module.open(slot).login(b"new")


def test_private_objects_need_the_login(module):
    session = new_token(module, "one")
    key = session.generate("AES_KEY_GEN", **AES)
    public = session.generate("AES_KEY_GEN", **AES, PRIVATE=False)
    assert len(session.find()) == 2
    session.call("Logout")
    assert session.find() == [public]
    with pytest.raises(Error, match="KEY_HANDLE_INVALID"):
        session.init("Encrypt", "AES_ECB", key)
    with pytest.raises(Error, match="USER_NOT_LOGGED_IN"):
        session.generate("AES_KEY_GEN", **AES)
    session.login(PIN)
    assert len(session.once("Encrypt", "AES_ECB", key, bytes(16))) == 16
    assert len(session.find()) == 2


def test_tokens_see_only_their_own_objects_of_every_type(module, session):
    sessions = [session, new_token(module, "one"), new_token(module, "two")]
    made = [
        [it.generate("AES_KEY_GEN", **AES | {"TOKEN": token}) for token in (True, False)]
        for it in sessions
    ]
    edwards = {"EC_PARAMS": bytes.fromhex("06032b6570"), "TOKEN": True}
    made[1] += sessions[1].generate_pair("EC_EDWARDS_KEY_PAIR_GEN", edwards, {"TOKEN": True})
    for it, own in zip(sessions, made, strict=True):
        assert sorted(it.find()) == sorted(own)
        for handle in {handle for handles in made for handle in handles} - set(own):
            assert it.code("DestroyObject", handle) == "CKR_OBJECT_HANDLE_INVALID"


def test_only_the_officer_empties_one(module):
    session = new_token(module, "one")
    session.generate("AES_KEY_GEN", **AES)
    assert init(module, session.slot, "again") == "CKR_SESSION_EXISTS"
    session.call("CloseSession")
    assert init(module, session.slot, "again", PIN) == "CKR_PIN_INCORRECT"
    assert len(list(STORE.rglob("*.key"))) == 1
    assert init(module, session.slot, "again") == "CKR_OK"
    assert list(STORE.rglob("*.key")) == []
    label, flags = token_info(module, session.slot)
    assert (label, flags & C.CKF_USER_PIN_INITIALIZED) == ("again", 0)


def test_what_root_makes_in_a_users_token_is_theirs_alone(module):
    run("ncrtool", "token", "create", "theirs", "--owner=1001")
    slot = module.slots()[-2]
    module.open(slot).generate("AES_KEY_GEN", **AES)
    with as_user(1001):
        session = module.open(slot)
        assert len(session.once("Encrypt", "AES_ECB", *session.find(), bytes(16))) == 16
    with as_user(1002):
        assert slot not in module.slots()
    run("ncrtool", "token", "delete", "theirs", "--force")
    assert slot not in module.slots()
    with pytest.raises(Error, match="DEVICE_REMOVED"):
        session.generate("AES_KEY_GEN", **AES)


def test_only_the_officer_trusts_a_key(session):
    with pytest.raises(Error, match="ATTRIBUTE_READ_ONLY"):
        session.generate("AES_KEY_GEN", **AES, TRUSTED=True)
    session.call("Login", C.CKU_SO, b"", 0)
    assert session.get(session.generate("AES_KEY_GEN", **AES, TRUSTED=True), "TRUSTED")


def test_a_programs_own_mutex_is_used(loaded):
    calls = []

    def create(mutex):
        mutex[0] = 1
        calls.append("create")
        return 0

    def recorder(name):
        return CFUNCTYPE(c_ulong, c_void_p)(lambda _: calls.append(name) or 0)

    functions = [CFUNCTYPE(c_ulong, POINTER(c_void_p))(create)]
    functions += map(recorder, ("destroy", "lock", "unlock"))
    addresses = [ctypes.cast(function, c_void_p).value for function in functions]
    for flags in C.CKF_OS_LOCKING_OK, 0:
        assert calls == []
        loaded.call("Initialize", Struct(*addresses, flags, 0))
        loaded.open().find()
        loaded.call("Finalize", None)
    assert calls == ["create", *["lock", "unlock"] * (len(calls) // 2 - 1), "destroy"]
    assert len(calls) > 6
    assert loaded.code("GetFunctionStatus", 1) == "CKR_CRYPTOKI_NOT_INITIALIZED"
