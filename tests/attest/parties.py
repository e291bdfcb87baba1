# SPDX-License-Identifier: GPL-2.0-or-later
"""The product's verifier and prover in this process, on a clock that the test moves."""

import ctypes
import os
import struct
import subprocess
from collections.abc import Callable
from ctypes import c_char_p, c_size_t, c_ssize_t, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from machine import sha256
from support.paths import BUILD

CHALLENGE, QUOTE, LOG, OFFER, ACTIVATE, PROPOSE = range(1, 7)
BOOT_SIZE = 320

Carrier = ctypes.CFUNCTYPE(c_ssize_t, c_void_p, c_void_p, c_size_t, c_void_p, c_size_t)
C = ctypes.CDLL(str(BUILD / "tests/attest/attest.so"))
for _name, _result, _arguments in [
    ("attest_verifier_new", c_void_p, [c_char_p, c_char_p]),
    ("attest_verifier_free", None, [c_void_p]),
    ("attest_verifier_forget", None, [c_void_p, c_char_p]),
    ("attest_session_new", c_void_p, [c_void_p, c_char_p, c_char_p, c_char_p]),
    ("attest_session_free", None, [c_void_p]),
    ("attest_session_answer", c_size_t, [c_void_p, c_uint64, c_char_p, c_size_t, c_char_p]),
    ("attest_session_lease", c_uint32, [c_void_p, c_uint64]),
    ("prover_new", c_void_p, [c_char_p, c_char_p, Carrier, c_void_p]),
    ("prover_free", None, [c_void_p]),
    ("prover_refresh", ctypes.c_int, [c_void_p, c_char_p, c_char_p]),
    ("prover_propose", ctypes.c_int, [c_void_p, c_char_p, c_size_t, c_char_p]),
    ("verdict_name", c_char_p, [ctypes.c_int]),
]:
    getattr(C, _name).restype = _result
    getattr(C, _name).argtypes = _arguments


@dataclass(frozen=True)
class Reply:
    verdict: str
    period: int
    entries: int
    unapproved: int
    body: bytes

    @classmethod
    def parse(cls, layout: str, data: bytes) -> "Reply":
        verdict, period, entries, unapproved = struct.unpack_from(layout, data)
        name = C.verdict_name(verdict).decode()
        return cls(name, period, entries, unapproved, data[struct.calcsize(layout) :])

    @property
    def said(self) -> tuple[str, str]:
        return self.verdict, os.fsdecode(self.body.partition(b"\0")[0])


def zia(*words: str | Path, status: int = 0, **variables: str) -> str:
    """Its output, or its complaint if it is to fail."""
    done = subprocess.run(
        [BUILD / "userspace/zia/zia", *words],
        env={**os.environ, "LD_LIBRARY_PATH": str(BUILD / "lib"), **variables},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


class Token:
    def __init__(self, folder: Path, authority: bytes = bytes(32)) -> None:
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.now = 1_000_000
        self.sessions: list[Session] = []
        self.handle = C.attest_verifier_new(bytes(folder), authority)

    def close(self) -> None:
        for session in self.sessions:
            C.attest_session_free(session.handle)
        C.attest_verifier_free(self.handle)

    def owner(self, *words: str | Path, status: int = 0) -> str:
        return zia("attest", *words, status=status, ZIA_TOKEN=str(self.folder))

    def approve_text(self, text: str, *options: str) -> None:
        (self.folder / "typed").write_text(f"zia-criteria 1\n{text}\n")
        self.owner("approve", self.folder / "typed", *options)

    def approve_pending(self) -> str:
        shown = self.owner("diff")
        self.owner("approve")
        return shown

    def record(self, name: str, host: str = "laptop") -> Path:
        return self.folder / "attest" / sha256(host.encode()).hex() / name


class Channel:
    """A session with a token, as the host sees it."""

    handshake: bytes

    def answer(self, request: bytes) -> bytes:
        raise NotImplementedError

    def ask(self, kind: int, body: bytes) -> Reply:
        return Reply.parse("<xBIII", self.answer(bytes([1, kind]) + body))


class Measured(Protocol):
    device: str
    log: Path


class Session(Channel):
    def __init__(self, token: Token, host: str = "laptop") -> None:
        self.token = token
        self.handshake = os.urandom(32)
        key = sha256(host.encode())
        self.handle = C.attest_session_new(token.handle, key, host.encode(), self.handshake)
        token.sessions.append(self)

    def answer(self, request: bytes) -> bytes:
        reply = ctypes.create_string_buffer(2048)
        size = C.attest_session_answer(self.handle, self.token.now, request, len(request), reply)
        return reply.raw[:size]

    def lease(self) -> int:
        return int(C.attest_session_lease(self.handle, self.token.now))


class Prover:
    """`meddle` sees each request's kind and body on its way, and returns the body to deliver."""

    def __init__(self, machine: Measured, session: Channel) -> None:
        self.machine = machine
        self.session = session
        self.sent: list[tuple[int, bytes]] = []
        self.meddle: Callable[[int, bytes], bytes] = lambda _, body: body
        self.paths = machine.device.encode(), bytes(machine.log)
        self.carrier = Carrier(self._carry)
        self.handle = C.prover_new(*self.paths, self.carrier, None)

    def close(self) -> None:
        C.prover_free(self.handle)

    def restart(self) -> None:
        self.close()
        self.handle = C.prover_new(*self.paths, self.carrier, None)

    def _carry(self, _: int, request: int, size: int, reply: int, room: int) -> int:
        message = ctypes.string_at(request, size)
        self.sent.append((message[1], message[2:]))
        answer = self.session.answer(message[:2] + self.meddle(message[1], message[2:]))
        ctypes.memmove(reply, answer, min(len(answer), room))
        return len(answer)

    def _call(self, function: Callable[..., int], *arguments: object) -> Reply:
        status = ctypes.create_string_buffer(2048)
        self.sent.clear()
        assert function(self.handle, *arguments, status) == 0
        return Reply.parse("=IIII", status.raw)

    def refresh(self) -> Reply:
        return self._call(C.prover_refresh, self.session.handshake)

    def propose(self, text: str) -> Reply:
        return self._call(C.prover_propose, text.encode(), len(text.encode()))

    def last(self, kind: int) -> bytes:
        return [body for sent, body in self.sent if sent == kind][-1]

    def log_sent(self) -> bytes:
        return b"".join(body[4:] for kind, body in self.sent if kind == LOG)

    def code(self) -> str:
        """What 'zia attest enrol' would print on this host, after it has made an offer."""
        return sha256(self.last(OFFER)[:64])[:12].hex("-", 2)

    def enrol(self, owner: Callable[[str, str], str]) -> None:
        assert self.refresh().verdict == "awaiting-owner"
        owner("enrol", self.code())

    def qualifier(self, session: Channel | None = None) -> bytes:
        """Takes a nonce, for a quote that the test makes."""
        session = session or self.session
        nonce = session.ask(CHALLENGE, self.last(CHALLENGE)).body
        assert len(nonce) == 32
        return sha256(b"zia attest quote 1" + nonce + session.handshake)

    def deliver(self, signed: bytes, session: Channel | None = None) -> str:
        return (session or self.session).ask(QUOTE, self.last(QUOTE)[:BOOT_SIZE] + signed).verdict
