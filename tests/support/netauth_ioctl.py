# SPDX-License-Identifier: GPL-2.0-or-later
"""/dev/netauth through raw ioctls. The layouts are written out again here, as a check on them."""

import ctypes
import ipaddress
import os
import socket
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from types import SimpleNamespace
from typing import Any, NamedTuple

from support.ncr_ioctl import address, libc

Right = IntEnum(
    "Right",
    "BIND_TCP BIND_UDP ACCEPT CONNECT_TCP CONNECT_UDP OTHER AUTHENTICATE SET_USER LOGIN",
    start=0,
)
ALLOW, DENY = 1, 2
ANYONE, USER, GROUP, PROGRAM, ANY_ADDRESS = (1 << bit for bit in range(5))
PERMISSIVE, TRIAL = 1, 2
CLOEXEC, NONBLOCK, CLIENT, LISTENER, PER_CONNECTION = (1 << bit for bit in range(5))
HOOKS, POLICY, IS_PERMISSIVE, TUNNEL = (1 << bit for bit in range(4))
LOOPBACK, NO_WEAK_KEYS, SHARED, CONFINED = (1 << bit for bit in range(4))
WEAK = 1
READ, EXECUTE, WRITE, ACCOUNT = 2, 3, 4, 11
MAX_RULES = 50000
NO_RULE = 0xFFFFFFFF
GAUGES = "listeners sockets queues sessions tickets".split()
COUNTERS = [*GAUGES, *"signed fast renewed refused cut denied".split()]

RULE = struct.Struct("<IHBBIIIHH16sB7x")
HEAD = struct.Struct("<6I16s32s32s" + "QII" * 6 + "96s")
STATUS = struct.Struct("<6I32s16Q")
QUERY = struct.Struct("<IHH16sIIQQ4I")


def _number(direction: int, number: int, size: int = 0) -> int:
    return direction << 30 | size << 16 | 0xE700 | number


IOC = SimpleNamespace(
    VERSION=_number(0, 0),
    STATUS=_number(2, 1, STATUS.size),
    ATTACH=_number(1, 2, 132),
    DETACH=_number(0, 3),
    ADD_CREDENTIALS=_number(0, 4),
    LOAD=_number(3, 5, HEAD.size),
    UNLOAD=_number(0, 6),
    QUERY=_number(3, 7, QUERY.size),
    SOCKET=_number(1, 8, 16),
    ANNEX=_number(1, 9, 16),
    PRE_ACCEPT=_number(3, 0x10, 8),
    SET_NET_USER=_number(3, 0x11, 8),
    ACCEPT=_number(3, 0x12, 8),
)


def ioctl(fd: int, number: int, argument: Any = None) -> int:
    result: int = libc.ioctl(fd, number, argument)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prefix(text: str) -> tuple[bytes, int]:
    """16 bytes and a length, from an address or a network of either family."""
    network = ipaddress.ip_network(text)
    mapped = bytes(10) + b"\xff\xff" if network.version == 4 else b""
    return mapped + network.network_address.packed, 8 * len(mapped) + network.prefixlen


class Rule(NamedTuple):
    verdict: int
    rights: Sequence[int]
    ports: tuple[int, int] = (0, 65535)
    network: str | None = None
    uid: int | None = None
    gid: int | None = None
    program: int | None = None

    def pack(self, tag: int) -> bytes:
        ids = (self.uid, self.gid, self.program)
        match = sum(USER << bit for bit, value in enumerate(ids) if value is not None) or ANYONE
        return RULE.pack(
            tag,
            sum(1 << right for right in self.rights),
            self.verdict,
            match if self.network else match | ANY_ADDRESS,
            *(value or 0 for value in ids),
            *self.ports,
            *prefix(self.network or "::/0"),
        )


def allow(*rights: int, port: int = 0, **fields: Any) -> Rule:
    fields.setdefault("ports", (port, port or 65535))
    return Rule(ALLOW, rights, **fields)


def deny(*rights: int, port: int = 0, **fields: Any) -> Rule:
    return allow(*rights, port=port, **fields)._replace(verdict=DENY)


class Account(NamedTuple):
    """Its primary group has the same number."""

    key: bytes
    uid: int
    groups: Sequence[int] = ()
    expires: int = 0
    flags: int = 0
    port: int = 0

    def pack(self) -> bytes:
        return struct.pack("<32sQIHH", self.key, self.expires, self.uid, self.flags, self.port)


def annex(records: Iterable[tuple[int, int, str]]) -> bytes:
    """Each record is a kind, a number and a text."""
    packed = bytes(16)
    for kind, number, text in records:
        data = text.encode() + b"\0"
        packed += struct.pack("<III", kind, number, len(data)) + data + bytes(-len(data) % 4)
    return packed


