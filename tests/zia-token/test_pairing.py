# SPDX-License-Identifier: GPL-2.0-or-later
"""Approving hosts by a short code, and what becomes of bindings."""

import json
import time

import pytest

import peer
from peer import Host, Link, Pairing
from support import token_wire as wire
from support.shell import wait_until
from support.token_wire import Service, State, Status
from support.zia_token import finish, read_until

pytestmark = pytest.mark.host


def open_window(token):
    owner = token.run.start("pair")
    assert read_until(owner, r"zia pair (\S+)")[1] == token.address
    return owner


def hosts(token):
    return {host["name"]: host["state"] for host in json.loads(token.run("hosts", "--json"))}


def test_a_host_is_served_only_after_the_owner_confirms_the_code(domain, token):
    host = Host(domain, "laptop")
    session, pairing, owner = host.connect(token), host.pairing(token), open_window(token)
    code = pairing.code()
    assert read_until(owner, r"host (\S+) show the code (.*)\?").groups() == ("laptop", code)
    assert (pairing.verdict(), session.state()) == (peer.PENDING, State.UNAPPROVED)
    assert session.leases() == {} and session.ask(Service.LIST_KEKS) == (Status.NO_LEASE, b"")

    assert "approved for 90 days" in finish(owner, typed=" Yes\r\n")
    assert (pairing.verdict(), session.state()) == (peer.APPROVED, State.OK)


@pytest.mark.parametrize("typed", ["n\n", "\n", "", "yesterday\n"])
def test_any_other_answer_declines(domain, token, typed):
    host = Host(domain, "laptop")
    pairing, owner = host.pairing(token), open_window(token)
    pairing.code()
    assert "not approved" in finish(owner, 5, typed)
    wait_until(lambda: pairing.verdict() == peer.DECLINED)
    assert host.connect(token).state() == State.UNAPPROVED


def test_the_code_cannot_be_ground(domain, token, session):
    """One offer is answered for each opening, and the host is held to what it offered."""
    host = Host(domain, "thief")
    first, second = host.pairing(token), host.pairing(token)
    second.link.send(second.offer)
    session.state()

    owner = open_window(token)
    identity = first.link.ask(first.offer)
    changed = first.reveal[:8] + bytes(32) + first.reveal[40:]
    second.link.send(second.offer, second.reveal, changed)
    assert first.link.ask(first.offer) == identity
    code = first.code()
    second.link.send(second.offer, second.reveal, changed)
    session.state()
    assert list(second.link.arrivals()) == []
    assert code in finish(owner, 5, "n\n")

    owner = open_window(token)
    list(first.link.arrivals())
    assert first.link.ask(first.offer)[8:40] != identity[8:40]
    first.code()
    finish(owner, 5, "n\n")


def test_the_owner_is_not_asked_about_foreign_expired_or_revoked_hosts(domain, token):
    host, foreign = Host(domain, "laptop"), wire.Domain()
    expired = wire.Domain(domain.secrets()[0]).certify(wire.HOST, bytes(32), dates=(0, 1))
    domain.publish("revoke", "laptop")
    for authority, cert, verdict, message in [
        (foreign.public, foreign.certify(wire.HOST, host.key), peer.FOREIGN, "different domains"),
        (host.authority, foreign.certify(wire.HOST, host.key), peer.FOREIGN, "different domains"),
        (host.authority, expired, peer.OUT_OF_DATE, "out of date"),
        (host.authority, host.cert, peer.REVOKED, "revoked"),
    ]:
        pairing, owner = Pairing(Link(token.port), authority, cert), open_window(token)
        pairing.code()
        assert message in finish(owner, 5)
        assert pairing.verdict() == verdict
    assert hosts(token) == {}


def test_a_name_cannot_carry_terminal_escapes(new_token):
    token, domain = new_token(), wire.Domain()
    cert = domain.certify(wire.HOST, bytes(32), b"\x1b[2Jlaptop")
    owner = open_window(token)
    Pairing(Link(token.port), domain.public, cert).code()
    assert "\x1b" not in finish(owner, 5)


def test_one_pairing_at_a_time(token):
    with open_window(token) as owner:
        assert "another 'zia-token pair'" in token.run("pair", status=4)
        owner.kill()


def test_unbinding_ends_that_hosts_session_alone(domain, token, host, session, kek):
    desk = Host(domain, "desk")
    desk.pair(token)
    assert hosts(token)["desk"] == "bound"
    other = desk.connect(token)
    wait_until(lambda: other.state() == State.OK and hosts(token)["desk"] == "connected")
    (request,) = session.end.request(Service.MAKE_SET, kek)
    assert session.answers_to(session.end.seal(request))[0].status == Status.OK

    token.run("unbind", "laptop")
    assert (session.state(), other.state()) == (State.UNBOUND, State.OK)
    (again,) = session.answers_to(session.end.seal(request))
    assert (again.status, again.fragment) == (Status.NO_LEASE, b"")
    assert "no host 'laptop' is bound" in token.run("unbind", "laptop", status=3)

    token.kill()
    token.unlock()
    assert list(hosts(token)) == ["desk"]
    assert [each.connect(token).state() for each in (host, desk)] == [State.UNAPPROVED, State.OK]


def test_a_binding_expires_and_can_be_renewed(token, host, session):
    (binding,) = json.loads(token.run("hosts", "--json"))
    assert binding["key"] == host.key.hex()
    assert round((binding["expires"] - time.time()) / 86400) == 90
    host.pair(token, "--for=1s")
    wait_until(lambda: session.state() == State.UNBOUND)
    assert hosts(token) == {"laptop": "expired"}
    host.pair(token)
    assert session.state() == State.OK


@pytest.mark.full
def test_a_token_binds_64_hosts(domain, token):
    for number in range(64):
        Host(domain, f"host-{number}").pair(token)
    last = Host(domain, "last")
    with pytest.raises(AssertionError, match="64 hosts are bound; unbind one"):
        last.pair(token)
    token.run("unbind", "host-0")
    last.pair(token)
