# SPDX-License-Identifier: GPL-2.0-or-later
"""Many handshakes, users and connections."""

import errno
import os
import re
import select
import socket
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from support import netauth_ioctl as na
from support.ncr_ioctl import as_user
from support.netauth_world import ALICE, BOB, PORT, SERVER, STAFF, become, events, outcome, soon


@pytest.mark.parametrize("count", [300, pytest.param(1000, marks=pytest.mark.full)])
def test_stalled_handshakes_lock_out_neither_another_host_nor_their_own(world, count):
    world.listen()
    patient = world.handshake(BOB)
    poll = select.epoll()
    world.callback(poll.close)
    with world.other:
        for _ in range(count):
            sock = world.enter_context(socket.socket())
            sock.connect((SERVER, PORT))
            poll.register(sock, 0)
    soon(lambda: len(poll.poll(0)) == count - 256)
    soon(lambda: world.count("sockets") == 256 + 1)
    assert patient.ask(patient.signed())[5] == 5
    world.connect(ALICE)
    world.connect(ALICE, host=world.other)


def test_a_reload_under_load_drops_nothing_that_stays_allowed(world):
    def reload():
        while not done.is_set():
            world.server.control.load(policies[len(loads) % 2], register=False)
            loads.append(1)

    def use():
        for _ in range(25):
            with world.client.control.socket(na.CLIENT, ncr_fd=world.ncr.fd, key=key) as conn:
                conn.connect((SERVER, PORT))
                conn.sendall(b"who")
                assert conn.recv(99).startswith(b"%d %d" % (ALICE, worker.pid))

    def use_from_client():
        with world.client:
            become(ALICE)
            use()
            os._exit(7)

    world.server.load(reauth_ms=100)
    lasting, worker = world.served(world.listen(), ALICE)
    policy, key = world.server.policy, world.keys[ALICE]
    policies = [policy, na.Policy(**vars(policy) | {"users": [world.accounts[ALICE]]})]
    kept = world.ncr.fd, world.client.fd, world.client.control.fd
    user = world.child(use_from_client, *kept, uid=0)
    done, loads = threading.Event(), []
    with world.server:
        thread = threading.Thread(target=reload)
        thread.start()
    status = user.wait()
    done.set()
    thread.join()
    assert (status, world.count("cut"), world.count("refused")) == (7, 0, 0)
    assert len(loads) > 1
    assert world.ask(lasting, ALICE) == (ALICE, worker.pid)


@pytest.mark.full
def test_one_users_unaccepted_connections_are_capped(world):
    world.server.load(services=[(PORT, na.LOOPBACK)])
    listener = world.listen()
    for _ in range(1024):
        world.connect(ALICE, "127.0.0.1", world.server)
    assert outcome(world.connect, ALICE) == errno.EKEYREJECTED
    world.connect(BOB)
    assert events(listener)


def slab_objects():
    """How many objects each cache has in use. Shrinking empties the per-CPU lists first."""
    for cache in Path("/sys/kernel/slab").iterdir():
        if not cache.is_symlink():
            (cache / "shrink").write_text("1")
    rows = re.findall(r"^(\S+) +(\d+) +\d+ +\d+ ", Path("/proc/slabinfo").read_text(), re.M)
    return {name: int(count) for name, count in rows}


@pytest.mark.full
def test_100_users_and_10000_connections_leave_nothing_behind(world):
    def growth():
        now = slab_objects()
        return {name: now[name] - was for name, was in before.items() if now[name] > was + 900}

    def connect(uid):
        conn = control.socket(na.CLIENT, ncr_fd=world.ncr.fd, key=world.keys[uid])
        conn.connect(("127.0.0.1", PORT))
        conn.sendall(b"who")
        return conn

    def answer(queue):
        while True:
            with na.accept_by_user(queue) as conn, suppress(ConnectionError):
                conn.sendall(b"%d %s" % (os.getuid(), conn.recv(9)))

    users, control = range(5000, 5100), world.server.control
    for uid in users:
        world.enrol(uid, STAFF)
    world.server.load(users=list(world.accounts.values()), services=[(PORT, na.LOOPBACK)])
    with world.server:
        Path("/proc/sys/net/ipv4/tcp_max_tw_buckets").write_text("0")
    listener = world.listen()
    descriptors, before = len(os.listdir("/proc/self/fd")), slab_objects()

    with world.server, as_user(users[0]):
        held = [connect(users[0]) for _ in range(1000)]
    assert growth()  # The control: what is left behind does show.
    for conn in held:
        conn.close()

    workers = []
    with world.server:
        for uid in users:
            with as_user(uid):
                connect(uid).close()
            workers.append(world.worker(listener, lambda queue: outcome(answer, queue)))
            with as_user(uid):
                for _ in range(100):
                    with connect(uid) as conn:
                        assert events(conn)
                        assert conn.recv(99) == b"%d who" % uid
    assert (world.count("signed"), world.count("fast")) == (100, 11_000)

    world.server.load(users=[], services=[(PORT, 0)])
    for worker in workers:
        worker.close()
    listener.close()
    soon(world.server.is_idle)
    assert len(os.listdir("/proc/self/fd")) == descriptors - 1
    for _ in range(10):
        if not (left := growth()):
            break
    assert not left
