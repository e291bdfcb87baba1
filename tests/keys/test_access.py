# SPDX-License-Identifier: GPL-2.0-or-later
"""Who may use a key, and for what."""

import ctypes
import errno
import os
from pathlib import Path

import pytest

from support.ncr_ioctl import CRYPTS, ECDSA, HMAC, SIGNS, Device, N, as_user, refused, setting

ALICE, BOB, STAFF = 1001, 1002, 1050
ECB = {"algorithm": N.ALG_AES_ECB}
CLONE_NEWUSER = 0x10000000


def uses(ncr, key):
    return [
        lambda: ncr.sign(key),
        lambda: ncr.start(N.OP_SIGN, key, **ECDSA),
        lambda: ncr.info(key),
        lambda: ncr.export(key),
        lambda: ncr.seal(key),
        lambda: ncr.call("key_copy", key=key),
    ]


def test_passing_the_descriptor_passes_no_key(ncr):
    with as_user(ALICE):
        key = ncr.generate(N.TYPE_EC_P256, SIGNS | N.KEY_EXPORTABLE)
    for use in uses(ncr, key):
        with as_user(ALICE):
            assert use()
        with as_user(BOB), refused(errno.EACCES, f"another user, uid {ALICE}"):
            use()


def test_passing_the_descriptor_passes_no_session(ncr):
    with as_user(ALICE):
        session = ncr.start(N.OP_SIGN, ncr.generate(N.TYPE_EC_P256, SIGNS), **ECDSA)
    with as_user(BOB), refused(errno.EACCES, "session belongs"):
        ncr.read("session_final", session=session)
    with as_user(ALICE):
        assert len(ncr.read("session_final", session=session)) == 64


@pytest.mark.parametrize("shared", [0, N.KEY_GROUP])
def test_the_group_may_if_the_key_says_so(ncr, shared):
    key = ncr.generate(N.TYPE_EC_P256, SIGNS | shared, owner=ALICE, group=STAFF)
    with as_user(BOB), refused(errno.EACCES):
        ncr.sign(key)
    with as_user(BOB, [STAFF]):
        if shared:
            assert ncr.info(ncr.call("key_copy", key=key))["owner"] == ALICE
            assert ncr.sign(key)
        else:
            with refused(errno.EACCES):
                ncr.sign(key)


def test_leaving_the_group_stops_a_session(ncr):
    key = ncr.generate(N.TYPE_EC_P256, SIGNS | N.KEY_GROUP, group=STAFF)
    with as_user(BOB, [STAFF]):
        session = ncr.start(N.OP_SIGN, key, **ECDSA)
        ncr.call("session_update", session=session, input=b"part")
    with as_user(BOB), refused(errno.EACCES, "key belongs"):
        ncr.read("session_final", session=session)


def test_the_administrator_uses_any_key_and_exports_none(ncr):
    with as_user(ALICE):
        key = ncr.generate(N.TYPE_EC_P256, SIGNS)
    assert ncr.verifies(key, b"message", ncr.sign(key))
    with refused(errno.EPERM, "not exportable"):
        ncr.export(key)


def test_only_the_administrator_gives_keys_away(ncr):
    with as_user(ALICE, [STAFF]):
        key = ncr.generate(N.TYPE_AES, CRYPTS, owner=ALICE, group=STAFF)
        for attrs in ({"owner": BOB}, {"group": BOB}):
            with refused(errno.EPERM, "administrator"):
                ncr.generate(N.TYPE_AES, CRYPTS, **attrs)
        for attrs in ({"owner": BOB}, {"group": ALICE}, {"flags": CRYPTS | N.KEY_GROUP}):
            with refused(errno.EPERM, "administrator"):
                ncr.call("key_copy", key=key, **attrs)
    given = ncr.call("key_copy", key=key, owner=BOB)
    with as_user(BOB):
        assert ncr.once(N.OP_ENCRYPT, given, bytes(16), **ECB)
    with as_user(ALICE), refused(errno.EACCES):
        ncr.info(given)


@pytest.mark.parametrize(
    ("key_type", "operation", "flag", "other", "attrs"),
    [
        (N.TYPE_AES, N.OP_ENCRYPT, CRYPTS, N.KEY_DECRYPT, ECB),
        (N.TYPE_AES, N.OP_DECRYPT, N.KEY_DECRYPT, SIGNS, ECB),
        (N.TYPE_AES, N.OP_ENCRYPT, CRYPTS, SIGNS, ECB),
        (N.TYPE_GENERIC, N.OP_SIGN, N.KEY_SIGN, N.KEY_VERIFY, HMAC),
        (N.TYPE_GENERIC, N.OP_SIGN, N.KEY_SIGN, N.KEY_DERIVE, HMAC),
        (N.TYPE_EC_P256, N.OP_VERIFY, N.KEY_VERIFY, N.KEY_SIGN, ECDSA),
    ],
)
def test_each_operation_needs_its_flag(ncr, key_type, operation, flag, other, attrs):
    assert ncr.start(operation, ncr.generate(key_type, flag), **attrs)
    with refused(errno.EPERM, "the key may not"):
        ncr.start(operation, ncr.generate(key_type, other), **attrs)


def test_root_of_a_user_namespace_is_no_administrator(ncr):
    def inside():
        assert os.geteuid() == 0
        assert ncr.info(alices)["owner"] == 0
        with refused(errno.EACCES):
            ncr.sign(roots)
        with refused(errno.EPERM, "administrator"):
            ncr.call("master_key_set", master_keys=bytes(32))
        # Its other uids draw on the account of whoever made the namespace.
        os.setuid(1)
        with Device() as own, refused(errno.EDQUOT):
            own.generate(N.TYPE_AES, CRYPTS)

    roots = ncr.generate(N.TYPE_EC_P256, SIGNS)
    alices = ncr.generate(N.TYPE_EC_P256, SIGNS, owner=ALICE)
    with as_user(ALICE):
        device = Device()
        device.generate(N.TYPE_AES, CRYPTS)

    (entered, enter), (mapped, map_done) = os.pipe(), os.pipe()
    with device, setting("max_keys", 1):
        child = os.fork()
        if not child:
            status = 1
            try:
                os.setgid(ALICE)
                os.setuid(ALICE)
                assert ctypes.CDLL(None).unshare(CLONE_NEWUSER) == 0
                os.write(enter, b".")
                os.read(mapped, 1)
                inside()
                status = 0
            finally:
                os._exit(status)
        os.close(enter)
        assert os.read(entered, 1)
        for name in ("uid_map", "gid_map"):
            Path(f"/proc/{child}/{name}").write_text(f"0 {ALICE} 1\n1 100000 1\n")
        os.write(map_done, b".")
        assert os.waitpid(child, 0)[1] == 0
