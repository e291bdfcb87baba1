# SPDX-License-Identifier: GPL-2.0-or-later
"""The edges of the format and of the write path: units, blocks, holes, times and a full disk."""

import ctypes
import errno
import mmap
import os
import random
import resource
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from rig import Child, Mount, new_root
from support import keksets, zia
from support.pattern import PAGE, File, checked, libc
from support.stall import stalling_page

pytestmark = pytest.mark.guest

KEEP_SIZE, PUNCH_HOLE, COLLAPSE_RANGE, ZERO_RANGE = 1, 2, 8, 16
LONG_AGO = 1_000_000_000_123_456_789
OTHERS = [pytest.param(kind, marks=pytest.mark.full) for kind in ("xfs", "btrfs")]


def fallocate(fd, mode, start, length):
    checked(libc.fallocate(fd, mode, ctypes.c_long(start), ctypes.c_long(length)))


def decrypt(lower, root_key):
    """As Documentation/zia-format.md has it."""
    length = max(len(lower) - PAGE, 0)
    size = length - 16 if length % 16 else length
    assert not lower[PAGE + size + -size % 16 :].strip(b"\0"), "the filler is not zeros"
    key, plain = algorithms.AES(keksets.file_key(root_key, lower[44:60])), b""
    for index in range(-(-size // PAGE)):
        block = lower[PAGE : PAGE + size + -size % 16][index * PAGE :][:PAGE]
        extent = len(block.rstrip(b"\0"))
        cipher = Cipher(key, modes.XTS(index.to_bytes(16, "little"))).decryptor()
        units = block[: extent + -extent % 16]
        plain += (cipher.update(units) if units else b"").ljust(PAGE, b"\0")
    assert not plain[size:].strip(b"\0"), "the padding is not zeros"
    return plain[:size]


@pytest.fixture(scope="module", params=["ext4", "tmpfs", *OTHERS])
def folder(request, disk):
    if request.param == "ext4":
        yield disk
    else:
        with zia.lower_file_system(request.param) as made:
            yield made


class Model:
    """A file beside what it should hold. Offsets gather round the ends of units and blocks."""

    def __init__(self, mount, seed):
        self.mount, self.fd, self.data = mount, mount.file("f").fd, bytearray()
        self.random = random.Random(seed)

    def place(self):
        return max(self.random.randrange(5) * PAGE + self.random.randint(-34, 34), 0)

    def span(self):
        start = self.random.choice([self.place(), len(self.data) % (6 * PAGE)])
        return start, self.random.choice([self.random.randint(1, 20), self.place() + 1])

    def put(self, start, data):
        self.data += bytes(max(start - len(self.data), 0))
        self.data[start : start + len(data)] = data

    def write(self):
        start, length = self.span()
        data = self.random.randbytes(length)
        assert os.pwrite(self.fd, data, start) == length
        self.put(start, data)

    def truncate(self):
        size = self.place()
        os.ftruncate(self.fd, size)
        self.data = self.data[:size].ljust(size, b"\0")

    def store(self):
        start, length = self.span()
        data = self.random.randbytes(length)[: max(len(self.data) - start, 0)]
        if data:
            address = self.mount.file("f").address
            ctypes.memmove(address + start, data, len(data))
            ctypes.memset(address + len(self.data), 0xEE, -len(self.data) % PAGE)  # Past the end.
            self.put(start, data)

    def allocate(self):
        start, length = self.span()
        mode = self.random.choice([0, KEEP_SIZE, KEEP_SIZE | PUNCH_HOLE, ZERO_RANGE])
        fallocate(self.fd, mode, start, length)
        if not mode & KEEP_SIZE:
            self.data = self.data.ljust(start + length, b"\0")
        if mode & (PUNCH_HOLE | ZERO_RANGE):
            self.data[start : start + length] = bytes(len(self.data[start : start + length]))

    def forget(self):
        self.mount.lock_screen(True)
        self.mount.lock_screen(self.random.random() < 0.3)

    def step(self):
        steps = [self.write, self.write, self.truncate, self.store, self.allocate, self.forget]
        self.random.choice(steps)()


@pytest.mark.parametrize("steps", [100, pytest.param(500, marks=pytest.mark.full)])
def test_the_lower_file_is_the_ciphertext_of_what_was_written(owner, folder, steps):
    key = os.urandom(32)
    mount = Mount.make(folder, *new_root(owner.token.keks, key))
    model = Model(mount, steps)
    lower = mount.lower_of("f")
    try:
        for step in range(steps):
            model.step()
            assert os.fstat(model.fd).st_size == len(model.data)
            if step % 3 == 0:
                assert os.pread(model.fd, 1 << 20, 0) == model.data
            if step % 10 == 9:
                os.fsync(model.fd)
                assert decrypt(lower.read_bytes(), key) == model.data
    finally:
        mount.unmount()


@pytest.mark.parametrize("finish", [os.fsync, libc.syncfs])
def test_an_append_that_completes_a_unit_shortens_the_lower_file(mount, finish):
    fd = mount.file("f").fd
    appender = os.open(mount.path / "f", os.O_WRONLY | os.O_APPEND)
    os.write(appender, b"fifteen letters")
    assert mount.lower_of("f").stat().st_size == PAGE + 15 + 16
    os.write(appender, b"!")
    os.utime(fd, ns=(LONG_AGO, LONG_AGO))
    finish(appender)
    lower = mount.lower_of("f").stat()
    os.close(appender)
    assert (lower.st_size, lower.st_mtime_ns) == (PAGE + 16, LONG_AGO)
    assert os.pread(fd, 99, 0) == b"fifteen letters!"


def test_holes_take_no_room_and_can_be_found(make_mount, folder):
    fd, far = make_mount(folder).file("f").fd, 1 << 30
    os.pwrite(fd, b"start", 0)
    os.pwrite(fd, b"end", far)
    os.fsync(fd)
    assert os.fstat(fd).st_blocks * 512 < 1 << 20
    assert os.lseek(fd, 0, os.SEEK_HOLE) == PAGE
    assert os.lseek(fd, PAGE, os.SEEK_DATA) == far
    assert os.lseek(fd, far, os.SEEK_HOLE) == far + 3
    assert os.pread(fd, 8, far - 5) == b"\0\0\0\0\0end"
    with pytest.raises(OSError, match=os.strerror(errno.EOPNOTSUPP)):
        fallocate(fd, COLLAPSE_RANGE, 0, PAGE)


def test_a_store_sets_the_time_and_its_writeback_does_not(make_mount, folder):
    mount = make_mount(folder)
    file = mount.file("f")
    file.write(1)
    os.utime(file.fd, ns=(LONG_AGO, LONG_AGO))
    file.store(2)
    stored = os.fstat(file.fd).st_mtime_ns
    assert stored > LONG_AGO
    os.fsync(file.fd)
    assert mount.lower_of("f").stat().st_mtime_ns == os.fstat(file.fd).st_mtime_ns == stored

    file.store(3)
    os.utime(file.fd, ns=(LONG_AGO, LONG_AGO))
    os.fsync(file.fd)
    assert mount.lower_of("f").stat().st_mtime_ns == os.fstat(file.fd).st_mtime_ns == LONG_AGO


def test_a_full_disk_refuses_the_write_or_the_store_that_needs_room(make_mount, small_disk):
    mount = make_mount(small_disk)
    sparse, big = mount.file("sparse"), mount.file("big")
    os.ftruncate(sparse.fd, sparse.pages * PAGE)
    sparse.write(1, 0, 1)
    data = os.urandom(1 << 20) * 16
    written = os.write(big.fd, data)
    assert 0 < written < len(data)
    with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        while True:
            written += os.write(big.fd, data[written:][:1000])
    assert os.fstat(big.fd).st_size == written

    with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
        sparse.write(1, 3, 1)
    assert os.pread(sparse.fd, PAGE, 3 * PAGE) == bytes(PAGE)
    assert Child(lambda: sparse.store(1, 5, 1)).status() == -signal.SIGBUS
    sparse.store(2, 0, 1)
    os.fsync(sparse.fd)

    mount.lock_screen(True)
    sparse.read(2, 0, 1)
    assert os.pread(big.fd, 1 << 16, written - 9000) == data[written - 9000 : written]
    os.ftruncate(big.fd, 0)
    sparse.store(1, 5, 1)


def test_the_size_limit_counts_plaintext(mount):
    fd = mount.file("f").fd

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1001, 1001))
        assert os.write(fd, bytes(2000)) == 1001
        os.ftruncate(fd, 1000)
        os.pwrite(fd, b"x", 1001)

    assert Child(fill).status() == errno.EFBIG
    assert os.fstat(fd).st_size == 1000


