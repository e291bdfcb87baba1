# SPDX-License-Identifier: GPL-2.0-or-later
"""What POSIX and Linux promise of a regular file."""

import ctypes
import errno
import fcntl
import mmap
import os
import random
import shutil
import subprocess

import pytest

from support.ncr_ioctl import refused

pytestmark = pytest.mark.guest

PAGE = 4096
MIB = 1 << 20
SIZES = [0, 1, 15, 16, 17, PAGE - 1, PAGE, PAGE + 1, 3 * PAGE + 33]


def noise(size):
    return random.Random(size).randbytes(size)


def test_every_size_comes_back_from_the_disk(volume, here):
    for size in [*SIZES, MIB + 5]:
        (here / str(size)).write_bytes(noise(size))
    volume.remount()
    for size in [*SIZES, MIB + 5]:
        assert (here / str(size)).stat().st_size == size
        assert (here / str(size)).read_bytes() == noise(size)


def test_neither_contents_nor_names_reach_the_lower_tree(volume, here):
    (here / "a telling name").write_bytes(b"a telling sentence" * 1000)
    (here / "link").symlink_to("a telling target")
    os.setxattr(here / "a telling name", "user.note", b"a telling value")
    os.sync()

    def everything(top):
        found = b""
        for path in top.rglob("*"):
            found += bytes(path)
            if path.is_symlink():
                found += bytes(path.readlink())
            elif path.is_file():
                found += path.read_bytes()
                found += b"".join(os.getxattr(path, name) for name in os.listxattr(path))
        return found

    upper, lower = everything(here), everything(volume.lower_of(here))
    for word in (b"name", b"sentence", b"target", b"value"):
        assert b"a telling " + word in upper
        assert b"a telling " + word not in lower


def test_truncation_cuts_and_extends_with_zeros(volume, here):
    expected = {}
    for short in SIZES:
        for long in (short + 1, short + 2 * PAGE):
            path = here / f"{short}-{long}"
            path.write_bytes(b"x" * (4 * PAGE))
            os.truncate(path, short)
            os.truncate(path, long)
            expected[path] = (b"x" * short).ljust(long, b"\0")
    assert {path: path.read_bytes() for path in expected} == expected
    volume.remount()
    assert {path: path.read_bytes() for path in expected} == expected


def test_a_write_only_descriptor_appends_in_mid_block(volume, here):
    path = here / "log"
    path.write_bytes(b"start")
    path.chmod(0o200)
    volume.remount()
    for line in range(20):
        fd = os.open(path, os.O_WRONLY | os.O_APPEND)
        os.lseek(fd, 0, os.SEEK_SET)
        os.write(fd, b"%301d" % line)
        with refused(errno.EBADF):
            os.read(fd, 1)
        os.close(fd)
    volume.remount()
    assert path.read_bytes() == b"start" + b"".join(b"%301d" % line for line in range(20))


