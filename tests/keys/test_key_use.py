# SPDX-License-Identifier: GPL-2.0-or-later
"""A key's cgroup, last second and rate, and the count of its uses."""

import errno
import os
import struct
import time

import pytest

from support import cgroups
from support.ncr_ioctl import CRYPTS, SIGNS, WRAPPING, WRAPS, Device, N, as_user, refused, setting
from support.stored import clock_at

USER, DAY = 1001, 86400
OWNED = {"owner": USER, "group": USER}
ECDSA = {"algorithm": N.ALG_ECDSA, "hash": N.HASH_SHA256}
ECB = {"algorithm": N.ALG_AES_ECB}


def limits(last=0, rate=0, period=0):
    return struct.pack("<QII", int(last), rate, period)


def usage(ncr, key):
    values = struct.unpack("<4Q2I", ncr.read("key_usage", key=key))
    names = "uses", "refusals", "unattributed", "time", "uid", "pid"
    return dict(zip(names, values, strict=True))


def stored(ncr, flags=SIGNS, **attrs):
    return ncr.seal(ncr.generate(N.TYPE_EC_P256, flags, **OWNED, **attrs))


def test_only_its_cgroup_uses_the_secret_even_after_a_restart(ncr):
    key = ncr.unseal(stored(ncr, cgroup=b"/a/web"))
    for path in "/a/web", "/a/web", "/a/web/worker":
        with cgroups.inside(path), as_user(USER):
            signature = ncr.sign(key, **ECDSA)
    for path in "/a/web2", "/a/we", "/b/web", "/web":
        with cgroups.inside(path), as_user(USER):
            with refused(errno.ESRCH, "cgroup /a/web"):
                ncr.sign(key, **ECDSA)
            assert ncr.verifies(key, b"message", signature, **ECDSA)
    ncr.sign(key, **ECDSA)
    assert (usage(ncr, key)["uses"], usage(ncr, key)["refusals"]) == (4, 4)


def test_a_session_stops_when_its_caller_leaves_the_cgroup(ncr):
    key = ncr.generate(N.TYPE_AES, CRYPTS, **OWNED, cgroup=b"/web")
    with cgroups.inside("/web"), as_user(USER):
        session = ncr.start(N.OP_ENCRYPT, key, **ECB)
        assert len(ncr.read("session_update", session=session, input=bytes(16))) == 16
    with as_user(USER), refused(errno.ESRCH):
        ncr.read("session_update", session=session, input=bytes(16))


@pytest.mark.parametrize("path", [b"a", b"/", b"/a/", b"//a", b"/a/..", b"/./a", b'/"', b"/a\0"])
def test_a_cgroup_is_a_plain_path(ncr, path):
    with refused(errno.EINVAL, "a cgroup is a path"):
        ncr.generate(N.TYPE_AES, CRYPTS, cgroup=path)


def test_the_last_second_binds_root_who_can_renew_it(ncr):
    end = time.time() + DAY
    key = ncr.unseal(stored(ncr, limits=limits(end)))
    ncr.sign(key, **ECDSA)
    with clock_at(end + 1):
        with refused(errno.EKEYEXPIRED, "time ended at 2"):
            ncr.sign(key, **ECDSA)
        ncr.sign(ncr.call("key_copy", key=key, limits=limits(end + DAY)), **ECDSA)


def test_a_rate_is_shared_by_every_load_and_copy(ncr):
    sealed = stored(ncr, limits=limits(rate=3, period=DAY))
    with as_user(USER):
        for _ in range(3):
            with Device() as other:
                other.sign(other.unseal(sealed), **ECDSA)
        key = ncr.unseal(sealed)
        for handle in key, ncr.call("key_copy", key=key, limits=limits(rate=2, period=DAY)):
            with refused(errno.EAGAIN, "uses in 86400 s"):
                ncr.sign(handle, **ECDSA)
    ncr.sign(ncr.call("key_copy", key=key, limits=limits(rate=4, period=DAY)), **ECDSA)


def test_a_rate_builds_up_again(ncr):
    key = ncr.generate(N.TYPE_AES, CRYPTS, limits=limits(rate=1, period=1))
    for _ in range(2):
        ncr.once(N.OP_ENCRYPT, key, bytes(16), **ECB)
        time.sleep(1.05)


