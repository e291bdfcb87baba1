# SPDX-License-Identifier: GPL-2.0-or-later
"""Each known way round a port rule, tried by one who is denied and by one who is allowed."""

import ctypes
import select
import socket
import struct
import subprocess
from contextlib import closing
from errno import EACCES, EINVAL
from pathlib import Path
from socket import AF_INET, AF_INET6, SOCK_DGRAM, SOCK_SEQPACKET, SOCK_STREAM

import pytest

from support import netauth_ioctl as na
from support.kernel_features import kernel_has
from support.ncr_ioctl import address, as_user, libc, refused
from support.netauth_ioctl import Policy, Right, allow, deny
from support.netauth_world import ALICE, BOB, PORT, SERVER, SERVICE, checked, events, outcome
from support.uring import CONNECT, Ring

GUARDED = 40000  # Among the ports that the kernel chooses from.
HERE = ("127.0.0.1", GUARDED)
PORT_RIGHTS = (Right.BIND_TCP, Right.BIND_UDP, Right.CONNECT_TCP, Right.CONNECT_UDP)
MPTCP, SMC, AF_SMC, AF_KCM = 262, 256, 43, 41
OLD_RTHDR, PKTOPTIONS, FLOWLABEL_MGR = 5, 6, 32


@pytest.fixture
def guarded(host):
    """Only alice and root have the port on 127.0.0.1."""
    rules = [allow(*PORT_RIGHTS, uid=0), allow(*PORT_RIGHTS, port=GUARDED, uid=ALICE)]
    host.load(Policy([*rules, deny(*PORT_RIGHTS, port=GUARDED, network="127.0.0.1")]))


@pytest.fixture
def servers(guarded):
    with socket.create_server(HERE) as tcp, socket.socket(AF_INET, SOCK_DGRAM) as udp:
        udp.bind(HERE)
        yield tcp, udp


def outcomes(attempt, *kind):
    """What bob gets, and then alice, each with a new socket."""
    results = []
    for uid in BOB, ALICE:
        with as_user(uid), socket.socket(*kind) as sock:
            results.append(outcome(attempt, sock))
    return results


def raw_name(family, host="127.0.0.1"):
    return struct.pack("H", family) + struct.pack(">H4s8x", GUARDED, socket.inet_aton(host))


def choose_guarded_port(sock):
    sock.setsockopt(socket.SOL_IP, 51, struct.pack("HH", GUARDED, GUARDED))  # IP_LOCAL_PORT_RANGE


STREAMS = {
    "tcp": (AF_INET, SOCK_STREAM),
    "mptcp": (AF_INET, SOCK_STREAM, MPTCP),
    "af_smc": pytest.param((AF_SMC, SOCK_STREAM), marks=pytest.mark.full),
    "ipproto_smc": pytest.param((AF_INET, SOCK_STREAM, SMC), marks=pytest.mark.full),
}
streams = pytest.mark.parametrize("kind", STREAMS.values(), ids=STREAMS)


def with_name(call, name):
    return lambda sock: checked(call(sock.fileno(), name, len(name)))


@streams
def test_binding_by_any_stream_protocol(guarded, kind):
    assert outcomes(with_name(libc.bind, raw_name(AF_INET)), *kind) == [EACCES, 0]


@streams
def test_connecting_by_any_stream_protocol(servers, kind):
    assert outcomes(with_name(libc.connect, raw_name(AF_INET)), *kind) == [EACCES, 0]


def test_other_addresses_and_ports_are_left_alone(guarded):
    for place in ("127.0.0.2", GUARDED), ("127.0.0.1", GUARDED + 1):
        assert outcomes(lambda sock, place=place: sock.bind(place)) == [0, 0]


@pytest.mark.parametrize("protocol", [0, MPTCP])
def test_listening_without_binding(guarded, protocol):
    def serve(sock):
        choose_guarded_port(sock)
        sock.listen()
        assert sock.getsockname()[1] == GUARDED
        sock.setblocking(False)
        with pytest.raises(BlockingIOError):
            sock.accept()

    assert outcomes(serve, AF_INET, SOCK_STREAM, protocol) == [EACCES, 0]


