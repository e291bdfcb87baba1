# SPDX-License-Identifier: GPL-2.0-or-later
"""A token and its relay in one thread, attached to the kernel, for tests that must control both."""

import os
import select
import struct
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from typing import Any

from support import keksets
from support import token_wire as wire
from support.ncr_ioctl import Device, N
from support.shell import PATIENCE
from support.token_wire import Service, State, Status

EVENT = struct.Struct("<6I")
_STATUS = struct.Struct("<6I7Q32s32s32s64s")
_EVENT_FIELDS = ["token", "uid", "state", "flags", "kek_count", "leased_count"]
_COUNTS = ["state_ms", "sessions", "polls", "answers", "requests", "retries", "dropped"]
_STATUS_FIELDS = [*_EVENT_FIELDS, *_COUNTS, "key", "host_key", "hash", "name"]
USER, GROUP, DAY = 1, 2, 86_400_000

# Given a datagram, says which to deliver.
Filter = Callable[[bytes], list[bytes]]


def statuses(ncr: Device) -> list[SimpleNamespace]:
    found: list[SimpleNamespace] = []
    while data := ncr.read("token_status", 2048, token=found[-1].token + 1 if found else 0):
        values = _STATUS.unpack_from(data)
        status = SimpleNamespace(**dict(zip(_STATUS_FIELDS, values, strict=True)))
        leases = data[_STATUS.size :][: 24 * status.kek_count]
        status.leases = wire.parse_leases(leases)
        found.append(status)
    return found


def read_event(watch: int) -> SimpleNamespace:
    values = EVENT.unpack(os.read(watch, EVENT.size))
    return SimpleNamespace(**dict(zip(_EVENT_FIELDS, values, strict=True)))


def new_ref() -> bytes:
    return os.urandom(16) + struct.pack("<I", 1)


def loan(keks: dict[bytes, bytes], seconds: int) -> bytes:
    """A struct ncr_loan_request."""
    rows = b"".join(wire.KEK_INFO.pack(ref, USER, 0, b"user") + key for ref, key in keks.items())
    return struct.pack("<II56x64s", seconds, len(keks), b"lent") + rows.ljust(48 * 120, b"\0")


@contextmanager
def attach(ncr: Device, enrolment: dict[str, Any]) -> Iterator[int]:
    relay = ncr.call("token_attach", **enrolment)
    os.set_blocking(relay, False)
    try:
        yield relay
    finally:
        os.close(relay)


@contextmanager
def carrying(relay: int, deliver: Callable[[bytes], object]) -> Iterator[None]:
    """A thread gives DELIVER each datagram that the kernel sends."""
    stop, running = os.pipe()

    def run() -> None:
        while stop not in select.select([relay, stop], [], [])[0]:
            with suppress(BlockingIOError):
                deliver(os.read(relay, 2048))

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        os.write(running, b".")
        thread.join()
        os.close(stop)
        os.close(running)


