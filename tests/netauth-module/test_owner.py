# SPDX-License-Identifier: GPL-2.0-or-later
"""A connection is its user's, whoever has the descriptor."""

import ctypes
import errno
import os
import socket
import struct
import subprocess
from contextlib import closing

import pytest

from support import netauth_ioctl as na
from support.ncr_ioctl import address, as_user, libc, refused
from support.netauth_world import (
    ALICE,
    BOB,
    PORT,
    SERVER,
    SERVICE,
    checked,
    events,
    outcome,
    syscall,
)
from support.processor import SYS_BPF
from support.uring import RECV, Ring


def splice(source, target):
    """Through a pipe, which stands for the end that is None."""
    out, into = os.pipe()
    try:
        os.write(into, b"x")
        os.splice(source or out, target or into, 1)
    finally:
        os.close(out)
        os.close(into)


def receive_zero_copy(conn):
    request, size = ctypes.create_string_buffer(64), ctypes.c_int(64)
    copied = ctypes.create_string_buffer(100)
    struct.pack_into("Qi", request, 24, address(copied), 100)
    checked(libc.getsockopt(conn.fileno(), socket.SOL_TCP, 35, request, ctypes.byref(size)))
    assert copied.value


def receive_by_io_uring(conn):
    byte = ctypes.create_string_buffer(1)
    with closing(Ring()) as ring:
        if (result := ring.run(RECV, conn.fileno(), address(byte), 1)) < 0:
            raise OSError(-result, "")


USES = {
    "recv": lambda conn: conn.recv(1),
    "read": lambda conn: os.read(conn.fileno(), 1),
    "splice from": lambda conn: splice(conn.fileno(), None),
    "io_uring": receive_by_io_uring,
    "zero copy": receive_zero_copy,
    "send": lambda conn: conn.send(b"x"),
    "write": lambda conn: os.write(conn.fileno(), b"x"),
    "splice to": lambda conn: splice(None, conn.fileno()),
    "setsockopt": lambda conn: conn.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 9999),
    "shutdown": lambda conn: conn.shutdown(socket.SHUT_WR),
}


def check_every_use(conn):
    """It has bytes waiting."""
    assert events(conn)
    for uid, error in (BOB, errno.EACCES), (0, errno.EACCES), (ALICE, 0):
        with as_user(uid):
            assert {name: outcome(use, conn) for name, use in USES.items()} == dict.fromkeys(
                USES, error
            )


def test_only_the_user_can_use_the_clients_end(world):
    conn, _ = world.served(world.listen(), ALICE)
    with as_user(ALICE):
        conn.send(b"some bytes")
    check_every_use(conn)


def test_only_the_user_can_receive_or_use_the_servers_end_or_its_queue(world):
    def hand_over(queue):
        conn = na.accept_by_user(queue)
        for _ in range(3):
            socket.send_fds(theirs, [b"x"], [queue, conn.fileno()])

    def receive(uid):
        assert events(ours)
        with as_user(uid):
            fds = socket.recv_fds(ours, 1, 2)[1]
        for fd in fds:
            world.callback(os.close, fd)
        return fds

    ours, theirs = map(world.enter_context, socket.socketpair())
    listener, client = world.listen(), world.connect(ALICE)
    with as_user(ALICE):
        client.send(b"some bytes")
    world.worker(listener, hand_over, theirs).result()
    assert (len(receive(BOB)), len(receive(0))) == (1, 1)
    queue, fd = receive(ALICE)
    with socket.socket(fileno=os.dup(fd)) as conn:
        assert os.fstat(fd).st_uid == ALICE
        check_every_use(conn)

    world.connect(ALICE)
    with refused(errno.EACCES):
        na.accept_by_user(queue)
    with as_user(ALICE):
        na.accept_by_user(queue).close()


def test_root_cannot_fetch_a_connection_by_pidfd(world):
    conn = world.socket(ALICE)
    me = os.pidfd_open(os.getpid())
    world.callback(os.close, me)
    assert outcome(syscall, 438, me, conn.fileno(), 0) == errno.EACCES
    with as_user(ALICE):
        os.close(syscall(438, me, conn.fileno(), 0))


def test_a_socket_is_useless_before_its_handshake_and_cannot_be_made_ordinary(world):
    world.listen()
    conn = world.socket(ALICE, "::")
    with as_user(BOB), refused(errno.EACCES):
        conn.connect((f"::ffff:{SERVER}", PORT))
    with as_user(ALICE):
        assert outcome(conn.send, b"x") == outcome(conn.recv, 1) == errno.ENOTCONN
        assert outcome(conn.listen) == outcome(conn.accept) == errno.EOPNOTSUPP
        place = (f"::ffff:{SERVER}", PORT)
        assert outcome(conn.sendto, b"x", socket.MSG_FASTOPEN, place) == errno.EOPNOTSUPP
        conn.connect(place)
        assert outcome(conn.setsockopt, socket.SOL_TCP, 31, b"tls") == errno.EOPNOTSUPP
        assert outcome(conn.setsockopt, 41, 1, socket.AF_INET) == errno.EOPNOTSUPP  # ADDRFORM
        assert outcome(checked, libc.connect(conn.fileno(), bytes(16), 16)) == errno.EISCONN


def test_a_low_water_mark_cannot_stall_the_handshake(world):
    def mark(sock):
        return outcome(sock.setsockopt, socket.SOL_SOCKET, socket.SO_RCVLOWAT, 1000)

    listener, conn = world.listen(), world.socket(ALICE)
    with as_user(SERVICE):
        assert mark(listener) == errno.EOPNOTSUPP
    with as_user(ALICE):
        assert mark(conn) == errno.ENOTCONN
        conn.connect((SERVER, PORT))
        assert mark(conn) == 0
        assert conn.getsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT) == 1000


def test_a_listener_is_its_services_and_accepts_nothing_itself(world):
    listener = world.listen(na.NONBLOCK)
    with as_user(BOB):
        assert outcome(na.pre_accept, listener) == outcome(listener.listen) == errno.EACCES
    with as_user(SERVICE):
        assert outcome(listener.accept) == errno.EOPNOTSUPP
        assert outcome(na.pre_accept, listener) == errno.EAGAIN


@pytest.mark.full
def test_kcm_cannot_read_a_connection(world):
    def attach(sock):
        with world.client, socket.socket(41, socket.SOCK_DGRAM) as kcm:
            return outcome(na.ioctl, kcm.fileno(), 0x89E0, struct.pack("ii", sock.fileno(), parser))

    subprocess.run(["modprobe", "kcm"], check=True)
    code, licence = bytes.fromhex("b700000001000000 9500000000000000"), b"GPL"
    load = struct.pack("IIQQ", 1, 2, address(code), address(licence))
    parser = syscall(SYS_BPF, 5, load, len(load))
    world.callback(os.close, parser)
    world.listen()
    assert attach(world.connect(ALICE)) == errno.EALREADY
    assert attach(world.handshake(ALICE).sock) == 0