def test_binding_port_zero_within_a_narrow_range(guarded):
    def bind_then(use):
        def attempt(sock):
            choose_guarded_port(sock)
            sock.bind(("127.0.0.1", 0))
            use(sock)

        return attempt

    def receive(sock):
        with pytest.raises(BlockingIOError):
            sock.recv(1, socket.MSG_DONTWAIT)

    assert outcomes(bind_then(socket.socket.listen)) == [EACCES, 0]
    assert outcomes(bind_then(receive), AF_INET, SOCK_DGRAM) == [EACCES, 0]


def test_a_confined_user_cannot_listen_on_a_port_of_the_kernels_choice(host):
    host.load(Policy([deny(Right.BIND_TCP, uid=BOB)]))
    assert outcomes(socket.socket.listen) == [EACCES, 0]


def test_only_a_netauth_listener_gets_a_services_connections(host):
    def handshake_completes():
        with socket.socket() as client:
            client.setblocking(False)
            client.connect_ex(HERE)
            return events(client, 0.2, select.POLLOUT) == select.POLLOUT

    host.load(Policy([allow(Right.BIND_TCP, Right.ACCEPT)]))
    with socket.socket() as squatter:
        choose_guarded_port(squatter)
        squatter.listen()
        assert handshake_completes()
        host.load(services=[(GUARDED, 0)])
        assert not handshake_completes()
        with refused(EACCES):
            squatter.accept()


def test_a_services_port_is_bound_only_by_those_whom_a_rule_allows(world):
    with world.server:
        assert outcomes(lambda sock: sock.bind((SERVER, PORT))) == [EACCES, EACCES]
        with socket.socket() as sock, refused(EACCES):
            sock.bind((SERVER, PORT))
    world.listen()


def test_tcp_fast_open(servers):
    assert outcomes(lambda sock: sock.sendto(b"x", socket.MSG_FASTOPEN, HERE)) == [EACCES, 0]


def test_io_uring(servers):
    name = raw_name(AF_INET)
    for uid, result in (BOB, -EACCES), (ALICE, 0):
        with as_user(uid), closing(Ring()) as ring, socket.socket() as sock:
            assert ring.run(CONNECT, sock.fileno(), address(name), offset=len(name)) == result


@pytest.mark.parametrize(
    ("family", "named"), [(AF_INET, AF_INET), (AF_INET, socket.AF_UNSPEC), (AF_INET6, AF_INET)]
)
def test_udp_sendmsg_however_the_family_is_spelt(servers, family, named):
    def send(sock):
        checked(libc.sendto(sock.fileno(), b"x", 1, 0, raw_name(named), 16))

    assert outcomes(send, family, SOCK_DGRAM) == [EACCES, 0]
    assert servers[1].recv(9) == b"x"
    assert not events(servers[1], 0)


def test_af_unspec_binds_the_wildcard_and_still_disconnects(guarded):
    name = raw_name(socket.AF_UNSPEC, "0.0.0.0")
    assert outcomes(with_name(libc.bind, name)) == [EACCES, 0]
    assert outcomes(with_name(libc.connect, name), AF_INET, SOCK_DGRAM) == [0, 0]


ALIASES = [(AF_INET6, "::ffff:127.0.0.1"), (AF_INET6, "::ffff:0.0.0.0"), (AF_INET, "0.0.0.0")]


@pytest.mark.parametrize(("family", "alias"), [*ALIASES, (AF_INET6, "::")])
def test_binding_under_another_spelling(guarded, family, alias):
    assert outcomes(lambda sock: sock.bind((alias, GUARDED)), family) == [EACCES, 0]


@pytest.mark.parametrize(("family", "alias"), ALIASES)
def test_connecting_under_another_spelling(servers, family, alias):
    assert outcomes(lambda sock: sock.connect((alias, GUARDED)), family) == [EACCES, 0]


