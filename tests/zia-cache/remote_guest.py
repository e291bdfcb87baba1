# SPDX-License-Identifier: GPL-2.0-or-later
"""The host's end of agent.py."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from agent import Channel
from support.mock_token import MockToken
from support.paths import VM_RUN

HERE = Path(__file__).parent


def guest_command(script: str, *options: str | Path) -> list[str | Path]:
    python = ["env", f"PYTHONPATH={HERE.parent}", sys.executable, "-B"]
    return [VM_RUN, "--timeout=1800", *options, *python, HERE / script]


class Remote:
    """An object in the guest. Only its methods can be used."""

    def __init__(self, channel: Channel, number: int) -> None:
        self.channel, self.number = channel, number

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            sent = [(True, arg.number) if isinstance(arg, Remote) else (False, arg) for arg in args]
            self.channel.send("call", (self.number, method, sent, kwargs))
            kind, body = self.channel.queue.get()
            if kind in ("error", "end"):
                raise body or RuntimeError("the guest has stopped")
            return Remote(self.channel, body) if kind == "object" else body

        return call


class FarToken(MockToken):
    """Answers the guest's kernel from this process."""

    def __init__(self, guest: Remote) -> None:
        guest.channel.listen(self.answer)
        super().__init__(guest.device())
        self.guest = guest

    def answer(self, datagram: bytes) -> None:
        for reply in self.receive(datagram):
            self.guest.channel.send("datagram", reply)

    @contextmanager
    def running(self) -> Iterator[MockToken]:
        self.guest.attach(self.enrolment)
        try:
            yield self
        finally:
            self.guest.detach()


@contextmanager
def booted(ram: Path) -> Iterator[FarToken]:
    command = guest_command("agent.py", "--ram-file", ram)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as guest:
        assert guest.stdin and guest.stdout
        try:
            yield FarToken(Remote(Channel(guest.stdout, guest.stdin), 0))
        finally:
            guest.stdin.close()
            guest.wait()
            ram.unlink()
    if guest.returncode:
        raise subprocess.CalledProcessError(guest.returncode, guest.args)
