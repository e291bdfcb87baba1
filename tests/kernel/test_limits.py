# SPDX-License-Identifier: GPL-2.0-or-later
"""Per-user limits."""

import errno

from support.ncr_ioctl import CLONE, CRYPTS, SIGNS, Device, N, as_user, refused, setting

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
