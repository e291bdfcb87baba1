# SPDX-License-Identifier: GPL-2.0-or-later
"""Both ends of Documentation/token-protocol.md, on the dissononce package's Noise.

Nothing here does I/O or shares code with the product: datagrams go in and come out as bytes.
"""

import os
import struct
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from dissononce.cipher.chachapoly import ChaChaPolyCipher
from dissononce.dh.x25519.private import PrivateKey
from dissononce.dh.x25519.x25519 import X25519DH
from dissononce.exceptions.decrypt import DecryptFailedException
from dissononce.hash.sha256 import SHA256Hash
from dissononce.processing.handshakepatterns.interactive.XX import XXHandshakePattern
from dissononce.processing.impl.cipherstate import CipherState
from dissononce.processing.impl.handshakestate import HandshakeState
from dissononce.processing.impl.symmetricstate import SymmetricState

PROLOGUE = b"NCR token session 1"
HELLO, WELCOME, FINISH, DATA = range(1, 5)
HOST, TOKEN = 1, 2
FRAGMENT, PADDING, FOREVER = 1176, 248, 2**64 - 1

HEADER = struct.Struct("<BBxx4s")
CERT = struct.Struct("<4sBBxxQQ32s64s")
FRAME = struct.Struct("<BBBBIIIQ")
KEK_INFO = struct.Struct("<20sBBxx64s")

Service = IntEnum("Service", "POLL MAKE_SET UNWRAP FRESH LIST_KEKS ATTEST")
Status = IntEnum("Status", "OK PENDING REFUSED DAMAGED NO_LEASE UNKNOWN", start=0)
State = IntEnum("State", "OK LOCKED UNAPPROVED UNBOUND REVOKED BAD_CERT", start=0)


def key_pair(secret: bytes | None = None) -> Any:
    """Its `public.data` and `private.data` are bytes."""
    return X25519DH().generate_keypair(PrivateKey(secret or os.urandom(32)))


class Domain:
    def __init__(self, seed: bytes | None = None) -> None:
        self.key = Ed25519PrivateKey.from_private_bytes(seed or os.urandom(32))
        self.public = self.key.public_key().public_bytes(Encoding.Raw, PublicFormat.Raw)

    def sign(self, body: bytes) -> bytes:
        return body + self.key.sign(body)

    def certify(
        self, role: int, key: bytes, name: bytes = b"test", dates: tuple[int, int] = (0, FOREVER)
    ) -> bytes:
        return self.sign(CERT.pack(b"NCRC", 1, role, *dates, key, name))


def check_cert(cert: bytes, domain_key: bytes, role: int, key: bytes) -> None:
    Ed25519PublicKey.from_public_bytes(domain_key).verify(cert[CERT.size :], cert[: CERT.size])
    magic, version, its_role, _, _, its_key, _ = CERT.unpack_from(cert)
    if (magic, version, its_role, its_key) != (b"NCRC", 1, role, key):
        raise ValueError("the certificate is not this peer's")


def poll_reply(state: int, leases: dict[bytes, int]) -> bytes:
    items = (ref + struct.pack("<I", left) for ref, left in leases.items())
    return struct.pack("<BBxx", state, len(leases)) + b"".join(items)


def parse_leases(data: bytes) -> dict[bytes, int]:
    return {row[0]: row[1] for row in struct.iter_unpack("<20sI", data)}


def parse_poll(reply: bytes) -> tuple[int, dict[bytes, int]]:
    return reply[0], parse_leases(reply[4:])


@dataclass
class Frame:
    service: int
    status: int = 0
    slot: int = 0
    index: int = 0
    id: int = 0
    length: int = 0
    prompt: int = 0
    have: int = 0
    fragment: bytes = b""

    def carrying(self, message: bytes) -> list["Frame"]:
        return [
            replace(self, index=i, length=len(message), fragment=message[at : at + FRAGMENT])
            for i, at in enumerate(range(0, len(message) or 1, FRAGMENT))
        ]


@dataclass
class Assembly:
    """The fragments of one message."""

    fragments: dict[int, bytes] = field(default_factory=dict)

    @property
    def have(self) -> int:
        return sum(1 << index for index in self.fragments)

    def add(self, frame: Frame) -> bytes | None:
        self.fragments[frame.index] = frame.fragment
        message = b"".join(self.fragments[index] for index in sorted(self.fragments))
        return message if len(message) == frame.length else None