PING = AF_INET, SOCK_DGRAM, socket.IPPROTO_ICMP


@pytest.fixture
def anyone_may_ping(host):
    Path("/proc/sys/net/ipv4/ping_group_range").write_text("0 100000")


@pytest.mark.usefixtures("anyone_may_ping")
@pytest.mark.parametrize(
    ("module", "kind"),
    [
        (None, PING),
        pytest.param("sctp", (AF_INET, SOCK_STREAM, socket.IPPROTO_SCTP), marks=pytest.mark.full),
        pytest.param("dccp_ipv4", (AF_INET, 6, 33), marks=pytest.mark.full),
        pytest.param("rds", (socket.AF_RDS, SOCK_SEQPACKET), marks=pytest.mark.full),
        pytest.param("kcm", (AF_KCM, SOCK_DGRAM), marks=pytest.mark.full),
    ],
)
def test_a_confined_user_has_no_other_protocol(host, module, kind):
    if module:
        if not kernel_has(module):
            pytest.skip(f"this kernel has no {module}")
        subprocess.run(["modprobe", module], check=True)
    host.load(Policy([deny(Right.OTHER, uid=BOB)]))
    with as_user(ALICE):
        socket.socket(*kind).close()
    with as_user(BOB):
        assert outcome(socket.socket, *kind) == EACCES
        for family in socket.AF_UNIX, socket.AF_NETLINK, AF_INET6:
            socket.socket(family, SOCK_DGRAM).close()


def routing_header(kind):
    """With one address, which is loopback's."""
    return bytes([0, 2, kind, kind == 2, 0, 0, 0, 0]) + socket.inet_pton(AF_INET6, "::1")


def test_a_confined_user_sets_no_routing_header(host):
    def option(name, value):
        return lambda sock: sock.setsockopt(socket.IPPROTO_IPV6, name, value)

    def message(name, value):
        control = [(socket.IPPROTO_IPV6, socket.IPV6_TCLASS, bytes(4)), (41, name, value)]
        return lambda sock: sock.sendmsg([b"x"], control, 0, ("::1", GUARDED))

    host.load(Policy([deny(Right.OTHER, uid=BOB)]))
    assert outcomes(option(socket.IPV6_RTHDR, routing_header(4)), AF_INET6) == [EACCES, 0]
    udp = AF_INET6, SOCK_DGRAM
    held = struct.pack("Nii", 40, 41, socket.IPV6_RTHDR) + routing_header(2)
    assert outcomes(option(PKTOPTIONS, held), *udp) == [EACCES, 0]
    assert outcomes(option(FLOWLABEL_MGR, b""), *udp) == [EACCES, EINVAL]
    for name in socket.IPV6_RTHDR, OLD_RTHDR:
        assert outcomes(message(name, routing_header(2)), *udp) == [EACCES, 0]
    for harmless in option, message:
        assert outcomes(harmless(socket.IPV6_TCLASS, bytes(4)), *udp) == [0, 0]


@pytest.mark.parametrize("family", [AF_INET, AF_INET6])
def test_a_confined_user_sets_no_ipv4_options(host, family):
    padding = bytes([1] * 4)  # IPOPT_NOP

    def option(name):
        return lambda sock: sock.setsockopt(socket.SOL_IP, name, padding)

    def message(sock):
        place = HERE if family == AF_INET else ("::ffff:127.0.0.1", GUARDED)
        sock.sendmsg([b"x"], [(socket.SOL_IP, socket.IP_RETOPTS, padding)], 0, place)

    host.load(Policy([deny(Right.OTHER, uid=BOB)]))
    for kind in SOCK_STREAM, SOCK_DGRAM:
        assert outcomes(option(socket.IP_OPTIONS), family, kind) == [EACCES, 0]
    assert outcomes(message, family, SOCK_DGRAM) == [EACCES, 0]
    # As a socket option, it only asks to be shown the options that arrive.
    assert outcomes(option(socket.IP_RETOPTS), family, SOCK_DGRAM) == [0, 0]


