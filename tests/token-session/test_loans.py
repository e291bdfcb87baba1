# SPDX-License-Identifier: GPL-2.0-or-later
"""KEKs that are lent to the kernel, which then does a token's part."""

import errno
import os
import struct

import pytest

from support import keksets
from support.mock_token import loan, new_ref, read_event, statuses
from support.ncr_ioctl import N, as_user, refused
from support.shell import wait_until

pytestmark = pytest.mark.icount

USER = 1001


def new_keks(count):
    return {new_ref(): os.urandom(32) for _ in range(count)}


def test_a_set_made_under_a_loan_opens_with_each_kek(ncr):
    keks = new_keks(8)
    token = ncr.call("token_lend", owner=USER, input=loan(keks, 3600))
    with as_user(USER):
        made = ncr.read("kek_set_create", input=b"".join(keks))
        with refused(errno.ENXIO):
            ncr.read("kek_set_create", input=new_ref())
        unlock, binding = struct.unpack("<II", ncr.read("token_terms", token=token))
        assert 0 < unlock <= 3600 and binding == 0
        assert len(ncr.read("token_list_keks", token=token)) == 8 * 88
    descriptor, wrapped = made[: -keksets.WRAPPED], made[-keksets.WRAPPED :]
    (set_key,) = {keksets.set_key(descriptor, dict([kek])) for kek in keks.items()}
    assert len(keksets.unwrap(set_key, wrapped)) == 32

    assert [status.flags for status in statuses(ncr)] == [N.TOKEN_LENT]
    ncr.call("token_lock", owner=USER)
    wait_until(lambda: not statuses(ncr))


def test_only_the_administrator_lends_and_a_bad_loan_is_refused(ncr):
    good = loan(new_keks(1), 1)
    with as_user(USER), refused(errno.EPERM):
        ncr.call("token_lend", owner=USER, input=good)
    with refused(errno.EMSGSIZE):
        ncr.call("token_lend", owner=USER, input=good[:-1])
    too_many, reserved = good[:4] + b"\x31" + good[5:], good[:8] + b"\4" + good[9:]
    for bad in (
        *(loan({}, 1), too_many, reserved, good[:64] + b"n" * 64 + good[128:]),
        *(loan(new_keks(1), seconds) for seconds in (0, N.MAX_LOAN_SECONDS + 1)),
    ):
        with refused(errno.EINVAL):
            ncr.call("token_lend", owner=USER, input=bad)
    assert ncr.call("token_lend", owner=USER, input=good) > 0
    wait_until(lambda: not statuses(ncr))


def test_a_token_that_stays_follows_its_device(ncr):
    def lend(keks, device):
        flags = struct.pack("<Ii32s", N.LOAN_STAYS | N.LOAN_DEVICE, device, b"k" * 32)
        request = loan(keks, 3600)
        return ncr.call("token_lend", owner=USER, input=request[:8] + flags + request[48:])

    def state():
        (status,) = statuses(ncr)
        return status.state

    ours, theirs = os.openpty()
    with open("/etc/passwd") as no_device, refused(errno.EBADF):
        lend({}, no_device.fileno())
    token = lend({}, theirs)
    assert state() == N.TOKEN_LOCKED
    assert lend(new_keks(1), theirs) == token and state() == N.TOKEN_PRESENT
    ncr.call("token_lock", owner=USER)
    with refused(errno.ENOMEDIUM):
        lend(new_keks(1), theirs)
    ncr.call("token_unlock", owner=USER)
    assert state() == N.TOKEN_AWAY

    lend(new_keks(1), theirs)
    watch = ncr.call("token_watch")
    os.close(theirs)
    os.close(ours)
    assert read_event(watch).state == N.TOKEN_AWAY
    os.close(watch)
