# SPDX-License-Identifier: GPL-2.0-or-later
"""A wait for the token holds up nobody else, and stops no suspend, kill or freeze."""

import ctypes
import errno
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from rig import Child, suspend
from support import uring, zia
from support.pattern import PAGE, checked, libc
from support.shell import wait_until
from support.stall import stalling_page

pytestmark = pytest.mark.guest


@contextmanager
def frozen_cgroup(child):
    root = Path("/run/cgroups")
    if not root.exists():
        root.mkdir()
        zia.run("mount", "-t", "cgroup2", "none", root)
    group = root / str(child.pid)
    group.mkdir()
    (group / "cgroup.procs").write_text(str(child.pid))
    (group / "cgroup.freeze").write_text("1")
    wait_until(lambda: "frozen 1" in (group / "cgroup.events").read_text())
    yield
    (group / "cgroup.freeze").write_text("0")


def test_a_write_from_a_mapping_waits_without_its_files_lock(mount, owner, disk):
    file, log = mount.file("f"), disk / "log"
    file.write(1)
    page = os.pread(file.fd, PAGE, 0)
    with log.open("ab", buffering=0) as out:
        with owner.away():
            source = ctypes.c_void_p(file.address)
            child = Child(lambda: checked(libc.write(out.fileno(), source, PAGE))).waiting()
            out.write(b"other")
            suspend()
            with frozen_cgroup(child):
                pass
            child.waiting()
        assert child.status() == 0
    assert log.read_bytes() == b"other" + page


def test_a_read_from_a_pipe_into_a_mapping_waits_without_the_pipes_lock(mount, owner):
    file, (out, into) = mount.file("f"), os.pipe()
    file.write(1)
    os.write(into, b"one")
    with owner.away():
        child = Child(lambda: checked(libc.read(out, ctypes.c_void_p(file.address), 6))).waiting()
        os.write(into, b"two")
    assert child.status() == 0
    assert os.pread(file.fd, 6, 0) == b"onetwo"


def test_a_bad_address_is_still_efault(mount, owner, disk):
    file = mount.file("f")
    file.write(1)
    with (disk / "bad").open("wb") as out, owner.away():
        child = Child(lambda: checked(libc.write(out.fileno(), ctypes.c_void_p(8), 1)))
        assert child.status() == errno.EFAULT


@pytest.mark.parametrize("call", ["readv", "writev", "append"])
def test_a_call_that_is_cut_in_two_ends_whole(mount, owner, call):
    """Its buffer's last page stops it, beyond what a write touches before it begins."""
    size, (stalled, has_stalled), (left, has_left) = 2 << 20, os.pipe(), os.pipe()
    file = mount.file("f", flags=os.O_APPEND if call == "append" else 0)
    data = os.urandom(size) + bytes(PAGE)
    if call == "readv":
        os.pwrite(file.fd, data, 0)

    def transfer():
        start = ctypes.create_string_buffer(size if call == "readv" else data)
        with ThreadPoolExecutor() as pool, stalling_page() as (page, wait):
            last = ctypes.cast(page, ctypes.c_void_p).value
            vector = (ctypes.c_size_t * 4)(ctypes.addressof(start), size, last, PAGE)
            done = pool.submit(libc.readv if call == "readv" else libc.writev, file.fd, vector, 2)
            wait()
            os.write(has_stalled, b".")
            os.read(left, 1)
        assert (done.result(), start[:size]) == (len(data), data[:size])

    child = Child(transfer)
    os.read(stalled, 1)
    with owner.away():
        os.write(has_left, b".")
        wait_until(lambda: child.threads_in("zia_gate"))
        os.lseek(file.fd, 0, os.SEEK_CUR)  # This takes the position's lock.
        suspend()
        if call != "append":
            with frozen_cgroup(child):
                pass
    assert child.status() == 0
    assert (os.lseek(file.fd, 0, os.SEEK_CUR), file.path.read_bytes()) == (len(data), data)