class MockToken:
    """Tests change the public attributes as it runs."""

    def __init__(self, ncr: Device, uid: int = 0) -> None:
        self.ncr, self.uid, self.domain = ncr, uid, wire.Domain()
        self.static = wire.key_pair()
        self.cert = self.domain.certify(wire.TOKEN, self.static.public.data, b"mock token")
        self.host_key = ncr.generate(N.TYPE_X25519, 0, purpose=N.PURPOSE_HOST)
        self.host_public = ncr.info(self.host_key)["public"]
        self.enrolment = {
            "owner": uid,
            "peer": self.static.public.data,
            "key": self.host_key,
            "certificate": self.domain.certify(wire.HOST, self.host_public),
            "domain_key": self.domain.public,
        }
        self.prologue = wire.PROLOGUE
        self.state = State.OK
        self.kek = new_ref()
        self.keks = {self.kek: os.urandom(32)}
        self.kinds: dict[bytes, tuple[int, int]] = {}  # Kind and flags, if not a plain user KEK.
        self.lease: Callable[[bytes], int] = lambda _: DAY
        self.attest: Callable[[bytes], tuple[int, bytes]] = lambda body: (Status.OK, body[::-1])
        self.near = True
        self.from_host: Filter = lambda datagram: [datagram]
        self.to_host: Filter = lambda datagram: [datagram]
        self.sessions: dict[bytes, wire.TokenEnd] = {}
        self.session: Any = None
        self.directory_keys: list[bytes] = []
        self.relay = -1

    def _open_set(self, body: bytes) -> tuple[bytes, bytes]:
        descriptor, rest = keksets.split(body)
        return keksets.set_key(descriptor, self.keks), rest

    def _unwrap(self, body: bytes) -> bytes:
        secret, rest = self._open_set(body)
        wrapped = struct.iter_unpack("40s", rest)
        return b"".join(b"\1" + keksets.unwrap(secret, key) for (key,) in wrapped)

    def _fresh(self, body: bytes) -> bytes:
        secret, (count,) = self._open_set(body)
        keys = [os.urandom(32) for _ in range(count)]
        self.directory_keys += keys
        return b"".join(keksets.wrap(secret, key) + key for key in keys)

    def _make_set(self, body: bytes) -> bytes:
        refs = struct.iter_unpack("20s", body)
        return keksets.make_set({ref: self.keks[ref] for (ref,) in refs})

    def _poll(self, _: bytes) -> bytes:
        leases = {ref: self.lease(ref) for ref in self.keks} if self.state == State.OK else {}
        return wire.poll_reply(self.state, leases)

    def _list(self, _: bytes) -> bytes:
        rows = ((ref, *self.kinds.get(ref, (USER, 0)), b"mock") for ref in self.keks)
        return b"".join(wire.KEK_INFO.pack(*row) for row in rows)

    def serve(self, service: int, body: bytes) -> tuple[int, bytes]:
        if service == Service.ATTEST:
            return self.attest(body)
        if service > Service.ATTEST:
            return Status.UNKNOWN, b""
        services = [self._poll, self._make_set, self._unwrap, self._fresh, self._list]
        try:
            return Status.OK, services[service - 1](body)
        except KeyError:
            return Status.REFUSED, b""

    def receive(self, datagram: bytes) -> list[bytes]:
        number = datagram[4:8]
        if datagram[1] == wire.HELLO and number not in self.sessions:
            self.session = self.sessions[number] = wire.TokenEnd(
                self.static, self.cert, datagram, self.serve, self.prologue
            )
        return self.sessions[number].receive(datagram) if number in self.sessions else []

    def inject(self, *datagrams: bytes) -> None:
        for datagram in datagrams:
            os.write(self.relay, datagram)

    def _answer(self, datagram: bytes) -> None:
        for request in self.from_host(datagram) if self.near else []:
            for reply in self.receive(request):
                self.inject(*self.to_host(reply))

    @contextmanager
    def attached(self) -> Iterator["MockToken"]:
        """With a relay that nothing reads."""
        with attach(self.ncr, self.enrolment) as self.relay:
            yield self

    @contextmanager
    def running(self) -> Iterator["MockToken"]:
        with self.attached(), carrying(self.relay, self._answer):
            yield self

    @property
    def status(self) -> SimpleNamespace:
        mine = (self.enrolment["peer"], self.uid)
        return next(status for status in statuses(self.ncr) if (status.key, status.uid) == mine)

    def wait(self, condition: Callable[[SimpleNamespace], object]) -> SimpleNamespace:
        deadline, pause = time.monotonic() + PATIENCE, 0.01
        while not condition(status := self.status):
            if time.monotonic() > deadline:
                raise TimeoutError(f"the token stayed at {status}")
            time.sleep(pause)
            pause = min(2 * pause, 0.2)
        return status

    def wait_for(self, state: int) -> SimpleNamespace:
        """Waits until it is in that state, and all that has ended is secured."""
        return self.wait(lambda status: status.state == state and not status.flags)

    def leave(self) -> None:
        """At once: it says that it is locked."""
        self.state = State.LOCKED
        self.wait_for(N.TOKEN_LOCKED)

    def come_back(self) -> None:
        self.state, self.near = State.OK, True
        self.wait_for(N.TOKEN_PRESENT)


def remove_all(ncr: Device) -> None:
    for status in statuses(ncr):
        ncr.call("token_remove", token=status.token)
