# SPDX-License-Identifier: GPL-2.0-or-later
"""Enrolment, and the kernel's handshake against the dissononce package's."""

import errno
import os
import select
import time

import pytest

from support import token_wire as wire
from support.mock_token import MockToken, statuses
from support.ncr_ioctl import N, as_user, refused

pytestmark = pytest.mark.icount

ALICE = 1001


def next_datagram(token):
    select.select([token.relay], [], [])
    return os.read(token.relay, 2048)


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def test_both_ends_agree_on_the_handshake(token):
    status, session = token.status, token.session
    assert status.hash == session.hash
    assert status.name.rstrip(b"\0") == b"mock token"
    assert session.noise.rs.data == token.host_public == status.host_key
    assert session.host_cert == token.enrolment["certificate"]
    assert session.padding == bytes(wire.PADDING)


def test_the_answer_to_a_hello_is_no_longer_than_it(absent):
    with absent.attached():
        hello = next_datagram(absent)
        assert len(hello) == len(*absent.receive(hello)) == 288


def test_a_hello_is_repeated_and_in_time_replaced(absent):
    with absent.attached():
        first, start = next_datagram(absent), time.monotonic()
        repeats = 0
        while (hello := next_datagram(absent)) == first:
            repeats += 1
    assert 4.9 < time.monotonic() - start < 5.3
    assert repeats == 24
    assert hello[4:8] != first[4:8]
    assert hello[8:40] != first[8:40]


def test_no_false_welcome_spoils_the_true_one(absent):
    with absent.attached():
        hello = next_datagram(absent)
        [welcome] = absent.receive(hello)
        stranger = wire.TokenEnd(wire.key_pair(), absent.cert, hello, absent.serve)
        other_version = wire.TokenEnd(absent.static, absent.cert, hello, absent.serve, b"NCR 2")
        false = [stranger.welcome, other_version.welcome, hello, b"", welcome[:-1], welcome + b"\0"]
        false += [welcome[:8] + bytes(32) + welcome[40:]]
        false += [flipped(welcome, at) for at in (0, 1, 2, 4, 8, 40, 87, 88, 287)]
        absent.inject(*false)
        assert (absent.status.dropped, absent.status.hash) == (len(false), bytes(32))

        absent.inject(welcome)
        absent.receive(next_datagram(absent))
        absent.inject(*absent.receive(next_datagram(absent)))
        assert absent.status.state == N.TOKEN_PRESENT


@pytest.mark.parametrize("lost", [wire.HELLO, wire.WELCOME, wire.FINISH])
def test_a_lost_step_is_repeated(absent, lost):
    losses = [lost] * 3

    def lossy(datagram):
        return [] if datagram[1] in losses and losses.pop() else [datagram]

    absent.from_host = absent.to_host = lossy
    with absent.running():
        absent.wait_for(N.TOKEN_PRESENT)
    assert (losses, len(absent.sessions)) == ([], 1)


BAD_CERTS = {
    "foreign": lambda domain, key: wire.Domain().certify(wire.TOKEN, key),
    "a host's": lambda domain, key: domain.certify(wire.HOST, key),
    "another key's": lambda domain, key: domain.certify(wire.TOKEN, os.urandom(32)),
    "expired": lambda domain, key: domain.certify(wire.TOKEN, key, dates=(0, 1)),
    "early": lambda domain, key: domain.certify(wire.TOKEN, key, dates=(2**40, wire.FOREVER)),
    "unended name": lambda domain, key: domain.certify(wire.TOKEN, key, b"x" * 64),
    "version 2": lambda domain, key: domain.sign(
        wire.CERT.pack(b"NCRC", 2, wire.TOKEN, 0, wire.FOREVER, key, b"")
    ),
}


@pytest.mark.parametrize("make", BAD_CERTS.values(), ids=BAD_CERTS)
def test_a_token_with_a_bad_certificate_learns_nothing_of_the_host(absent, make):
    absent.cert = make(absent.domain, absent.static.public.data)
    with absent.running():
        assert absent.wait_for(N.TOKEN_UNTRUSTED).polls == 0
    assert not absent.session.host_cert


def test_a_session_ends_with_the_certificate(absent):
    dates = 0, int(time.time()) + 3
    absent.cert = absent.domain.certify(wire.TOKEN, absent.static.public.data, dates=dates)
    with absent.running():
        absent.wait_for(N.TOKEN_PRESENT)
        absent.wait_for(N.TOKEN_UNTRUSTED)
        # Its last second counts, a poll comes within the next, and then this test must notice.
        assert dates[1] < time.time() < dates[1] + 2.5


def test_attaching_checks_the_caller_the_key_and_the_certificate(ncr, absent):
    domain, public = absent.domain, absent.host_public
    for change, number, reason in [
        ({"key": ncr.generate(N.TYPE_X25519, N.KEY_DERIVE)}, errno.EPERM, "another purpose"),
        ({"certificate": domain.certify(wire.TOKEN, public)}, errno.EKEYREJECTED, "another role"),
        ({"certificate": domain.certify(wire.HOST, bytes(32))}, errno.EKEYREJECTED, "another key"),
        ({"certificate": bytes(184)}, errno.EKEYREJECTED, "not a certificate"),
        ({"certificate": bytes(183)}, errno.EINVAL, "length"),
        ({"domain_key": wire.Domain().public}, errno.EKEYREJECTED, "not signed"),
        ({"peer": bytes(31)}, errno.EINVAL, "32 bytes"),
        ({"owner": 2**32 - 1}, errno.EINVAL, "valid id"),
        ({"owner": None}, errno.ENODATA, "missing"),
    ]:
        with refused(number, reason):
            ncr.call("token_attach", **absent.enrolment | change)
    with as_user(ALICE), refused(errno.EPERM, "administrator"):
        ncr.call("token_attach", **absent.enrolment | {"owner": ALICE})
    assert statuses(ncr) == []
    with absent.attached():
        with refused(errno.EBUSY):
            ncr.call("token_attach", **absent.enrolment)
        with refused(errno.ERANGE):
            os.read(absent.relay, 1231)


def test_an_enrolment_outlives_its_relay_until_it_is_removed(ncr, absent):
    with absent.running():
        number = absent.wait_for(N.TOKEN_PRESENT).token
    assert absent.status.state == N.TOKEN_NO_RELAY
    with absent.running():
        assert absent.wait_for(N.TOKEN_PRESENT).token == number

    with absent.attached():
        with as_user(ALICE), refused(errno.EPERM):
            ncr.call("token_remove", token=number)
        ncr.call("token_remove", token=number)
        assert statuses(ncr) == []
        with refused(errno.ENXIO):
            next_datagram(absent)
        with refused(errno.ENXIO):
            absent.inject(b"late")
    with refused(errno.ENXIO):
        ncr.call("token_remove", token=number)


def test_a_user_sees_only_her_own_tokens(ncr, token):
    with MockToken(ncr, ALICE).running() as hers:
        number, roots = hers.wait_for(N.TOKEN_PRESENT).token, token.status.token
        assert [status.uid for status in statuses(ncr)] == [0, ALICE]
        with as_user(ALICE):
            assert [status.token for status in statuses(ncr)] == [number]
            assert ncr.read("token_list_keks", token=number)[:20] == hers.kek
            with refused(errno.ENXIO):
                ncr.read("token_list_keks", token=roots)
            with refused(errno.EPERM):
                ncr.read("token_attest", token=number, input=b"quote")
