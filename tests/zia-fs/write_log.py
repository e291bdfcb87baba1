# SPDX-License-Identifier: GPL-2.0-or-later
"""A disk whose writes are recorded by dm-log-writes, and what a power cut could leave of them."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import NamedTuple

from support import zia

SECTOR, NAME = 512, "logged"
DEVICE = Path("/dev/mapper", NAME)
FLUSH, FUA, DISCARD, MARK = 1, 2, 4, 8


class Entry(NamedTuple):
    flags: int
    offset: int
    data: bytes


@contextmanager
def looped(image: Path) -> Iterator[str]:
    device = zia.run("losetup", "--find", "--show", image).strip()
    try:
        yield device
    finally:
        zia.run("losetup", "--detach", device)


@contextmanager
def recording(image: Path, log: Path) -> Iterator[Path]:
    zia.run("modprobe", "-a", "loop", "dm-log-writes")
    log.touch()
    os.truncate(log, 1 << 30)
    with looped(image) as disk, looped(log) as logger:
        table = f"0 {image.stat().st_size // SECTOR} log-writes {disk} {logger}"
        zia.run("dmsetup", "create", NAME, "--noudevsync", "--table", table)
        zia.run("dmsetup", "mknodes")
        try:
            yield DEVICE
        finally:
            zia.run("dmsetup", "remove", NAME, "--noudevsync")


def mark(number: int) -> None:
    zia.run("dmsetup", "message", NAME, "0", "mark", str(number))


def entries(log: Path) -> Iterator[Entry]:
    with log.open("rb") as file:
        _, _, count = struct.unpack_from("<3Q", file.read(SECTOR))
        for _ in range(count):
            head = file.read(SECTOR)
            sector, sectors, flags, length = struct.unpack_from("<4Q", head)
            if flags & MARK:
                yield Entry(flags, 0, head[32 : 32 + length])
            elif not flags & DISCARD:
                yield Entry(flags, sector * SECTOR, file.read(sectors * SECTOR))


def write(image: Path, pieces: list[tuple[int, bytes]]) -> None:
    with image.open("rb+", buffering=0) as file:
        for offset, data in pieces:
            os.pwrite(file.fileno(), data, offset)


def torn(writes: list[Entry], random: Random) -> list[tuple[int, bytes]]:
    """Each write is kept, lost, or torn into sectors of which any are lost."""
    pieces = []
    for _, offset, data in writes:
        chance = random.choice([0, 0.5, 0.5, 1])
        starts = [at for at in range(0, len(data), SECTOR) if random.random() < chance]
        pieces += [(offset + at, data[at : at + SECTOR]) for at in starts]
    return pieces


class Cut(NamedTuple):
    """The moment before a flush ends. The log lists writes when a flush has made them durable."""

    marks: int
    durable: list[Entry]  # since the cut before
    unflushed: list[Entry]


def cuts(log: Path) -> Iterator[Cut]:
    marks, durable, unflushed = 0, list[Entry](), list[Entry]()
    for entry in entries(log):
        if entry.flags & MARK:
            marks += entry.data.isdigit()
        elif not entry.flags & (FLUSH | FUA):
            unflushed.append(entry)
        elif unflushed:
            yield Cut(marks, durable, unflushed)
            durable, unflushed = [*unflushed, entry], []
        else:
            durable.append(entry)
