# SPDX-License-Identifier: GPL-2.0-or-later
"""What a rekey keeps: contents on a full or read-only disk, privileges, and hard links."""

import errno
import fcntl
import os
import shutil
import struct
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from support.ncr_ioctl import as_user, refused
from support.shell import wait_until
from support.trees import everything
from support.zia import local_key, lower_file_system
from support.zia_mount import (
    ALICE,
    BIND,
    BOB,
    ENTRY,
    FINISH,
    READ_ONLY,
    REMOUNT,
    KekSet,
    Mount,
    b64,
    call,
    ioctl,
    opened,
    tags_in,
    zia,
)

CAPS, NET_RAW = "security.capability", struct.pack("<5I", 0x02000000, 1 << 13, 0, 0, 0)
DATA = os.urandom(40_001)


@pytest.fixture
def new(ncr):
    return KekSet.of_local_key(ncr)


def interrupt(vol, new):
    """Leaves `file` with its new header and no blocks yet, unmounts, and returns the redo file."""
    lower = vol.below("file")
    new.begin(vol.path)
    ioctl(vol.path, ENTRY, b"file")
    vol.more_options = new.option
    vol.unmount()
    converted, st = lower.read_bytes(), lower.stat()
    redo = vol.lower / f".zia/redo.{b64(converted[44:60])}"
    redo.write_bytes(converted)
    os.chown(redo, st.st_uid, st.st_gid)
    os.utime(redo, ns=(st.st_atime_ns, st.st_mtime_ns))
    os.truncate(lower, 4096)
    os.truncate(lower, len(converted))
    return redo, lower


def fill(path):
    with suppress(OSError), path.open("wb", buffering=0) as file:
        while file.write(bytes(4096)):
            pass


@pytest.mark.parametrize("change", ["write", "truncate", "empty"])
def test_on_a_full_disk_a_file_is_read_from_its_redo_file(ncr, new, change):
    with lower_file_system("tmpfs", 1) as disk:
        vol = Mount.create(disk, KekSet.of_local_key(ncr))
        vol.mount()
        (vol / "file").write_bytes(DATA)
        mtime = (vol / "file").stat().st_mtime_ns
        redo, _ = interrupt(vol, new)
        fill(disk / "filler")
        vol.mount("plaintext_ttl=0")
        with opened(vol / "file") as reader:
            assert os.pread(reader, 50_000, 0) == DATA
            assert os.lseek(reader, 0, os.SEEK_HOLE) == len(DATA)
            assert os.fstat(reader).st_mtime_ns == mtime
            with refused(errno.ENOSPC):
                os.open(vol / "file", os.O_WRONLY)
            with refused(errno.ENOSPC):
                ioctl(vol.path, FINISH)
            assert redo.exists()

            (disk / "filler").unlink()
            if change == "write":
                with opened(vol / "file", os.O_WRONLY) as writer:
                    os.write(writer, b"new")
            elif change == "truncate":
                os.truncate(vol / "file", 3)
            else:
                (vol / "file").write_bytes(b"new")
            after = {"write": b"new" + DATA[3:], "truncate": DATA[:3], "empty": b"new"}[change]
            assert os.pread(reader, 50_000, 0) == after
        new.take(vol.path)
        vol.remount()
        assert (vol / "file").read_bytes() == after
        vol.unmount()


@pytest.mark.parametrize("what", ["lower tree", "volume"])
def test_a_read_only_tree_is_read_from_its_redo_file_and_left_alone(vol, new, what):
    (vol / "file").write_bytes(DATA)
    interrupt(vol, new)
    before = everything(vol.lower)
    call("mount", vol.lower, vol.lower, "", BIND, "")
    try:
        if what == "lower tree":
            call("mount", "", vol.lower, "", REMOUNT | BIND | READ_ONLY, "")
        vol.mount(flags=READ_ONLY if what == "volume" else 0)
        assert (vol / "file").read_bytes() == DATA
        vol.unmount()
    finally:
        call("umount", vol.lower)
    assert everything(vol.lower) == before


