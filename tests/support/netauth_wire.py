# SPDX-License-Identifier: GPL-2.0-or-later
"""A client of the handshake, written from Documentation/netauth-protocol.md alone."""

import hashlib
import os
import socket
import struct

from nacl.bindings import crypto_scalarmult, crypto_scalarmult_base
from nacl.signing import SigningKey

from support.netauth_ioctl import prefix

CHALLENGE, SIGNED, FAST, RENEW, WELCOME, SIGN_AGAIN = range(1, 7)
NO_SHARE = bytes(32)


def header(kind: int) -> bytes:
    return b"NAUT\1" + bytes([kind, 0, 0])


class Handshake:
    """Reads the challenge. Tests change the public attributes before they make a proof."""

    def __init__(self, sock: socket.socket, seed: bytes, hosts: tuple[bytes, bytes]) -> None:
        self.sock, self.key, self.hosts = sock, SigningKey(seed), hosts
        self.client, self.server = sock.getsockname()[:2], sock.getpeername()[:2]
        self.nonce, self.secret = os.urandom(32), os.urandom(32)
        self.share = crypto_scalarmult_base(self.secret)
        challenge = sock.recv(40, socket.MSG_WAITALL)
        assert challenge[:8] == header(CHALLENGE)
        self.server_nonce = challenge[8:]

    def text(self, kind: int, share: bytes) -> bytes:
        return b"".join(
            [
                b"netauth proof v1",
                struct.pack(">IHH", kind, self.client[1], self.server[1]),
                *(prefix(end[0])[0] for end in (self.client, self.server)),
                *self.hosts,
                *(bytes(self.key.verify_key), self.nonce, self.server_nonce, share),
            ]
        )

    def _proof(self, kind: int, share: bytes, seal: bytes) -> bytes:
        return header(kind) + bytes(self.key.verify_key) + self.nonce + share + seal

    def signed(self, kind: int = SIGNED) -> bytes:
        share = self.share if kind == SIGNED else NO_SHARE
        return self._proof(kind, share, self.key.sign(self.text(kind, share)).signature)

    def fast(self, share: bytes, secret: bytes) -> bytes:
        mac = hashlib.blake2s(self.text(FAST, share), key=secret).digest()
        return self._proof(FAST, share, mac + bytes(32))

    def ask(self, proof: bytes) -> bytes:
        """Returns the verdict."""
        self.sock.sendall(proof)
        return self.sock.recv(48, socket.MSG_WAITALL)

    def agreed(self, verdict: bytes) -> bytes:
        shared = crypto_scalarmult(self.secret, verdict[16:])
        return hashlib.blake2s(self.text(SIGNED, self.share) + verdict[16:], key=shared).digest()
