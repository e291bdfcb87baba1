# SPDX-License-Identifier: GPL-2.0-or-later
"""The protocol against a second implementation, bad handshakes, keys, and the tunnel."""

import errno
import os
import socket
import struct

import pytest
from nacl.signing import VerifyKey

from support import netauth_ioctl as na
from support import netauth_wire as wire
from support.ncr_ioctl import SIGNS, N, as_user, refused
from support.netauth_ioctl import Right, allow, deny
from support.netauth_world import (
    ALICE,
    BOB,
    CAROL,
    PORT,
    SERVER,
    SERVER6,
    SERVICE,
    events,
    outcome,
    soon,
    was_reset,
)


@pytest.fixture
def listener(world):
    return world.listen()


@pytest.fixture
def turned_away(world, listener, audit):
    def check(sock, reason):
        assert was_reset(sock)
        assert audit(op="refuse")["reason"] == reason

    return check


def log_in(world, to=SERVER):
    """The share, and the secret."""
    shake = world.handshake(ALICE, to)
    verdict = shake.ask(shake.signed())
    assert verdict[:16] == wire.header(wire.WELCOME) + struct.pack(">II", 3_600_000, 3_600_000)
    return shake.share, shake.agreed(verdict)


@pytest.mark.parametrize("to", [SERVER, SERVER6])
def test_a_client_written_from_the_manual_logs_in_goes_fast_and_renews(world, listener, to):
    ticket = log_in(world, to)
    fast, renewal = world.handshake(ALICE, to), world.handshake(ALICE, to)
    assert fast.ask(fast.fast(*ticket) + b"who")[:8] == wire.header(wire.WELCOME)
    assert renewal.ask(renewal.signed(wire.RENEW))[:8] == wire.header(wire.WELCOME)
    assert renewal.sock.recv(1) == b""
    worker = world.worker(listener)
    assert fast.sock.recv(99) == b"%d %d who" % (ALICE, worker.pid)
    assert [world.count(name) for name in ("signed", "fast", "renewed")] == [1, 1, 1]


def test_the_audit_log_proves_the_login(world, listener, audit):
    conn = world.connect(ALICE)
    record = audit(op="login", acct_uid=ALICE)
    text = bytes.fromhex(record["text"])
    VerifyKey(world.accounts[ALICE].key).verify(text, bytes.fromhex(record["signature"]))
    assert struct.unpack_from(">16sIHH", text) == (
        (b"netauth proof v1", wire.SIGNED, conn.getsockname()[1], PORT)
    )
    assert text[56:120] == world.client.key + world.server.key


def test_garbage_and_truncated_proofs_never_reach_the_service(world, listener, turned_away):
    good = wire.header(wire.SIGNED)
    for junk in b"G", os.urandom(500), b"NAUT\2", wire.header(wire.WELCOME), good[:7] + b"\1":
        sock = world.handshake(ALICE).sock
        sock.sendall(junk)
        turned_away(sock, "malformed")
    for size in 0, 5, 167:
        shake = world.handshake(ALICE)
        shake.sock.sendall(shake.signed()[:size])
        shake.sock.shutdown(socket.SHUT_WR)
        turned_away(shake.sock, "truncated")
    assert not events(listener, 0)

    shake = world.handshake(ALICE)
    shake.sock.setsockopt(socket.SOL_TCP, socket.TCP_NODELAY, 1)
    proof = shake.signed()
    for piece in proof[:3], proof[3:100]:
        shake.sock.sendall(piece)
        assert not events(shake.sock, 0.02)
    assert shake.ask(proof[100:])[:8] == wire.header(wire.WELCOME)


def test_a_replayed_proof_is_refused_even_between_the_same_ports(world, listener, turned_away):
    def replay(shake, proof):
        assert shake.ask(proof)[:8] == wire.header(wire.WELCOME)
        shake.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        shake.sock.close()
        with world.client, socket.create_connection(shake.server, None, shake.client) as again:
            again.recv(40, socket.MSG_WAITALL)
            again.sendall(proof)
            turned_away(again, "bad-proof")

    shake = world.handshake(ALICE)
    replay(shake, shake.signed())
    ticket, shake = log_in(world), world.handshake(ALICE)
    replay(shake, shake.fast(*ticket))


