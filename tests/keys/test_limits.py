# SPDX-License-Identifier: GPL-2.0-or-later
"""Per-user limits."""

import errno
import os
import resource
import signal
from contextlib import ExitStack

import pytest

from support.children import Child
from support.memory_cap import charged_share, memory_cap
from support.ncr_ioctl import CLONE, CRYPTS, HMAC, SIGNS, Device, N, as_user, refused, setting
from support.ncr_workers import runs_in, worker
from support.shell import wait_until

DIGEST = {"algorithm": N.ALG_DIGEST, "hash": N.HASH_SHA256}
ED25519 = {"algorithm": N.ALG_ED25519}


def opened_by(uid):
    with as_user(uid):
        return Device()


def test_defaults(ncr):
    limits = {name: value for name, value in ncr.status().items() if name.startswith("max")}
    assert limits == {
        "max_keys": 16384,
        "max_sessions": 4096,
        "max_input": 64 << 20,
        "max_buffered": 256 << 20,
    }


def test_keys_count_across_one_users_files():
    with setting("max_keys", 3), opened_by(1001) as first, opened_by(1002) as other:
        key = first.generate(N.TYPE_AES, CRYPTS)
        with opened_by(1001) as second:
            second.unseal(first.seal(key))
            first.call("key_copy", key=key)
            assert second.status()["used_keys"] == 3
            with refused(errno.EDQUOT, "too many open keys"):
                second.generate(N.TYPE_AES, CRYPTS)
            with as_user(1001), refused(errno.EDQUOT):
                second.ioctl(CLONE)
            assert other.generate(N.TYPE_AES, CRYPTS)
            first.close(key)
            assert second.generate(N.TYPE_AES, CRYPTS)
        assert first.status()["used_keys"] == 1


def test_sessions(ncr):
    with setting("max_sessions", 2), opened_by(1001) as other:
        first, second = (ncr.start(N.OP_DIGEST, None, **DIGEST) for _ in "ab")
        with refused(errno.EDQUOT, "too many open sessions"):
            ncr.start(N.OP_DIGEST, None, **DIGEST)
        assert other.start(N.OP_DIGEST, None, **DIGEST)
        assert ncr.once(N.OP_DIGEST, None, b"", **DIGEST)
        ncr.read("session_final", session=first)
        ncr.call("session_abort", session=second)
        assert ncr.status()["used_sessions"] == 0


def test_input_that_is_held_whole(ncr):
    signer, cipher = ncr.generate(N.TYPE_ED25519, SIGNS), ncr.generate(N.TYPE_AES, CRYPTS)
    gcm = {"algorithm": N.ALG_AES_GCM, "iv": bytes(12)}
    most = bytes(10000)
    with setting("max_input", len(most)):
        assert ncr.sign(signer, most, **ED25519)
        with refused(errno.E2BIG, "at most 10000 bytes"):
            ncr.in_parts(N.OP_SIGN, signer, [most, b"x"], **ED25519)
        fits, too_long = (ncr.once(N.OP_ENCRYPT, cipher, m, **gcm) for m in (most, most + b"x"))
        assert ncr.once(N.OP_DECRYPT, cipher, fits, **gcm) == most
        with refused(errno.E2BIG):
            ncr.once(N.OP_DECRYPT, cipher, too_long, **gcm)


def test_buffered_input_is_shared_and_given_back(ncr):
    key, message = ncr.generate(N.TYPE_ED25519, SIGNS), bytes(60000)
    with setting("max_buffered", 100000):
        session = ncr.start(N.OP_SIGN, key, **ED25519)
        ncr.call("session_update", session=session, input=message)
        with refused(errno.EDQUOT, "too much input"):
            ncr.sign(key, message, **ED25519)
        assert ncr.sign(key, b"short", **ED25519)
        ncr.call("session_abort", session=session)
        assert ncr.sign(key, message, **ED25519)


