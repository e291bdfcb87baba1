# SPDX-License-Identifier: GPL-2.0-or-later
"""The standard's rules on interfaces, sessions, lengths and the end of an operation."""

import ctypes
import re
import subprocess
from ctypes import byref, c_ulong, create_string_buffer

import pytest

from support.cryptoki import INSTALLED, SLOT_EXTRA, SLOT_FREE, C, Struct, mechanism
from support.processor import ON_ARM64
from support.tokens import MESSAGE, fails, oaep, pair, rsa_private, rsa_public, secret

IV = bytes(16)
CBC_PAD = ("AES_CBC_PAD", IV)


def attempt(session, name, *args, room):
    """Calls with a buffer of this size. Returns the code, the length and the output."""
    out, length = create_string_buffer(b"\xaa" * (room + 8)), c_ulong(room)
    code = session.code(name, *args, out, byref(length))
    assert out.raw[room:-1] == b"\xaa" * 8
    return code, length.value, out.raw[: length.value] if code == "CKR_OK" else None


def state(session):
    info = Struct(0, 0, 0, 0)
    session.call("GetSessionInfo", info)
    return info.words[1]


@pytest.fixture
def aes(session):
    return secret(session, "AES", bytes(range(16)))


def test_exports_only_entry_points_and_links_no_caller():
    elf = subprocess.check_output(["readelf", "-dW", "--dyn-syms", INSTALLED], text=True)
    exported = re.findall(r"(?:GLOBAL|WEAK) +DEFAULT +\d+ (\S+)", elf)
    assert "C_GetFunctionList" in exported
    assert [name for name in exported if not name.startswith("C_")] == []
    stack_guard = {"ld"} if ON_ARM64 else set()
    assert set(re.findall(r"NEEDED.*\[(\w+)", elf)) == {"libncr", "libc"} | stack_guard


def test_initialization(loaded):
    info = create_string_buffer(128)
    assert loaded.code("GetInfo", info) == "CKR_CRYPTOKI_NOT_INITIALIZED"
    assert loaded.code("SignInit", 1, None, 0) == "CKR_CRYPTOKI_NOT_INITIALIZED"
    assert loaded.code("Finalize", None) == "CKR_CRYPTOKI_NOT_INITIALIZED"
    assert loaded.code("Initialize", Struct(1, 0, 0, 0, 0, 0)) == "CKR_ARGUMENTS_BAD"
    assert loaded.code("Initialize", Struct(0, 0, 0, 0, 0, 1)) == "CKR_ARGUMENTS_BAD"
    loaded.call("Initialize", Struct(1, 1, 1, 1, C.CKF_OS_LOCKING_OK, 0))
    session = loaded.open()
    assert loaded.code("Initialize", None) == "CKR_CRYPTOKI_ALREADY_INITIALIZED"
    assert loaded.code("Finalize", info) == "CKR_ARGUMENTS_BAD"
    loaded.call("Finalize", None)
    with loaded:
        assert loaded.open().handle != session.handle
        assert session.code("Logout") == "CKR_SESSION_HANDLE_INVALID"


def test_interfaces(module):
    interfaces = module.array(c_ulong * 3, "GetInterfaceList")
    assert [ctypes.string_at(name) for name, _, _ in interfaces] == [b"PKCS 11"] * 3
    versions = [ctypes.string_at(table, 2) for _, table, _ in interfaces]
    assert versions == [b"\3\2", b"\3\0", bytes([2, 40])]
    found, info = ctypes.POINTER(c_ulong)(), create_string_buffer(128)
    for version, (_, table, _) in zip(versions, interfaces, strict=True):
        module.call("GetInterface", b"PKCS 11", version, byref(found), 0)
        assert found[1] == table
    assert module.code("GetInterface", b"Other", None, byref(found), 0) == "CKR_ARGUMENTS_BAD"
    assert module.code("GetInterface", None, b"\4\0", byref(found), 0) == "CKR_ARGUMENTS_BAD"
    module.call("GetInfo", info)
    assert info.raw[:2] == b"\3\2"
    assert module.library.C_GetInfo(info) == 0
    assert info.raw[:2] == bytes([2, 40])
    for name in "MessageEncryptInit", "GetSessionValidationFlags":
        assert module.open().code(name, None, 0) == "CKR_FUNCTION_NOT_SUPPORTED"


