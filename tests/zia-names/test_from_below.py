# SPDX-License-Identifier: GPL-2.0-or-later
"""What a user may not gain, or jam, through the lower file system."""

import ctypes
import errno
import mmap
import os
import signal
from pathlib import Path

import pytest

from namespace import ALICE, KekSet, Mount
from support.ncr_ioctl import as_user, libc, refused
from support.shell import wait_until
from support.zia import file_size_limit, lower_file_system, run

KEEP_SIZE = 1


def allocate(fd, size):
    if libc.fallocate(fd, KEEP_SIZE, ctypes.c_long(0), ctypes.c_long(size)):
        raise OSError(ctypes.get_errno(), "")


@pytest.mark.full
def test_a_limit_on_file_size_gives_no_way_to_the_reserved_blocks(ncr):
    with lower_file_system("ext4", 32) as disk:
        run("tune2fs", "-m50", run("findmnt", "-no", "SOURCE", disk).strip())
        vol = Mount.create(disk, KekSet.of_local_key(ncr))
        vol.mount()
        with (vol / "file").open("wb", buffering=0) as file:
            file.write(b"x")
            with as_user(ALICE), file_size_limit(1 << 20), refused(errno.ENOSPC):
                allocate(file.fileno(), 16 << 20)
            allocate(file.fileno(), 16 << 20)
        vol.unmount()


def test_direct_io_from_the_lower_file_into_its_mapping_can_be_killed(vol):
    with (vol / "file").open("wb+", buffering=0) as file:
        file.write(b"x")
        file.truncate(1 << 20)
        os.fsync(file.fileno())
        if not (pid := os.fork()):
            try:
                hole = memoryview(mmap.mmap(file.fileno(), 0))[8192:12288]
                os.preadv(os.open(vol.below("file"), os.O_RDONLY | os.O_DIRECT), [hole], 0)
            finally:
                os._exit(0)

    def faults():
        minor, _, major = Path(f"/proc/{pid}/stat").read_text().split()[9:12]
        return int(minor) + int(major)

    try:
        wait_until(lambda: faults() > 5000)
    finally:
        os.kill(pid, signal.SIGKILL)
    assert os.waitpid(pid, 0)[1] == signal.SIGKILL
    os.sync()