@pytest.mark.parametrize("name", ["salt", "info"])
def test_the_context_of_a_derivation(ncr, name):
    key = ncr.generate(N.TYPE_GENERIC, N.KEY_DERIVE)
    assert ncr.derive(key, N.ALG_HKDF, SIGNS, hash=N.HASH_SHA256, **{name: bytes(4096)})
    with refused(errno.E2BIG):
        ncr.derive(key, N.ALG_HKDF, SIGNS, hash=N.HASH_SHA256, **{name: bytes(4097)})


def test_master_keys(ncr):
    with refused(errno.EEXIST):
        ncr.call("master_key_set", master_keys=os.urandom(32 * 32))
    with refused(errno.E2BIG):
        ncr.call("master_key_set", master_keys=os.urandom(33 * 32))


@pytest.mark.full
def test_a_user_reaches_every_default_count_within_64_mib(ncr):
    resource.setrlimit(resource.RLIMIT_NOFILE, (8192, 8192))
    with memory_cap(64), as_user(1001), Device() as own, ExitStack() as watches:
        for count, take in [
            (16384, lambda: own.generate(N.TYPE_AES, CRYPTS)),
            (4096, lambda: own.start(N.OP_DIGEST, None, **DIGEST)),
            (4096, lambda: watches.callback(os.close, own.call("token_watch"))),
        ]:
            for _ in range(count):
                take()
            with refused(errno.EDQUOT):
                take()
        os.seteuid(0)
        assert ncr.sign(ncr.generate(N.TYPE_EC_P256, SIGNS))
        os.close(ncr.call("token_watch"))
    with as_user(1001):
        os.close(ncr.call("token_watch"))


@pytest.mark.full
def test_buffered_input_counts_against_the_cgroup(ncr):
    def buffer(mib):
        with memory_cap(16):
            session = ncr.start(N.OP_SIGN, key, **ED25519)
            for _ in range(mib):
                ncr.call("session_update", session=session, input=bytes(1 << 20))

    key = ncr.generate(N.TYPE_ED25519, SIGNS)
    assert os.waitpid(Child(lambda: buffer(32)).pid, 0)[1] == signal.SIGKILL
    Child(lambda: buffer(2)).result()


@pytest.mark.full
@pytest.mark.parametrize(("kind", "count", "share"), [("AES", 600, 0.15), ("GENERIC", 150, 0.35)])
def test_the_cgroup_pays_for_key_schedules(ncr, kind, count, share):
    ways = [HMAC | {"hash": number} for number in range(N.HASH_SHA224, N.HASH_SHA3_512 + 1)]
    operation, flags = N.OP_SIGN, SIGNS
    if kind == "AES":
        modes = N.ALG_AES_CBC, N.ALG_AES_CTR, N.ALG_AES_GCM
        ways = [{"algorithm": mode, "iv": bytes(16)} for mode in modes]
        operation, flags = N.OP_ENCRYPT, CRYPTS

    def use_keys():
        for _ in range(count):
            key = ncr.generate(getattr(N, f"TYPE_{kind}"), flags)
            for way in ways:
                ncr.once(operation, key, bytes(16), **way)

    assert charged_share(use_keys) > share


def test_generation_holds_up_nobody(ncr):
    """The other user stands still in the middle, on this processor, with all that it holds."""

    def generate():
        with as_user(1001):
            ncr.generate(N.TYPE_RSA, SIGNS, bits=4096)

    def overtaken():
        with worker(generate) as child:
            wait_until(lambda: runs_in(child, "ncr_prime_generate"))
            with opened_by(1002) as other:
                key = other.generate(N.TYPE_RSA, SIGNS, bits=2048)
                assert other.sign(other.unseal(other.seal(key)), algorithm=N.ALG_RSA_PKCS1)
            return runs_in(child, "ncr_rsa_generate")

    assert any(overtaken() for _ in range(10))
