# SPDX-License-Identifier: GPL-2.0-or-later
"""The host's end of holder.c, which runs in a guest whose memory is a file."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from support.libncr import Attrs, C
from support.paths import BUILD, VM_RUN

NONE: Attrs = {}
KILLED = 128 + signal.SIGKILL
# The shell answers for a holder that was killed, and starts the next.
RESTARTING = f'while "$0"; status=$?; [ $status = {KILLED} ]; do echo $status; done; exit $status'


def xor(data: bytes, mask: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(data, mask, strict=False))


class Holder:
    def __init__(self, requests: IO[str], answers: IO[str], ram: Path) -> None:
        self.requests, self.answers, self.ram = requests, answers, ram

    def _ask(
        self, verb: str, *numbers: int, data: bytes = b"", mask: bytes = b""
    ) -> tuple[int, bytes]:
        first, second, *_ = *numbers, 0, 0
        print(verb, first, second, f"x{data.hex()} x{mask.hex()}", file=self.requests, flush=True)
        result, _, rest = self.answers.readline().strip().partition(" ")
        if int(result) < 0:
            raise OSError(-int(result), rest)
        return int(result), bytes.fromhex(rest)

    def _set(self, attrs: Attrs) -> None:
        for name, value in attrs.items():
            if isinstance(value, int):
                self._ask("number", C[f"ATTR_{name}"], value)
            else:
                mask = os.urandom(len(value))
                self._ask("bytes", C[f"ATTR_{name}"], data=xor(value, mask), mask=mask)

    def handle(self, verb: str, *numbers: int, data: bytes = b"", attrs: Attrs = NONE) -> int:
        self._set(attrs)
        return self._ask(verb, *numbers, data=data)[0]

    def output(self, verb: str, *numbers: int, data: bytes = b"", attrs: Attrs = NONE) -> bytes:
        self._set(attrs)
        return self._ask(verb, *numbers, data=data)[1]

    def export(self, key: int, component: str) -> bytes:
        mask = os.urandom(C["MAX_VALUE"])
        return xor(self._ask("export", key, C[f"ATTR_{component}"], mask=mask)[1], mask)

    def close(self, *keys: int) -> None:
        for key in keys:
            self._ask("close", key)

    def kill(self) -> None:
        if self._ask("die")[0] != KILLED:
            raise RuntimeError("the holder is alive")


@contextmanager
def booted(ram: Path) -> Iterator[Holder]:
    holder = BUILD / "tests/secrecy/holder"
    with subprocess.Popen(
        [VM_RUN, "--timeout=900", "--ram-file", ram, "sh", "-c", RESTARTING, holder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as guest:
        assert guest.stdin and guest.stdout
        yield Holder(guest.stdin, guest.stdout, ram)
    ram.unlink()
    if guest.returncode:
        raise subprocess.CalledProcessError(guest.returncode, guest.args)
