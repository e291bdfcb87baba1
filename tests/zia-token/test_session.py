# SPDX-License-Identifier: GPL-2.0-or-later
"""The token's end of Documentation/token-protocol.md, against an independent Noise."""

import os
import random
import re
import time
from dataclasses import replace
from pathlib import Path

import pytest

from peer import Host, Link, Session
from support import keksets
from support import token_wire as wire
from support.token_wire import Service, State, Status

pytestmark = pytest.mark.host


def poll(session):
    return session.end.seal(session.end.request(Service.POLL)[0])


def test_handshake_proves_the_certified_key(host, token, session, kek):
    wire.check_cert(session.end.token_cert, host.authority, wire.TOKEN, token.key)
    assert session.end.noise.rs.data == token.key
    assert len(session.welcome) == len(session.end.hello)
    assert list(session.leases()) == [kek] and session.leases()[kek] > 2000


def test_repeated_hello_gets_the_same_welcome_and_a_bad_finish_spoils_nothing(host, token):
    session = Session(Link(token.port), host.static, host.cert)
    assert session.link.ask(session.end.hello) == session.welcome
    for at in (8, 60, len(session.finish) - 1):
        forged = bytearray(session.finish)
        forged[at] ^= 1
        session.link.send(forged)
    assert session.state() == State.OK


def test_replayed_handshake_does_not_restart_a_session(session):
    first = poll(session)
    assert len(session.answers_to(first)) == 1
    assert session.answers_to(session.end.hello, session.finish, first) == []


def test_malformed_hellos_get_no_answer(host, token, session):
    link, hello = Link(token.port), wire.HostEnd(host.static, host.cert).hello
    zero_key = hello[:8] + bytes(32) + hello[40:]
    link.send(b"", hello[:-1], hello + b"\0", b"\2" + hello[1:], hello[:-1] + b"\1", zero_key)
    link.send(hello[:2] + b"\1" + hello[3:], hello + bytes(2000))
    session.state()
    assert list(link.arrivals()) == []
    assert link.ask(hello)


def test_certificates_that_are_not_the_hosts_are_refused(domain, host, token, session):
    ours, now = wire.Domain(domain.secrets()[0]), int(time.time())
    for cert in (
        wire.Domain().certify(wire.HOST, host.key),
        ours.certify(wire.TOKEN, host.key),
        ours.certify(wire.HOST, wire.key_pair().public.data),
        ours.certify(wire.HOST, host.key, dates=(0, now - 1)),
        ours.certify(wire.HOST, host.key, dates=(now + 86400, wire.FOREVER)),
    ):
        refused = Session(Link(token.port), host.static, cert)
        assert wire.parse_poll(refused.done(Service.POLL)) == (State.BAD_CERT, {})
        assert refused.ask(Service.LIST_KEKS) == (Status.NO_LEASE, b"")
    good = ours.certify(wire.HOST, host.key)
    assert Session(Link(token.port), host.static, good).state() == State.OK


def test_a_stolen_certificate_is_no_use_without_its_key(host, token):
    assert Session(Link(token.port), wire.key_pair(), host.cert).state() == State.BAD_CERT


def test_each_counter_is_taken_once_and_only_within_the_window(session):
    def listing(slot):
        frame = replace(session.end.request(Service.LIST_KEKS)[0], slot=slot)
        return session.end.seal(frame)

    too_old, oldest = listing(1), listing(2)
    session.end.counter += 62
    newest = listing(3)
    frames = session.answers_to(newest, too_old, oldest, oldest, newest)
    assert [frame.slot for frame in frames] == [3, 2]


def test_forged_datagrams_are_dropped_and_use_up_no_counter(session):
    real = poll(session)
    forged = [real[:at] + bytes([real[at] ^ 1]) + real[at + 1 :] for at in range(len(real))]
    cut = [real[:at] for at in range(len(real))]
    assert [frame.status for frame in session.answers_to(*forged, *cut, real)] == [Status.OK]


