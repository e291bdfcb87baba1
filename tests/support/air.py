# SPDX-License-Identifier: GPL-2.0-or-later
"""Usage: python3 -m support.air FOLDER

Two Bluetooth LE controllers on /dev/vhci, and the air between them. It turns the first on, prints
the adapters' names, and runs until it is ended. The file "strength" in FOLDER, if there is one, has
the signal's dBm; below RANGE the two do not hear each other. SIGUSR1 writes what has crossed the
air to "counts" there, and SIGUSR2 and SIGHUP unplug the first or the second and plug it in again.
"""

import ctypes
import json
import os
import select
import signal
import socket
import struct
import sys
import time
from collections import Counter
from pathlib import Path

RANGE, NO_STRENGTH, HANDLE, FRAGMENT, TICK = -100, 127, 42, 251, 0.1
COMMAND, DATA, EVENT = 1, 2, 4
DISCONNECTED, COMPLETE, STATUS, SENT, LE_EVENT = 0x05, 0x0E, 0x0F, 0x13, 0x3E
LOST, CLOSED_BY_US, UNKNOWN_CONNECTION = 0x08, 0x16, 0x02

DISCONNECT, REMOTE_VERSION, RESET, READ_ADDRESS, READ_STRENGTH = 0x406, 0x41D, 0xC03, 0x1009, 0x1405
SET_RANDOM, SET_ADVERTISING, SET_ADVERT, ADVERTISE = 0x2005, 0x2006, 0x2008, 0x200A
SET_SCAN, SCAN, CONNECT, CANCEL, UPDATE, REMOTE_FEATURES = (
    0x200B,
    0x200C,
    0x200D,
    0x200E,
    0x2013,
    0x2016,
)
ANSWERED_LATER = {DISCONNECT, REMOTE_VERSION, CONNECT, UPDATE, REMOTE_FEATURES}
# What it says of itself: Bluetooth 4.2, LE alone. Any other command succeeds, and gives zeros.
FACTS = {
    0x0C2D: struct.pack("<Hb", HANDLE, 0),
    0x1001: struct.pack("<BHBHH", 8, 0, 8, 0xFFFF, 0),
    0x1003: bytes([0, 0, 0, 0, 0x60, 0, 0, 0]),
    0x2002: struct.pack("<HB", FRAGMENT, 8),
    0x200F: bytes([8]),
    0x201C: b"\xff" * 8,
}


class Controller:
    def __init__(self, air: "Air", number: int) -> None:
        self.air, self.public = air, bytes([number, 0, 0, 1, 0xAA, 0])
        self.plug()

    def plug(self) -> None:
        self.fd = os.open("/dev/vhci", os.O_RDWR)
        os.write(self.fd, b"\xff\0")
        self.index = struct.unpack("<2xH", os.read(self.fd, 4))[0]
        self.settings: dict[int, bytes] = {}

    def event(self, code: int, body: bytes) -> None:
        os.write(self.fd, bytes([EVENT, code, len(body)]) + body)

    def is_set(self, command: int) -> bool:
        return any(self.settings.get(command, b"")[:1])

    def address(self, kind: int) -> bytes:
        """With its kind first."""
        return bytes([kind]) + (self.settings[SET_RANDOM] if kind else self.public)

    def connected(self, status: int, role: int, peer: bytes) -> None:
        self.event(
            LE_EVENT, struct.pack("<BBHB7sHHHB", 1, status, HANDLE, role, peer, 40, 0, 42, 0)
        )

    def take_command(self, command: int, arguments: bytes) -> None:
        self.settings[command] = arguments
        if command in ANSWERED_LATER:
            self.event(STATUS, struct.pack("<BBH", 0, 1, command))
        else:
            strength = struct.pack("<Hb", HANDLE, self.air.strength())
            facts = FACTS | {READ_ADDRESS: self.public, READ_STRENGTH: strength}
            result = facts.get(command, b"")
            room = 0 if arguments or command in (RESET, CANCEL) else 250
            self.event(COMPLETE, struct.pack("<BHB", 1, command, 0) + result.ljust(room, b"\0"))
        if command == RESET:
            self.air.disconnect({self: None})
            self.settings.clear()
        elif command == DISCONNECT:
            self.air.disconnect({self: CLOSED_BY_US}, arguments[2])
        elif command == CANCEL and self.settings.pop(CONNECT, b""):
            self.connected(UNKNOWN_CONNECTION, 0, bytes(7))
        elif command == REMOTE_FEATURES:
            self.event(LE_EVENT, struct.pack("<BBH8x", 4, 0, HANDLE))

    def take_packet(self) -> None:
        packet = os.read(self.fd, 4096)
        if packet[0] == COMMAND:
            self.take_command(int.from_bytes(packet[1:3], "little"), packet[4:])
        elif packet[0] == DATA and self.air.is_connected:
            is_first = not packet[2] & 0x10
            head = struct.pack("<BH", DATA, HANDLE | (0x2000 if is_first else 0x1000))
            os.write(self.air.other_than(self).fd, head + packet[3:])
            self.air.counts.update(packets=1, bytes=len(packet) - 5)
            self.event(SENT, struct.pack("<BHH", 1, HANDLE, 1))


