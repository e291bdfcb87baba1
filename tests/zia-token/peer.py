# SPDX-License-Identifier: GPL-2.0-or-later
"""A host that is made of the manual and dissononce, and talks to a real token over UDP."""

import base64
import hashlib
import os
import select
import socket
import struct
import time
from collections.abc import Callable, Iterator
from typing import Any

from support import token_wire as wire
from support.shell import PATIENCE
from support.token_wire import Service, State, Status
from support.zia_token import Domain, Token, Word, finish, read_until

OFFER, IDENTITY, REVEAL, VERDICT, PIECE, RECEIPT = range(0x80, 0x86)
PENDING, APPROVED, DECLINED, FOREIGN, REVOKED, OUT_OF_DATE = range(6)
REPEAT = 0.2


class Link:
    """A socket to the token."""

    def __init__(self, port: int, to: str = "127.0.0.1", hops: int = 255, source: str = "") -> None:
        family, _, _, _, address = socket.getaddrinfo(to, port, type=socket.SOCK_DGRAM)[0]
        self.socket = socket.socket(family, socket.SOCK_DGRAM)
        if family == socket.AF_INET6:
            self.socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_UNICAST_HOPS, hops)
        else:
            self.socket.setsockopt(socket.IPPROTO_IP, socket.IP_TTL, hops)
        if source:
            self.socket.bind((source, 0))
        self.socket.connect(address)

    def __del__(self) -> None:
        self.socket.close()

    def send(self, *datagrams: bytes) -> None:
        for datagram in datagrams:
            self.socket.send(datagram)

    def arrivals(self, quiet: float = 0) -> Iterator[bytes]:
        while select.select([self.socket], [], [], quiet)[0]:
            yield self.socket.recv(2048)

    def repeat(self, question: Callable[[], list[bytes]]) -> Iterator[bytes]:
        """Asks again whenever the token is silent, and gives all that arrives."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            self.send(*question())
            yield from self.arrivals(REPEAT)
        raise TimeoutError("the token does not answer")

    def ask(self, datagram: bytes) -> bytes:
        """The answer whose type is one above the question's."""
        head = wire.HEADER.pack(1, datagram[1] + 1, datagram[4:8])
        return next(answer for answer in self.repeat(lambda: [datagram]) if answer[:8] == head)


class Session:
    def __init__(self, link: Link, static: Any, cert: bytes, number: bytes = b"") -> None:
        self.link, self.end = link, wire.HostEnd(static, cert)
        if number:
            self.end.number = number
            self.end.hello = self.end.hello[:4] + number + self.end.hello[8:]
        self.welcome = link.ask(self.end.hello)
        self.finish = self.end.finish(self.welcome)
        self.is_up = False
        self.finished: set[int] = set()  # A question that was repeated may be answered twice.

    def _exchange(self, frames: list[wire.Frame]) -> Iterator[wire.Frame]:
        def datagrams() -> list[bytes]:
            return [self.finish] * (not self.is_up) + [self.end.seal(frame) for frame in frames]

        for datagram in self.link.repeat(datagrams):
            if datagram[1] == wire.DATA and (frame := self.end.open(datagram)):
                self.is_up = True
                yield frame

    def ask(self, service: int, body: bytes = b"") -> tuple[int, bytes]:
        frames, reply = self.end.request(service, body), wire.Assembly()
        for frame in self._exchange(frames):
            is_reply = frame.id == frames[0].id and frame.status != Status.PENDING
            if is_reply and (message := reply.add(frame)) is not None:
                self.finished.add(frame.id)
                return frame.status, message
        raise AssertionError

    def done(self, service: int, body: bytes = b"") -> bytes:
        status, reply = self.ask(service, body)
        if status != Status.OK:
            raise AssertionError(Status(status))
        return reply

    def state(self) -> State:
        return State(self.done(Service.POLL)[0])

    def leases(self) -> dict[bytes, int]:
        return wire.parse_poll(self.done(Service.POLL))[1]

    def answers_to(self, *datagrams: bytes) -> list[wire.Frame]:
        """The token answers in order, so a later poll shows that no more will come."""
        self.link.send(*datagrams)
        marker = self.end.request(Service.POLL)
        frames = []
        for frame in self._exchange(marker):
            if frame.id == marker[0].id:
                break
            if frame.id not in self.finished:
                frames.append(frame)
        self.finished.add(marker[0].id)
        return frames


class Pairing:
    def __init__(self, link: Link, authority: bytes, cert: bytes) -> None:
        self.link, number = link, os.urandom(4)
        self.reveal = wire.HEADER.pack(1, REVEAL, number) + os.urandom(32) + authority + cert
        commitment = hashlib.sha256(b"NCR pairing offer 1" + self.reveal).digest()
        self.offer = wire.HEADER.pack(1, OFFER, number) + commitment + bytes(68)

    def code(self) -> str:
        identity = self.link.ask(self.offer)
        self.verdict()
        digest = hashlib.sha256(b"NCR pairing code 1" + self.reveal + identity).digest()
        return "{:03} {:03}".format(*divmod(struct.unpack_from("<Q", digest)[0] % 10**6, 1000))

    def verdict(self) -> int:
        list(self.link.arrivals())
        return self.link.ask(self.reveal)[8]


class Host:
    """The real authority certifies it."""

    def __init__(self, domain: Domain, name: str, *options: Word) -> None:
        self.domain, self.name, self.static = domain, name, wire.key_pair()
        self.key: bytes = self.static.public.data
        word = base64.urlsafe_b64encode(self.key + hashlib.sha256(self.key).digest()[:4])
        self.request = "zia-host-1-" + word.decode()
        domain.change("certify", name, self.request, *options)
        self.authority = domain.update(name).read_bytes()[8:40]
        self.cert = self.latest_cert()

    def latest_cert(self) -> bytes:
        return self.domain.update(self.name).read_bytes()[80:][: wire.CERT.size + 64]

    def pairing(self, token: Token) -> Pairing:
        return Pairing(Link(token.port), self.authority, self.cert)

    def pair(self, token: Token, *options: Word) -> None:
        owner = token.run.start("pair", *options)
        read_until(owner, "zia pair")
        self.pairing(token).code()
        finish(owner, typed="y\n")

    def connect(self, token: Token) -> Session:
        session = Session(Link(token.port), self.static, self.cert)
        session.state()
        return session


def enrol(domain: Domain, token: Token, name: str, *options: Word) -> None:
    """By file, and then over the network, so that the authority knows the address."""
    token.name = name
    domain.change("certify", name, token.request(), *options)
    token.run("import", domain.update(name))
    domain.zia("domain", "deliver", name, token.address)