def test_a_proof_is_bound_to_the_connection_the_service_and_the_hosts(world, turned_away):
    for name, wrong in [
        ("server", (SERVER, PORT + 1)),
        ("server", ("10.77.0.9", PORT)),
        ("client", ("10.77.0.2", 9)),
        ("hosts", (world.other.key, world.server.key)),
        ("hosts", (world.client.key, world.other.key)),
    ]:
        shake = world.handshake(ALICE)
        setattr(shake, name, wrong)
        shake.sock.sendall(shake.signed())
        turned_away(shake.sock, "bad-proof")
    log_in(world)


def test_wrong_users_keys_and_kinds_of_proof(world, listener, turned_away):
    def attempt(uid, make, reason):
        shake = world.handshake(uid)
        shake.sock.sendall(make(shake))
        turned_away(shake.sock, reason)

    def weak_share(shake):
        shake.share = b"\1".ljust(32, b"\0")
        return shake.signed()

    world.seeds[0], bob = os.urandom(32), world.accounts[BOB].key
    attempt(0, wire.Handshake.signed, "unknown-user")
    attempt(CAROL, wire.Handshake.signed, "denied")
    attempt(ALICE, lambda s: s.signed()[:8] + bob + s.signed()[40:], "bad-proof")
    attempt(ALICE, lambda s: wire.header(wire.SIGNED) + s.signed(wire.RENEW)[8:], "bad-proof")
    attempt(ALICE, lambda s: s.signed(wire.RENEW), "no-session")
    attempt(ALICE, weak_share, "bad-proof")
    assert not events(listener, 0)
    share, _ = log_in(world)
    attempt(ALICE, lambda s: s.fast(share, bytes(32)), "bad-proof")


def test_a_secret_is_good_for_its_user_only_and_may_be_tried_once(world, turned_away):
    ticket, shake = log_in(world), world.handshake(BOB)
    assert shake.ask(shake.fast(*ticket)) == wire.header(wire.SIGN_AGAIN) + bytes(40)
    shake.sock.sendall(shake.fast(*ticket))
    turned_away(shake.sock, "malformed")


def test_the_client_signs_again_when_the_server_has_forgotten_it(world, listener):
    world.connect(ALICE)
    world.server.unload()
    world.server.load()
    world.served(listener, ALICE)
    world.connect(ALICE)
    assert (world.count("signed"), world.count("fast")) == (2, 1)


def test_a_stalled_handshake_meets_its_deadline(world, turned_away):
    world.server.load(handshake_ms=100)
    turned_away(world.handshake(ALICE).sock, "timeout")


@pytest.mark.parametrize(
    ("greeting", "error"),
    [(b"SSH-2.0", errno.EPROTO), (b"", errno.ECONNRESET), (None, errno.ETIMEDOUT)],
)
def test_the_client_signs_nothing_for_another_protocol(world, greeting, error):
    world.server.unload()
    world.client.load(handshake_ms=100 if greeting is None else 600_000)
    with world.server:
        impostor = world.enter_context(socket.create_server((SERVER, PORT)))
    conn = world.socket(ALICE, flags=na.NONBLOCK)
    with as_user(ALICE):
        conn.connect_ex((SERVER, PORT))
    if greeting is not None:
        peer = world.enter_context(impostor.accept()[0])
        if greeting:
            peer.sendall(greeting)
        else:
            peer.shutdown(socket.SHUT_WR)
    conn.setblocking(True)
    with as_user(ALICE):
        assert conn.connect_ex((SERVER, PORT)) == error


def test_the_clients_policy_says_who_may_authenticate_and_where(world, listener):
    rules = world.client.policy.rules
    for changed in [], [deny(Right.CONNECT_TCP, uid=ALICE), *rules]:
        world.client.load(rules=changed)
        assert outcome(world.connect, ALICE) == errno.EACCES
    world.connect(BOB)
    for stranger in "10.77.0.3", "10.77.0.2", "127.0.0.1":
        assert outcome(world.connect, BOB, stranger) == errno.EHOSTUNREACH
    conn = world.socket(BOB)
    world.client.unload()
    with as_user(BOB):
        assert conn.connect_ex((SERVER, PORT)) == errno.ENOPKG
    assert outcome(world.socket, BOB) == errno.ENOPKG


