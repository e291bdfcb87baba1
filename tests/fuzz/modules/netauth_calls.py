# SPDX-License-Identifier: GPL-2.0-or-later
"""The ioctls of /dev/netauth and of its sockets, with mutated structures and tables."""

import ctypes
import errno
import os
import socket
import struct
from contextlib import ExitStack, closing
from random import Random
from typing import Any

from fuzz.modules import arena, mutate
from fuzz.modules.target import Target, errors_named_in
from support import netauth_ioctl as na
from support.netauth_world import ALICE, PORT, Host, World

NETWORKS = ["10.1.0.0/16", "10.1.2.3", "10.2.0.0/15", "0.0.0.0/0", "fd00::/8", "fd77::1", "::/1"]
PROGRAMS = ["/usr/bin/true", "/usr/bin/false", "/no/file", "/usr", "true", "/" + "x" * 5000]
# Where the tables' addresses are in struct netauth_policy.
TABLES = range(104, 200, 16)


def some_rule(rng: Random) -> na.Rule:
    low = rng.choice((0, 80, PORT))
    return na.Rule(
        rng.choice((na.ALLOW, na.DENY)),
        rng.sample(list(na.Right), rng.randint(1, 4)),
        (low, rng.choice((low, PORT, 65535))),
        rng.choice([None, None, *NETWORKS]),
        *(rng.choice((None, None, value)) for value in (ALICE, ALICE + rng.randrange(3), 0)),
    )


class Garbler(na.Control):
    """It changes the structure that it is given, or a table that a policy points at."""

    rng = Random()

    def garble(self, buffer: int, size: int) -> None:
        ctypes.memmove(buffer, mutate.in_place(self.rng, ctypes.string_at(buffer, size)), size)

    def ioctl(self, number: int, argument: Any = None) -> int:
        if argument is None or self.rng.random() < 0.25:
            return super().ioctl(number, argument)
        copy = ctypes.create_string_buffer(bytes(argument), len(argument))
        if number == na.IOC.LOAD and self.rng.random() < 0.7:
            at, size = self.rng.choice([*zip(TABLES, (48, 8, 4, 48, 56), strict=False)])
            entries, count = struct.unpack_from("<QI", copy, at)
            table = ctypes.create_string_buffer(ctypes.string_at(entries, count * size))
            self.garble(ctypes.addressof(table), count * size)
            struct.pack_into("<Q", copy, at, ctypes.addressof(table))
        else:
            self.garble(ctypes.addressof(copy), len(copy))
        return super().ioctl(number, copy)


class NetauthCalls(Target):
    # A program's path may fail as any path does.
    errors = errors_named_in(
        "lsm/include/uapi/linux/netauth.h", errno.ENAMETOOLONG, errno.ENOTDIR, errno.ENOENT
    )

    def set_up(self, stack: ExitStack, world: World) -> None:
        arena.map_arena(stack)
        self.world = world
        self.host = stack.enter_context(stack.enter_context(closing(Host())))
        stack.callback(self.host.unload)
        self.control = stack.enter_context(closing(Garbler()))
        self.control.add_credentials(ALICE, ALICE)
        self.host.load(na.Policy([na.allow(*na.Right)], services=[(PORT, 0)]))

    def load(self, rng: Random) -> None:
        policy = na.Policy(
            rules=[some_rule(rng) for _ in range(rng.choice((1, 2, 5, 20)))],
            programs=rng.sample(PROGRAMS[:3] if rng.random() < 0.8 else PROGRAMS, 2),
            services=[(PORT, 0), (80, rng.randrange(16))],
            users=[na.Account(bytes([n]) + b"k" * 31, ALICE, expires=n - 1) for n in (1, 2)]
            + [na.Account(bytes(32), ALICE, port=80)] * rng.randrange(2),
            hosts=[(b"h" * 32, network) for network in rng.sample(NETWORKS, 2)],
            annex=rng.randbytes(rng.randrange(100)),
            flags=rng.randrange(4),
            tunnel=rng.choice((b"wg0", b"lo")),
            host_key=b"H" * 32,
        )
        before = self.host.status
        try:
            self.control.load(policy, register=False)
        except OSError:
            assert self.host.status == before, "a refused policy has changed something"
            raise

    def query(self, rng: Random) -> None:
        where = (rng.choice(NETWORKS).split("/")[0], rng.choice((0, 80, PORT)))
        program, groups = (
            rng.choice([None, *PROGRAMS]),
            [ALICE + n for n in range(rng.randrange(4))],
        )
        self.control.query(rng.randrange(9), where, ALICE, groups, program, rng.randrange(3))

    def use_socket(self, rng: Random) -> None:
        flags = na.NONBLOCK | rng.choice((na.CLIENT, na.LISTENER, na.LISTENER | na.PER_CONNECTION))
        key = (self.world.ncr.fd, self.world.keys[ALICE]) if flags & na.CLIENT else (0, 0)
        with self.control.socket(flags, socket.AF_INET, *key) as sock:
            os.set_blocking(sock.fileno(), False)
            if sock.family == socket.AF_INET and rng.random() < 0.7:
                sock.bind(("0.0.0.0", PORT))
                sock.listen()
            number = rng.choice((na.IOC.PRE_ACCEPT, na.IOC.SET_NET_USER, na.IOC.ACCEPT))
            argument = ctypes.create_string_buffer(mutate.in_place(rng, bytes(8)))
            assert self.attempt(na.ioctl, sock.fileno(), number, argument) < 0, "nobody has come"

    def other_call(self, rng: Random) -> None:
        room = rng.randrange(120)
        self.control.ioctl(
            *rng.choice(
                [
                    (na.IOC.ANNEX, struct.pack("<QI4x", arena.END - room, room)),
                    (na.IOC.ATTACH, struct.pack("<3I120x", 2, 0, 1)),
                    (na.IOC.STATUS ^ 1 << rng.randrange(16, 32), bytes(na.STATUS.size)),
                    (na.IOC.DETACH, None),
                ]
            )
        )

    def step(self, rng: Random) -> bool:
        self.control.rng = rng
        calls = (self.load, self.load, self.query, self.query, self.use_socket, self.other_call)
        return self.attempt(rng.choice(calls), rng) == 0
