# SPDX-License-Identifier: GPL-2.0-or-later
"""Requests and replies: fragments, loss, and what user space can and cannot ask."""

import ctypes
import errno
import os
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from support import keksets, libncr
from support import token_wire as wire
from support.mock_token import GROUP, USER, new_ref
from support.ncr_ioctl import N, refused
from support.token_wire import Service, Status

pytestmark = pytest.mark.icount

LONGEST = 65536


def attest(token, message, room=LONGEST):
    return token.ncr.read("token_attest", room, token=token.status.token, input=message)


def rewrite(token, change):
    """The token's answers to all but polls become change(frame)."""
    answer = token.session.answer
    token.session.answer = lambda frame: [
        changed for part in answer(frame) for changed in (change(part) if part.slot else [part])
    ]


def test_messages_of_every_shape_go_both_ways(token):
    sizes = []
    token.from_host = lambda datagram: sizes.append(len(datagram)) or [datagram]
    for size in 0, 1, wire.FRAGMENT - 1, wire.FRAGMENT, wire.FRAGMENT + 1, LONGEST:
        message = os.urandom(size)
        assert attest(token, message) == message[::-1]
    assert (max(sizes), token.status.retries) == (1232, 0)
    with refused(errno.E2BIG):
        attest(token, bytes(LONGEST + 1))
    with refused(errno.ERANGE):
        attest(token, bytes(10), room=9)


def test_long_requests_survive_a_bad_link_and_are_served_once(token):
    rng, served = random.Random(4), []
    messages = [rng.randbytes(rng.randrange(LONGEST // 3)) for _ in range(12)]
    token.attest = lambda body: served.append(body) or (Status.OK, body[::-1])
    token.from_host = token.to_host = lambda datagram: [datagram] * rng.choice([0, 1, 1, 1, 2])
    with ThreadPoolExecutor(len(messages)) as pool:
        replies = list(pool.map(lambda message: attest(token, message), messages))
    assert replies == [message[::-1] for message in messages]
    assert sorted(served) == sorted(messages)
    assert token.status.retries > 0


@pytest.mark.parametrize(
    ("status", "number"),
    [
        (Status.REFUSED, errno.EACCES),
        (Status.DAMAGED, errno.EBADMSG),
        (Status.NO_LEASE, errno.ENOMEDIUM),
        (Status.UNKNOWN, errno.EOPNOTSUPP),
        (99, errno.EOPNOTSUPP),
    ],
)
def test_each_refusal_has_its_errno(token, status, number):
    token.attest = lambda _: (status, b"")
    with refused(number):
        attest(token, b"quote")


def test_a_malformed_reply_or_one_for_a_key_service_never_reaches_the_caller(token):
    def with_bad_ones(frame):
        bad = replace(frame, fragment=b"wrong")
        return [
            replace(bad, service=Service.UNWRAP),
            replace(bad, slot=8),
            replace(bad, id=0),
            replace(bad, index=1),
            replace(bad, length=4),
            replace(bad, length=LONGEST + 1, fragment=bytes(wire.FRAGMENT)),
            frame,
        ]

    rewrite(token, with_bad_ones)
    assert attest(token, b"right") == b"thgir"
    assert token.status.dropped == 6


def test_a_request_fails_when_its_session_ends(token):
    token.near = False
    with refused(errno.ENOMEDIUM):
        attest(token, b"during")
    with refused(errno.ENOMEDIUM):
        attest(token, b"after")


def test_killed_askers_give_up_their_slots(token):
    rewrite(token, lambda frame: [] if frame.service == Service.ATTEST else [frame])
    for asked in range(1, 9):
        if not (child := os.fork()):
            try:
                attest(token, b"never answered")
            finally:
                os._exit(1)
        token.wait(lambda status, asked=asked: status.requests == asked)
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
    assert token.ncr.read("token_list_keks", token=token.status.token)
    retries = token.status.retries
    time.sleep(1)
    assert token.status.retries == retries


@pytest.mark.full
def test_killed_askers_leave_a_bounded_backlog(token):
    def ask():
        return token.ncr.read("kek_set_create", input=token.kek)

    ignored = [Service.MAKE_SET]
    rewrite(token, lambda frame: [] if frame.service in ignored else [frame])
    if not (child := os.fork()):
        try:
            threading.stack_size(1 << 18)
            for _ in range(1024):
                threading.Thread(target=ask).start()
            signal.pause()
        finally:
            os._exit(1)
    token.wait(lambda status: status.requests == 1024)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    with refused(errno.EDQUOT, "too many requests"):
        ask()
    token.ncr.call("token_lock")
    token.ncr.call("token_unlock")
    ignored.clear()
    token.come_back()
    assert ask()


def test_the_library_lists_tokens_and_keks_and_makes_a_set(token):
    group, pointer, connection = new_ref(), ctypes.c_void_p(), ctypes.c_void_p()
    token.kinds[group] = GROUP, 1
    token.keks = token.keks | {group: os.urandom(32)}
    number = token.wait(lambda status: status.leased_count == 2).token
    libncr.call("open", ctypes.byref(connection))

    def fetch(function, *args, size=1):
        count = libncr.call(function, connection, *args, ctypes.byref(pointer))
        data = ctypes.string_at(pointer, count * size)
        libncr.lib.ncr_free(pointer)
        return data

    assert fetch("token_list", size=4) == number.to_bytes(4, "little")
    keks = wire.KEK_INFO.iter_unpack(fetch("token_list_keks", number, size=wire.KEK_INFO.size))
    assert [kek[:3] for kek in keks] == [(token.kek, USER, 0), (group, GROUP, 1)]
    descriptor, wrapped = keksets.split(fetch("kek_set_create", token.kek + group, 2))
    assert keksets.unwrap(keksets.set_key(descriptor, token.keks), wrapped) in token.directory_keys
    with refused(errno.ENXIO, "no token"):
        libncr.call("token_status", connection, number + 1, ctypes.create_string_buffer(2048))
    libncr.lib.ncr_close(connection)

    states = range(N.TOKEN_BAD_HOST_CERT + 2)
    names = [ctypes.string_at(libncr.lib.ncr_token_state_name(state)) for state in states]
    assert (names[0], names[-1], len(set(names))) == (b"unknown", b"unknown", len(names) - 1)