def test_on_btrfs_a_rekey_needs_room_for_one_copy(ncr, new):
    data = os.urandom(6 << 20)
    with lower_file_system("btrfs", 256) as disk:
        vol = Mount.create(disk, KekSet.of_local_key(ncr))
        vol.mount()
        (vol / "file").write_bytes(data)
        os.sync()
        with opened(disk / "filler", os.O_CREAT | os.O_WRONLY) as filler:
            os.posix_fallocate(filler, 0, shutil.disk_usage(disk).free - len(data) * 3 // 2)
        new.take(vol.path)
        vol.set = new
        vol.remount()
        assert (vol / "file").read_bytes() == data
        vol.unmount()


def make_privileged(path, mode=0o6755):
    os.chown(path, ALICE, BOB)
    path.chmod(mode)
    os.setxattr(path, CAPS, NET_RAW)


def test_a_rekey_keeps_the_privileges_of_anyones_file(any_vol, new):
    for mode in 0o2755, 0o6775, 0o2644, 0o4711:
        (any_vol / f"{mode:o}").write_bytes(DATA)
        make_privileged(any_vol / f"{mode:o}", mode)
    before = everything(any_vol.path, inodes=True)
    new.take(any_vol.path)
    assert everything(any_vol.path, inodes=True) == before


@pytest.mark.parametrize("tampered", [False, True])
def test_privileges_outlast_a_crash_unless_the_owner_wrote_to_the_redo_file(vol, new, tampered):
    (vol / "file").write_bytes(DATA)
    make_privileged(vol / "file")
    redo, lower = interrupt(vol, new)
    make_privileged(redo, 0o2600)
    assert CAPS not in os.listxattr(lower)
    if tampered:
        with as_user(ALICE), opened(redo, os.O_WRONLY) as fd:
            os.write(fd, b"\2")
    vol.mount()
    assert (vol / "file").read_bytes() == DATA
    found = (vol / "file").stat().st_mode & 0o7777, os.listxattr(vol / "file")
    assert found == ((0o4755, []) if tampered else (0o6755, [CAPS]))


def test_a_redo_file_that_is_open_for_writing_is_not_believed(vol, new):
    (vol / "file").write_bytes(DATA)
    redo, _ = interrupt(vol, new)
    vol.mount()
    with opened(redo, os.O_WRONLY), refused(errno.ETXTBSY):
        (vol / "file").read_bytes()
    assert (vol / "file").read_bytes() == DATA


def link_symlinks(top):
    (top / "dir").mkdir()
    (top / "a").symlink_to("target")
    for name in "b", "dir/c":
        os.link(top / "a", top / name, follow_symlinks=False)


def test_a_symlink_keeps_its_hard_links_across_interruptions(any_vol, new):
    link_symlinks(any_vol.path)
    before = everything(any_vol.path)
    any_vol.more_options = new.option
    for _ in new.steps(any_vol.path):
        any_vol.remount()
    assert everything(any_vol.path) == before
    assert tags_in(any_vol.lower) == {new.tag}


def test_a_symlinks_last_old_name_may_be_removed_in_the_middle(vol, new):
    link_symlinks(vol.path)
    new.begin(vol.path)
    for name in b"a", b"b":
        ioctl(vol.path, ENTRY, name)
    assert vol.hidden("link.")
    (vol / "dir/c").unlink()
    new.take(vol.path)
    assert ((vol / "a").lstat().st_nlink, vol.hidden("link.")) == (2, [])


def test_a_planted_successor_does_not_change_a_symlink(vol, new):
    link_symlinks(vol.path)
    new.begin(vol.path)
    ioctl(vol.path, ENTRY, b"a")
    (vol / "other").symlink_to("elsewhere")
    (kept,) = vol.hidden("link.")
    kept.unlink()
    kept.symlink_to(os.readlink(vol.below("other")))
    new.take(vol.path)
    assert {os.readlink(vol / name) for name in ("a", "b", "dir/c")} == {"target"}


def test_the_command_does_not_part_a_symlinks_links_and_resumes_among_them(vol, new):
    link_symlinks(vol.path)
    before = everything(vol.path)
    done = zia("rekey", vol / "dir", "--key", local_key("next").name)
    assert (done.returncode, "c' has another hard link" in done.stderr) == (4, True)

    new.begin(vol.path)
    ioctl(vol.path, ENTRY, b"a")
    done = zia("rekey", vol.path)
    assert done.returncode == 0, done.stderr
    assert everything(vol.path) == before


def test_a_step_waits_for_whoever_has_locked_the_tree(vol, new):
    (vol / "file").write_bytes(DATA)
    new.begin(vol.path)
    step = threading.Thread(target=ioctl, args=(vol.path, ENTRY, b"file"))
    with opened(vol.lower) as root:
        fcntl.flock(root, fcntl.LOCK_EX)
        before = everything(vol.lower)
        step.start()
        wait_until(lambda: "-> FLOCK" in Path("/proc/locks").read_text())
        assert (vol / "file").read_bytes() == DATA
        assert everything(vol.lower) == before
    step.join()
    assert everything(vol.lower) != before