def test_tokens(module):
    info, count = create_string_buffer(256), c_ulong(1)
    assert module.slots() == [0, 1, SLOT_FREE]
    assert module.code("GetSlotList", True, info, byref(count)) == "CKR_BUFFER_TOO_SMALL"
    assert count.value == 3
    for slot, label in enumerate([b"NCR", b"NCR-extra"]):
        module.call("GetTokenInfo", slot, info)
        assert info.raw[:32] == label.ljust(32)
        flags = c_ulong.from_buffer(info, 96).value
        assert flags & (C.CKF_LOGIN_REQUIRED | C.CKF_TOKEN_INITIALIZED) == C.CKF_TOKEN_INITIALIZED
        assert flags & C.CKF_PROTECTED_AUTHENTICATION_PATH
    assert module.code("GetTokenInfo", 2, info) == "CKR_TOKEN_NOT_PRESENT"
    assert module.code("GetTokenInfo", SLOT_FREE + 1, info) == "CKR_SLOT_ID_INVALID"
    code = module.code("OpenSession", 0, 0, None, None, byref(count))
    assert code == "CKR_SESSION_PARALLEL_NOT_SUPPORTED"


def test_login(module):
    writable, read_only, other = module.open(), module.open(writable=False), module.open(SLOT_EXTRA)
    assert writable.code("Logout") == "CKR_USER_NOT_LOGGED_IN"
    assert writable.code("Login", C.CKU_SO, None, 0) == "CKR_SESSION_READ_ONLY_EXISTS"
    assert writable.code("Login", 9, None, 0) == "CKR_USER_TYPE_INVALID"
    writable.login(b"anything at all")
    assert state(read_only) == C.CKS_RO_USER_FUNCTIONS
    assert state(other) == C.CKS_RW_PUBLIC_SESSION
    assert read_only.code("Login", C.CKU_USER, None, 0) == "CKR_USER_ALREADY_LOGGED_IN"
    module.call("CloseAllSessions", 0)
    assert writable.code("CloseSession") == "CKR_SESSION_HANDLE_INVALID"
    assert state(module.open()) == C.CKS_RW_PUBLIC_SESSION
    other.call("LoginUser", C.CKU_USER, b"", 0, b"me", 2)
    assert state(other) == C.CKS_RW_USER_FUNCTIONS


def test_random(session):
    first, second = create_string_buffer(1000), create_string_buffer(1000)
    session.call("GenerateRandom", first, 1000)
    session.call("GenerateRandom", second, 1000)
    assert first.raw[-16:] != second.raw[-16:]
    assert session.code("GenerateRandom", None, 1) == "CKR_ARGUMENTS_BAD"
    assert session.code("SeedRandom", b"x", 1) == "CKR_RANDOM_SEED_NOT_SUPPORTED"


def test_a_short_buffer_keeps_the_operation_and_an_exact_one_is_enough(session, aes):
    private, public = rsa_private(session, DECRYPT=True), rsa_public(session, ENCRYPT=True)
    cases = [("Digest", "SHA256", 0, MESSAGE, 32), ("Encrypt", CBC_PAD, aes, MESSAGE, 112)]
    cases.append(("Sign", "ECDSA_SHA256", pair(session, "p521")[1], MESSAGE, 132))
    for which, encrypter, decrypter in (
        (CBC_PAD, aes, aes),
        (("AES_GCM", Struct(IV, b"", 128)), aes, aes),
        (("RSA_PKCS_OAEP", oaep()), public, private),
        ("RSA_PKCS", public, private),
    ):
        ciphertext = session.once("Encrypt", which, encrypter, MESSAGE)
        cases.append(("Decrypt", which, decrypter, ciphertext, len(MESSAGE)))

    for kind, which, key, data, size in cases:
        session.init(kind, which, key)
        bound = c_ulong()
        session.call(kind, data, len(data), None, byref(bound))
        assert bound.value >= size
        for room in (0, size - 1):
            result = attempt(session, kind, data, len(data), room=room)
            assert result == ("CKR_BUFFER_TOO_SMALL", size, None)
        code, length, out = attempt(session, kind, data, len(data), room=size)
        assert (code, length) == ("CKR_OK", size)
        assert kind != "Decrypt" or out == MESSAGE
        assert attempt(session, kind, data, 1, room=size)[0] == "CKR_OPERATION_NOT_INITIALIZED"


def test_short_buffers_for_parts(session, aes):
    data = session.once("Encrypt", CBC_PAD, aes, MESSAGE)
    session.init("Decrypt", CBC_PAD, aes)
    assert attempt(session, "DecryptUpdate", data, 112, room=95)[:2] == ("CKR_BUFFER_TOO_SMALL", 96)
    assert attempt(session, "DecryptUpdate", data, 112, room=96)[2] == MESSAGE[:96]
    for _ in range(2):
        assert attempt(session, "DecryptFinal", room=3)[:2] == ("CKR_BUFFER_TOO_SMALL", 4)
    assert attempt(session, "DecryptFinal", room=4)[2] == MESSAGE[96:]
    assert attempt(session, "DecryptFinal", room=4)[0] == "CKR_OPERATION_NOT_INITIALIZED"


