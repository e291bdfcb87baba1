# SPDX-License-Identifier: GPL-2.0-or-later
"""What people's programs expect of a home beyond reading and writing."""

import ctypes
import errno
import mmap
import os
import struct
from pathlib import Path

import pytest

from support.children import Child
from support.kernel_features import kernel_has
from support.ncr_ioctl import refused
from support.shell import Shell
from support.zia import FILE_SYSTEMS, run, volume

libc = ctypes.CDLL(None, use_errno=True)
LANDLOCK_CREATE, LANDLOCK_ADD, LANDLOCK_RESTRICT = 444, 445, 446
LANDLOCK_FILES = 0b1_0000_0110  # Writing, reading and making regular files.
FAN_REPORT_DFID_NAME, FAN_MARK_ADD, FAN_CREATE = 0xC00, 1, 0x100
AT_FDCWD, AT_HANDLE_FID = -100, 0x200


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(kind, marks=[] if kind == "ext4" else [pytest.mark.full])
        for kind in FILE_SYSTEMS
    ],
)
def vol(request):
    with volume(request.param) as made:
        yield made


@pytest.fixture
def here(vol, request):
    path = vol.path / request.node.name
    path.mkdir()
    return path


def test_she_can_mount_a_fuse_file_system_in_her_home(laptop, home):
    if not kernel_has("fuse"):
        pytest.skip("this kernel has no FUSE")
    setup = "modprobe fuse; chmod 666 /dev/fuse; chmod 4755 /usr/bin/fusermount3"
    script = """
        mkdir cipher inner; echo password >secret
        gocryptfs -q -init -scryptn 10 -passfile secret cipher
        gocryptfs -q -nosyslog -passfile secret cipher inner
        findmnt -no FSTYPE inner; fusermount3 -u inner"""
    assert laptop.alice(script, before=setup).endswith("fuse.gocryptfs\n")


def test_flags_are_kept_and_obeyed(vol, here):
    shell, long = Shell(here), "n" * 200
    shell.run(f"""
        mkdir folder; echo one | tee log fixed >/dev/null; chattr +a log folder; chattr +id fixed
        for piece in 1234 12345678; do printf $piece >>log; done
        touch folder/{long}; mkdir folder/sub""")
    vol.remount()
    flags = shell.run("lsattr -d log fixed folder").replace("-", "").split()
    assert flags == ["a", "log", "id", "fixed", "a", "folder"]
    assert (here / "log").read_text() == "one\n123412345678"
    for script in "rm log", ": >log", "echo >>fixed", "mv fixed other", f"rm folder/{long}":
        assert "not permitted" in shell.fail(script)
    assert "not supported" in shell.fail("chattr +F folder/sub")
    assert sorted(os.listdir(here / "folder")) == [long, "sub"]
    shell.run("chattr -ia log fixed folder; rm -r log fixed folder")


def test_an_immutable_file_has_what_was_written_before_and_takes_no_more(vol, here):
    path = here / "file"
    path.write_bytes(bytes(4096))
    with path.open("r+b", buffering=0) as file, mmap.mmap(file.fileno(), 4096) as mapping:
        mapping[:6] = b"before"
        run("chattr", "+i", path)
        with refused(errno.EPERM):
            file.write(b"after")
    vol.remount()
    assert path.read_bytes() == b"before".ljust(4096, b"\0")
    run("chattr", "-i", path)


def test_only_root_makes_a_file_immutable(laptop, home):
    laptop.alice("touch file; chattr +d file")
    assert "not permitted" in Shell(home, "alice").fail("chattr +i file")


@pytest.mark.parametrize(
    ("option", "moves"), [("strictatime", True), ("relatime", False), ("noatime", False)]
)
def test_the_mounts_own_option_decides_on_access_times(vol, here, option, moves):
    path = here / "file"
    path.write_text("text")
    later = (path.stat().st_ctime_ns + 10**12, 0)
    os.utime(path, ns=later)
    run("mount", "-o", f"remount,{option}", vol.path)
    path.read_text()
    run("mount", "-o", "remount,relatime", vol.path)
    assert (path.stat().st_atime_ns != later[0]) == moves


def test_landlock_allows_an_unnamed_file_where_it_allows_files(here):
    def confined(allowed):
        rules = libc.syscall(LANDLOCK_CREATE, struct.pack("Q", LANDLOCK_FILES), 8, 0)
        rule = struct.pack("=Qi", LANDLOCK_FILES, os.open(allowed, os.O_PATH))
        assert libc.syscall(LANDLOCK_ADD, rules, 1, rule, 0) == 0
        assert libc.syscall(LANDLOCK_RESTRICT, rules, 0) == 0
        fd = os.open(here, os.O_TMPFILE | os.O_RDWR)
        os.write(fd, b"text")
        return os.pread(fd, 10, 0)

    if libc.syscall(LANDLOCK_CREATE, None, 0, 1) < 0:
        pytest.skip("this kernel has no Landlock")
    assert Child(lambda: confined(here)).result() == b"text"
    with refused(errno.EACCES):
        Child(lambda: confined("/etc")).result()


def test_fanotify_names_a_directory_by_a_handle_that_lasts(vol, here):
    def handle():
        buffer = ctypes.create_string_buffer(struct.pack("I", 128), 136)
        mount = ctypes.byref(ctypes.c_int())
        assert libc.name_to_handle_at(AT_FDCWD, bytes(here), buffer, mount, AT_HANDLE_FID) == 0
        return buffer.raw[: 8 + buffer.raw[0]]

    group = libc.fanotify_init(FAN_REPORT_DFID_NAME, 0)
    if group < 0 and ctypes.get_errno() == errno.ENOSYS:
        pytest.skip("this kernel has no fanotify")
    mask = ctypes.c_uint64(FAN_CREATE)
    assert libc.fanotify_mark(group, FAN_MARK_ADD, mask, AT_FDCWD, bytes(here)) == 0
    (here / "new").touch()
    event = os.read(group, 4096)
    os.close(group)
    vol.remount()
    assert handle() + b"new\0" in event


def disk_writes(vol):
    source = run("findmnt", "-no", "SOURCE", "-T", vol.lower).strip()
    if not source.startswith("/dev/"):
        pytest.skip("it has no disk")
    return int(Path(f"/sys/class/block/{Path(source).resolve().name}/stat").read_text().split()[4])


def test_appending_and_closing_never_waits_for_the_disk(vol, here):
    """The kernel's own writeback may come in between, so the best of three counts."""

    def writes_for(name, flags):
        os.sync()
        before = disk_writes(vol)
        for _ in range(100):
            fd = os.open(here / name, os.O_WRONLY | os.O_APPEND | os.O_CREAT | flags)
            os.write(fd, b"8 bytes\n")
            os.close(fd)
        return disk_writes(vol) - before

    assert any(writes_for(name, 0) == 0 for name in "abc")
    assert writes_for("control", os.O_SYNC) >= 100
    vol.remount()
    assert (here / "a").read_text() == "8 bytes\n" * 100
