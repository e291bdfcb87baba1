# SPDX-License-Identifier: GPL-2.0-or-later
"""Both ends of netAuth's handshake, each against a peer that is played here."""

import select
import socket
import struct
from contextlib import ExitStack, suppress
from random import Random

from fuzz.modules import mutate
from fuzz.modules.target import Target, errors_named_in
from support import netauth_ioctl as na
from support import netauth_wire as wire
from support.ncr_ioctl import as_user
from support.netauth_world import ALICE, BOB, CAROL, PORT, SERVER, SERVER6, World
from support.shell import PATIENCE

WELCOME = wire.header(wire.WELCOME)
PROOF_SIZE = 168


def reset(sock: socket.socket) -> None:
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    sock.close()


def last_words(rng: Random, sock: socket.socket, data: bytes) -> None:
    """In two pieces, and then the end, so that the other side never waits for more."""
    cut = rng.randint(0, len(data))
    with suppress(OSError):
        sock.sendall(data[:cut])
        sock.sendall(data[cut:])
        sock.shutdown(socket.SHUT_WR)


class Handshakes(Target):
    errors = errors_named_in("lsm/include/uapi/linux/netauth.h")

    def set_up(self, stack: ExitStack, world: World) -> None:
        self.world, self.listener = world, world.listen()
        with world.server:
            self.impostor = stack.enter_context(socket.create_server((SERVER, PORT + 1)))
        self.impostor.setblocking(False)
        world.client.load(rules=[na.allow(na.Right.AUTHENTICATE)])
        self.renew_server()

    def renew_server(self) -> None:
        """Sessions are limited, and outlast their connections."""
        self.world.server.unload()
        self.world.server.load()
        self.logins = 0
        shake = self.shake(ALICE, SERVER)
        verdict = shake.ask(shake.signed())
        assert verdict.startswith(WELCOME), "an honest client is no longer let in"
        self.ticket = shake.share, shake.agreed(verdict)
        reset(shake.sock)

    def shake(self, uid: int, to: str) -> wire.Handshake:
        world = self.world
        with world.client:
            sock = socket.create_connection((to, PORT))
        sock.setsockopt(socket.SOL_TCP, socket.TCP_NODELAY, 1)
        return wire.Handshake(sock, world.seeds[uid], (world.client.key, world.server.key))

    def try_server(self, rng: Random) -> bool:
        if self.logins > 40:
            self.renew_server()
        uid = rng.choice((ALICE, ALICE, ALICE, BOB, CAROL))
        shake = self.shake(uid, rng.choice((SERVER, SERVER6)))
        if rng.random() < 0.4:
            shake.share = mutate.blob(rng, shake.share).ljust(32, b"\0")[:32]
        kind = rng.choice((wire.SIGNED, wire.SIGNED, wire.FAST, wire.FAST, wire.RENEW, 0))
        if kind == wire.FAST:
            proof = shake.fast(rng.choice((self.ticket[0], shake.share)), self.ticket[1])
        else:
            proof = shake.signed(kind or rng.randrange(8))
        sent = mutate.blob(rng, proof) if rng.random() < 0.5 else proof
        forged = not sent.startswith(proof)
        if kind == wire.FAST and not forged:
            sent += mutate.blob(rng, shake.signed())[: PROOF_SIZE - 1]
        last_words(rng, shake.sock, sent)

        verdict = b""
        with suppress(ConnectionError):
            verdict = shake.sock.recv(48, socket.MSG_WAITALL)
        reset(shake.sock)
        welcomed = verdict.startswith(WELCOME)
        assert not welcomed or (uid != CAROL and not forged), f"{sent.hex()} is let in"
        self.outcomes["welcome" if welcomed else "sign again" if verdict else "reset"] += 1
        self.logins += welcomed
        return welcomed

    def impersonate(self, rng: Random, stack: ExitStack) -> None:
        """It may be a renewal that has come."""
        with suppress(OSError):
            peer = self.impostor.accept()[0]
            stack.callback(reset, peer)
            welcome = WELCOME + struct.pack(">II", 60_000, 30_000) + rng.randbytes(32)
            again = [wire.header(wire.SIGN_AGAIN) + bytes(40)] * rng.choice((0, 0, 0, 1, 2))
            script = [wire.header(wire.CHALLENGE) + rng.randbytes(32), *again, welcome]
            if rng.random() < 0.3:
                script[-1] = rng.choice((welcome[:16] + bytes(32), mutate.in_place(rng, welcome)))
            elif rng.random() < 0.7:
                at = rng.randrange(len(script))
                script[at] = mutate.blob(rng, script[at])
            last_words(rng, peer, b"".join(script))

    def try_client(self, rng: Random) -> bool:
        world, uid = self.world, rng.choice((ALICE, BOB))
        if rng.random() < 0.1:
            world.client.unload()
            world.client.load()
        with ExitStack() as stack:
            with world.client, as_user(uid):
                flags, key = na.CLIENT | na.NONBLOCK, world.keys[uid]
                conn = world.client.control.socket(flags, socket.AF_INET, world.ncr.fd, key)
                stack.enter_context(conn).connect_ex((SERVER, PORT + 1))
            while True:
                with as_user(uid):
                    came, ended, _ = select.select([self.impostor], [conn], [], PATIENCE)
                assert came or ended, "the client is stuck"
                if ended:
                    break
                self.impersonate(rng, stack)
            with as_user(uid):
                result = self.attempt(self.raise_error_of, conn)
        return result == 0

    @staticmethod
    def raise_error_of(conn: socket.socket) -> None:
        if error := conn.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            raise OSError(error, "the handshake has failed")

    def step(self, rng: Random) -> bool:
        return self.try_server(rng) if rng.random() < 0.6 else self.try_client(rng)
