# SPDX-License-Identifier: GPL-2.0-or-later
"""A block that the disk refuses is reported by each way of syncing, as ext4 itself reports it."""

import ctypes
import errno
import fcntl
import mmap
import os
import re
import struct
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import zia
from support.ncr_ioctl import libc

pytestmark = pytest.mark.guest

BLOCK, SECTORS, FIBMAP = 4096, 65536, 1
WAIT_BEFORE, WRITE, WAIT_AFTER = 1, 2, 4


@pytest.fixture(scope="module")
def disk():
    zia.run("modprobe", "dm-mod")
    zia.run("dmsetup", "create", "faulty", "--noudevsync", "--table", linear(0, SECTORS))
    zia.run("dmsetup", "mknodes")
    with zia.lower_file_system(device=Path("/dev/mapper/faulty")) as folder:
        yield folder
    zia.run("dmsetup", "remove", "faulty", "--noudevsync")


@pytest.fixture(scope="module")
def mounted(disk):
    with zia.volume_in(disk) as made:
        yield made


def linear(start, end):
    return f"{start} {end - start} linear {zia.DISK} {start}"


def load(*table):
    zia.run("dmsetup", "reload", "faulty", "--table", "\n".join(table))
    zia.run("dmsetup", "resume", "faulty", "--noudevsync", "--nolockfs")


@contextmanager
def failing(stored, index):
    """Block INDEX of the file STORED cannot be written."""
    with stored.open("rb") as file:
        os.fsync(file.fileno())
        [bad] = struct.unpack("i", fcntl.ioctl(file, FIBMAP, struct.pack("i", index)))
    load(linear(0, bad * 8), f"{bad * 8} 8 error", linear(bad * 8 + 8, SECTORS))
    try:
        yield
    finally:
        load(linear(0, SECTORS))


def made_in(volume, name):
    """A new file, and its lower one."""
    path = volume.path / name
    path.write_bytes(bytes(4 * BLOCK))
    number = path.stat().st_ino
    return path, next(each for each in volume.lower.iterdir() if each.lstat().st_ino == number)


def error_of(result):
    return ctypes.get_errno() if result < 0 else 0


def sync_range(fd, flags=WAIT_BEFORE | WRITE | WAIT_AFTER):
    return libc.sync_file_range(fd, ctypes.c_long(BLOCK), ctypes.c_long(BLOCK), flags)


def written(sync):
    def call(fd, block):
        os.pwrite(fd, block, BLOCK)
        return sync(fd)

    return call


def write_directly(fd, block):
    fcntl.fcntl(fd, fcntl.F_SETFL, os.O_DIRECT)
    return libc.pwrite(fd, (ctypes.c_char * BLOCK).from_buffer(block), BLOCK, ctypes.c_long(BLOCK))


def store_and_sync_range(fd, block):
    with mmap.mmap(fd, 0) as memory:
        memory[BLOCK : 2 * BLOCK] = block
    return sync_range(fd)


WAYS = {
    "fsync": written(libc.fsync),
    "syncfs": written(libc.syncfs),
    "syncfs after sync": written(lambda fd: os.sync() or libc.syncfs(fd)),
    "range": written(sync_range),
    "range after sync": written(lambda fd: os.sync() or sync_range(fd)),
    "range in two calls": written(lambda fd: sync_range(fd, WRITE) or sync_range(fd, WAIT_AFTER)),
    "range of a mapping": store_and_sync_range,
    "direct": write_directly,
}


def errors(way, path, stored, index):
    """With the block failing, and then mended."""
    block = mmap.mmap(-1, BLOCK)
    block.write(b"x" * BLOCK)
    os.sync()
    with open(os.open(path, os.O_RDWR if "mapping" in way else os.O_WRONLY), "wb") as file:
        libc.syncfs(file.fileno())  # Takes the errors of earlier tests.
        with failing(stored, index):
            first = error_of(WAYS[way](file.fileno(), block))
        return first, error_of(WAYS[way](file.fileno(), block))


@pytest.mark.parametrize("way", WAYS)
def test_the_error_is_reported_once(mounted, way):
    assert errors(way, *made_in(mounted, way), 2) == (errno.EIO, 0)


@pytest.mark.full
@pytest.mark.parametrize("way", WAYS)
def test_ext4_does_the_same(disk, way):
    (disk / way).write_bytes(bytes(4 * BLOCK))
    assert errors(way, disk / way, disk / way, 1) == (errno.EIO, 0)


def test_a_reader_can_sync_a_range_that_another_has_written_and_closed(mounted):
    path, stored = made_in(mounted, "closed")
    with failing(stored, 2):
        with path.open("r+b") as file:
            file.write(b"x" * 2 * BLOCK)
        with path.open("rb") as file:
            assert error_of(sync_range(file.fileno())) == errno.EIO


def test_what_an_unmount_cannot_save_is_logged(disk):
    def complaints():
        """A kernel without SYMBOLIC_ERRNAME gives the number."""
        return len(re.findall("with data that could not be saved: -(EIO|5)", zia.run("dmesg")))

    with zia.volume_in(disk) as volume:
        path, stored = made_in(volume, "file")
        libc.syncfs(fd := os.open(path, os.O_RDONLY))
        os.close(fd)
        before = complaints()
        volume.remount()
        assert complaints() == before
        with failing(stored, 2):
            with path.open("r+b") as file:
                file.write(b"x" * 2 * BLOCK)
            volume.unmount()
        assert complaints() == before + 1
