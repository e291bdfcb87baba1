# SPDX-License-Identifier: GPL-2.0-or-later
import errno
import mmap
import os
import signal

import pytest

from stack import stack_on
from support.ncr_ioctl import refused

pytestmark = pytest.mark.guest

CHUNK = bytes(range(1, 256)) * 257


@pytest.fixture(params=["ext4", pytest.param("tmpfs", marks=pytest.mark.full)])
def small(request):
    with stack_on(request.param, mib=12) as stack:
        yield stack


def fill(fd):
    """Returns what was accepted before the disk was full."""
    accepted = bytearray()
    for chunk in (CHUNK, CHUNK[:100]):
        with refused(errno.ENOSPC):
            for _ in range(1000):
                accepted += chunk[: os.write(fd, chunk)]
    return bytes(accepted)


def store_in_child(view, offset):
    """Returns the child's exit code."""
    if not (pid := os.fork()):
        signal.signal(signal.SIGBUS, signal.SIG_DFL)
        view[offset] = 7
        os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def test_a_full_disk_refuses_at_once_and_keeps_all_that_it_took(small):
    with (small.path / "mapped").open("wb+", buffering=0) as file:
        file.truncate(1 << 20)
        view = mmap.mmap(file.fileno(), 0)
    with view, (small.path / "filler").open("wb+", buffering=0) as filler:
        assert store_in_child(view, 0) == 0
        accepted = fill(filler.fileno())
        assert len(accepted) > 4 << 20
        ends = [store_in_child(view, page << 12) for page in range(100, 108)]
        assert ends[-1] == -signal.SIGBUS
        view[1] = 8

        with small.away():
            assert small.plaintext_bytes() == 0
        assert os.pread(filler.fileno(), len(accepted) + 1, 0) == accepted
        assert small.plaintext_bytes() > 0
        os.fsync(filler.fileno())
    small.remount()
    assert (small.path / "filler").read_bytes() == accepted
    assert (small.path / "mapped").read_bytes()[:3] == b"\7\10\0"

    (small.path / "filler").unlink()
    os.sync()
    (small.path / "again").write_bytes(CHUNK)


def test_a_mkdir_that_finds_no_room_leaves_nothing(small):
    with (small.path / "filler").open("wb", buffering=0) as filler:
        fill(filler.fileno())
    made = ["filler"]
    with refused(errno.ENOSPC):
        for number in range(5000):
            (small.path / f"{number:0200}").mkdir()
            made.append(f"{number:0200}")
    small.remount()
    assert sorted(os.listdir(small.path)) == sorted(made)
    assert all(os.listdir(small.path / name) == [] for name in made[1:])