class Air:
    def __init__(self, folder: Path) -> None:
        self.folder, self.is_connected = folder, False
        self.counts: Counter[str] = Counter()
        self.adverts: set[str] = set()
        self.controllers = [Controller(self, 1), Controller(self, 2)]

    def other_than(self, one: Controller) -> Controller:
        return self.controllers[one is self.controllers[0]]

    def strength(self) -> int:
        try:
            return int((self.folder / "strength").read_text())
        except (FileNotFoundError, ValueError):
            return NO_STRENGTH

    def disconnect(self, reasons: dict[Controller, int | None], otherwise: int = LOST) -> None:
        for controller in self.controllers * self.is_connected:
            if reason := reasons.get(controller, otherwise):
                controller.event(DISCONNECTED, struct.pack("<BHB", 0, HANDLE, reason))
        self.is_connected = False

    def advertise(self, sender: Controller, hearer: Controller) -> None:
        address, data = (
            sender.address(sender.settings[SET_ADVERTISING][5]),
            sender.settings.get(SET_ADVERT, b"\0"),
        )
        self.adverts.add((address + data).hex())
        if hearer.settings.get(CONNECT, b"")[5:12] == address and not self.is_connected:
            own = hearer.address(hearer.settings.pop(CONNECT)[12])
            del sender.settings[ADVERTISE]
            self.is_connected = True
            sender.connected(0, 1, own)
            hearer.connected(0, 0, address)
        elif hearer.is_set(SCAN):
            report = b"\2\1\0" + address + data[: 1 + data[0]] + struct.pack("b", self.strength())
            hearer.event(LE_EVENT, report)
            if hearer.is_set(SET_SCAN):
                hearer.event(LE_EVENT, b"\2\1\4" + address + b"\0" + report[-1:])

    def tick(self) -> None:
        self.counts.update(ticks=1, scanning=self.controllers[0].is_set(SCAN))
        if self.strength() < RANGE:
            self.disconnect({})
            return
        for sender in self.controllers:
            if sender.is_set(ADVERTISE):
                self.advertise(sender, self.other_than(sender))

    def take_signal(self, number: int) -> None:
        if number == signal.SIGUSR1:
            told = {"connected": self.is_connected, "adverts": sorted(self.adverts), **self.counts}
            (self.folder / "counts.new").write_text(json.dumps(told))
            (self.folder / "counts.new").rename(self.folder / "counts")
            return
        controller = self.controllers[number == signal.SIGHUP]
        self.disconnect({controller: None})
        os.close(controller.fd)
        controller.plug()


def management_socket() -> socket.socket:
    """Python cannot name its channel. It stands in for bluetoothd, which turns adapters on."""
    mgmt = socket.socket(31, socket.SOCK_RAW, 1)
    if ctypes.CDLL(None).bind(mgmt.fileno(), struct.pack("<3H", 31, 0xFFFF, 3), 6):
        raise OSError("cannot bind the management socket")
    return mgmt


def main() -> None:
    signals, raised = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(raised)
    for number in signal.SIGUSR1, signal.SIGUSR2, signal.SIGHUP:
        signal.signal(number, lambda *_: None)
    mgmt, air, next_tick = management_socket(), Air(Path(sys.argv[1])), 0.0
    awaited = {controller.index for controller in air.controllers}
    while True:
        fds = {controller.fd: controller for controller in air.controllers}
        ready = select.select([*fds, signals, mgmt.fileno()], [], [], TICK)[0]
        for fd in set(ready) & set(fds):
            fds[fd].take_packet()
        if mgmt.fileno() in ready:
            code, index = struct.unpack_from("<HH", mgmt.recv(1024))
            if code == 4 and index == air.controllers[0].index:
                mgmt.send(struct.pack("<3HB", 5, index, 1, 1))
            if code == 4 and awaited and not (awaited := awaited - {index}):
                print(*(f"hci{controller.index}" for controller in air.controllers), flush=True)
        if signals in ready:
            air.take_signal(os.read(signals, 1)[0])
        if time.monotonic() >= next_tick:
            next_tick = time.monotonic() + TICK
            air.tick()


if __name__ == "__main__":
    main()
