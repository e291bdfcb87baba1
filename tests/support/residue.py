# SPDX-License-Identifier: GPL-2.0-or-later
"""Searches memory for pieces of secrets.

A piece is any WINDOW consecutive bytes of a secret, at any address, in any of the byte orders that
arithmetic and hashing use. Secrets must look random: a run of zeros in one is found everywhere.
"""

import ctypes
import errno
import os
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from ctypes import c_size_t, c_void_p
from pathlib import Path
from typing import NamedTuple

from support.paths import BUILD
from support.processor import ON_ARM64

WORD = 8
WINDOW = 2 * WORD  # So every piece covers an aligned word, and only those are looked up.
CHUNK = 4 << 20

_sieve = ctypes.CDLL(str(BUILD / "tests/support/sieve.so")).sieve
_sieve.argtypes = [c_void_p, c_size_t, c_size_t, c_void_p, c_size_t]
_sieve.restype = c_size_t


class Piece(NamedTuple):
    name: str
    order: str
    address: int
    length: int

    def __repr__(self) -> str:
        return f"{self.length} bytes of {self.name} ({self.order}) at {self.address:#x}"


def names(pieces: Iterable[Piece]) -> set[str]:
    return {piece.name for piece in pieces}


def _orders(secret: bytes) -> dict[str, bytes]:
    def swapped(size: int) -> bytes:
        return b"".join(secret[at : at + size][::-1] for at in range(0, len(secret), size))

    return {
        "as it is": secret,
        "reversed": secret[::-1],
        "32-bit words swapped": swapped(4),
        "64-bit words swapped": swapped(8),
    }


def _common_prefix(first: bytes, second: bytes) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(first), len(second)))


def _filled_ranges(descriptor: int) -> Iterator[tuple[int, int]]:
    end = 0
    while True:
        try:
            start = os.lseek(descriptor, end, os.SEEK_DATA)
        except OSError as error:
            if error.errno == errno.ENXIO:
                return
            raise
        end = os.lseek(descriptor, start, os.SEEK_HOLE)
        yield start, end


def _mapped_ranges(pid: int) -> Iterator[tuple[int, int]]:
    for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
        # The kernel's own, and the gaps in an arm64 library, which may lie past its file's end.
        is_gap = ON_ARM64 and " ---p " in line and ".so" in line
        if not line.endswith(("[vvar]", "[vvar_vclock]", "[vsyscall]")) and not is_gap:
            start, end = line.split()[0].split("-")
            yield int(start, 16), int(end, 16)


class Search:
    def __init__(self, secrets: Mapping[str, bytes]) -> None:
        self.places: dict[int, list[tuple[str, str, bytes, int]]] = defaultdict(list)
        for name, secret in secrets.items():
            if len(secret) < WINDOW:
                raise ValueError(f"{name} is too short to be found")
            for order, form in _orders(secret).items():
                for at in range(len(form) - WORD + 1):
                    word = int.from_bytes(form[at : at + WORD], "little")
                    self.places[word].append((name, order, form, at))

        size = 16 << len(self.places).bit_length()
        self.table = array("Q", bytes(WORD * size))
        for word in self.places:
            slot = word
            while self.table[slot % size]:
                slot += 1
            self.table[slot % size] = word

    def in_bytes(self, data: bytes, address: int = 0) -> set[Piece]:
        pieces = set()
        count, index = len(data) // WORD, -1
        while (index := _sieve(data, index + 1, count, *self.table.buffer_info())) < count:
            here = index * WORD
            word = int.from_bytes(data[here : here + WORD], "little")
            for name, order, form, at in self.places[word]:
                before = _common_prefix(form[:at][::-1], data[max(here - at, 0) : here][::-1])
                length = before + _common_prefix(form[at:], data[here : here + len(form)])
                if length >= WINDOW:
                    pieces.add(Piece(name, order, address + here - before, length))
        return pieces

    def _in_ranges(self, descriptor: int, ranges: Iterable[tuple[int, int]]) -> list[Piece]:
        pieces = set()
        for start, end in ranges:
            for at in range(start, end, CHUNK):
                size = min(CHUNK + WINDOW, end - at)
                data = os.pread(descriptor, size, at)
                if len(data) != size:
                    raise OSError(errno.EIO, f"cannot read {at + len(data):#x}")
                pieces |= self.in_bytes(data, at)
        return sorted(pieces)

    def in_file(self, path: Path) -> list[Piece]:
        """For a guest's RAM or disk. Holes are skipped."""
        with path.open("rb") as file:
            return self._in_ranges(file.fileno(), _filled_ranges(file.fileno()))

    def in_process(self, pid: int) -> list[Piece]:
        """Reads every mapping, whatever its protection. Stop the process first, if it is busy."""
        with open(f"/proc/{pid}/mem", "rb") as file:
            return self._in_ranges(file.fileno(), _mapped_ranges(pid))
