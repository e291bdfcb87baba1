# SPDX-License-Identifier: GPL-2.0-or-later
"""When a session ends, and what threads may do to it."""

import errno
import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.ncr_ioctl import CRYPTS, ECDSA, HMAC, SIGNS, N, refused
from support.ncr_keys import rsa_parts
from support.ncr_workers import runs_in, worker
from support.shell import wait_until

DIGEST = {"algorithm": N.ALG_DIGEST, "hash": N.HASH_SHA256}
ECB = {"algorithm": N.ALG_AES_ECB}


def test_measuring_and_short_buffers_change_nothing(ncr):
    key = ncr.generate(N.TYPE_AES, CRYPTS)
    session = ncr.start(N.OP_ENCRYPT, key, **ECB)
    assert ncr.call("session_update", N.CALL_MEASURE, session=session, input=bytes(5)) == 0
    assert ncr.call("session_update", N.CALL_MEASURE, session=session, input=bytes(40)) == 32
    for flags in (N.CALL_MEASURE, 0):
        with refused(errno.EMSGSIZE):
            ncr.call("session_final", flags, session=session, input=bytes(5))
    with refused(errno.ERANGE):
        ncr.read("session_final", 31, session=session, input=bytes(32))
    with refused(errno.EOPNOTSUPP):
        ncr.read("session_final", session=session, signature=b"x")
    expected = ncr.once(N.OP_ENCRYPT, key, bytes(32), **ECB)
    assert ncr.read("session_final", 32, session=session, input=bytes(32)) == expected


def test_an_input_key_that_is_refused_changes_nothing(ncr):
    session = ncr.start(N.OP_DIGEST, None, **DIGEST)
    for key, number in [(99, errno.ESTALE), (ncr.generate(N.TYPE_AES, 0), errno.EPERM)]:
        for flags in (N.CALL_MEASURE, 0):
            with refused(number):
                ncr.call("session_update", flags, session=session, input_key=key)
    assert ncr.read("session_final", session=session) == hashlib.sha256().digest()


@pytest.mark.parametrize("fault", [False, True])
def test_the_last_call_or_a_fault_in_the_data_ends_a_session(ncr, fault):
    session = ncr.start(N.OP_ENCRYPT, ncr.generate(N.TYPE_AES, CRYPTS), **ECB)
    if fault:
        with refused(errno.EFAULT):
            ncr.read("session_update", session=session, input=(8, 16))
    else:
        ncr.read("session_final", session=session, input=bytes(16))
    with refused(errno.ESTALE):
        ncr.read("session_final", session=session)


def test_a_session_outlives_its_keys_handle(ncr):
    key = ncr.generate(N.TYPE_GENERIC, SIGNS)
    expected, session = ncr.sign(key, b"", **HMAC), ncr.start(N.OP_SIGN, key, **HMAC)
    ncr.close(key)
    assert ncr.read("session_final", session=session) == expected


def test_sessions_that_cannot_start(ncr):
    key = ncr.generate(N.TYPE_EC_P256, SIGNS)
    for operation, handle, attrs, number in [
        (9, key, ECDSA, errno.EOPNOTSUPP),
        (N.OP_SIGN, None, ECDSA, errno.ENODATA),
        (N.OP_DIGEST, key, DIGEST, errno.EOPNOTSUPP),
        (N.OP_SIGN, key, {"algorithm": 99}, errno.ENOPKG),
        (N.OP_SIGN, key, ECDSA | {"hash": 99}, errno.ENOPKG),
        (N.OP_SIGN, key, ECB, errno.ENOPKG),
        (N.OP_SIGN, key, {"algorithm": N.ALG_AES_KW}, errno.ENOPKG),
        (N.OP_SIGN, key, {"algorithm": N.ALG_ED25519}, errno.EMEDIUMTYPE),
        (N.OP_SIGN, key, ECDSA | {"iv": b"x"}, errno.EOPNOTSUPP),
        (N.OP_SIGN, key, {"algorithm": N.ALG_ECDSA, "prehashed": 1}, errno.ENODATA),
    ]:
        with refused(number):
            ncr.start(operation, handle, **attrs)
    assert ncr.status()["used_sessions"] == 0


def test_threads_sharing_a_session_take_turns(ncr):
    session, part = ncr.start(N.OP_DIGEST, None, **DIGEST), bytes(range(256)) * 200
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: ncr.call("session_update", session=session, input=part), range(40)))
    assert ncr.read("session_final", session=session) == hashlib.sha256(part * 40).digest()


def test_closing_a_key_under_its_users(ncr, rounds):
    def use(key):
        results = set()
        with refused(errno.ESTALE):
            while True:
                results.add(ncr.in_parts(N.OP_SIGN, key, [bytes(5000)], **HMAC))
        return results

    with ThreadPoolExecutor(3) as pool:
        for _ in range(rounds):
            key = ncr.generate(N.TYPE_GENERIC, SIGNS)
            users = [pool.submit(use, key) for _ in range(3)]
            expected = ncr.sign(key, bytes(5000), **HMAC)
            ncr.close(key)
            assert all(user.result() <= {expected} for user in users)


def test_two_signers_are_inside_one_key_at_once(ncr):
    """They share a CPU, so a lock would have one of them asleep."""

    def sign():
        ncr.sign(key, b"digest", algorithm=N.ALG_RSA_PKCS1)

    key = ncr.load(rsa_parts(), SIGNS)
    with worker(sign) as first, worker(sign) as second:
        wait_until(lambda: all(runs_in(pid, "ncr_mod_power") for pid in (first, second)))