@pytest.mark.parametrize("shift", [0, 5, -5])
def test_in_place_and_overlapping_buffers(session, aes, shift):
    def transform(name, data):
        memory, room = create_string_buffer(bytes(8) + data, 200), c_ulong(150)
        session.call(name, byref(memory, 8), len(data), byref(memory, 8 + shift), byref(room))
        return memory.raw[8 + shift :][: room.value]

    expected = session.once("Encrypt", CBC_PAD, aes, MESSAGE)
    for kind, data, result in (("Encrypt", MESSAGE, expected), ("Decrypt", expected, MESSAGE)):
        session.init(kind, CBC_PAD, aes)
        assert transform(kind, data) == result
        session.init(kind, CBC_PAD, aes)
        parts = transform(f"{kind}Update", data[:21]) + transform(f"{kind}Update", data[21:])
        assert parts + session.output(f"{kind}Final") == result


def test_an_error_ends_the_operation(session, aes):
    def ended(kind):
        return attempt(session, f"{kind}Final", room=16)[0] == "CKR_OPERATION_NOT_INITIALIZED"

    for kind, code in (("Encrypt", "DATA_LEN_RANGE"), ("Decrypt", "ENCRYPTED_DATA_LEN_RANGE")):
        session.init(kind, "AES_ECB", aes)
        assert not ended(kind)
        with fails(code):
            session.once(kind, "AES_ECB", aes, bytes(17))
        assert ended(kind)
        with fails(code):
            session.in_parts(kind, "AES_ECB", aes, [bytes(17)])
        assert ended(kind)
        session.init(kind, "AES_ECB", aes)
        assert session.code(kind, IV, 16, None, None) == "CKR_ARGUMENTS_BAD"
        assert ended(kind)
    with fails("ENCRYPTED_DATA_INVALID"):
        session.once("Decrypt", CBC_PAD, aes, session.once("Encrypt", "AES_ECB", aes, bytes(16)))
    assert ended("Decrypt")


def test_one_operation_of_each_kind_until_it_is_cancelled(session, aes):
    session.init("Encrypt", "AES_ECB", aes)
    session.init("Digest", "SHA256")
    session.call("DigestUpdate", IV, 16)
    session.call("FindObjectsInit", None, 0)
    assert session.code("EncryptInit", mechanism("AES_ECB"), aes) == "CKR_OPERATION_ACTIVE"
    assert session.code("FindObjectsInit", None, 0) == "CKR_OPERATION_ACTIVE"
    session.call("SessionCancel", C.CKF_ENCRYPT | C.CKF_FIND_OBJECTS)
    assert session.code("FindObjectsFinal") == "CKR_OPERATION_NOT_INITIALIZED"
    session.init("Encrypt", "AES_ECB", aes)
    session.call("EncryptInit", None, 0)
    session.init("Encrypt", "AES_ECB", aes)
    assert attempt(session, "Digest", IV, 16, room=32)[0] == "CKR_OPERATION_ACTIVE"


def test_what_init_refuses(session, aes):
    public, private = pair(session)
    pss = Struct(C.CKM_SHA384, C.CKG_MGF1_SHA384, 48)
    for kind, which, key, code in (
        ("Sign", "AES_ECB", aes, "MECHANISM_INVALID"),
        ("Sign", "ECDSA", 0, "KEY_HANDLE_INVALID"),
        ("Sign", "ECDSA", session.create(CLASS=C.CKO_DATA), "KEY_HANDLE_INVALID"),
        ("Sign", "RSA_PKCS", private, "KEY_TYPE_INCONSISTENT"),
        ("Sign", "ECDSA", public, "KEY_FUNCTION_NOT_PERMITTED"),
        ("Sign", "AES_CMAC", aes, "KEY_FUNCTION_NOT_PERMITTED"),
        ("Sign", ("ECDSA", b"x"), private, "MECHANISM_PARAM_INVALID"),
        ("Sign", ("SHA256_RSA_PKCS_PSS", pss), rsa_private(session), "MECHANISM_PARAM_INVALID"),
        ("Encrypt", "AES_CBC", aes, "MECHANISM_PARAM_INVALID"),
        ("Encrypt", ("AES_CBC", IV[:8]), aes, "MECHANISM_PARAM_INVALID"),
        ("Encrypt", ("AES_CTR", [129, IV]), aes, "MECHANISM_PARAM_INVALID"),
        ("Encrypt", ("AES_GCM", Struct(IV, b"", 32)), aes, "MECHANISM_PARAM_INVALID"),
        ("Encrypt", ("AES_GCM", Struct(0, 12, b"", 128)), aes, "MECHANISM_PARAM_INVALID"),
    ):
        with fails(code):
            session.init(kind, which, key)
    session.init("Sign", "ECDSA", private)
    session.init("Encrypt", ("AES_CBC", IV), aes)