def test_a_direct_splice_waits_without_the_pipes_lock(mount, owner):
    file, (out, into) = mount.file("f", flags=os.O_DIRECT), os.pipe()
    file.write(1)
    page = os.pread(file.fd, PAGE, 0)
    with owner.away():
        child = Child(lambda: os.splice(file.fd, into, PAGE, 0)).waiting()
        os.write(into, b"other")
        assert os.read(out, PAGE) == b"other"
    assert child.status() == 0
    assert os.read(out, PAGE) == page


def test_io_urings_calls_wait_through_a_departure_and_a_suspend(mount, owner):
    source, target, cut = mount.file("source"), mount.file("target"), mount.file("cut")
    source.write(1)
    buffer, (out, into) = ctypes.create_string_buffer(PAGE), os.pipe()
    text, name = ctypes.create_string_buffer(b"text"), ctypes.create_string_buffer(b"user.a")
    path = ctypes.create_string_buffer(bytes(mount.path / "made"))

    def calls():
        ring, at = uring.Ring(), ctypes.addressof
        ring.submit(uring.READ, source.fd, at(buffer), PAGE)
        ring.submit(uring.WRITE, target.fd, at(text), 4)
        ring.submit(uring.FTRUNCATE, cut.fd, offset=5)
        ring.submit(uring.FSETXATTR, source.fd, at(name), 4, at(text))
        ring.submit(uring.MKDIRAT, 0, at(path), 0o700)
        ring.submit(uring.SPLICE, into, size=7, offset=-1, source=source.fd)
        assert ring.results() == [PAGE, 4, 0, 0, 0, 7]
        assert buffer.raw == os.pread(source.fd, PAGE, 0)

    with owner.away():
        child = Child(calls)
        wait_until(lambda: child.threads_in("zia_gate") >= 6)
        suspend()
    assert child.status() == 0
    assert (os.pread(target.fd, 4, 0), os.fstat(cut.fd).st_size) == (b"text", 5)
    assert os.getxattr(source.fd, "user.a") == b"text"
    assert os.read(out, PAGE) == os.pread(source.fd, 7, 0)


@pytest.fixture
def image(mount):
    """ext4 in a file of the volume, which writes only when it is told to."""
    file, inner = mount.path / "image", mount.lower.parent / "inner"
    inner.mkdir()
    zia.run("mkfs.ext4", "-q", "-Elazy_itable_init=0,lazy_journal_init=1", file, "4M")
    zia.run("mount", "-o", "loop,commit=3600", file, inner)
    yield inner
    zia.run("umount", inner)
    wait_until(lambda: str(file) not in zia.run("losetup"))


def mount_again(image):
    zia.run("umount", image)
    zia.run("mount", "-o", "loop", image.parent / "plain/image", image)


def save(path):
    with path.open("wb") as file:
        file.write(b"text")
        file.flush()
        os.fsync(file.fileno())


def test_what_an_image_had_dirty_survives_a_departure_and_a_suspend(mount, owner, image):
    (image / "f").write_text("kept")
    with owner.away():
        assert mount.is_wiped()
        suspend()
    save(image / "later")
    mount_again(image)
    assert (image / "f").read_text() == "kept"


def test_a_write_to_an_image_waits_for_the_token(mount, owner, image):
    save(image / "other")  # So that the blocks which it reads are cached.
    (image / "f").touch()
    with owner.away():
        child = Child(lambda: save(image / "f")).waiting("ext4_sync_file")
        assert mount.is_wiped()
    assert child.status() == 0
    mount_again(image)
    assert (image / "f").read_text() == "text"


@pytest.mark.parametrize("way", ["suspend", "kill", "freeze"])
def test_a_wait_for_an_image_gives_way(owner, image, way):
    save(image / "synced")
    (image / "f").touch()
    with owner.away():
        child = Child(lambda: save(image / "f")).waiting("ext4_sync_file")
        if way == "kill":
            assert child.kill() == -signal.SIGKILL
        elif way == "suspend":
            suspend()
        else:
            with frozen_cgroup(child):
                pass
        assert way == "kill" or child.status() in (errno.EIO, errno.EROFS)
    mount_again(image)
    assert (image / "synced").read_text() == "text"
