# SPDX-License-Identifier: GPL-2.0-or-later
"""How long a user stays authenticated, and what ends with that."""

import errno
import os
import signal
import time

import pytest

from support import netauth_ioctl as na
from support.mock_token import MockToken, remove_all
from support.ncr_ioctl import N, as_user, setting
from support.netauth_ioctl import Right, deny
from support.netauth_world import ALICE, BOB, PORT, SERVER, STAFF, events, outcome, soon


def test_a_connection_is_kept_alive_by_fresh_signatures(world, audit):
    world.server.load(reauth_ms=100)
    conn, worker = world.served(world.listen(), ALICE)
    texts = {audit(op="renew", acct_uid=ALICE)["text"] for _ in range(3)}
    assert len(texts) == 3
    assert world.ask(conn, ALICE) == (ALICE, worker.pid)


@pytest.mark.full
def test_renewals_carry_a_session_past_its_first_deadline(world):
    world.server.load(reauth_ms=200, grace_ms=8000)
    conn, worker = world.served(world.listen(), ALICE)
    time.sleep(10)
    assert world.ask(conn, ALICE) == (ALICE, worker.pid)


def test_renewal_outlives_the_listener_that_began_the_session(world):
    def keep_one(queue):
        with na.accept_by_user(queue) as conn:
            conn.send(b"!")
            return conn.recv(9)

    world.server.load(reauth_ms=100, grace_ms=20_000)
    listener, conn = world.listen(), world.connect(ALICE)
    worker = world.worker(listener, keep_one)
    assert events(conn)
    listener.close()
    world.listen()
    renewed = world.count("renewed")
    soon(lambda: world.count("renewed") > renewed)
    with as_user(ALICE):
        conn.send(b"still")
    assert worker.result() == b"still"


def without(world, uid):
    return [account for account in world.accounts.values() if account.uid != uid]


CHANGES = {
    "revoked": lambda w: {"users": without(w, ALICE)},
    "expired": lambda w: {"users": [*without(w, ALICE), w.accounts[ALICE]._replace(expires=1)]},
    "left the group": lambda w: {
        "users": [*without(w, ALICE), w.accounts[ALICE]._replace(groups=[])]
    },
    "key given away": lambda w: {"users": [*without(w, ALICE), w.accounts[ALICE]._replace(uid=9)]},
    "denied": lambda w: {"rules": [deny(Right.LOGIN, uid=ALICE), *w.server.policy.rules]},
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_user_whom_the_new_policy_refuses_loses_connections_and_workers(world, change):
    listener = world.listen()
    conn, worker = world.served(listener, ALICE)
    bystander = world.connect(BOB)
    world.server.load(**change(world))
    assert (world.count("cut"), world.count("sessions")) == (1, 1)
    assert worker.wait() == -signal.SIGKILL
    assert world.error_of(conn, ALICE) == errno.ECONNRESET
    assert not events(bystander, 0)


def test_a_revoked_host_loses_its_connections_and_the_users_others_stay(world):
    listener = world.listen()
    conn, worker = world.served(listener, ALICE)
    elsewhere = world.connect(ALICE, host=world.other)
    world.server.load(hosts=[(world.other.key, "10.77.0.3")])
    assert world.error_of(conn, ALICE) == errno.ECONNRESET
    assert world.ask(elsewhere, ALICE) == (ALICE, worker.pid)


def test_a_workers_descendants_are_stopped_even_as_daemons(world):
    def daemonize(queue):
        if not os.fork():
            os.setsid()
            os.write(into, b"!")
            os.execv("/bin/sleep", ["sleep", "9999"])

    out, into = os.pipe2(0)
    world.callback(os.close, out)
    listener = world.listen()
    world.connect(ALICE)
    world.worker(listener, daemonize, into).result()
    os.close(into)
    assert os.read(out, 1) == b"!"
    assert not events(out, 0.1)
    world.server.load(users=[])
    assert events(out)
    assert os.read(out, 1) == b""


def test_the_clients_policy_cuts_too(world):
    listener = world.listen()
    (conn, _), bystander = world.served(listener, ALICE), world.connect(BOB)
    world.client.load(rules=[deny(Right.AUTHENTICATE, uid=ALICE), *world.client.policy.rules])
    assert world.error_of(conn, ALICE) == errno.ECONNABORTED
    assert not events(bystander, 0)


def test_a_client_that_stops_signing_is_cut_off_and_a_mac_does_not_help(world, audit):
    listener, shake = world.listen(), world.handshake(ALICE)
    shake.ask(shake.signed())
    worker = world.worker(listener)
    assert world.ask(shake.sock, 0) == (ALICE, worker.pid)

    world.server.load(reauth_ms=100, grace_ms=400)
    last = world.handshake(ALICE)
    secret = last.agreed(last.ask(last.signed()))
    while not events(shake.sock, 0.05):
        fast = world.handshake(ALICE)
        outcome(fast.ask, fast.fast(last.share, secret))
    assert world.error_of(shake.sock, 0) == errno.ECONNRESET
    assert worker.wait() == -signal.SIGKILL
    assert audit(op="cut", acct_uid=ALICE)["reason"] == "lapsed"


def test_an_idle_user_is_forgotten_by_both_ends(world):
    world.server.load(reauth_ms=100, grace_ms=100)
    world.listen()
    outcome(lambda: world.connect(ALICE).close())
    assert world.count("signed") == 1
    soon(lambda: (world.count("sessions"), world.count("queues")) == (0, 0))
    soon(world.client.is_idle)


@pytest.mark.full
def test_an_account_expires_during_a_session(world):
    conn, worker = world.served(world.listen(), ALICE)
    world.server.load(users=[world.accounts[ALICE]._replace(expires=int(time.time()) + 2)])
    assert worker.wait() == -signal.SIGKILL
    assert world.error_of(conn, ALICE) == errno.ECONNRESET
    assert outcome(world.connect, ALICE) == errno.EKEYREJECTED


@pytest.fixture
def token(world):
    """Alice's key is gated by it."""
    with setting("token_second_ms", 3000), MockToken(world.ncr, ALICE).running() as mock:
        mock.come_back()
        world.enrol(ALICE, STAFF, gate=N.GATE_TOKEN)
        world.server.load(users=list(world.accounts.values()))
        yield mock
    remove_all(world.ncr)


def test_the_fast_paths_secret_is_wiped_when_the_token_leaves(world, token):
    world.listen()
    world.connect(ALICE)
    world.connect(ALICE)
    early = world.socket(ALICE)
    assert (world.count("signed"), world.count("fast")) == (1, 1)
    token.leave()
    assert outcome(world.socket, ALICE) == errno.EKEYEXPIRED
    token.come_back()
    world.connect(ALICE)
    assert (world.count("signed"), world.count("fast")) == (2, 1)
    token.leave()
    with as_user(ALICE):
        assert early.connect_ex((SERVER, PORT)) == errno.EKEYEXPIRED


@pytest.mark.full
def test_a_departed_token_ends_connections_and_workers(world, token, audit):
    world.server.load(reauth_ms=200, grace_ms=8000)
    conn, worker = world.served(world.listen(), ALICE)
    audit(op="renew", acct_uid=ALICE)
    token.leave()
    assert audit(op="cut", acct_uid=ALICE)["reason"] == "token-away"
    assert world.error_of(conn, ALICE) == errno.ECONNABORTED
    assert worker.wait() == -signal.SIGKILL