@dataclass(frozen=True)
class Policy:
    """Rule n is tagged n + 1. A service is a port and its flags; a host, a key and a network."""

    rules: Sequence[Rule | bytes] = ()
    programs: Sequence[str] = ()
    services: Sequence[tuple[int, int]] = ()
    users: Sequence[Account] = ()
    hosts: Sequence[tuple[bytes, str]] = ()
    annex: bytes = b""
    version: int = 1
    flags: int = 0
    handshake_ms: int = 600_000
    reauth_ms: int = 3_600_000
    grace_ms: int = 3_600_000
    tunnel: bytes = b""
    host_key: bytes = b""


def _buffer(data: bytes) -> "ctypes.Array[ctypes.c_char]":
    return ctypes.create_string_buffer(data, len(data))


class Control:
    def __init__(self) -> None:
        self.fd = os.open("/dev/netauth", os.O_RDWR)

    def close(self) -> None:
        os.close(self.fd)

    def ioctl(self, number: int, argument: Any = None) -> int:
        return ioctl(self.fd, number, argument)

    def status(self) -> SimpleNamespace:
        out = _buffer(bytes(STATUS.size))
        self.ioctl(IOC.STATUS, out)
        names = ["flags", "rules", "services", "users", "hosts", "reauth_ms", "digest", *COUNTERS]
        return SimpleNamespace(**dict(zip(names, STATUS.unpack(out.raw), strict=False)))

    def attach(self, links: Sequence[int]) -> None:
        self.ioctl(IOC.ATTACH, struct.pack(f"<I{len(links)}i", len(links), *links).ljust(132))

    def add_credentials(self, uid: int, gid: int, groups: Iterable[int] = ()) -> None:
        os.setgroups(list(groups))
        os.setresgid(gid, gid, 0)
        os.setresuid(uid, uid, 0)
        try:
            self.ioctl(IOC.ADD_CREDENTIALS)
        finally:
            os.setresuid(0, 0, 0)
            os.setresgid(0, 0, 0)
            os.setgroups([])

    def load(self, policy: Policy, register: bool = True) -> None:
        """An error's text is the kernel's reason."""
        for user in policy.users if register else ():
            self.add_credentials(user.uid, user.uid, user.groups)
        paths = [path.encode() for path in policy.programs]
        tables = [
            [r if isinstance(r, bytes) else r.pack(n + 1) for n, r in enumerate(policy.rules)],
            [struct.pack("<Q", address(path)) for path in paths],
            [struct.pack("<HH", *service) for service in policy.services],
            [user.pack() for user in policy.users],
            [struct.pack("<32s16sB7x", key, *prefix(network)) for key, network in policy.hosts],
        ]
        arrays = [(b"".join(table), len(table)) for table in tables]
        arrays.append((policy.annex, len(policy.annex)))
        head = _buffer(
            HEAD.pack(
                *(policy.version, policy.flags),
                *(policy.handshake_ms, policy.reauth_ms, policy.grace_ms, 0),
                *(policy.tunnel, policy.host_key, b"digest"),
                *(field for data, count in arrays for field in (address(data), count, 0)),
                b"",
            )
        )
        try:
            self.ioctl(IOC.LOAD, head)
        except OSError as error:
            raise OSError(error.errno, head.raw[-96:].rstrip(b"\0").decode()) from None

    def query(
        self,
        right: int,
        where: tuple[str, int],
        uid: int = 0,
        groups: Sequence[int] = (),
        program: str | None = None,
        flags: int = 0,
    ) -> tuple[int, int, int]:
        """The verdict, the rule's index and its tag."""
        gids, path = struct.pack(f"<{len(groups)}I", *groups), program and program.encode()
        subject = (uid, len(groups), address(gids), address(path))
        query = _buffer(QUERY.pack(flags, right, where[1], prefix(where[0])[0], *subject, *[0] * 4))
        self.ioctl(IOC.QUERY, query)
        verdict, rule, tag = QUERY.unpack(query.raw)[-4:-1]
        return verdict, rule, tag

    def socket(
        self, flags: int, family: int = socket.AF_INET, ncr_fd: int = 0, key: int = 0
    ) -> socket.socket:
        fd = self.ioctl(IOC.SOCKET, struct.pack("<IIiI", flags | CLOEXEC, family, ncr_fd, key))
        return socket.socket(fileno=fd)


def _accepting(fd: int, number: int, flags: int) -> tuple[int, int]:
    argument = _buffer(struct.pack("<II", flags | CLOEXEC, 0))
    return ioctl(fd, number, argument), struct.unpack("<II", argument.raw)[1]


def pre_accept(listener: socket.socket, flags: int = 0) -> tuple[int, int]:
    """The reservation, and the user."""
    return _accepting(listener.fileno(), IOC.PRE_ACCEPT, flags)


def set_net_user(reservation: int, flags: int = 0) -> int:
    return _accepting(reservation, IOC.SET_NET_USER, flags)[0]


def accept_by_user(queue: int, flags: int = 0) -> socket.socket:
    return socket.socket(fileno=_accepting(queue, IOC.ACCEPT, flags)[0])