WIDER = [
    {"cgroup": b""},
    {"cgroup": b"/a"},
    {"cgroup": b"/a/web2"},
    {"flags": SIGNS},
    {"limits": limits(0, 10, 100)},
    {"limits": limits(2**40 + 1, 10, 100)},
    {"limits": limits(2**40)},
    {"limits": limits(2**40, 11, 1000)},
    {"limits": limits(2**40, 5, 49)},
]


def test_its_users_narrow_the_limits_and_only_root_widens_them(ncr):
    bounds = {"cgroup": b"/a/web", "limits": limits(2**40, 10, 100)}
    key = ncr.unseal(stored(ncr, SIGNS | N.KEY_AUDITED, **bounds))
    with as_user(USER):
        for change in WIDER:
            with refused(errno.EPERM, "widen a key's limits"):
                ncr.call("key_copy", key=key, **change)
        assert bounds.items() <= ncr.info(ncr.call("key_copy", key=key)).items()
        narrower = {"cgroup": b"/a/web/one", "limits": limits(2**39, 5, 50)}
        assert narrower.items() <= ncr.info(ncr.call("key_copy", key=key, **narrower)).items()
    for change in WIDER:
        ncr.call("key_copy", key=key, **change)


def test_a_public_key_and_the_kernels_own_take_no_limits(ncr):
    public = {"type": N.TYPE_ED25519, "public": ncr.info(ncr.generate(N.TYPE_ED25519, 0))["public"]}
    with refused(errno.EINVAL, "no limits"):
        ncr.load(public, N.KEY_VERIFY, cgroup=b"/a")
    with refused(errno.EINVAL, "no limits"):
        ncr.generate(N.TYPE_ED25519, 0, purpose=N.PURPOSE_NETAUTH, cgroup=b"/a")


def test_no_way_of_loading_a_key_escapes_its_count(ncr):
    with Device() as first:
        sealed = stored(first, SIGNS | N.KEY_WRAPPABLE)
    with as_user(USER), Device() as own:
        key = own.unseal(sealed)
        kek = own.generate(N.TYPE_AES, WRAPS, bits=256, **WRAPPING)
        others = own.call("key_copy", key=key), own.unwrap(own.wrap(key, kek), kek)
        for handle in key, *others, own.unseal(own.seal(key)):
            own.sign(handle, **ECDSA)
        own.call("session_abort", session=own.start(N.OP_SIGN, key, **ECDSA))
        with refused(errno.ERANGE):
            own.read("session_once", 1, operation=N.OP_SIGN, key=key, **ECDSA)
    with as_user(USER + 1), refused(errno.EACCES):
        ncr.unseal(sealed)
    found = usage(ncr, ncr.unseal(sealed))
    assert found.pop("time") > 0
    assert found == {"uses": 5, "refusals": 1, "unattributed": 0, "uid": USER, "pid": os.getpid()}


def test_a_guess_at_another_users_secret_shares_no_count(ncr):
    secret = os.urandom(32)
    own, same, other = (
        ncr.unseal(ncr.seal(ncr.secret(N.TYPE_AES, secret, CRYPTS, owner=uid))) for uid in (1, 1, 2)
    )
    ncr.in_parts(N.OP_ENCRYPT, own, [bytes(16)] * 3, **ECB)
    assert [usage(ncr, key)["uses"] for key in (own, same, other)] == [1, 1, 0]


@pytest.mark.full
def test_a_flood_of_keys_erases_no_count(ncr):
    def use_new_key():
        key = ncr.generate(N.TYPE_AES, CRYPTS)
        sealed = ncr.seal(key)
        ncr.once(N.OP_ENCRYPT, key, bytes(16), **ECB)
        ncr.close(key)
        return sealed

    with as_user(4321):
        first, *_, last = (use_new_key() for _ in range(N.MAX_COUNTED + 2))
        assert [usage(ncr, ncr.unseal(sealed))["uses"] for sealed in (first, last)] == [1, 0]
        assert usage(ncr, ncr.unseal(last))["unattributed"] == 2
        key = ncr.generate(N.TYPE_AES, CRYPTS, limits=limits(rate=1, period=1))
        with refused(errno.EDQUOT, "too many keys"):
            ncr.once(N.OP_ENCRYPT, key, bytes(16), **ECB)


def test_a_new_file_gets_a_few_handles_though_another_has_them_all():
    with setting("max_keys", 64), as_user(USER), Device() as busy, Device() as new:
        for device, count in (busy, 64), (new, 8):
            for _ in range(count):
                device.generate(N.TYPE_AES, CRYPTS)
            with refused(errno.EDQUOT):
                device.generate(N.TYPE_AES, CRYPTS)
