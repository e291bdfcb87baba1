# SPDX-License-Identifier: GPL-2.0-or-later
"""What one user or one host can make the module keep."""

import base64
import errno
import fcntl
import os
import re
import select
import socket
import subprocess
import termios
import time
from pathlib import Path

import pytest

from support import netauth_ioctl as na
from support.memory_cap import GROUPS, charged_share, memory_cap
from support.ncr_ioctl import as_user, refused
from support.netauth_world import ALICE, BOB, PORT, SERVER, SERVICE, STAFF, become, outcome, soon


def denied_bind():
    with socket.socket() as sock, refused(errno.EACCES):
        sock.bind(("127.0.0.1", 7100))


@pytest.fixture
def denying(host):
    host.load(na.Policy([na.deny(na.Right.BIND_TCP, port=7100)]))


def test_a_process_cannot_add_a_field_by_its_name(audit, denying):
    comm, odd = Path("/proc/self/comm"), '" res=1\n\x1b[2J'
    before = comm.read_text().rstrip("\n")
    comm.write_text(odd)
    try:
        denied_bind()
    finally:
        comm.write_text(before)
    record = audit(op="deny", port=7100)
    assert (record["comm"], record["res"]) == (odd.encode().hex(), "0")


@pytest.mark.full
def test_a_flood_of_denials_is_counted(audit, denying):
    """An interval may end during any one flood, on a slow machine."""

    def leaves_some_out():
        for _ in range(300):
            denied_bind()
        time.sleep(5.1)
        with as_user(BOB):
            denied_bind()
        return 0 < int(audit(op="deny", uid=BOB)["suppressed"]) <= 201

    assert any(leaves_some_out() for _ in range(10))


@pytest.mark.full
def test_the_largest_tables(host):
    annex = bytes(range(256)) * (1 << 16)
    hosts = [(b"k" * 32, f"10.0.{number >> 8}.{number & 255}") for number in range(50_001)]
    with memory_cap(128):
        host.load(na.Policy(annex=annex, hosts=hosts[1:]))
        for more in {"annex": annex + b"x"}, {"hosts": hosts}:
            with refused(errno.E2BIG):
                host.load(**more)
    assert host.status.hosts == 50_000


@pytest.mark.full
def test_the_cgroup_pays_for_a_clients_sockets(world):
    assert charged_share(lambda: [world.socket(ALICE) for _ in range(600)]) > 0.1


def test_a_workers_cgroup_pays_for_its_connections_until_they_close(world):
    group = GROUPS / "worker"

    def charged():
        return int(re.findall(r"^sock (\d+)", (group / "memory.stat").read_text(), re.M)[0])

    def work(queue):
        """The statistics lag behind, so it waits for them."""
        with na.accept_by_user(queue) as conn:
            soon(lambda: charged() >= 10_000)
            conn.setblocking(False)
            sent = conn.send(bytes(1 << 22))
            soon(lambda: charged() >= 10_000 + sent / 2)
        return sent

    def start():
        (group / "cgroup.procs").write_text("0")
        become(SERVICE)
        return work(na.set_net_user(reservation))

    (GROUPS / "cgroup.subtree_control").write_text("+memory")
    group.mkdir()
    listener = world.listen()
    conn = world.socket(ALICE)
    with as_user(ALICE):
        conn.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        conn.connect((SERVER, PORT))
        conn.sendall(bytes(10_000))
        soon(lambda: fcntl.ioctl(conn, termios.TIOCOUTQ, bytes(4)) == bytes(4))
    reservation, _ = world.reserve(listener)
    worker = world.child(start, reservation, uid=0)
    os.close(reservation)
    assert worker.result() > 20_000
    conn.close()
    soon(lambda: charged() == 0)
    group.rmdir()


@pytest.mark.full
def test_a_users_sessions_and_tickets(world):
    """Alice has many keys, which the server takes for those of several accounts."""

    def connect(key):
        world.keys[ALICE] = key
        return outcome(lambda: world.connect(ALICE, "127.0.0.1", world.server).close())

    keys, accounts = [], [world.accounts[BOB]]
    for uid in [5000] * 65 + [5001 + number // 64 for number in range(961)]:
        world.enrol(ALICE)
        keys.append(world.keys[ALICE])
        accounts.append(na.Account(world.accounts[ALICE].key, uid, (STAFF,)))
    world.server.load(users=accounts, services=[(PORT, na.LOOPBACK)])
    world.listen()
    with memory_cap(64):
        results = list(map(connect, keys))
    assert results == [0] * 64 + [errno.EKEYREJECTED] + [0] * 960 + [errno.EDQUOT]
    world.connect(BOB, "127.0.0.1", world.server)


@pytest.mark.full
def test_many_hosts_together_cannot_stall_more_handshakes_than_a_listener_takes(world):
    def allow(*networks):
        peer = base64.b64encode(world.other.key).decode()
        with world.server:
            allowed = ",".join([*world.other.networks(), *networks])
            subprocess.run(["wg", "set", "wg0", "peer", peer, "allowed-ips", allowed], check=True)

    addresses = [f"10.77.0.{100 + number}" for number in range(17)]
    allow(*addresses)
    world.callback(allow)
    world.other.ip(*(f"addr add {address} dev wg0" for address in addresses))
    world.callback(world.other.ip, *(f"addr del {address}/32 dev wg0" for address in addresses))
    more = [(address.encode(), address) for address in addresses]
    world.server.load(hosts=[*world.server.policy.hosts, *more])
    world.listen()
    patient, reset = world.handshake(BOB), select.epoll()
    world.callback(reset.close)
    with world.other:
        for address in addresses * 242:
            sock = world.enter_context(socket.socket())
            sock.bind((address, 0))
            sock.connect((SERVER, PORT))
            reset.register(sock, 0)
    soon(lambda: len(reset.poll(0)) == 1 + 17 * 242 - 4096)
    soon(lambda: world.count("sockets") == 4096)
    assert patient.ask(patient.signed())[5] == 5
