# SPDX-License-Identifier: GPL-2.0-or-later
"""Files filled by pattern.c. A seed stands for contents that Python never holds."""

import ctypes
import mmap
import os
from ctypes import c_char_p, c_int, c_long, c_size_t, c_uint64, c_void_p
from pathlib import Path

from support.paths import BUILD

PAGE = 4096
WAYS = ("created", "renamed away", "renamed onto", "missed", "followed")
# Its offset in the page that holds a path. Older kernels put their struct filename first.
NAME_IN_PATH = 400 if os.environ.get("NCR_KERNEL") == "latest" else 32 + 400

libc = ctypes.CDLL(None, use_errno=True)
libc.mmap.argtypes = [c_void_p, c_size_t, c_int, c_int, c_int, c_long]
libc.mmap.restype = c_void_p
libc.munmap.argtypes = [c_void_p, c_size_t]

_lib = ctypes.CDLL(str(BUILD / "tests/support/pattern.so"))
_lib.marker.argtypes = [c_uint64, c_char_p]
_lib.name.argtypes = [c_uint64, c_size_t, c_char_p]
_lib.use_name.argtypes = [c_int, c_uint64, c_size_t, c_int]
_lib.stream.argtypes = [c_int, c_int, c_size_t]
_lib.store.argtypes = _lib.load.argtypes = [c_void_p, c_uint64, c_size_t, c_size_t]
_lib.write_pages.argtypes = _lib.read_pages.argtypes = [c_int, c_uint64, c_size_t, c_size_t]


def checked(result: int) -> int:
    """For a call of libc."""
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _check(result: int) -> None:
    if result < 0:
        raise AssertionError("the data is wrong")
    if result:
        raise OSError(result, os.strerror(result))


def new_seed() -> int:
    return int.from_bytes(os.urandom(8))


def marker(seed: int) -> bytes:
    out = ctypes.create_string_buffer(32)
    _lib.marker(seed, out)
    return out.raw


def name(seed: int, length: int) -> bytes:
    out = ctypes.create_string_buffer(length)
    _lib.name(seed, length, out)
    return out.raw


def use_name(folder: Path, seed: int, length: int, way: str) -> None:
    directory = os.open(folder, os.O_RDONLY)
    try:
        _check(_lib.use_name(directory, seed, length, WAYS.index(way)))
    finally:
        os.close(directory)


def stream(fd: int, pages: int, *, writing: bool) -> None:
    _check(_lib.stream(fd, writing, pages))


class File:
    """Open and mapped. Its calls let other threads run, so a token in this process can answer."""

    def __init__(self, path: Path, pages: int, flags: int = 0) -> None:
        self.path, self.pages = path, pages
        self.fd = os.open(path, os.O_RDWR | os.O_CREAT | flags, 0o666)
        access = mmap.PROT_READ | mmap.PROT_WRITE
        self.address: int = libc.mmap(None, pages * PAGE, access, mmap.MAP_SHARED, self.fd, 0)

    def write(self, seed: int, first: int = 0, count: int = 0) -> None:
        _check(_lib.write_pages(self.fd, seed, first, count or self.pages))

    def read(self, seed: int, first: int = 0, count: int = 0) -> None:
        _check(_lib.read_pages(self.fd, seed, first, count or self.pages))

    def store(self, seed: int, first: int = 0, count: int = 0) -> None:
        if not os.lseek(self.fd, 0, os.SEEK_END):
            os.ftruncate(self.fd, self.pages * PAGE)
        _check(_lib.store(self.address, seed, first, count or self.pages))

    def load(self, seed: int, first: int = 0, count: int = 0) -> None:
        _check(_lib.load(self.address, seed, first, count or self.pages))

    def close(self) -> None:
        libc.munmap(self.address, self.pages * PAGE)
        os.close(self.fd)