class End:
    """One side of one session."""

    def __init__(self, initiator: bool, static: Any, number: bytes, prologue: bytes) -> None:
        self.initiator, self.number = initiator, number
        self.noise = HandshakeState(
            SymmetricState(CipherState(ChaChaPolyCipher()), SHA256Hash()), X25519DH()
        )
        self.noise.initialize(XXHandshakePattern(), initiator, prologue, s=static)
        self.sender: Any = None
        self.receiver: Any = None
        self.counter = 0
        self.seen: set[int] = set()

    @property
    def hash(self) -> bytes:
        return bytes(self.noise.symmetricstate.get_handshake_hash())

    def _split(self, ciphers: Any) -> None:
        if ciphers:
            self.sender, self.receiver = ciphers if self.initiator else reversed(ciphers)

    def write(self, kind: int, payload: bytes) -> bytes:
        message = bytearray()
        self._split(self.noise.write_message(payload, message))
        return HEADER.pack(1, kind, self.number) + message

    def read(self, datagram: bytes) -> bytes:
        payload = bytearray()
        self._split(self.noise.read_message(datagram[HEADER.size :], payload))
        return bytes(payload)

    def seal(self, frame: Frame) -> bytes:
        head = HEADER.pack(1, DATA, self.number) + struct.pack("<Q", self.counter)
        self.sender.set_nonce(self.counter)
        self.counter += 1
        *fields, fragment = vars(frame).values()
        return head + bytes(self.sender.encrypt_with_ad(head, FRAME.pack(*fields) + fragment))

    def open(self, datagram: bytes) -> Frame | None:
        counter = int.from_bytes(datagram[8:16], "little")
        if counter in self.seen or not self.receiver:
            return None
        self.receiver.set_nonce(counter)
        try:
            text = self.receiver.decrypt_with_ad(datagram[:16], datagram[16:])
        except DecryptFailedException:
            return None
        self.seen.add(counter)
        return Frame(*FRAME.unpack_from(text), fragment=text[FRAME.size :])  # type: ignore[misc]


class HostEnd(End):
    def __init__(self, static: Any, cert: bytes, prologue: bytes = PROLOGUE) -> None:
        super().__init__(True, static, os.urandom(4), prologue)
        self.cert, self.token_cert, self.last_id = cert, b"", 0
        self.hello = self.write(HELLO, bytes(PADDING))

    def finish(self, welcome: bytes) -> bytes:
        self.token_cert = self.read(welcome)
        return self.write(FINISH, self.cert)

    def request(self, service: int, body: bytes = b"") -> list[Frame]:
        """Seal each to send it, and give the frames that come back to an Assembly."""
        self.last_id += 1
        frames = Frame(service, slot=int(service != Service.POLL), id=self.last_id).carrying(body)
        frames[-1].prompt = 1
        return frames


@dataclass
class _Slot:
    id: int = 0
    request: Assembly = field(default_factory=Assembly)
    reply: tuple[int, bytes] | None = None


Server = Callable[[int, bytes], tuple[int, bytes]]


class TokenEnd(End):
    """`serve` takes a service and a request, and gives a status and a reply."""

    def __init__(
        self, static: Any, cert: bytes, hello: bytes, serve: Server, prologue: bytes = PROLOGUE
    ) -> None:
        super().__init__(False, static, hello[4:8], prologue)
        self.serve, self.host_cert = serve, b""
        self.slots: dict[int, _Slot] = {}
        self.padding = self.read(hello)
        self.welcome = self.write(WELCOME, cert)

    def answer(self, frame: Frame) -> list[Frame]:
        if frame.id > self.slots.setdefault(frame.slot, _Slot()).id:
            self.slots[frame.slot] = _Slot(frame.id)
        slot = self.slots[frame.slot]
        if frame.id < slot.id:
            return []
        request = slot.request.add(frame)
        if request is not None and not slot.reply:
            slot.reply = self.serve(frame.service, request)
        elif not frame.prompt:
            return []
        status, reply = slot.reply or (Status.PENDING, b"")
        frames = replace(frame, status=status, have=slot.request.have).carrying(reply)
        return [part for part in frames if not frame.have >> part.index & 1]

    def receive(self, datagram: bytes) -> list[bytes]:
        if datagram[1] == HELLO:
            return [self.welcome]
        if datagram[1] == FINISH:
            self.host_cert = self.host_cert or self.read(datagram)
            return []
        frame = self.open(datagram)
        return [self.seal(part) for part in self.answer(frame)] if frame else []
