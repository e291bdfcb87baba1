# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs in a guest, and makes the calls that test_ram.py sends, one to a line. It sees no secret."""

import ast
import os
import select
import sys
import threading
from contextlib import suppress

from support.ncr_ioctl import Device


def say(*message: object) -> None:
    os.write(1, f"{message!r}\n".encode())


def carry(relay: int) -> None:
    while select.select([relay], [], []):
        with suppress(BlockingIOError):
            say("datagram", os.read(relay, 2048))


def answer(device: Device, method: str, command: str, attrs: dict[str, object]) -> None:
    try:
        say("result", getattr(device, method)(command, **attrs))
    except OSError as error:
        say("error", error.errno)


def main() -> None:
    device, relay = Device(), -1
    for line in sys.stdin:
        kind, *args = ast.literal_eval(line)
        if kind == "datagram":
            os.write(relay, *args)
        elif kind == "attach":
            relay = device.call("token_attach", **args[0])
            threading.Thread(target=carry, args=(relay,), daemon=True).start()
        else:
            threading.Thread(target=answer, args=(device, kind, *args)).start()


if __name__ == "__main__":
    main()
