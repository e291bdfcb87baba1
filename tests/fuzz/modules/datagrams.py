# SPDX-License-Identifier: GPL-2.0-or-later
"""A token that lies: in its datagrams, and under good encryption in its frames and replies."""

import errno
import os
import select
import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from random import Random

from fuzz.modules import mutate
from fuzz.modules.target import Target, errors_named_in
from support import token_wire as wire
from support.mock_token import MockToken, remove_all
from support.ncr_ioctl import SIGNS, Device, N, setting
from support.netauth_world import World
from support.shell import PATIENCE

# After so many datagrams, a call is taken to be stuck on a lie, and its session is ended.
ENOUGH = 24


class Liar(MockToken):
    """It tells up to `lies` of them, at its `level`."""

    rng, level, lies = Random(), "", 0

    def lies_at(self, level: str) -> bool:
        now = self.level == level and self.lies > 0 and self.rng.random() < 0.7
        self.lies -= now
        return now

    def serve(self, service: int, body: bytes) -> tuple[int, bytes]:
        try:
            status, reply = super().serve(service, body)
        except Exception:  # The kernel may be repeating an earlier lie.
            return wire.Status.DAMAGED, b""
        return status, mutate.blob(self.rng, reply) if self.lies_at("reply") else reply

    def false_frame(self, frame: wire.Frame) -> wire.Frame:
        *fields, fragment = vars(frame).values()
        head = wire.FRAME.pack(*fields)
        if self.rng.random() < 0.3:
            fragment = mutate.blob(self.rng, fragment)
        else:
            head = mutate.in_place(self.rng, head[:12]) + mutate.in_place(self.rng, head[12:])
        return wire.Frame(*wire.FRAME.unpack(head), fragment=fragment)  # type: ignore[misc]

    def replies(self, datagram: bytes) -> list[bytes]:
        if datagram[1] != wire.DATA or datagram[4:8] != self.session.number:
            return self.receive(datagram)
        frame, sealed = self.session.open(datagram), []
        for part in self.session.answer(frame) if frame else []:
            if self.lies_at("frame"):
                sealed.append(self.session.seal(self.false_frame(part)))
            sealed.append(self.session.seal(part))
        return sealed

    def answer(self) -> None:
        """One datagram, if the kernel has one."""
        with suppress(BlockingIOError):
            for reply in self.replies(os.read(self.relay, 2048)):
                if self.lies_at("datagram"):
                    dropped = self.status.dropped
                    self.inject(mutate.blob(self.rng, reply))
                    assert self.status.dropped == dropped + 1, "a forged datagram was taken"
                self.inject(reply)


class Datagrams(Target):
    errors = errors_named_in("ncr/include/uapi/linux/ncr.h")

    def set_up(self, stack: ExitStack, world: World) -> None:
        stack.enter_context(setting("token_second_ms", 2000))
        self.ncr = stack.enter_context(Device())
        self.caller = stack.enter_context(ThreadPoolExecutor(1))
        stack.callback(remove_all, self.ncr)
        self.token = Liar(self.ncr)
        self.cert = self.token.cert
        stack.enter_context(self.token.attached())
        self.returned, self.returning = socket.socketpair()
        stack.enter_context(self.returned)
        stack.enter_context(self.returning)
        self.restart()
        while (key := self.ask(self.generate)) == -errno.ENOMEDIUM:
            self.restart()
        self.gated = self.ncr.seal(key)

    def new_session(self) -> None:
        self.ncr.call("token_lock")
        self.ncr.call("token_unlock")
        self.token.sessions.clear()

    def is_present(self) -> bool:
        status = self.token.status
        return bool(status.state == N.TOKEN_PRESENT and not status.flags)

    def restart(self) -> None:
        """Whatever went before, an honest token is believed."""
        self.token.lies, self.token.cert = 0, self.cert
        self.new_session()
        deadline = time.monotonic() + PATIENCE
        while not self.is_present():
            assert time.monotonic() < deadline, "an honest token is no longer believed"
            select.select([self.token.relay], [], [], 0.1)
            self.token.answer()

    def ask(self, call: Callable[[], int]) -> int:
        """The call waits in another thread, so that this one, which KCOV follows, is the relay."""
        future = self.caller.submit(self.attempt, call)
        future.add_done_callback(lambda _: self.returning.send(b"."))
        count, done = 0, self.returned.fileno()
        while done not in select.select([self.token.relay, done], [], [])[0]:
            self.token.answer()
            if (count := count + 1) % ENOUGH == 0:
                self.outcomes["stuck"] += 1
                self.ncr.call("token_lock")
                future.exception(PATIENCE)
                self.ncr.call("token_unlock")
        self.returned.recv(1)
        return future.result()

    def generate(self) -> int:
        return self.ncr.generate(N.TYPE_ED25519, SIGNS, gate=N.GATE_TOKEN)

    def sign(self, key: int) -> int:
        try:
            signature = self.ncr.sign(key, algorithm=N.ALG_ED25519)
            assert self.ncr.verifies(key, b"message", signature, algorithm=N.ALG_ED25519)
        finally:
            self.ncr.close(key)
        return 0

    def greet(self, rng: Random) -> bool:
        token = self.token
        if resigned := rng.random() < 0.5:
            token.cert = token.domain.sign(mutate.in_place(rng, self.cert[: wire.CERT.size]))
        elif token.level != "datagram":
            token.cert = mutate.blob(rng, self.cert)
        self.new_session()
        for _ in range(3):
            token.answer()
        believed = self.is_present()
        assert resigned or token.cert == self.cert or not believed, "a forged certificate was taken"
        self.restart()
        return believed

    def step(self, rng: Random) -> bool:
        ncr, token = self.ncr, self.token
        if not self.is_present() or not token.status.leases.get(token.kek):
            self.restart()
        token.rng, token.lies = Random(rng.random()), rng.choice((1, 1, 2, 4))
        token.level = rng.choice(("datagram", "frame", "frame", "reply", "reply"))
        if rng.random() < 0.1:
            return self.greet(rng)

        number, message = token.status.token, rng.randbytes(rng.choice((0, 9, 1176, 1177, 5000)))
        calls: list[Callable[[], int]] = [
            *[lambda: len(ncr.read("token_attest", token=number, input=message))] * 3,
            lambda: len(ncr.read("token_list_keks", token=number)),
            lambda: len(ncr.read("kek_set_create", input=token.kek)),
            lambda: self.sign(self.generate()),
            lambda: self.sign(ncr.unseal(self.gated)),
        ]
        result = self.ask(rng.choice(calls))
        token.answer()
        return result >= 0
