# SPDX-License-Identifier: GPL-2.0-or-later
"""The guest's half of tests/secrecy/test_netauth.py. A line of input is a method and its bytes.

It plays the kernel's peer with a share that the host gives it, so it never learns the secret.
"""

import errno
import os
import socket
import struct
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

from support import netauth_ioctl as na
from support.mock_token import MockToken
from support.ncr_ioctl import N, as_user, setting
from support.netauth_wire import CHALLENGE, FAST, SIGNED, WELCOME, Handshake, header
from support.netauth_world import ALICE, BOB, PORT, SERVER, Host, World, outcome

HOUR_MS = 3_600_000


class Actor:
    def __init__(self, world: World) -> None:
        self.world = world
        world.enter_context(setting("token_second_ms", 5000))
        self.token = world.enter_context(MockToken(world.ncr, BOB).running())
        self.token.come_back()
        world.enrol(BOB, gate=N.GATE_TOKEN)

    def be_client(self, share: bytes) -> list[bytes]:
        """Returns the kernel's share, and what the secret is derived over."""
        world = self.world
        with world.listen():
            shake = world.handshake(ALICE)
            shake.share = share
            theirs = shake.ask(shake.signed())[16:]
            # To refuse this, the kernel works out the right MAC.
            again = world.handshake(ALICE)
            assert outcome(again.ask, again.fast(share, bytes(32))) == errno.ECONNRESET
        return [theirs, shake.text(SIGNED, share) + theirs]

    def _welcome(self, door: socket.socket, kind: int, share: bytes) -> list[bytes]:
        world, challenge = self.world, header(CHALLENGE) + os.urandom(32)
        conn = world.socket(BOB, flags=na.NONBLOCK)
        with as_user(BOB):
            conn.connect_ex((SERVER, PORT))
        sock = world.enter_context(door.accept()[0])
        sock.sendall(challenge)
        proof = sock.recv(168, socket.MSG_WAITALL)
        assert proof[:8] == header(kind)
        sock.sendall(header(WELCOME) + struct.pack(">II", HOUR_MS, HOUR_MS) + share)
        with as_user(BOB):
            conn.setblocking(True)
            conn.connect((SERVER, PORT))

        mirror: Any = SimpleNamespace(
            getsockname=sock.getpeername, getpeername=sock.getsockname, recv=lambda *_: challenge
        )
        shake = Handshake(mirror, world.seeds[BOB], (world.client.key, world.server.key))
        shake.nonce, theirs = proof[40:72], proof[72:104]
        return [theirs, shake.text(SIGNED, theirs) + share]

    def be_server(self, share: bytes) -> list[bytes]:
        """Likewise."""
        self.world.server.unload()
        self.world.client.load()
        with self.world.server, socket.create_server((SERVER, PORT)) as door:
            first = self._welcome(door, SIGNED, share)
            self._welcome(door, FAST, bytes(32))
        self.world.server.load()
        return first

    def revoke(self) -> None:
        self.world.server.load(users=[])

    def unload(self) -> None:
        self.world.client.unload()

    def depart(self) -> None:
        self.token.leave()


def main() -> None:
    subprocess.run("modprobe -a wireguard veth".split(), check=True)
    with TemporaryDirectory() as folder:
        Path(folder, "policy").write_text("version 1\n")
        load = ["netauth", "load", "--no-watch", "--config", folder]
        subprocess.run(load, check=True, stdout=sys.stderr)
    server, client, other = (Host(number) for number in (1, 2, 3))
    server.join(client)
    client.join(server)
    with World(server, client, other) as world:
        actor = Actor(world)
        for method, *words in map(str.split, sys.stdin):
            answer = getattr(actor, method)(*map(bytes.fromhex, words)) or ()
            print("done", *(part.hex() for part in answer), flush=True)


if __name__ == "__main__":
    main()