def test_appenders_do_not_overwrite_each_other(here):
    script = 'for i in {1..200}; do echo "$0 $i"; done >>log'
    writers = [subprocess.Popen(["bash", "-c", script, name], cwd=here) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    expected = [f"{name} {i}" for name in "abc" for i in range(1, 201)]
    assert sorted((here / "log").read_text().splitlines()) == sorted(expected)


def test_holes_take_no_room_and_can_be_found(volume, here):
    path = here / "sparse"
    with path.open("wb") as file:
        file.write(b"head")
        file.seek(5 << 30)
        file.write(b"middle")
        file.truncate(6 << 30)
    volume.remount()
    assert path.stat().st_blocks * 512 < MIB
    assert sum(each.lstat().st_blocks for each in volume.lower_of(here).iterdir()) * 512 < MIB
    with path.open("rb") as file:
        fd = file.fileno()
        assert 4 <= os.lseek(fd, 0, os.SEEK_HOLE) < MIB
        assert (5 << 30) - MIB < os.lseek(fd, MIB, os.SEEK_DATA) <= 5 << 30
        assert os.pread(fd, 8, 0) == b"head\0\0\0\0"
        assert os.pread(fd, 10, (5 << 30) - 2) == b"\0\0middle\0\0"
        assert os.pread(fd, PAGE, (6 << 30) - 3) == bytes(3)


def test_unwritten_data_is_not_taken_for_a_hole(here):
    with (here / "file").open("wb+", buffering=0) as file:
        file.truncate(8 * MIB)
        with mmap.mmap(file.fileno(), 0) as view:
            view[4 * MIB] = 1
            assert os.lseek(file.fileno(), 0, os.SEEK_DATA) <= 4 * MIB
            assert os.lseek(file.fileno(), 4 * MIB, os.SEEK_HOLE) > 4 * MIB


def test_allocated_space_reads_as_zeros(volume, here):
    with (here / "file").open("wb") as file:
        file.write(b"abc")
        file.flush()
        os.posix_fallocate(file.fileno(), 0, 5 * PAGE + 1)
    volume.remount()
    assert (here / "file").read_bytes() == b"abc".ljust(5 * PAGE + 1, b"\0")


def test_a_shared_mapping_agrees_with_read_and_write(here):
    with (here / "file").open("wb+", buffering=0) as file:
        file.write(noise(2 * PAGE + 9))
        with mmap.mmap(file.fileno(), 0) as view:
            assert view[:] == noise(2 * PAGE + 9)
            view[PAGE - 2 : PAGE + 2] = b"edge"
            os.pwrite(file.fileno(), b"call", 7)
            assert os.pread(file.fileno(), 4, PAGE - 2) == b"edge"
            assert view[7:11] == b"call"


def test_a_private_mapping_changes_nothing(volume, here):
    (here / "file").write_bytes(b"before")
    with (here / "file").open("rb") as file:
        view = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    view[:] = b"after!"
    assert view[:] == b"after!"
    view.close()
    volume.remount()
    assert (here / "file").read_bytes() == b"before"


def map_and_close(path, size):
    """Python's mmap would keep a descriptor."""
    libc = ctypes.CDLL(None)
    libc.mmap.restype = ctypes.c_void_p
    with path.open("rb+") as file:
        protection = mmap.PROT_READ | mmap.PROT_WRITE
        address = libc.mmap(None, size, protection, mmap.MAP_SHARED, file.fileno(), 0)
    return address, lambda: libc.munmap(ctypes.c_void_p(address), size)


def test_a_page_dirtied_after_close_is_written_back(volume, here):
    (here / "file").write_bytes(bytes(2 * PAGE))
    address, unmap = map_and_close(here / "file", 2 * PAGE)
    ctypes.memmove(address + PAGE, b"late", 4)
    assert unmap() == 0
    volume.remount()
    assert (here / "file").read_bytes()[PAGE : PAGE + 5] == b"late\0"


def test_what_a_mapping_puts_past_the_end_is_not_kept(volume, here):
    (here / "file").write_bytes(b"12345")
    address, unmap = map_and_close(here / "file", PAGE)
    ctypes.memmove(address, b"abcdefghijklmnopqrstuvwxyz", 26)
    assert unmap() == 0
    volume.remount()
    os.truncate(here / "file", 40)
    assert (here / "file").read_bytes() == b"abcde".ljust(40, b"\0")


def test_a_file_is_written_from_its_own_mapping(volume, here):
    (here / "file").write_bytes(noise(3 * PAGE))
    volume.remount()
    with (here / "file").open("rb+", buffering=0) as file, mmap.mmap(file.fileno(), 0) as view:
        assert os.pwrite(file.fileno(), view, 3 * PAGE) == 3 * PAGE
        assert os.preadv(file.fileno(), [view], 3 * PAGE) == 3 * PAGE
    assert (here / "file").read_bytes() == 2 * noise(3 * PAGE)


def test_a_program_runs_and_is_busy_meanwhile(volume, here):
    shutil.copy("/usr/bin/cat", here / "cat")
    volume.remount()
    with subprocess.Popen([here / "cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as cat:
        with refused(errno.ETXTBSY):
            os.open(here / "cat", os.O_WRONLY)
        assert cat.communicate(b"purr")[0] == b"purr"


def test_direct_io_is_accepted_and_coherent(volume, here):
    buffer = mmap.mmap(-1, 2 * PAGE)
    buffer[:] = noise(2 * PAGE)
    fd = os.open(here / "file", os.O_RDWR | os.O_CREAT | os.O_DIRECT)
    assert os.pwrite(fd, buffer, PAGE) == 2 * PAGE
    with (here / "file").open("rb+") as file:
        file.write(b"buffered")
    assert os.preadv(fd, [buffer], 0) == 2 * PAGE
    os.close(fd)
    expected = b"buffered".ljust(PAGE, b"\0") + noise(2 * PAGE)
    assert buffer[:] == expected[: 2 * PAGE]
    volume.remount()
    assert (here / "file").read_bytes() == expected


def test_the_kernel_copies_plaintext(volume, here):
    data = noise(5 * PAGE + 1)
    (here / "from").write_bytes(data)
    with (here / "from").open("rb") as source, (here / "to").open("wb") as target:
        assert os.copy_file_range(source.fileno(), target.fileno(), len(data), 0) == len(data)
        assert os.sendfile(target.fileno(), source.fileno(), 0, len(data)) == len(data)
        out, into = os.pipe()
        assert os.splice(source.fileno(), into, 100, offset_src=0) == 100
        assert os.splice(out, target.fileno(), 100) == 100
        os.close(out)
        os.close(into)
    volume.remount()
    assert (here / "to").read_bytes() == data + data + data[:100]


def test_a_lease_is_granted(here):
    (here / "file").touch()
    with (here / "file").open("rb") as file:
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        assert fcntl.fcntl(file, fcntl.F_GETLEASE) == fcntl.F_RDLCK


def test_locks_exclude(here):
    (here / "file").write_bytes(b"x")
    os.link(here / "file", here / "alias")
    with (here / "file").open("rb+") as first, (here / "alias").open("rb+") as second:
        fcntl.flock(first, fcntl.LOCK_EX)
        with refused(errno.EAGAIN):
            fcntl.flock(second, fcntl.LOCK_SH | fcntl.LOCK_NB)
        fcntl.flock(first, fcntl.LOCK_UN)
        fcntl.flock(second, fcntl.LOCK_SH | fcntl.LOCK_NB)

        whole = fcntl.F_WRLCK.to_bytes(32, "little")
        fcntl.fcntl(first, fcntl.F_OFD_SETLK, whole)
        with refused(errno.EAGAIN):
            fcntl.lockf(second, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_an_unlinked_file_lives_until_it_is_closed(here):
    with (here / "file").open("wb+", buffering=0) as file:
        (here / "file").unlink()
        file.write(noise(2 * PAGE))
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        assert os.pread(file.fileno(), 3 * PAGE, 0) == noise(2 * PAGE)
        assert os.fstat(file.fileno()).st_nlink == 0
    assert not list(here.iterdir())


def test_a_write_moves_the_modification_time(volume, here):
    (here / "file").write_bytes(b"old")
    os.utime(here / "file", (5, 5))
    with (here / "file").open("rb+") as file:
        file.write(b"new")
    written = (here / "file").stat().st_mtime_ns
    assert written > 10**18
    volume.remount()
    assert (here / "file").stat().st_mtime_ns == written


@pytest.mark.parametrize("mapped", [False, True])
def test_a_late_writeback_does_not_undo_utimensat(volume, here, mapped):
    with (here / "file").open("wb+", buffering=0) as file:
        file.write(noise(3 * PAGE))
        if mapped:
            with mmap.mmap(file.fileno(), 0) as view:
                view[0] = 1
        os.utime(file.fileno(), ns=(1_000_000_007, 2_000_000_009))
        os.fsync(file.fileno())
    volume.remount()
    assert (here / "file").stat().st_mtime_ns == 2_000_000_009


def test_an_empty_lower_file_is_an_empty_file(volume, here):
    (here / "file").write_bytes(b"lost in a crash")
    os.sync()
    [lower] = [path for path in volume.lower_of(here).iterdir() if not path.is_symlink()]
    with volume.unmounted():
        os.truncate(lower, 0)
    assert (here / "file").read_bytes() == b""
    (here / "file").write_bytes(b"again")
    volume.remount()
    assert (here / "file").read_bytes() == b"again"