def test_a_torn_header_is_an_error_until_the_file_is_emptied(mount):
    path = mount.path / "f"
    path.touch()
    mount.lower_of("f").write_bytes(b"torn")
    with pytest.raises(OSError, match=os.strerror(errno.EIO)):
        path.open("ab")
    assert mount.lower_of("f").read_bytes() == b"torn"
    path.write_bytes(b"new")
    assert path.read_bytes() == b"new"


def test_data_passes_through_pipes_and_sockets(mount):
    data, source, target = os.urandom(5 * PAGE + 7), mount.file("from").fd, mount.file("to").fd
    os.write(source, data)
    assert os.copy_file_range(source, target, 1 << 20, 3, 5) == len(data) - 3
    assert os.pread(target, 1 << 20, 0) == bytes(5) + data[3:]
    near, far = socket.socketpair()
    with near, far:
        assert os.sendfile(near.fileno(), source, 0, len(data)) == len(data)
        mount.lock_screen(True)
        assert far.recv(len(data), socket.MSG_WAITALL) == data
    mount.wait_until_wiped()


def test_direct_calls_leave_no_plaintext(mount):
    direct, cached = mount.file("f", flags=os.O_DIRECT), mount.file("g")
    direct.write(1)
    direct.read(1)
    assert mount.status().plaintext == 0
    cached.write(1)
    assert mount.status().plaintext == cached.pages * PAGE


