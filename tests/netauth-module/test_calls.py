# SPDX-License-Identifier: GPL-2.0-or-later
"""The four calls, when all goes well and when a worker dies."""

import errno
import os
import select
import signal
import socket

import pytest

from support import netauth_ioctl as na
from support.ncr_ioctl import as_user, refused
from support.netauth_world import (
    ALICE,
    BOB,
    CAROL,
    PORT,
    SERVER,
    SERVER6,
    SERVICE,
    echo,
    events,
    outcome,
    soon,
)
from support.tracing import traced


@pytest.mark.parametrize(
    ("where", "to"), [("0.0.0.0", SERVER), ("::", SERVER6), ("::", f"::ffff:{SERVER}")]
)
def test_a_service_runs_as_its_caller(world, where, to):
    listener = world.listen(where=where)
    conn = world.connect(ALICE, to)
    worker = world.worker(listener)
    assert world.ask(conn, ALICE) == (ALICE, worker.pid)


def test_tracepoints_follow_a_login(world):
    listener = world.listen()
    with traced("netauth") as seen:
        world.served(listener, ALICE)
    assert {
        f"netauth_decision: right={na.Right.LOGIN:d} uid={ALICE} port={PORT} allowed=1",
        f"netauth_server_handshake: port={PORT} renewal=0 err=0",
        f"netauth_client_handshake: uid={ALICE} err=0",
        f"netauth_set_user: uid={ALICE} port={PORT}",
    } <= set(seen)


def test_later_connections_go_to_the_same_worker_by_the_fast_path(world):
    listener = world.listen(na.NONBLOCK)
    workers = {uid: world.served(listener, uid)[1] for uid in (ALICE, BOB)}
    for uid in ALICE, BOB, ALICE:
        assert world.ask(world.connect(uid), uid) == (uid, workers[uid].pid)
    assert (world.count("signed"), world.count("fast")) == (2, 3)
    assert world.ask(world.connect(ALICE, host=world.other), ALICE) == (ALICE, workers[ALICE].pid)
    with as_user(SERVICE), refused(errno.EAGAIN):
        na.pre_accept(listener)


def test_a_reserved_user_is_not_offered_again_until_the_reservation_is_closed(world):
    listener = world.listen()
    assert events(listener, 0) == 0
    world.connect(ALICE)
    reservation, uid = world.reserve(listener)
    assert uid == ALICE
    world.connect(ALICE)
    assert events(listener, 0.1) == 0
    os.close(reservation)
    assert events(listener, 0) == select.POLLIN


def test_a_worker_for_each_connection(world):
    def answer_one(queue):
        with na.accept_by_user(queue) as conn:
            conn.sendall(b"%d %d %s" % (os.getuid(), os.getpid(), conn.recv(9)))
        return events(queue, 0), outcome(na.accept_by_user, queue)

    listener = world.listen(na.PER_CONNECTION)
    conns = [world.connect(ALICE), world.connect(ALICE)]
    workers = [world.worker(listener, answer_one) for _ in conns]
    assert {world.ask(conn, ALICE) for conn in conns} == {(ALICE, w.pid) for w in workers}
    assert [w.result() for w in workers] == [(select.POLLHUP, errno.ESHUTDOWN)] * 2


def test_preforked_workers_wait_for_a_user_each(world):
    listener = world.listen()
    pool = [
        world.child(lambda: echo(na.set_net_user(na.pre_accept(listener)[0])), listener)
        for _ in range(2)
    ]
    answers = dict(world.ask(world.connect(uid), uid) for uid in (ALICE, BOB))
    assert (set(answers), set(answers.values())) == ({ALICE, BOB}, {w.pid for w in pool})


@pytest.mark.parametrize(("uid", "error"), [(ALICE, 0), (CAROL, errno.EKEYREJECTED)])
def test_connecting_without_blocking(world, uid, error):
    world.listen()
    conn = world.socket(uid, flags=na.NONBLOCK)
    with as_user(uid):
        assert conn.connect_ex((SERVER, PORT)) == errno.EINPROGRESS
        assert events(conn, wanted=select.POLLOUT) & select.POLLOUT
        assert conn.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR) == error
        assert conn.connect_ex((SERVER, PORT)) == error
        assert conn.connect_ex((SERVER, PORT)) == (error or errno.EISCONN)
        assert outcome(conn.send, b"x") == (error and errno.ENOTCONN)


def test_many_first_connections_at_once_agree_on_one_secret(world):
    world.listen()
    conns = [world.socket(ALICE, flags=na.NONBLOCK) for _ in range(8)]
    with as_user(ALICE):
        for conn in conns:
            assert conn.connect_ex((SERVER, PORT)) == errno.EINPROGRESS
        for conn in conns:
            assert events(conn, wanted=select.POLLOUT) == select.POLLOUT
    signed = world.count("signed")
    world.connect(ALICE)
    assert (world.count("signed"), world.count("sessions")) == (signed, 1)


def test_accepting_without_blocking(world):
    def accept_all(queue):
        os.set_blocking(queue, False)
        ready, conn = events(queue, 0), na.accept_by_user(queue, na.NONBLOCK)
        return ready, outcome(conn.recv, 1), events(queue, 0), outcome(na.accept_by_user, queue)

    listener = world.listen()
    world.connect(ALICE)
    result = world.worker(listener, accept_all).result()
    assert result == (select.POLLIN, errno.EAGAIN, 0, errno.EAGAIN)


def test_a_signal_interrupts_pre_accept(world):
    def wait():
        signal.signal(signal.SIGALRM, lambda *_: None)
        signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
        return outcome(na.pre_accept, listener)

    listener = world.listen()
    assert world.child(wait, listener).result() == errno.EINTR


@pytest.mark.parametrize("changes_user", [False, True])
def test_a_worker_that_dies_strands_no_one(world, changes_user):
    def die():
        if changes_user:
            na.set_net_user(reservation)
        os.kill(os.getpid(), signal.SIGKILL)

    listener = world.listen()
    conn = world.connect(ALICE)
    reservation, _ = world.reserve(listener)
    assert world.child(die, reservation).wait() == -signal.SIGKILL
    if not changes_user:  # A copy of a used reservation holds nothing.
        os.close(reservation)
    worker = world.worker(listener)
    assert world.ask(conn, ALICE) == (ALICE, worker.pid)
    if changes_user:
        os.close(reservation)


def test_a_connection_that_no_worker_takes_is_reset_in_the_end(world):
    listener = world.listen()
    conn = world.connect(ALICE)
    for _ in range(3):
        os.close(world.reserve(listener)[0])
    assert world.error_of(conn, ALICE) == errno.ECONNRESET
    assert events(listener, 0) == 0
    world.served(listener, ALICE)


def test_closing_the_listener_ends_its_queues_and_resets_what_waits(world):
    listener = world.listen()
    _, worker = world.served(listener, ALICE)
    waiting, stalled = world.connect(BOB), world.handshake(BOB)
    reservation, _ = world.reserve(listener)
    listener.close()
    with refused(errno.ESHUTDOWN):
        worker.result()
    with as_user(SERVICE), refused(errno.ESHUTDOWN):
        na.set_net_user(reservation)
    os.close(reservation)
    assert world.error_of(waiting, BOB) == world.error_of(stalled.sock, 0) == errno.ECONNRESET
    soon(lambda: world.count("sockets") == 0)
    with refused(errno.ECONNREFUSED):
        world.connect(ALICE)
