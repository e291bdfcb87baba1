# SPDX-License-Identifier: GPL-2.0-or-later
"""What a user may not gain through the lower file system."""

import ctypes
import errno

import pytest

from support.ncr_ioctl import as_user, libc, refused
from support.zia import file_size_limit, lower_file_system, run
from support.zia_mount import ALICE, KekSet, Mount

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