def test_a_call_may_copy_from_and_to_a_mapping_of_its_own_file(mount):
    file = mount.file("f", 2)
    file.write(1)
    before = os.pread(file.fd, 2 * PAGE, 0)
    mount.lock_screen(True)
    with mmap.mmap(file.fd, 0) as mapping, memoryview(mapping) as view:
        assert os.pwrite(file.fd, view[:PAGE], 2 * PAGE) == PAGE
        assert os.preadv(file.fd, [view[:PAGE]], PAGE) == PAGE
    assert os.pread(file.fd, 3 * PAGE, 0) == 2 * before[PAGE:] + before[:PAGE]


def test_direct_io_from_the_lower_file_fails_on_a_hole_of_its_mapping(mount):
    """That call has the lower file locked, so no room can be made for the block."""
    file = mount.file("f", 2)
    file.write(1, 0, 1)
    os.ftruncate(file.fd, 2 * PAGE)
    lower = mount.lower_of("f")
    header = lower.read_bytes()[:PAGE]
    with (
        open(os.open(lower, os.O_RDONLY | os.O_DIRECT), "rb", buffering=0) as direct,
        mmap.mmap(file.fd, 0) as mapping,
        memoryview(mapping) as view,
    ):
        with pytest.raises(OSError, match=os.strerror(errno.EFAULT)):
            os.preadv(direct.fileno(), [view[PAGE:]], 0)
        assert mapping[PAGE:] == bytes(PAGE)
        assert os.preadv(direct.fileno(), [view[:PAGE]], 0) == PAGE
        mapping[PAGE] = 0
        assert os.preadv(direct.fileno(), [view[PAGE:]], 0) == PAGE
    os.fsync(file.fd)
    mount.lock_screen(True)
    assert os.pread(file.fd, 2 * PAGE, 0) == 2 * header


def test_a_call_that_fills_a_hole_waits_killably_for_another_to_unlock_the_lower_file(mount):
    file = mount.file("f", 3)
    file.write(1, 0, 1)
    os.ftruncate(file.fd, 3 * PAGE)

    def fill(block):
        os.close(direct.fileno())
        source = os.memfd_create("source")
        os.write(source, b"x" * PAGE)
        os.preadv(source, [memoryview(mmap.mmap(file.fd, 0))[block * PAGE :]], 0)

    with (
        open(os.open(mount.lower_of("f"), os.O_RDONLY | os.O_DIRECT), "rb", buffering=0) as direct,
        ThreadPoolExecutor() as pool,
        stalling_page() as (page, wait),
    ):
        holder = pool.submit(libc.read, direct.fileno(), page, PAGE)
        wait()
        patient, killed = (Child(partial(fill, block)).waiting("zia_fault") for block in (1, 2))
        assert killed.kill() == -signal.SIGKILL
    assert (holder.result(), patient.status()) == (PAGE, 0)
    assert os.pread(file.fd, 2 * PAGE, PAGE) == b"x" * PAGE + bytes(PAGE)


@pytest.mark.full
def test_writers_and_mappings_go_on_when_memory_is_short(make_mount):
    """The three files are six times what their processes may keep in memory."""
    group = Path("/run/cgroups/short")
    group.parent.mkdir()
    checked(libc.mount(b"cgroup2", bytes(group.parent), b"cgroup2", 0, None))
    (group.parent / "cgroup.subtree_control").write_text("+memory")
    group.mkdir()
    (group / "memory.max").write_text("32M")

    def work(file, change, check):
        (group / "cgroup.procs").write_text("0")
        change(file, 1)
        check(file, 1)

    with zia.lower_file_system("ext4", device=zia.DISK) as disk:
        mount = make_mount(disk, ttl=1)
        ways = [(File.store, File.read), (File.write, File.load), (File.store, File.load)]
        files = [mount.file(name, (64 << 20) // PAGE) for name in "abc"]
        children = [Child(partial(work, file, *way)) for file, way in zip(files, ways, strict=True)]
        statuses = [child.status() for child in children]
        mount.unmount()
    assert statuses == [0, 0, 0]
    events = dict(map(str.split, (group / "memory.events").read_text().splitlines()))
    assert int(events["max"]) > 0
