# SPDX-License-Identifier: GPL-2.0-or-later
"""The host's end of the connection to guest/agent.c."""

import os
import select
import socket
import struct
import threading
from contextlib import suppress
from dataclasses import dataclass

STDIN, STDOUT, STDERR, LOG, STATUS = range(5)
HEADER = struct.Struct("<II")
FRAME_MAX = 16384


@dataclass
class Outcome:
    status: int | None = None  # None if the guest stopped before the command did.
    log: str = ""


def read_input() -> bytes:
    """A closed input is empty, and so is a terminal that would stop us for reading it."""
    with suppress(OSError):
        select.select([STDIN], [], [])
        if not os.isatty(STDIN) or os.tcgetpgrp(STDIN) == os.getpgrp():
            return os.read(STDIN, FRAME_MAX)
    return b""


def send_input(connection: socket.socket) -> None:
    with suppress(OSError):
        while data := read_input():
            connection.sendall(HEADER.pack(STDIN, len(data)) + data)
        connection.sendall(HEADER.pack(STDIN, 0))


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        select.select([], [descriptor], [])
        data = data[os.write(descriptor, data) :]


def relay(connection: socket.socket) -> Outcome:
    """Connects the command to our standard streams until it or the guest ends."""
    outcome = Outcome()
    with connection.makefile("rb") as frames, suppress(ConnectionResetError):
        while len(header := frames.read(HEADER.size)) == HEADER.size:
            stream, length = HEADER.unpack(header)
            data = frames.read(length)
            if stream == STDIN:
                threading.Thread(target=send_input, args=[connection], daemon=True).start()
            elif stream in (STDOUT, STDERR):
                write_all(stream, data)
            elif stream == LOG:
                outcome.log = data.decode(errors="replace")
            elif stream == STATUS and data:
                outcome.status = data[0]
                break
    return outcome