def test_a_batch_over_ipv4_needs_the_right_from_whoever_the_kernel_lets_route(host):
    """Root stands for every user of a kernel before 6.12.94."""
    name = raw_name(AF_INET)
    messages = struct.pack("PIPNPNi4xI4x", address(name), len(name), *[0] * 6) * 2
    confined = deny(Right.OTHER, Right.CONNECT_UDP)
    for network, result in ("127.0.0.1", EACCES), ("0.0.0.0/0", 0):
        host.load(Policy([allow(Right.CONNECT_UDP, network=network), confined]))
        with socket.socket(AF_INET, SOCK_DGRAM) as sock:
            sock.sendto(b"x", HERE)
            batch = sock.fileno(), ctypes.create_string_buffer(messages), 2, 0
            assert outcome(lambda batch=batch: checked(libc.sendmmsg(*batch))) == result


def test_a_batch_to_one_address_cannot_hide_a_routing_header(host):
    def batch(place):
        name = struct.pack("H", AF_INET6) + struct.pack(">H4x16s4x", GUARDED, na.prefix(place)[0])
        messages = struct.pack("PIPNPNi4xI4x", address(name), len(name), *[0] * 6) * 2

        def send(sock):
            buffer = ctypes.create_string_buffer(messages)
            assert name and checked(libc.sendmmsg(sock.fileno(), buffer, 2, 0)) == 2

        return outcomes(send, AF_INET6, SOCK_DGRAM)

    confined = deny(Right.OTHER, Right.CONNECT_UDP, uid=BOB)
    local = [allow(Right.CONNECT_UDP, network=place) for place in ("::1", "127.0.0.1")]
    host.load(Policy([*local, confined]))
    assert (batch("::1"), batch("127.0.0.1")) == ([EACCES, 0], [0, 0])
    host.load(Policy([allow(Right.CONNECT_UDP, port=GUARDED), confined]))
    assert batch("::1") == [0, 0]


def test_a_datagram_with_control_messages_meets_the_port_rules(servers):
    def send(sock):
        sock.sendmsg([b"x"], [(socket.IPPROTO_IP, socket.IP_TOS, bytes(4))], 0, HERE)

    assert outcomes(send, AF_INET, SOCK_DGRAM) == [EACCES, 0]


@pytest.mark.usefixtures("anyone_may_ping")
def test_a_socket_of_another_protocol_is_useless_when_inherited_and_is_not_passed(host):
    host.load(Policy([deny(Right.OTHER, uid=BOB)]))
    left, right = socket.socketpair()
    with left, right, socket.socket(*PING) as ping:
        for uid, error, passed in (BOB, EACCES, 0), (ALICE, 0, 1):
            socket.send_fds(left, [b"x"], [ping.fileno()])
            with as_user(uid):
                assert outcome(ping.sendto, b"\x08" + bytes(7), HERE) == error
                fds = socket.recv_fds(right, 1, 1)[1]
            assert len([socket.close(fd) for fd in fds]) == passed


def test_an_inherited_listener_needs_the_right_to_accept(host):
    host.load(Policy([deny(Right.ACCEPT, port=GUARDED, uid=BOB)]))
    with socket.create_server(HERE) as listener, socket.create_connection(HERE):
        with as_user(BOB), refused(EACCES):
            listener.accept()
        with as_user(ALICE):
            listener.accept()[0].close()


def test_permissive_mode_logs_what_it_would_deny(audit, host, guarded):
    host.load(flags=na.PERMISSIVE)
    assert outcomes(lambda sock: sock.bind(HERE)) == [0, 0]
    record = audit(op="deny", right="bind-tcp", addr=HERE[0], port=GUARDED)
    assert (record["uid"], record["tag"], record["permissive"]) == (str(BOB), "3", "1")
    assert host.status.denied == 1


def test_permissive_mode_never_lets_a_stranger_change_user(world):
    world.server.load(flags=na.PERMISSIVE, rules=[])
    listener = world.listen()
    with as_user(SERVICE), refused(EACCES):
        na.pre_accept(listener)