def test_malformed_frames_are_dropped(session):
    (good,) = session.end.request(Service.LIST_KEKS)
    bad = [
        replace(good, **change)
        for change in (
            {"slot": 0},
            {"slot": 8},
            {"id": 0},
            {"status": 1},
            {"index": 1},
            {"length": 1},
            {"fragment": b"x"},
            {"service": Service.POLL},
            {"length": 65537, "fragment": bytes(wire.FRAGMENT)},
            {"length": 65536, "index": 56, "fragment": bytes(wire.FRAGMENT)},
        )
    ]
    assert session.answers_to(*map(session.end.seal, bad)) == []
    assert len(session.answers_to(session.end.seal(good))) == 1
    assert session.ask(77) == (Status.UNKNOWN, b"")


def test_fragments_may_be_lost_and_reordered(domain, session, kek):
    descriptor = session.done(Service.MAKE_SET, kek)
    secret, keys = keksets.set_key(descriptor, domain.keks()), [os.urandom(32) for _ in range(128)]
    body = descriptor + b"".join(keksets.wrap(secret, key) for key in keys)
    first, *others = session.end.request(Service.UNWRAP, body)

    assert session.answers_to(*map(session.end.seal, reversed(others[:-1]))) == []
    (pending,) = session.answers_to(session.end.seal(others[-1]))
    assert (pending.status, pending.have) == (Status.PENDING, 0b11110)
    reply = session.answers_to(session.end.seal(first))
    assert b"".join(frame.fragment for frame in reply) == b"".join(b"\1" + key for key in keys)


def test_a_request_is_served_once_and_only_missing_fragments_are_sent_again(session, kek):
    descriptor = session.done(Service.MAKE_SET, kek)
    (request,) = session.end.request(Service.FRESH, descriptor + bytes([128]))
    reply = session.answers_to(session.end.seal(request))
    again = session.answers_to(session.end.seal(replace(request, have=0xFF & ~0b100100)))
    assert len(reply) == 8 and again == [reply[2], reply[5]]

    session.done(Service.LIST_KEKS)
    assert session.answers_to(session.end.seal(request)) == []


@pytest.mark.parametrize("address", ["127.0.0.1", "127.0.0.2", "::1"])
def test_only_a_hop_limit_of_255_is_answered(host, token, session, address):
    try:
        near = Link(token.port, address)
    except OSError:
        pytest.skip("loopback has no IPv6 here, but has in the guest")
    far, hello = Link(token.port, address, hops=254), wire.HostEnd(host.static, host.cert).hello
    far.send(hello)
    assert near.ask(hello)
    assert list(far.arrivals()) == []


def test_a_stranger_with_a_live_sessions_number_does_not_displace_it(token, session):
    key = wire.key_pair()
    cert = wire.Domain().certify(wire.HOST, key.public.data)
    assert Session(Link(token.port), key, cert, session.end.number).state() == State.BAD_CERT
    assert session.state() == State.OK


def test_strangers_cannot_fill_the_table_of_sessions(host, token, session):
    foreign = wire.Domain()
    for _ in range(40):
        key = wire.key_pair()
        stranger = Session(Link(token.port), key, foreign.certify(wire.HOST, key.public.data))
        assert stranger.state() == State.BAD_CERT
    assert session.state() == State.OK
    assert host.connect(token).state() == State.OK


def test_one_host_cannot_crowd_out_another(domain, host, token, session):
    greedy = Host(domain, "greedy")
    greedy.pair(token)
    latest = [greedy.connect(token) for _ in range(40)][-2:]
    assert [each.state() for each in (session, *latest)] == [State.OK] * 3


def test_floods_cost_no_memory_and_end_no_session(host, token, session):
    def memory():
        return re.findall(r"VmData:\s+(\d+)", Path(f"/proc/{token.pid}/status").read_text())

    dice, before, link = random.Random(4), memory(), Link(token.port)
    started, welcomes = time.monotonic(), 0
    sizes = {1: 288, 3: 256, 4: 100, 0x80: 108, 0x82: 256, 0x84: 1040}
    for _ in range(100):
        for _ in range(50):
            link.send(wire.HEADER.pack(1, 1, dice.randbytes(4)) + dice.randbytes(32) + bytes(248))
            kind, size = dice.choice(list(sizes.items()))
            link.send(wire.HEADER.pack(1, kind, session.end.number) + dice.randbytes(size - 8))
        assert session.state() == State.OK
        welcomes += sum(answer[1] == wire.WELCOME for answer in link.arrivals())
    assert 0 < welcomes <= 12 + 10 * (time.monotonic() - started)
    assert memory() == before
    assert host.connect(token).state() == State.OK