def test_only_the_users_own_netauth_key_will_do_and_it_does_nothing_else(world):
    def with_key(fd, key):
        return outcome(lambda: world.client.control.socket(na.CLIENT, ncr_fd=fd, key=key).close())

    ncr, key = world.ncr, world.keys[ALICE]
    with world.client:
        assert with_key(ncr.fd, key) == errno.EACCES
        with as_user(ALICE):
            assert with_key(ncr.fd, key) == 0
            assert with_key(ncr.fd, world.keys[BOB]) == errno.EACCES
            assert with_key(ncr.fd, ncr.generate(N.TYPE_ED25519, SIGNS)) == errno.EPERM
            assert with_key(ncr.fd, 999) == errno.ESTALE
            assert with_key(0, key) == errno.EBADF
            assert outcome(ncr.export, key) == errno.EPERM
            with refused(errno.EPERM):
                ncr.sign(key, algorithm=N.ALG_ED25519)


def test_a_connection_from_outside_the_tunnel_is_reset(world, listener, turned_away):
    """The client even has the address that it has in the tunnel."""
    server, client = world.server, world.client
    server.ip(
        f"link add side type veth peer name side netns {client.path}",
        "addr add 10.88.0.1/24 dev side",
        "link set side up",
        "route add 10.77.0.2/32 dev side",
    )
    try:
        client.ip("link set side up", "route add 10.88.0.1/32 dev side src 10.77.0.2")
        with client, socket.socket() as sock:
            sock.setblocking(False)
            sock.connect_ex(("10.88.0.1", PORT))
            sock.setblocking(True)
            turned_away(sock, "outside-tunnel")

        client.load(tunnel=b"side")
        assert outcome(world.connect, ALICE) == errno.ENETDOWN
        assert not client.status.flags & na.TUNNEL
    finally:
        server.ip("link del side")
    client.load(tunnel=b"wg0")
    assert client.status.flags & na.TUNNEL
    world.connect(ALICE)


def local_attempt(world, to, source=None):
    with world.server, socket.socket(socket.AF_INET6 if ":" in to else socket.AF_INET) as sock:
        if source:
            sock.bind((source, 0))
        return sock.connect_ex((to, PORT)) or outcome(sock.recv, 1)


def test_the_hosts_own_tunnel_address_is_not_the_tunnel(world, listener):
    everyone = [(world.client.key, "10.77.0.0/24"), (world.client.key, "fd77::/64")]
    world.server.load(hosts=everyone, services=[(PORT, na.LOOPBACK)])
    for to, source in (SERVER, None), (SERVER6, None), (SERVER, "127.0.0.1"), ("127.0.0.1", SERVER):
        assert local_attempt(world, to, source) == errno.ECONNRESET
    assert local_attempt(world, "127.0.0.1") == 0


def test_the_client_does_not_sign_for_a_listener_on_its_own_tunnel_address(world):
    world.client.load(hosts=[(world.server.key, "10.77.0.0/24")])
    with world.client:
        impostor = world.enter_context(socket.create_server(("10.77.0.2", PORT)))
    conn = world.socket(ALICE, flags=na.NONBLOCK)
    with as_user(ALICE):
        conn.connect_ex(("10.77.0.2", PORT))
    with impostor.accept()[0] as peer:
        peer.sendall(wire.header(wire.CHALLENGE) + bytes(32))
        assert was_reset(peer)
    conn.setblocking(True)
    with as_user(ALICE):
        assert conn.connect_ex(("10.77.0.2", PORT)) == errno.EHOSTUNREACH


@pytest.mark.parametrize("to", ["127.0.0.1", "::1"])
def test_loopback_is_for_services_that_allow_it(world, listener, to):
    assert local_attempt(world, to) == errno.ECONNRESET
    world.server.load(services=[(PORT, na.LOOPBACK)])
    conn = world.connect(ALICE, to, world.server)
    world.worker(listener)
    assert world.ask(conn, ALICE)[0] == ALICE
    world.server.load(services=[(PORT, 0)])
    soon(lambda: world.count("sessions") == 0)
    assert world.error_of(conn, ALICE) == errno.ECONNABORTED


def test_login_rules_see_the_clients_address(world, listener):
    rules = world.server.policy.rules
    world.server.load(rules=[deny(Right.LOGIN, uid=ALICE, network="10.77.0.3"), *rules])
    assert outcome(world.connect, ALICE, SERVER, world.other) == errno.EKEYREJECTED
    world.connect(ALICE)


def test_a_listener_needs_a_service_and_the_rights(world):
    with refused(errno.EADDRNOTAVAIL):
        world.listen(port=PORT + 1)
    world.server.load(rules=[allow(Right.BIND_TCP, Right.SET_USER)])
    with refused(errno.EACCES):
        world.listen()
    with world.server, as_user(SERVICE), world.server.control.socket(na.LISTENER) as idle:
        assert outcome(na.pre_accept, idle) == errno.EINVAL
